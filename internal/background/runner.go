// Package background runs periodic jobs, each on one server at a time.
//
// A server leases the jobs in the database, by the database's clock, and keeps them for as long as it
// lives. A job's context ends before its lease can pass to another server. What the job had sent to
// the database or a file system by then may still arrive, so a job must stay correct beside a late step of itself.
package background

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"metastore/internal/store"
)

// Job is one kind of work.
type Job struct {
	// Name is the same on every server.
	Name string
	// Every is the pause from the end of one run to the start of the next, whichever servers do them.
	Every time.Duration
	// Run is repeated at once if it was cut short by its context, and after the pause if it failed.
	Run func(context.Context) error
}

// Runner is one server's part in the background work.
type Runner struct {
	store  *store.ObjectStore
	log    *zap.Logger
	jobs   []*localJob
	holder string
	// lease is how long the jobs stay with a server that has fallen silent.
	lease time.Duration
	// poll is the time between looks at the database.
	poll time.Duration

	held atomic.Int32
	runs sync.WaitGroup
}

// localJob is a job and this server's part in it.
type localJob struct {
	Job
	term    context.Context // lasts while the job is this server's; nil before the first
	end     context.CancelFunc
	lapse   *time.Timer
	running atomic.Bool
}

func (j *localJob) isHeld() bool { return j.term != nil && j.term.Err() == nil }

// NewRunner returns a runner for the jobs that this server offers to do. Other servers may offer others.
func NewRunner(objects *store.ObjectStore, log *zap.Logger, jobs ...Job) *Runner {
	r := &Runner{store: objects, log: log, holder: rand.Text(), lease: 20 * time.Second, poll: time.Second}
	for _, job := range jobs {
		r.jobs = append(r.jobs, &localJob{Job: job})
	}
	return r
}

// Leads reports whether this server holds the lease on any job. It may be called at any time.
func (r *Runner) Leads() bool { return r.held.Load() > 0 }

// Run does the jobs that fall to this server until ctx ends, and then hands them over.
func (r *Runner) Run(ctx context.Context) {
	defer r.release(ctx)
	Poll(ctx, r.poll, r.step, func(err error) { r.log.Error("cannot lease the background work", zap.Error(err)) })
}

func (r *Runner) step(ctx context.Context) error {
	var idle []*localJob // Noted first, as the states may lack a run that ends while they are read.
	for _, j := range r.jobs {
		if !j.running.Load() {
			idle = append(idle, j)
		}
	}
	asked := time.Now()
	states, err := r.leaseJobs(ctx)
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		if state := states[j.Name]; state.Holder == r.holder {
			r.hold(ctx, j, asked.Add(state.Lease-r.poll)) // The margin lets a run notice the end.
		} else if j.isHeld() {
			j.end()
		}
	}
	for _, j := range idle {
		// A run in the future is one from before the database's clock was set back.
		if j.isHeld() && states[j.Name].SinceRun.Abs() >= j.Every {
			r.start(j)
		}
	}
	return nil
}

// leaseJobs takes what is free and renews what is due. Mostly it only reads.
func (r *Runner) leaseJobs(ctx context.Context) (map[string]store.JobState, error) {
	ctx, cancel := context.WithTimeout(ctx, r.lease) // A dead connection must not keep this server out for good.
	defer cancel()
	states, err := r.store.Latest(ctx).Jobs()
	var names []string
	wanted := false
	for _, j := range r.jobs {
		state, known := states[j.Name]
		if !known && err == nil {
			err = r.store.AddJob(ctx, j.Name)
		}
		names = append(names, j.Name)
		wanted = wanted || state.Lease <= 0 || state.Holder == r.holder && state.Lease < r.lease*3/4
	}
	if err != nil || !wanted {
		return states, err
	}
	if err := r.store.LeaseJobs(ctx, names, r.holder, r.lease); err != nil {
		return nil, err
	}
	return r.store.Latest(ctx).Jobs()
}

// hold lets the job's term last until a moment, and begins one if need be.
func (r *Runner) hold(ctx context.Context, j *localJob, until time.Time) {
	if j.isHeld() {
		j.lapse.Reset(time.Until(until))
		return
	}
	if !time.Now().Before(until) {
		return
	}
	j.term, j.end = context.WithCancel(ctx)
	j.lapse = time.AfterFunc(time.Until(until), j.end)
	r.held.Add(1)
	r.log.Debug("leased a background job", zap.String("job", j.Name))
	context.AfterFunc(j.term, func() {
		if r.held.Add(-1); ctx.Err() == nil {
			r.log.Warn("lost the lease on a background job", zap.String("job", j.Name))
		}
	})
}

func (r *Runner) start(j *localJob) {
	term := j.term
	j.running.Store(true)
	r.runs.Go(func() {
		defer j.running.Store(false)
		if err := j.Run(term); err != nil && term.Err() == nil {
			r.log.Error("a background job failed", zap.String("job", j.Name), zap.Error(err))
		}
		if term.Err() != nil {
			return
		}
		if err := r.store.RecordRun(term, j.Name, r.holder); err != nil && term.Err() == nil {
			r.log.Warn("the run of a background job was not recorded", zap.String("job", j.Name), zap.Error(err))
		}
	})
}

// release spares the next server the wait for the end of the lease.
func (r *Runner) release(ctx context.Context) {
	r.runs.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.lease/4)
	defer cancel()
	if err := r.store.ReleaseJobs(ctx, r.holder); err != nil {
		r.log.Warn("the background work was not handed over, and waits for the end of its lease", zap.Error(err))
	}
}
