package catalog

import (
	"cmp"
	"context"
	"slices"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// AlterOptions steers the alter of a table.
type AlterOptions struct {
	Generation Generation
	Counting   Counting
	// Cascade gives the partitions the table's new columns.
	Cascade bool
	// AllowKeyChange lets the partition keys of a table without partitions change.
	AllowKeyChange bool
	// Expected, if set, must hold of the stored table at the moment of the write.
	Expected *Expectation
	Writes   Writes
}

// alteration is the change of one table.
type alteration struct {
	*operation
	AlterOptions
	name      TableName
	requested *store.Table
	dir       directory // the requested location
	count     bool
}

// AlterTable replaces a table's definition. A new name may move its directory.
func (c *Catalog) AlterTable(ctx context.Context, name TableName, table *hms.Table, options AlterOptions) error {
	if err := cmp.Or(wellFormed(name.DatabaseName), c.normalizeTable(table, name.Catalog)); err != nil {
		return err
	}
	table.ColStats = nil
	return c.run(ctx, func(op *operation) error {
		a := &alteration{operation: op, AlterOptions: options, name: name, requested: copyOf(table)}
		a.count = !op.takeSkipCounting(a.requested, options.Counting)
		a.dir = op.look(a.requested.Location(), a.count)
		if a.requested.Name() == name {
			return a.unlessReplayed(op.commitPlan(a.plan, hintTable(name)))
		}
		return op.moveAndCommit(a.plan)
	})
}

// unlessReplayed returns the outcome of the alter, or success if it is a commit that has landed before.
func (a *alteration) unlessReplayed(outcome error) error {
	if !isLate(outcome) {
		return outcome
	}
	return a.unlessLanded(a.ctx, outcome, a.name, baseOf(a.requested.Parameters, a.Expected), func(committed *store.Table) bool {
		return isReplay(committed, a.merged(committed))
	})
}

func (a *alteration) plan(r *store.Reader) (plan, error) {
	before, err := findTable(r, a.name)
	if err != nil {
		return plan{}, err
	}
	return a.planFrom(r, before)
}

func (a *alteration) planFrom(r *store.Reader, before *store.Table) (plan, error) {
	after := a.merged(before)
	if replayed, err := checkCommit(before, after, a.Expected); replayed || err != nil {
		return plan{write: func(*store.Tx) error { return nil }}, err
	}
	if err := cmp.Or(a.checkColumns(before, after), checkTransactionalChange(before, after)); err != nil {
		return plan{}, err
	}
	move, err := a.planRename(r, before, after)
	if err != nil {
		return plan{}, err
	}
	dir := a.dir.or(after.Location())
	switch {
	case move != nil:
		dir = directory{location: move.To.Location, owned: true}
		after.Sd.Location = &dir.location
	case after.Location() == "" && !isView(after):
		return plan{}, lacks("the table's location")
	case a.count && !onlyRenamed(before, after):
		parameters(after.Parameters).setFileStatistics(dir, a.Counting)
	}
	parameters(after.Parameters).defaultDDLTime()
	after.WriteId = a.Writes.stamp(after, before.WriteId, after.WriteId, after.Parameters)
	pointers, err := a.alteredPointers(r, before, after, dir)
	return plan{move, func(tx *store.Tx) error { return a.write(tx, before, after, pointers, move) }}, err
}

// alteredPointers gives a table that turns managed the ownership that it would have if it were created so.
func (c *Catalog) alteredPointers(r *store.Reader, before, after *store.Table, dir directory) ([]pointer, error) {
	pointers := c.tablePointers(before, after, dir)
	if !isExternal(before) || isExternal(after) {
		return pointers, nil
	}
	db, err := findDatabase(r, after.Name().DatabaseName)
	if err == nil && atManagedDefault(db, after) {
		pointers[0].adopted, pointers[0].after.owned = true, true
	}
	return pointers, err
}

// merged returns the requested table with what an alter keeps.
func (a *alteration) merged(before *store.Table) *store.Table {
	after := copyOf(a.requested.Table)
	after.ID, after.CreateTime = before.ID, before.CreateTime
	if metadata := cmp.Or(before.CreationMetadata, after.CreationMetadata); metadata != nil {
		after.CreationMetadata = new(*metadata)
		after.CreationMetadata.DbName, after.CreationMetadata.TblName = after.DbName, after.TableName
	}
	if after.GetTableType() == "" {
		after.TableType = before.TableType
	}
	// Leaving the signals out is not enough to put a table's files at risk.
	stays := (isExternal(before) || after.GetTableType() == externalTable) && !saysExternal(after, "false")
	setExternal(after, stays || saysExternal(after, "true"))
	return after
}

func (a *alteration) checkColumns(before, after *store.Table) error {
	if !slices.Equal(before.KeyNames(), after.KeyNames()) {
		if !isView(before) && !a.AllowKeyChange {
			return InvalidOperation.Errorf("partition keys can not be changed, other than in their types and comments")
		}
		if err := checkKeyNames(after.PartitionKeys); err != nil {
			return err
		}
	}
	// Iceberg finds a column by its id, not by its position.
	if isView(before) || isIceberg(before) || isIceberg(after) || !a.on(config.CheckTypeChanges) {
		return nil
	}
	return checkTypeChanges(before.Sd.Cols, after.Sd.Cols, a.Generation)
}

func (a *alteration) write(tx *store.Tx, before, after *store.Table, pointers []pointer, move *movement) error {
	lost := lostColumns(before.Sd.Cols, after.Sd.Cols)
	parameters(after.Parameters).markInaccurate(lost)
	return inOrder(
		func() error { return checkKeysUnused(tx, before, after) },
		func() error { return a.awaitPointers(tx, pointers...) },
		func() error { return tx.UpdateTable(before, after) },
		func() error { return savePointers(tx, after.GetID(), pointers...) },
		func() error { return dropColumnStatistics(tx, after, []string{""}, lost) },
		func() error { return forgetColumns(tx, before, after) },
		func() error { return followWriteIDs(tx, before, after) },
		func() error { return followInViews(tx, before, after) },
		func() error { return followMove(tx, after, move) },
		func() error { return followKeyTypes(tx, before, after) },
		func() error { return a.cascade(tx, before, after, lost) },
		func() error {
			return a.record(tx, "ALTER_TABLE", after.Name(), &records.Change{Before: before.Encoded, After: after.Encoded})
		},
	)
}

// checkKeysUnused keeps the names of existing partitions in step with the keys.
func checkKeysUnused(tx *store.Tx, before, after *store.Table) error {
	if slices.Equal(before.KeyNames(), after.KeyNames()) {
		return nil
	}
	some, err := tx.PartitionNames(before, store.PartitionQuery{Limit: new(1)})
	if len(some) > 0 {
		return InvalidOperation.Errorf("partition keys can not be changed while there are partitions")
	}
	return err
}

func followKeyTypes(tx *store.Tx, before, after *store.Table) error {
	if slices.EqualFunc(before.PartitionKeys, after.PartitionKeys, sameNameAndType) {
		return nil
	}
	return tx.ReindexPartitions(after)
}

func (a *alteration) cascade(tx *store.Tx, before, after *store.Table, lost []string) error {
	if !a.Cascade || slices.EqualFunc(before.Sd.Cols, after.Sd.Cols, (*hms.FieldSchema).Equals) {
		return nil
	}
	if err := tx.SetPartitionColumns(after); err != nil || len(lost) == 0 {
		return err
	}
	for last := ""; ; {
		names, err := tx.PartitionsWithStatistics(after, last)
		if err != nil || len(names) == 0 {
			return err
		}
		if err := dropColumnStatistics(tx, after, names, lost); err != nil {
			return err
		}
		last = names[len(names)-1]
	}
}
