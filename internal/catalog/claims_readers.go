package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"metastore/internal/store"
	"metastore/internal/warehouse"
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

// awaitFileWork waits for the moves and deletes of a table.
func (c *Catalog) awaitFileWork(ctx context.Context, name TableName, maxAge time.Duration) (waited bool, _ error) {
	return c.awaitEnd(ctx, func(r *store.Reader) ([]store.Claim, error) {
		rows, err := r.ClaimsOn(subjectOf(name), subjectOf(TableName{DatabaseName: name.DatabaseName}))
		return slices.DeleteFunc(rows, func(row store.Claim) bool { return !row.IsMove && row.Age >= maxAge }), err
	})
}

// listIn names the partitions of a table or, without a table's name, the tables of a database.
func listIn(name TableName) string { return subjectOf(name) + "/" }

// awaitLists follows a read that may have shown something gone from these lists.
// It waits until a delete could no longer take new files there for old ones.
func (c *Catalog) awaitLists(ctx context.Context, lists ...string) error {
	if len(lists) == 0 {
		return nil
	}
	_, err := c.awaitEnd(ctx, func(r *store.Reader) ([]store.Claim, error) {
		rows, err := r.ClaimsYoungerThan(c.remoteDoubt)
		return slices.DeleteFunc(rows, func(row store.Claim) bool { return row.IsMove || !slices.Contains(lists, row.Target) }), err
	})
	return err
}

// listsToAwait returns a list that has just been read, unless the reader knows that there is nothing to wait for.
func (c *Catalog) listsToAwait(r *store.Reader, list string) []string {
	if r.HasNoClaimsYoungerThan(c.remoteDoubt) {
		return nil
	}
	return []string{list}
}

// awaitEnd waits until find returns none of the binding claims that it returned at first.
func (c *Catalog) awaitEnd(ctx context.Context, find func(*store.Reader) ([]store.Claim, error)) (waited bool, _ error) {
	var awaited []store.Claim
	err := c.persist(ctx, func() error {
		rows, err := find(c.store.Latest(ctx))
		awaited = slices.DeleteFunc(rows, func(row store.Claim) bool {
			isNew := waited && !slices.ContainsFunc(awaited, func(seen store.Claim) bool { return seen.Token == row.Token })
			return isNew || !c.binds(row)
		})
		if len(awaited) == 0 || err != nil {
			return err
		}
		waited = true
		return errAgain
	})
	if err != nil && len(awaited) > 0 {
		err = cmp.Or(c.explainMove(ctx, awaited[0]), err)
	}
	return waited, err
}

// explainMove tells a reader that has given up where the table's files are, if they are being moved.
func (c *Catalog) explainMove(ctx context.Context, row store.Claim) error {
	cl, err := loadClaim(c.store.Latest(ctx), row.Token)
	if cl == nil || cl.Move == nil {
		return err
	}
	return Refused.Errorf("a move of files from %s to %s is not finished or undone yet; try again later, and see the server's log if this lasts",
		warehouse.Redact(cl.Move.From.Location), warehouse.Redact(cl.Move.To.Location))
}
