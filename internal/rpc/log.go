package rpc

import (
	"context"
	"errors"
	"net"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/internal/wire"
)

// logCall notes a failure or, for debugging, any call.
func (s *Service) logCall(ctx context.Context, call wire.Message, took time.Duration, err error) {
	level, text := zap.DebugLevel, "call"
	if catalog.OutcomeOf(err) == catalog.OutcomeFailed {
		level, text = zap.ErrorLevel, "a call failed"
	} else if errors.Is(err, errGone) {
		level, text = zap.InfoLevel, "a call was cancelled"
	} else if refusal, ok := errors.AsType[*catalog.Error](err); ok && refusal.Kind == catalog.Undecodable { // Hive hides this from its user.
		level, text = zap.InfoLevel, "an expression was left to the client"
	}
	log := s.log
	if level == zap.ErrorLevel && errors.Is(err, store.ErrDatabase) { // In an outage every call fails, and clients try again.
		log = s.spareLog
	}
	if entry := log.Check(level, text); entry != nil {
		object, _ := describe(call)
		entry.Write(append(catalog.CallFields(ctx, call.Name, object, err), zap.Duration("took", took), zap.Error(err))...)
	}
}

func (s *Service) logSlow(ctx context.Context, call wire.Message, took time.Duration, err error) {
	if errors.Is(err, store.ErrDatabase) {
		return
	}
	object, details := describe(call)
	fields := append(catalog.CallFields(ctx, call.Name, object, err), zap.Duration("took", took))
	s.log.Named("slow").Warn("a call was slow", append(fields, details...)...)
}

func (s *Service) audit(ctx context.Context, call wire.Message, err error) {
	object, details := describe(call)
	if err != nil {
		details = append(details, zap.String("exception", exceptionFor(call.Name, publicError(err).Kind)))
	}
	s.handler.core.Audit(ctx, call.Name, object, err, details...)
}

// sparing returns a log that repeats no message within a minute, for clients that try again without end.
func sparing(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
	}))
}

// logEnd says why a connection ends. A client that leaves, and bytes that no client would send, may be a probe of the port.
func (s *Service) logEnd(address net.Addr, err error) {
	client := zap.Stringer("address", address)
	switch foreign, isForeign := errors.AsType[wire.ForeignError](err); {
	case isForeign && foreign.Protocol() != "":
		s.spareLog.Warn("a client seems to use "+foreign.Protocol()+", but this port takes Thrift's plain, unframed binary protocol", client)
	case isForeign || errors.Is(err, errGone):
		s.log.Debug("closing a connection", client, zap.Error(err))
	case errors.Is(err, wire.ErrMalformed) || catalog.OutcomeOf(err) == catalog.OutcomeRefused:
		s.metrics.dropped.Inc()
		s.spareLog.Warn("closing a connection", client, zap.Error(err))
	default:
		s.log.Error("a connection failed", client, zap.Error(err))
	}
}
