package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"metastore/internal/background"
	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/internal/version"
)

// scrapeTimeout is how long a scrape waits for the database, before it goes on without.
const scrapeTimeout = time.Second

// newRegistry returns all metrics but those of calls and connections, which package rpc adds.
func newRegistry(core *catalog.Catalog, objects *store.ObjectStore, jobs *background.Runner) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		objects.PoolMetrics(), backlogMetrics{objects})
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "metastore_build_info", Help: "Always 1; its label names the build.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "metastore_background_leader", Help: "1 while this server does background work, and otherwise 0."}, func() float64 {
		if jobs.Leads() {
			return 1
		}
		return 0
	})
	with.NewCounterFunc(prometheus.CounterOpts{Name: "metastore_database_round_trips_total", Help: "Waits for an answer of the database."},
		func() float64 { return float64(objects.RoundTrips()) })
	for counter, help := range map[string]string{
		"failed_deletes":  "Attempts to delete a directory that failed.",
		"blocked_deletes": "Directories that were not deleted because they are protected.",
	} {
		with.NewCounterFunc(prometheus.CounterOpts{Name: "metastore_" + counter + "_total", Help: help},
			func() float64 { return float64(core.Counters()[counter]) })
	}
	return registry
}

var (
	databaseUp     = prometheus.NewDesc("metastore_database_up", "1 if the database answered this scrape, and otherwise 0.", nil, nil)
	waitingLocks   = prometheus.NewDesc("metastore_waiting_locks", "Requests for locks that wait, on all servers.", nil, nil)
	pendingDeletes = prometheus.NewDesc("metastore_pending_deletes", "Changes whose directories are not all deleted yet, on all servers.", nil, nil)
)

// backlogMetrics asks the database at each scrape. What it cannot learn it leaves out.
type backlogMetrics struct{ store *store.ObjectStore }

func (backlogMetrics) Describe(out chan<- *prometheus.Desc) {
	out <- databaseUp
	out <- waitingLocks
	out <- pendingDeletes
}

func (m backlogMetrics) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	backlog, err := m.store.Latest(ctx).Backlog()
	if err != nil {
		out <- gauge(databaseUp, 0)
		return
	}
	out <- gauge(databaseUp, 1)
	out <- gauge(waitingLocks, backlog.WaitingLocks)
	out <- gauge(pendingDeletes, backlog.PendingDeletes)
}

func gauge(desc *prometheus.Desc, value int64) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
}
