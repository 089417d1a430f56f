package store

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// PoolMetrics reports on the connections to the database.
func (s *ObjectStore) PoolMetrics() prometheus.Collector {
	return collectors.NewDBStatsCollector(s.pool, "metastore")
}

// RoundTrips returns how often this server has waited for the database.
func (s *ObjectStore) RoundTrips() int64 { return s.trips.Load() }

// Backlog is what waits in the database, for all servers on it.
type Backlog struct {
	// WaitingLocks counts requests, whatever the number of their components.
	WaitingLocks int64
	// PendingDeletes counts the changes whose directories are not all deleted yet.
	PendingDeletes int64
}

// Backlog counts in one statement.
func (r *Reader) Backlog() (b Backlog, _ error) {
	q := sqlf("SELECT (SELECT COUNT(DISTINCT id) FROM ms_locks WHERE acquired_time = 0 AND expiry_time > " + r.dialect.now + "), " +
		"(SELECT COUNT(*) FROM ms_claims WHERE NOT is_move)")
	err := r.scan(q, func() error { return nil }, &b.WaitingLocks, &b.PendingDeletes)
	return b, err
}
