package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"golang.org/x/net/netutil"
)

const (
	probeTimeout       = 3 * time.Second
	maxHTTPConnections = 256
)

func (s *Server) serveHTTP(metrics prometheus.Gatherer) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	s.http = &http.Server{
		Handler: mux, ReadTimeout: 3 * time.Second, WriteTimeout: 30 * time.Second, MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(s.log),
	}
	s.http.SetKeepAlivesEnabled(false) // Idle connections would take the places of probes.
	go func() {                        // Stop does not wait for it, as the port stays open until the calls have ended.
		if err := s.http.Serve(netutil.LimitListener(s.web, maxHTTPConnections)); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the HTTP port failed", zap.Error(err))
		}
	}()
}

func (s *Server) ready(ctx context.Context) error {
	if s.stopping.Err() != nil {
		return errors.New("the server is stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := s.store.Ready(ctx); err != nil {
		return errors.New("the database does not answer")
	}
	return nil
}
