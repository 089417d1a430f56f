package catalog

import (
	"metastore/internal/store"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

func (r *relocator) relocateAll() (Relocated, error) {
	r.done.Locations = map[Field]map[string]string{}
	catalogs, err := r.reader.CatalogNames()
	if err = forAll(catalogs, err, r.relocateCatalog); err == nil {
		err = eachDatabaseOfAll(r.reader, r.relocateDatabase)
	}
	return r.done, err
}

// repoint is savePointers for directories that nobody has looked at, and that the catalog therefore does not own.
// It records them even if a link at the old place leads there, as the index may be older than the link.
func (r *relocator) repoint(tableID int64, pointers ...pointer) error {
	for i, p := range pointers {
		pointers[i].adopted = p.after.location != p.before
	}
	return savePointers(r.tx, tableID, pointers...)
}

func (r *relocator) relocateCatalog(name string) error {
	before, err := findCatalog(r.reader, name)
	if err != nil {
		return err
	}
	after := *before
	after.LocationUri = r.optional(InCatalog, before.LocationUri)
	return r.save(
		func() error { return r.tx.PutCatalog(&after) },
		func() error {
			return r.repoint(0, catalogPointer(name, before.GetLocationUri(), directory{location: after.GetLocationUri()}))
		},
		func() error {
			return r.recordObject(r.tx, "ALTER_CATALOG", DatabaseName{Catalog: name}, before, &after)
		},
	)
}

func (r *relocator) relocateDatabase(before *hms.Database) error {
	name, after := nameOf(before), *before
	after.LocationUri, after.ManagedLocationUri = r.optional(InDatabase, before.LocationUri), r.optional(InDatabase, before.ManagedLocationUri)
	dir, managed := directory{location: after.GetLocationUri()}, directory{location: after.GetManagedLocationUri()}
	err := r.save(
		func() error { return r.tx.PutDatabase(&after) },
		func() error { return r.repoint(0, databasePointers(name, before, dir, managed)...) },
		func() error { return r.recordObject(r.tx, "ALTER_DATABASE", name, before, &after) },
	)
	if err != nil {
		return err
	}
	tables, err := r.reader.TableNames(store.TableQuery{DatabaseName: name})
	return forAll(tables, err, func(table string) error { return r.relocateTable(TableName{DatabaseName: name, Table: table}) })
}

func (r *relocator) relocateTable(name TableName) error {
	before, err := findTable(r.reader, name)
	if err != nil {
		return err
	}
	after := &store.Table{Table: new(*before.Table), Encoded: before.Encoded}
	after.Sd, after.Parameters = r.storage(before.Sd), r.properties(InTableProperty, before.Parameters, r.TableKey)
	if isIceberg(before) && after.Location() != before.Location() {
		r.done.IcebergTables++
	}
	err = r.save(
		func() error { return r.tx.UpdateTable(before, after) },
		func() error {
			return r.repoint(after.GetID(), r.tablePointers(before, after, directory{location: after.Location()})...)
		},
		func() error {
			return r.record(r.tx, "ALTER_TABLE", name, &records.Change{Before: before.Encoded, After: after.Encoded})
		},
	)
	if err == nil && len(after.PartitionKeys) > 0 {
		err = r.reader.EachPartitionPage(after, func(page []*store.Partition) error { return r.relocatePartitions(after, page) })
	}
	if err != nil {
		return err
	}
	indexes, err := r.reader.IndexesWith([]*store.Table{before})
	return forAll(indexes, err, func(index *store.Index) error {
		if index.Data != name { // It has its turn with its other table.
			return nil
		}
		return r.relocateIndex(index)
	})
}

func (r *relocator) relocatePartitions(t *store.Table, page []*store.Partition) error {
	var before, after []*store.Partition
	layout := newLayout(t)
	for _, old := range page {
		changes, p := r.changes, &store.Partition{Partition: new(*old.Partition), Name: old.Name}
		if p.Sd = r.storage(old.Sd); r.changes == changes {
			continue
		}
		if p.Location() == old.Location() {
			layout.keep(p, old)
		} else {
			layout.place(p, directory{location: p.Location()})
		}
		before, after = append(before, old), append(after, p)
	}
	return r.save(
		func() error { return r.tx.ReplacePartitions(t, before, after) },
		func() error { return r.record(r.tx, "ALTER_PARTITION", t.Name(), partitionChange(t, before, after)) },
	)
}

func (r *relocator) relocateIndex(index *store.Index) error {
	before := *index.Index
	index.Sd = r.storage(before.Sd)
	return r.save(
		func() error { return r.tx.UpdateIndex(index) },
		func() error { return r.recordOn(r.tx, "ALTER_INDEX", index.Table, &before, index.Index) },
	)
}
