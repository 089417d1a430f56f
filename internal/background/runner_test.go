package background

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/store"
	"metastore/internal/store/storetest"
)

type fixture struct {
	*require.Assertions
	t    *testing.T
	ctx  context.Context
	url  string
	runs atomic.Int32 // of counting jobs
}

func each(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		test(&fixture{Assertions: require.New(t), t: t, ctx: t.Context(), url: url})
	})
}

// server returns a runner with connections of its own, whose lease outlasts any test.
func (f *fixture) server(jobs ...Job) *Runner {
	objects, err := store.Open(f.ctx, storetest.Settings(f.url))
	f.NoError(err)
	r := NewRunner(objects, zap.NewNop(), jobs...)
	r.lease, r.poll = time.Hour, 5*time.Millisecond
	f.t.Cleanup(func() { r.runs.Wait(); f.NoError(objects.Close()) })
	return r
}

func (f *fixture) counting(name string, every time.Duration) Job {
	return Job{name, every, func(context.Context) error { f.runs.Add(1); return nil }}
}

// endless is a job that reports its start, and lasts as long as it may.
func endless(started chan<- context.Context) Job {
	return Job{"a", time.Hour, func(ctx context.Context) error { started <- ctx; <-ctx.Done(); return nil }}
}

// step has a runner look once, and finish what it starts.
func (f *fixture) step(r *Runner) {
	f.NoError(r.step(f.ctx))
	r.runs.Wait()
}

func (f *fixture) eventually(condition func() bool) {
	f.Eventually(condition, time.Minute, 5*time.Millisecond)
}

func TestOneOfTheServersThatStartTogetherDoesAJob(t *testing.T) {
	each(t, func(f *fixture) {
		var runners []*Runner
		for range 4 {
			runners = append(runners, f.server(f.counting("a", 0)))
		}
		errs := make([]error, len(runners))
		var steps sync.WaitGroup
		for i, r := range runners {
			steps.Go(func() { errs[i] = r.step(f.ctx); r.runs.Wait() })
		}
		steps.Wait()
		f.NoError(errors.Join(errs...))
		f.EqualValues(1, f.runs.Load())
	})
}

func TestAJobThatTheLeaderDoesNotOfferGoesToAnotherServer(t *testing.T) {
	each(t, func(f *fixture) {
		var ranB bool
		f.step(f.server(f.counting("a", 0)))
		f.step(f.server(f.counting("a", 0), Job{"b", 0, func(context.Context) error { ranB = true; return nil }}))
		f.True(ranB)
		f.EqualValues(1, f.runs.Load())
	})
}

func TestACleanStopHandsOverAtOnceAndTheUnfinishedRunIsRepeated(t *testing.T) {
	each(t, func(f *fixture) {
		started := make(chan context.Context, 1)
		first, second := f.server(endless(started)), f.server(f.counting("a", time.Hour))
		ctx, stop := context.WithCancel(f.ctx)
		var running sync.WaitGroup
		running.Go(func() { first.Run(ctx) })
		<-started
		f.step(second)
		f.True(first.Leads())
		f.False(second.Leads())

		stop()
		running.Wait()
		f.step(second)
		f.True(second.Leads())
		f.EqualValues(1, f.runs.Load())
		f.eventually(func() bool { return !first.Leads() })
	})
}

func TestASilentServerStopsItsWorkAndIsReplaced(t *testing.T) {
	each(t, func(f *fixture) {
		started := make(chan context.Context, 1)
		silent, next := f.server(endless(started)), f.server(f.counting("a", time.Hour))
		silent.lease = 500 * time.Millisecond
		f.eventually(func() bool { return silent.step(f.ctx) == nil && len(started) > 0 })
		run := <-started
		f.eventually(func() bool { return run.Err() != nil && !silent.Leads() })
		f.eventually(func() bool { return next.step(f.ctx) == nil && f.runs.Load() == 1 })
	})
}

func TestWorkStopsWhenAnotherServerHasTheLease(t *testing.T) {
	each(t, func(f *fixture) {
		started := make(chan context.Context, 1)
		first := f.server(endless(started))
		f.NoError(first.step(f.ctx))
		run := <-started
		f.NoError(first.store.ReleaseJobs(f.ctx, first.holder))
		f.step(f.server(f.counting("a", time.Hour)))
		f.NoError(first.step(f.ctx))
		f.Error(run.Err())
	})
}

func TestALeaseIsRenewedOnlyWhenAQuarterOfItHasPassed(t *testing.T) {
	each(t, func(f *fixture) {
		r := f.server(f.counting("a", time.Hour))
		f.step(r)
		leaseAfterStep := func(left time.Duration) time.Duration {
			f.NoError(r.store.LeaseJobs(f.ctx, []string{"a"}, r.holder, left))
			f.step(r)
			states, err := r.store.Latest(f.ctx).Jobs()
			f.NoError(err)
			return states["a"].Lease
		}
		f.LessOrEqual(leaseAfterStep(50*time.Minute), 50*time.Minute)
		f.Greater(leaseAfterStep(40*time.Minute), 50*time.Minute)
	})
}

func TestTheNextServerGoesByTheLastRun(t *testing.T) {
	each(t, func(f *fixture) {
		serveBriefly := func(every time.Duration) {
			r := f.server(f.counting("a", every))
			f.step(r)
			r.release(f.ctx)
		}
		serveBriefly(time.Hour)
		serveBriefly(time.Hour)
		f.EqualValues(1, f.runs.Load())
		f.eventually(func() bool { serveBriefly(time.Millisecond); return f.runs.Load() == 2 })
	})
}

func TestAFailedRunWaitsForItsPause(t *testing.T) {
	each(t, func(f *fixture) {
		r := f.server(Job{"a", time.Hour, func(context.Context) error { f.runs.Add(1); return errors.New("failed") }})
		f.step(r)
		f.step(r)
		f.EqualValues(1, f.runs.Load())
	})
}

func TestALongRunHoldsUpNoOtherJobAndIsNotStartedTwice(t *testing.T) {
	each(t, func(f *fixture) {
		started := make(chan context.Context, 100)
		r := f.server(endless(started), f.counting("b", 0))
		f.eventually(func() bool { return r.step(f.ctx) == nil && f.runs.Load() >= 3 })
		f.Len(started, 1)
	})
}
