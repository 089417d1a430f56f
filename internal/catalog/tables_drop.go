package catalog

import (
	"context"
	"maps"
	"slices"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/records"
)

// DropTable drops a table or view with its indexes, and with DeleteData the files that they own.
func (c *Catalog) DropTable(ctx context.Context, name TableName, options DropOptions) error {
	return c.writeDrop(ctx, name, func(op *operation, tx *store.Tx) error {
		t, err := findTable(&tx.Reader, name)
		if err != nil {
			return err
		}
		indexes, tables, err := withIndexes(&tx.Reader, []*store.Table{t})
		if err != nil {
			return err
		}
		if slices.ContainsFunc(indexes, func(index *store.Index) bool { return index.Data == name }) {
			return Refused.Errorf("The table %s is an index table. Drop its index instead.", displayTable(name))
		}
		return op.dropWithData(tx, indexes, tables, options)
	}, c.hintDropTable(name, options))
}

// writeDrop is write for a drop. One that finds nothing may have been sent before, and waits for the delete of the first.
func (c *Catalog) writeDrop(ctx context.Context, name TableName, change func(op *operation, tx *store.Tx) error, hints ...store.Hint) error {
	return c.whenSettled(ctx, name, c.longestDelete(), func(bool) error { return c.write(ctx, change, hints...) })
}

func (op *operation) dropWithData(tx *store.Tx, indexes []*store.Index, tables []*store.Table, options DropOptions) error {
	if options.DeleteData {
		deletions, err := op.tableData(tx, tables, options.Purge)
		if err != nil {
			return err
		}
		if err := op.deleteAfterCommit(tx, tables[0].Name(), deletions, 0); err != nil {
			return err
		}
	}
	return op.dropTables(tx, indexes, tables)
}

// dropTables needs no statement for grants, constraints and indexes, which count only while their tables do.
func (op *operation) dropTables(tx *store.Tx, indexes []*store.Index, tables []*store.Table) error {
	if err := checkNoViewStays(&tx.Reader, tables); err != nil {
		return err
	}
	for _, index := range indexes {
		if err := op.recordOn(tx, "DROP_INDEX", index.Table, index.Index, nil); err != nil {
			return err
		}
	}
	for _, t := range tables {
		if err := op.record(tx, "DROP_TABLE", t.Name(), &records.Change{Before: t.Encoded}); err != nil {
			return err
		}
	}
	if err := dropWriteIDs(tx, tables); err != nil {
		return err
	}
	return tx.DropTables(tables...)
}

func tableIDs(tables []*store.Table) []int64 {
	ids := make([]int64, len(tables))
	for i, t := range tables {
		ids[i] = t.GetID()
	}
	return ids
}

// tableData returns the deletions for tables that are dropped together.
// The files of those that keep their data stay protected from the others.
func (op *operation) tableData(tx *store.Tx, tables []*store.Table, purge bool) ([]deletion, error) {
	var places []place
	owners, partitioned := map[int64]bool{}, map[int64]*store.Table{}
	for _, t := range tables {
		if !ownsData(t) {
			continue
		}
		owners[t.GetID()], places = true, append(places, toDelete(t, purge, placeOf(t.Location()))...)
		if len(t.PartitionKeys) > 0 {
			partitioned[t.GetID()] = t
		}
	}
	uses, err := tx.Uses(slices.Collect(maps.Keys(partitioned)), store.BaseUse, store.PartitionUse)
	if err != nil {
		return nil, err
	}
	byTable := map[int64][]store.Use{}
	for _, use := range uses {
		byTable[use.TableID] = append(byTable[use.TableID], use)
	}
	for id, uses := range byTable {
		strays, err := strayPartitions(&tx.Reader, partitioned[id], uses)
		if err != nil {
			return nil, err
		}
		places = append(places, toDelete(partitioned[id], purge, strays...)...)
	}
	return op.permitted(tx, deleteAll, exempt{Tables: owners}, places)
}

// strayPartitions returns the directories of the partitions that lie outside their table's.
func strayPartitions(r *store.Reader, t *store.Table, uses []store.Use) ([]place, error) {
	dir := warehouse.KeyOf(t.Location())
	selection := store.PartitionQuery{Names: []string{}}
	for _, use := range uses {
		if use.Literal || dir.Holds(use.Dir) {
			continue
		}
		if use.Kind == store.BaseUse { // The table was elsewhere once, so any partition may be there.
			selection.Names = nil
			break
		}
		selection.Names = append(selection.Names, use.Item)
	}
	partitions, err := r.Partitions(t, selection)
	return slices.DeleteFunc(partitionPlaces(t, partitions), func(p place) bool { return dir.Holds(p.Dir) }), err
}
