package store

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"metastore/internal/config"
)

// Await waits for a database server that was started at the same time as this one. It tells waiting of each failure that it outwaits.
func Await(ctx context.Context, settings config.Values, waiting func(error)) error {
	source, err := parseSource(settings)
	if err != nil || source.file != "" {
		return err
	}
	reach := func() (none struct{}, err error) {
		if err = source.use(ctx, func(*ObjectStore) error { return nil }); err != nil && !isDown(err) && !isFull(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	}
	_, err = backoff.Retry(ctx, reach,
		backoff.WithBackOff(backoff.NewConstantBackOff(settings.Duration(config.DatabaseRetryInterval))),
		backoff.WithMaxTries(uint(settings.Number(config.DatabaseRetries))+1), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { waiting(err) }))
	return err
}

// isDown counts an unknown host, as a container has no name until it runs.
func isDown(err error) bool {
	const startingUp = "57P03"
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code == startingUp
	}
	cause, ok := errors.AsType[*net.OpError](err)
	return ok && cause.Op == "dial" || errors.As(err, new(*net.DNSError))
}
