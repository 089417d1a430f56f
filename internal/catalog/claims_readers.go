package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"metastore/internal/store"
)

// Engines write to a path before they create its table or partition, as soon as they are told that none is there.
// So that answer waits until the old files have gone, and a location waits until its files are there.

// errMoving ends a read that has met a table whose files may not be at their location.
var errMoving = errors.New("the table's files are being moved")

// longestDelete is for how long a delete keeps its table from being reported missing. After that, file times protect new files.
func (c *Catalog) longestDelete() time.Duration { return 3 * c.lease }

// whenSettled makes a call about a table, and makes it again if its answer had to wait. It waits for no delete older than maxAge.
// The call returns errMoving only if it is patient. The last is not, as other moves may follow without end.
func (c *Catalog) whenSettled(ctx context.Context, name TableName, maxAge time.Duration, call func(patient bool) error) error {
	for range 2 {
		err := call(true)
		if errors.Is(err, errMoving) {
			if _, err := c.awaitFileWork(ctx, name, 0); err != nil {
				return err
			}
			continue
		}
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Kind != NotFound {
			return err
		}
		if waited, failure := c.awaitFileWork(ctx, name, maxAge); !waited || failure != nil {
			return cmp.Or(failure, err)
		}
	}
	return call(false)
}

// awaitFileWork waits for the moves and deletes of a table that are under way, but for none that begin meanwhile.
func (c *Catalog) awaitFileWork(ctx context.Context, name TableName, maxAge time.Duration) (waited bool, _ error) {
	var awaited []store.Claim
	err := c.persist(ctx, func() error {
		rows, err := c.store.Latest(ctx).ClaimsOn(subjectOf(name), subjectOf(TableName{DatabaseName: name.DatabaseName}))
		awaited = slices.DeleteFunc(rows, func(row store.Claim) bool {
			isNew := waited && !slices.ContainsFunc(awaited, func(seen store.Claim) bool { return seen.Token == row.Token })
			return isNew || !c.binds(row) || !row.IsMove && row.Age >= maxAge
		})
		if len(awaited) == 0 || err != nil {
			return err
		}
		waited = true
		return errAgain
	})
	return waited, err
}
