package rpc

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"metastore/internal/catalog"
)

type metrics struct {
	calls              *prometheus.CounterVec
	durations          *prometheus.HistogramVec
	unknown, accepted  prometheus.Counter
	cancelled, dropped prometheus.Counter
	open, waiting      prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	return &metrics{
		calls: with.NewCounterVec(prometheus.CounterOpts{
			Name: "metastore_calls_total", Help: "Calls that have ended: ok, refused for the request's fault, or failed for the server's.",
		}, []string{"method", "outcome"}),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "metastore_call_duration_seconds", Help: "Time from a whole request to the start of its reply.",
			Buckets: []float64{.00025, .001, .0025, .01, .025, .1, .25, 1, 5, 30},
		}, []string{"method"}),
		unknown:   with.NewCounter(prometheus.CounterOpts{Name: "metastore_unknown_method_calls_total", Help: "Calls of methods that are not served."}),
		accepted:  with.NewCounter(prometheus.CounterOpts{Name: "metastore_connections_accepted_total", Help: "Connections to the Thrift port."}),
		cancelled: with.NewCounter(prometheus.CounterOpts{Name: "metastore_cancelled_calls_total", Help: "Calls that were stopped because their client had gone."}),
		dropped:   with.NewCounter(prometheus.CounterOpts{Name: "metastore_connections_dropped_total", Help: "Connections that the server closed for a limit, a stall or a malformed call."}),
		waiting:   with.NewGauge(prometheus.GaugeOpts{Name: "metastore_calls_waiting", Help: "Large calls that have arrived and wait for memory."}),
		open:      with.NewGauge(prometheus.GaugeOpts{Name: "metastore_connections_open", Help: "Open connections to the Thrift port."}),
	}
}

// methodMetrics holds the series of one method.
type methodMetrics struct {
	calls    map[catalog.Outcome]prometheus.Counter
	duration prometheus.Observer
}

// of makes a method's series at its first call, as most of the methods are never called.
// All outcomes appear then, since Prometheus sees no increase in a counter that starts at 1.
func (m *metrics) of(method string) func() methodMetrics {
	return sync.OnceValue(func() methodMetrics {
		calls := map[catalog.Outcome]prometheus.Counter{}
		for _, outcome := range []catalog.Outcome{catalog.OutcomeOK, catalog.OutcomeRefused, catalog.OutcomeFailed} {
			calls[outcome] = m.calls.WithLabelValues(method, string(outcome))
		}
		return methodMetrics{calls, m.durations.WithLabelValues(method)}
	})
}

func (m methodMetrics) count(outcome catalog.Outcome, took time.Duration) {
	m.calls[outcome].Inc()
	m.duration.Observe(took.Seconds())
}
