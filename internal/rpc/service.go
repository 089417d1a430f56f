// Package rpc serves Hive's Thrift protocol.
//
// It only translates. Each spelling of a call fills in what its signature lacks and maps onto one
// operation of package catalog or txn. Errors are mapped, and calls logged and counted, in one place each.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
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
	brief   bool
	parses  bool
	metrics func() methodMetrics
}

// briefReads fetch one object. They are never cancelled: having the database's driver watch for that would slow each one.
var briefReads = []string{
	"get_catalog", "get_database", "get_database_req", "get_function", "get_table", "get_table_req",
	"get_partition", "get_partition_by_name", "get_partition_req", "get_partition_with_auth",
	"get_current_notificationEventId", "get_table_statistics_req",
}

// Service answers the calls of any number of connections.
type Service struct {
	handler       *Handler
	endpoints     map[string]endpoint
	metrics       *metrics
	log, spareLog *zap.Logger
	slow          time.Duration // or 0, if no call counts as slow
	stall         time.Duration
	limits        wire.Limits
	lobby         *lobby
	lanes         lanes
}

// NewService returns the service for a catalog, and registers its metrics.
func NewService(core *catalog.Catalog, txns *txn.Manager, settings config.Values, log *zap.Logger, registry prometheus.Registerer) *Service {
	h := &Handler{core: core, txns: txns, settings: settings, started: time.Now(), calls: map[string]*atomic.Int64{}}
	limits := limitsOf(settings)
	s := &Service{
		handler: h, endpoints: map[string]endpoint{}, metrics: newMetrics(registry),
		log: log, spareLog: sparing(log), slow: settings.Duration(config.SlowCall),
		stall: settings.Duration(config.StallTimeout), limits: limits, lobby: newLobby(limits, log), lanes: newLanes(limits.Memory),
	}
	methods := h.encodedMethods()
	for name, function := range hms.NewCallsProcessor(h).ProcessorMap() {
		methods[name] = generated(function)
	}
	for name, run := range methods {
		h.calls[name] = new(atomic.Int64)
		s.endpoints[name] = endpoint{run, isAudited(name), slices.Contains(briefReads, name), withConditions.MatchString(name), s.metrics.of(name)}
	}
	return s
}

// generated adapts a function of the generated processor. Its own way of reporting errors is discarded.
func generated(function thrift.TProcessorFunction) method {
	return func(ctx context.Context, call wire.Message, arguments *wire.Buffer) (reply, error) {
		out := wire.Borrow()
		decoded, err := function.Process(ctx, call.Sequence, arguments, out)
		if err == nil {
			return func(w io.Writer) error {
				defer out.Return()
				return write(w, out.Bytes())
			}, nil
		}
		out.Return()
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

func (s *Service) answer(ctx context.Context, call wire.Message, arguments *wire.Buffer) reply {
	e, known := s.endpoints[call.Name]
	if !known {
		s.metrics.unknown.Inc()
		s.log.Debug("unknown method", zap.String("method", catalog.ForLog(call.Name)))
		// Clients fall back on an older method when they see this type, and Spark this text.
		return applicationException(call, thrift.UNKNOWN_METHOD, "Invalid method name: '"+call.Name+"'")
	}
	s.handler.calls[call.Name].Add(1)
	if e.brief {
		ctx = context.WithoutCancel(ctx)
	}
	start := time.Now()
	answer, err := recovering(ctx, e.run, call, arguments)
	took := time.Since(start)
	if errors.Is(err, errGone) {
		s.metrics.cancelled.Inc()
	}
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
	answer, err := run(ctx, call, arguments)
	// Each driver and file system has its own errors for work that was cut off.
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", errGone, err)
	}
	return answer, err
}
