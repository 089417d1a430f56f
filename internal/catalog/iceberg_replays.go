package catalog

import (
	"context"
	"errors"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// A client that has lost a reply sends its request again, perhaps after other writers have built on it. Told of a conflict,
// Iceberg would delete files that are in use, or commit its rows twice. So the table's events are asked first, outside the
// write lock, and only for a request that is about to be refused.

// lateCommit is a conflict with a commit that may be the request's own.
type lateCommit struct{ error }

func (e lateCommit) Unwrap() error { return e.error }

func isLate(err error) bool {
	_, late := errors.AsType[lateCommit](err)
	return late
}

// commitConflict refuses a commit from a base that the table has left. Losing to a rival one step ahead needs no look at the events.
func commitConflict(before, after *store.Table, base string) error {
	current, next := before.Parameters[currentMetadata], after.Parameters[currentMetadata]
	err := conflict(currentMetadata, current, base)
	if before.Parameters[previousMetadata] == base && next != current && metadataNumber(next) == metadataNumber(current) {
		return err
	}
	return lateCommit{err}
}

// baseOf returns the metadata file that a commit builds on.
func baseOf(requested parameters, expected *Expectation) string {
	if expected != nil && expected.Key == currentMetadata {
		return expected.Value
	}
	return requested[previousMetadata]
}

// unlessLanded returns refusal, unless the change that took the table away from base is one that isOwn recognises.
func (c *Catalog) unlessLanded(ctx context.Context, refusal error, name TableName, base string, isOwn func(*store.Table) bool) error {
	for change, err := range c.store.Latest(ctx).TableHistory(name) {
		if err != nil {
			return err
		}
		from := ""
		if change.Before != nil {
			from = change.Before.Parameters[currentMetadata]
		}
		switch left := from == base && change.After.Parameters[currentMetadata] != base; {
		case left && isOwn(change.After):
			return nil
		case left || change.Before == nil:
			return refusal
		}
	}
	// On any words but a conflict's, Iceberg searches the table's own log for its commit.
	return Refused.Errorf("%s has changed since '%.8192s', too long ago to tell whether this request had been applied; nothing was changed now",
		displayTable(name), warehouse.Redact(base))
}

// unlessCreated returns the outcome of a create, or success for the replay of one by Iceberg's Java library. That alone sends the
// table's uuid, and it looks for the name beforehand. Other clients count on the refusal when they register a table twice.
func (c *Catalog) unlessCreated(ctx context.Context, outcome error, table *hms.Table) error {
	const uuid = "uuid"
	t := &store.Table{Table: table}
	if refusal, ok := errors.AsType[*Error](outcome); !ok || refusal.Kind != AlreadyExists || !isIceberg(t) || t.Parameters[uuid] == "" {
		return outcome
	}
	stored, err := c.store.Latest(ctx).Table(t.Name())
	if err != nil {
		return err
	}
	if stored == nil || stored.Parameters[uuid] != t.Parameters[uuid] {
		return outcome
	}
	return c.unlessLanded(ctx, outcome, t.Name(), "", func(created *store.Table) bool {
		return created.Parameters[currentMetadata] == t.Parameters[currentMetadata]
	})
}
