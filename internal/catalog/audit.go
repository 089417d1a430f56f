package catalog

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/store"
)

// Outcome is how a call ended, in the words of the log and the metrics.
type Outcome string

// A refusal is the request's own fault, and a failure is the server's.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeRefused Outcome = "refused"
	OutcomeFailed  Outcome = "failed"
)

// OutcomeOf returns the outcome of a call that returned err.
func OutcomeOf(err error) Outcome {
	switch _, refused := errors.AsType[*Error](err); {
	case err == nil:
		return OutcomeOK
	case refused || errors.Is(err, store.ErrTooLarge):
		return OutcomeRefused
	default:
		return OutcomeFailed
	}
}

// Audit logs a change that has ended with err. Whoever asked for the change calls it, once.
// The error's text is left out, as it may quote the values of properties.
func (c *Catalog) Audit(ctx context.Context, method, object string, err error, details ...zap.Field) {
	if c.settings.On(config.AuditLog) {
		c.log.Named("audit").Info("change", append(CallFields(ctx, method, object, err), details...)...)
	}
}

// CallFields says in a line of the log who did what, and how it ended.
func CallFields(ctx context.Context, method, object string, err error) []zap.Field {
	session := SessionOf(ctx)
	return []zap.Field{
		zap.String("user", ForLog(session.User)), zap.String("address", session.Address),
		zap.String("method", method), zap.String("object", ForLog(object)), zap.String("outcome", string(OutcomeOf(err))),
	}
}

// MaxLogged is how many bytes of a client's text reach the log. The full name of any table fits.
const MaxLogged = 3*maxNameLength + 2

// ForLog cuts a client's name for something short. The program's logger deals with invisible characters.
func ForLog(text string) string {
	if len(text) > MaxLogged {
		return text[:MaxLogged] + "..."
	}
	return text
}
