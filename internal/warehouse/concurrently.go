package warehouse

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"metastore/internal/panics"
)

// Concurrently calls work for the numbers below count, limit at a time. It begins nothing more after
// a failure, but lets what is under way end: a request that was abandoned could still take effect later.
func Concurrently(count, limit int, work func(i int) error) error {
	if count == 1 || limit == 1 {
		for i := range count {
			if err := work(i); err != nil {
				return err
			}
		}
		return nil
	}
	group, failed := errgroup.WithContext(context.Background())
	var next atomic.Int64
	for range min(count, limit) {
		group.Go(func() (err error) {
			defer panics.AsError(&err) // A panic would end the server rather than the call.
			for err == nil && failed.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= count {
					break
				}
				err = work(i)
			}
			return err
		})
	}
	return group.Wait()
}
