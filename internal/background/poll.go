package background

import (
	"context"
	"time"
)

// Poll repeats a step until ctx ends. Of failures in a row it reports the first, so an outage is one line in the log.
func Poll(ctx context.Context, pause time.Duration, step func(context.Context) error, report func(error)) {
	for failing := false; ctx.Err() == nil; {
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
