// Package rpc serves Hive's Thrift protocol.
//
// It only translates. Each spelling of a call fills in what its signature lacks and maps onto one
// operation of package catalog or txn. Errors are mapped, and calls logged and counted, in one place each.
package rpc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/panics"
	"metastore/internal/txn"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func init() {
	thrift.ServerConnectivityCheckInterval = 0 // Otherwise each call starts a goroutine and a ticker.
}

// method runs a call whose arguments are in the buffer, and returns what writes its reply.
type method func(ctx context.Context, call wire.Message, arguments *wire.Buffer) (reply, error)

// reply writes a whole message. It is called exactly once.
type reply func(w io.Writer) error

// endpoint is a method that is served.
type endpoint struct {
	run     method
	audited bool
	metrics func() methodMetrics
}

// Service answers the calls of any number of connections.
type Service struct {
	handler       *Handler
	endpoints     map[string]endpoint
	metrics       *metrics
	log, spareLog *zap.Logger
	slow          time.Duration // or 0, if no call counts as slow
}

// NewService returns the service for a catalog, and registers its metrics.
func NewService(core *catalog.Catalog, txns *txn.Manager, settings config.Values, log *zap.Logger, registry prometheus.Registerer) *Service {
	h := &Handler{core: core, txns: txns, settings: settings, started: time.Now(), calls: map[string]*atomic.Int64{}}
	s := &Service{
		handler: h, endpoints: map[string]endpoint{}, metrics: newMetrics(registry),
		log: log, spareLog: sparing(log), slow: settings.Duration(config.SlowCall),
	}
	methods := h.encodedMethods()
	for name, function := range hms.NewCallsProcessor(h).ProcessorMap() {
		methods[name] = generated(function)
	}
	for name, run := range methods {
		h.calls[name] = new(atomic.Int64)
		s.endpoints[name] = endpoint{run, isAudited(name), s.metrics.of(name)}
	}
	return s
}

// generated adapts a function of the generated processor. Its own way of reporting errors is discarded.
func generated(function thrift.TProcessorFunction) method {
	return func(ctx context.Context, call wire.Message, arguments *wire.Buffer) (reply, error) {
		out := wire.NewBuffer()
		decoded, err := function.Process(ctx, call.Sequence, arguments, out)
		if err == nil {
			return bytesReply(out.Bytes()), nil
		}
		if _, isWriteError := errors.AsType[*thrift.ProcessorError](err); !decoded && !isWriteError {
			return nil, malformed(err)
		}
		return nil, err
	}
}

func bytesReply(message []byte) reply {
	return func(w io.Writer) error {
		_, err := w.Write(message)
		return err
	}
}

// Serve answers the calls on a connection until it ends or sends something that is not Thrift.
func (s *Service) Serve(conn net.Conn) {
	s.metrics.accepted.Inc()
	s.metrics.open.Inc()
	defer s.metrics.open.Dec()
	ctx := catalog.WithSession(context.Background(), &catalog.Session{Address: conn.RemoteAddr().String(), Settings: s.handler.settings})
	messages, arguments := wire.NewMessageReader(conn, s.handler.settings.Size(config.MaxMessageSize)), wire.NewBuffer()
	for {
		call, err := messages.Next()
		if errors.Is(err, wire.ErrMalformed) {
			s.logMalformed(ctx, err)
			if call.Name != "" {
				_ = send(conn, failureReply(call, catalog.Refused.Errorf("%v", err)))
			}
		}
		if err == nil && call.Kind == thrift.ONEWAY { // None that is served does anything.
			continue
		}
		if err != nil || call.Kind != thrift.CALL {
			return
		}
		renumberOlder(call)
		arguments.Load(call.Body)
		answer := s.answer(ctx, call, arguments)
		arguments.Load(nil)
		if err := send(conn, answer); err != nil {
			s.log.Warn("a reply was not sent", zap.String("method", catalog.ForLog(call.Name)), zap.Stringer("address", conn.RemoteAddr()), zap.Error(err))
			return
		}
	}
}

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

func send(conn net.Conn, answer reply) error {
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	w.Reset(conn)
	if err := answer(w); err != nil {
		return err
	}
	return w.Flush()
}

func (s *Service) answer(ctx context.Context, call wire.Message, arguments *wire.Buffer) reply {
	e, known := s.endpoints[call.Name]
	if !known {
		s.metrics.unknown.Inc()
		s.log.Debug("unknown method", zap.String("method", catalog.ForLog(call.Name)))
		// Clients fall back on an older method when they see this type, and Spark this text.
		return applicationException(call, thrift.UNKNOWN_METHOD, "Invalid method name: '"+call.Name+"'")
	}
	s.handler.calls[call.Name].Add(1)
	start := time.Now()
	answer, err := recovering(ctx, e.run, call, arguments)
	took := time.Since(start)
	e.metrics().count(catalog.OutcomeOf(err), took)
	s.logCall(ctx, call, took, err)
	if e.audited {
		s.audit(ctx, call, err)
	}
	if s.slow > 0 && took >= s.slow {
		s.logSlow(ctx, call, took, err)
	}
	if err != nil {
		return failureReply(call, err)
	}
	return answer
}

func recovering(ctx context.Context, run method, call wire.Message, arguments *wire.Buffer) (_ reply, err error) {
	defer panics.AsError(&err)
	return run(ctx, call, arguments)
}
