// Package server puts the layers together, and owns the ports and the order of start and stop.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"

	"metastore/internal/background"
	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/rpc"
	"metastore/internal/store"
	"metastore/internal/txn"
	"metastore/internal/version"
	"metastore/internal/warehouse"
)

// Options describes a server.
type Options struct {
	Settings config.Values
	Log      *zap.Logger
	// Disk, if set, takes the place of the local file system. The fault harness makes it fail.
	Disk warehouse.FileSystem
}

// Server is a running metastore.
type Server struct {
	settings   config.Values
	log        *zap.Logger
	store      *store.ObjectStore
	files      *warehouse.Warehouse
	thrift     net.Listener
	web        net.Listener // or nil
	webFailure error        // why the default HTTP port is not open
	http       *http.Server
	stopping   context.Context
	beginStop  context.CancelFunc
	closing    context.Context // ends after stopping, with the Thrift port
	closeIdle  context.CancelFunc
	goroutines sync.WaitGroup
}

// Start returns once the server answers. ctx bounds the start only.
func Start(ctx context.Context, options Options) (_ *Server, err error) {
	files, err := warehouse.New(options.Settings)
	if err != nil {
		return nil, fmt.Errorf("the warehouse is not valid: %w", err)
	}
	if options.Disk != nil {
		files.FileSystems["file"] = options.Disk
	}
	if options.Settings, err = options.Settings.With(config.Warehouse, warehouse.Redact(files.Root)); err != nil {
		return nil, err
	}
	s := &Server{settings: options.Settings, log: options.Log, files: files}
	s.stopping, s.beginStop = context.WithCancel(context.Background())
	s.closing, s.closeIdle = context.WithCancel(context.Background())
	if s.store, err = store.Open(ctx, options.Settings); err != nil {
		return nil, err
	}
	core, err := catalog.Open(ctx, s.store, files, options.Settings, s.log)
	if err == nil {
		err = s.listen(ctx, options.Settings)
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close(), s.files.Close())
	}
	s.announce()
	s.serve(core, options.Settings)
	return s, nil
}

func (s *Server) listen(ctx context.Context, settings config.Values) (err error) {
	open := func(port string) (net.Listener, error) {
		return (&net.ListenConfig{KeepAliveConfig: keepAlive}).Listen(ctx, "tcp", net.JoinHostPort(settings.Get(config.Host), port))
	}
	if s.thrift, err = open(settings.Get(config.Port)); err != nil {
		return fmt.Errorf("cannot open the Thrift port: %w", err)
	}
	port, asked := settings.Lookup(config.HTTPPort)
	if port == "0" {
		return nil
	}
	if s.web, s.webFailure = open(port); s.webFailure != nil && asked {
		return errors.Join(fmt.Errorf("cannot open the HTTP port: %w", s.webFailure), s.thrift.Close())
	}
	return nil
}

// announce writes the line that scripts read the URI from.
func (s *Server) announce() {
	s.log.Info("serving", zap.String("uri", s.URI()), zap.Stringer("database", s.store),
		zap.String("warehouse", warehouse.Redact(s.files.Root)), zap.String("version", version.String()))
	if s.webFailure != nil {
		s.log.Warn("serving without the HTTP port; choose another with --http-port", zap.Error(s.webFailure))
	}
	if s.files.For(s.files.Root) == nil {
		s.log.Warn("the warehouse cannot be reached: calls that would move or delete its data are refused")
	}
}

func (s *Server) serve(core *catalog.Catalog, settings config.Values) {
	txns := txn.NewManager(core, s.store, settings, s.log)
	jobs := background.NewRunner(s.store, s.log, append(core.Jobs(), txns.Job())...)
	registry := newRegistry(core, s.store, jobs)
	service := rpc.NewService(core, txns, settings, s.log, registry)
	limit := s.connectionLimit()
	s.goroutines.Go(func() { s.accept(service, limit) })
	s.goroutines.Go(func() { core.Maintain(s.stopping) })
	s.goroutines.Go(func() { jobs.Run(s.stopping) })
	if s.web != nil {
		s.serveHTTP(registry)
	}
}

// URI returns what clients set hive.metastore.uris to.
func (s *Server) URI() string { return "thrift://" + s.thrift.Addr().String() }

// Stop reports the server as not ready, and gives load balancers the time that is set to notice. It then closes
// the Thrift port and the idle connections, lets running calls finish, and closes the database and the HTTP port.
func (s *Server) Stop() error {
	delay := s.settings.Duration(config.StopDelay)
	s.beginStop()
	s.log.Info("stopping")
	if s.http != nil {
		defer func() { _ = s.http.Close() }()
	}
	time.Sleep(delay)
	err := s.thrift.Close()
	s.closeIdle()
	finished, timeout := make(chan struct{}), s.settings.Duration(config.StopTimeout)
	go func() { s.goroutines.Wait(); close(finished) }()
	select {
	case <-finished:
		return errors.Join(err, s.store.Close(), s.files.Close())
	case <-time.After(timeout):
		return fmt.Errorf("calls were still running after %v, which is %s", timeout, config.StopTimeout.Name)
	}
}
