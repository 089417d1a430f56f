package store

import (
	"context"
	"time"

	"gorm.io/gorm/clause"
)

type jobRow struct {
	Name       string `gorm:"primaryKey"`
	Holder     string
	LeaseUntil int64
	LastRun    int64
}

func (jobRow) TableName() string { return "ms_jobs" }

// JobState is where a kind of background work stands, by the database's clock.
type JobState struct {
	Holder string
	// Lease is how much longer the job is its holder's. Unless that is above zero, the job is free.
	Lease time.Duration
	// SinceRun is the time since the end of its last run, or decades if it has had none.
	SinceRun time.Duration
}

// Jobs returns those that have ever been leased, by name.
func (r *Reader) Jobs() (map[string]JobState, error) {
	jobs := map[string]JobState{}
	var row jobRow
	var now int64
	err := r.scan(sqlf("SELECT name, holder, lease_until, last_run, "+r.dialect.now+" FROM ms_jobs"), func() error {
		jobs[row.Name] = JobState{row.Holder, time.Duration(row.LeaseUntil-now) * time.Millisecond, time.Duration(now-row.LastRun) * time.Millisecond}
		return nil
	}, &row.Name, &row.Holder, &row.LeaseUntil, &row.LastRun, &now)
	return jobs, err
}

// AddJob records a job that nobody holds, unless it is known.
func (s *ObjectStore) AddJob(ctx context.Context, name string) error {
	q, err := s.upsert(&jobRow{Name: name}, clause.OnConflict{DoNothing: true})
	if err != nil {
		return err
	}
	return s.execAside(ctx, q)
}

// LeaseJobs gives holder those of the jobs that are free or already its own, from now on.
func (s *ObjectStore) LeaseJobs(ctx context.Context, names []string, holder string, length time.Duration) error {
	now := s.dialect.now
	return s.execAside(ctx, sqlf("UPDATE ms_jobs SET holder = ?, lease_until = "+now+" + ? WHERE (holder = ? OR lease_until <= "+now+")",
		holder, length.Milliseconds(), holder).and(among("name", names...)))
}

// ReleaseJobs frees all that holder has.
func (s *ObjectStore) ReleaseJobs(ctx context.Context, holder string) error {
	return s.execAside(ctx, sqlf("UPDATE ms_jobs SET holder = '', lease_until = 0 WHERE holder = ?", holder))
}

// RecordRun notes that a job has just come to its end, unless it has passed to another holder.
func (s *ObjectStore) RecordRun(ctx context.Context, name, holder string) error {
	return s.execAside(ctx, sqlf("UPDATE ms_jobs SET last_run = "+s.dialect.now+" WHERE name = ? AND holder = ?", name, holder))
}

// execAside runs one statement without the lock that other writes take. SQLite has one writer
// anyway, and outside the queue a steady stream of others would keep the statement out.
func (s *ObjectStore) execAside(ctx context.Context, q query) error {
	if s.dialect == sqliteDialect {
		return s.Write(ctx, func(tx *Tx) error { return tx.exec(q) })
	}
	err := s.Latest(ctx).send([]statement{{query: q}})
	if isReadOnly(err) {
		s.seekPrimary()
	}
	return failure(err)
}
