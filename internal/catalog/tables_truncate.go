package catalog

import (
	"context"

	"metastore/internal/store"
	"metastore/thrift/records"
)

// TruncateOptions steers a truncation.
type TruncateOptions struct {
	// Partitions holds their names, or is nil for all.
	Partitions []string
	// KeepData only resets the statistics, for a client that deletes the files itself.
	KeepData bool
	Writes   Writes
}

// Truncate deletes the files of a table or of its partitions. It is refused if any of them are protected.
// The statistics change last, so that they never vouch for a table being empty while it is not.
func (c *Catalog) Truncate(ctx context.Context, name TableName, options TruncateOptions) error {
	var emptied []string
	err := c.write(ctx, func(op *operation, tx *store.Tx) error {
		t, partitions, err := findTruncated(tx, name, options.Partitions)
		if emptied = store.PartitionNames(partitions); err != nil || options.KeepData {
			return err
		}
		return op.emptyAfterCommit(tx, t, partitions)
	})
	if err != nil {
		return err
	}
	return c.write(context.WithoutCancel(ctx), func(op *operation, tx *store.Tx) error {
		t, partitions, err := findTruncated(tx, name, emptied)
		if err != nil {
			return err
		}
		return op.zeroStatistics(tx, t, partitions, options.Writes)
	})
}

func findTruncated(tx *store.Tx, name TableName, names []string) (*store.Table, []*store.Partition, error) {
	t, err := findTable(&tx.Reader, name)
	switch {
	case err != nil:
		return nil, nil, err
	case isView(t):
		return nil, nil, Refused.Errorf("%s is a view, and cannot be truncated", displayTable(name))
	case len(t.PartitionKeys) == 0 && len(names) > 0:
		return nil, nil, notPartitioned(t)
	}
	partitions, err := tx.Partitions(t, store.PartitionQuery{Names: names})
	return t, partitions, err
}

func (op *operation) emptyAfterCommit(tx *store.Tx, t *store.Table, partitions []*store.Partition) error {
	if !ownsData(t) {
		return Refused.Errorf("%s is an external table without external.table.purge, and cannot be truncated", displayTable(t.Name()))
	}
	self, places := exemptTable(t), []place{placeOf(t.Location())}
	if len(t.PartitionKeys) > 0 {
		self, places = exemptPartitions(t, partitions), partitionPlaces(t, partitions)
	}
	deletions, protected, err := op.sortOut(tx, deleteContents, self, toDelete(t, false, places...))
	if err != nil {
		return err
	}
	if len(protected) > 0 {
		return Refused.Errorf("cannot truncate %s: %s", protected[0].location, protected[0].reason)
	}
	return op.deleteAfterCommit(tx, TableName{}, deletions, 0)
}

func (op *operation) zeroStatistics(tx *store.Tx, t *store.Table, partitions []*store.Partition, writes Writes) error {
	if len(t.PartitionKeys) == 0 {
		after := copyOf(t.Table)
		parameters(after.Parameters).zeroStatistics()
		after.WriteId = writes.stamp(t, t.WriteId, t.WriteId, after.Parameters)
		if err := tx.UpdateTable(t, after); err != nil {
			return err
		}
		return op.record(tx, "ALTER_TABLE", t.Name(), &records.Change{Before: t.Encoded, After: after.Encoded, Truncation: true})
	}
	after, err := changeParameters(tx, t, partitions, func(p *store.Partition) {
		parameters(p.Parameters).zeroStatistics()
		p.WriteId = writes.stamp(t, p.WriteId, p.WriteId, p.Parameters)
	})
	if err != nil || len(after) == 0 {
		return err
	}
	change := partitionChange(t, partitions, after)
	change.Truncation = true
	return op.record(tx, "ALTER_PARTITION", t.Name(), change)
}
