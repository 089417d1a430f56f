package catalog

import (
	"context"
	"slices"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// DropPartitionOptions steers the drop of partitions.
type DropPartitionOptions struct {
	DeleteData bool
	// Purge passes by the trash.
	Purge bool
	// IfExists passes over names and expressions that no partition matches.
	IfExists bool
	// IgnoreArchives lets an expression drop a part of an archive.
	IgnoreArchives bool
}

// DropPartition drops one partition, and with DeleteData the files that it owns.
func (c *Catalog) DropPartition(ctx context.Context, name TableName, ref PartitionRef, options DropPartitionOptions) error {
	_, err := c.dropPartitions(ctx, name, options, func(r *store.Reader, t *store.Table) ([]*store.Partition, error) {
		p, err := findPartition(r, t, ref)
		return []*store.Partition{p}, err
	}, hintPartition(name, ref))
	return err
}

// DropPartitions drops the partitions that have these exact names, and returns them.
func (c *Catalog) DropPartitions(ctx context.Context, name TableName, names []string, options DropPartitionOptions) ([]*hms.Partition, error) {
	return c.dropPartitions(ctx, name, options, func(r *store.Reader, t *store.Table) ([]*store.Partition, error) {
		return findNamed(r, t, names, options.IfExists)
	}, hintPartitions(name, names))
}

// findNamed returns each partition once, in the order of their names.
func findNamed(r *store.Reader, t *store.Table, names []string, ifExists bool) ([]*store.Partition, error) {
	names = append([]string{}, slices.Compact(slices.Sorted(slices.Values(names)))...)
	if ifExists {
		return r.Partitions(t, store.PartitionQuery{Names: names})
	}
	return findPartitions(r, t, names)
}

func (c *Catalog) dropPartitions(ctx context.Context, name TableName, options DropPartitionOptions,
	find func(*store.Reader, *store.Table) ([]*store.Partition, error), hints ...store.Hint,
) ([]*hms.Partition, error) {
	var dropped []*store.Partition
	err := c.writeDrop(ctx, name, func(op *operation, tx *store.Tx) error {
		t, err := findTable(&tx.Reader, name)
		if err != nil {
			return err
		}
		if dropped, err = find(&tx.Reader, t); err != nil || len(dropped) == 0 {
			return err
		}
		if options.DeleteData && ownsData(t) {
			if err := op.deletePartitionData(tx, t, dropped, options.Purge); err != nil {
				return err
			}
		}
		return inOrder(
			func() error { return tx.DeleteStatistics(t, store.PartitionNames(dropped)) },
			func() error { return tx.DeleteGrantsOn(t.GetID(), store.PartitionNames(dropped)...) },
			func() error { return tx.ReplacePartitions(t, dropped, nil) },
			func() error { return op.record(tx, "DROP_PARTITION", name, partitionChange(t, dropped, nil)) },
		)
	}, hints...)
	if err == nil && len(dropped) == 0 && options.DeleteData { // It may have been sent before.
		_, err = c.awaitFileWork(ctx, name, c.longestDelete())
	}
	if err != nil {
		return nil, err
	}
	return plain(dropped), nil
}

func (op *operation) deletePartitionData(tx *store.Tx, t *store.Table, partitions []*store.Partition, purge bool) error {
	tx.Ahead(hintClaims)
	deletions, err := op.permitted(tx, deleteAll, exemptPartitions(t, partitions), toDelete(t, purge, partitionPlaces(t, partitions)...))
	if err != nil {
		return err
	}
	for i := range deletions {
		deletions[i].Parents = min(deletions[i].Parents, len(t.PartitionKeys)-1)
	}
	return op.deleteAfterCommit(tx, t.Name(), deletions, t.GetID())
}
