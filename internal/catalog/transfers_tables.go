package catalog

import (
	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// transferTables takes tables of one catalog. Partitions, statistics, grants, constraints and locations go by a table's id, and need no change.
func (op *operation) transferTables(tx *store.Tx, tables []*store.Table, catalog string, newDatabase func(old string) string) error {
	if len(tables) > 0 && tables[0].GetCatName() != catalog {
		if err := checkSelfContained(&tx.Reader, tables); err != nil {
			return err
		}
	}
	for _, before := range tables {
		after, err := transferred(before, DatabaseName{Catalog: catalog, Database: newDatabase(before.DbName)})
		if err == nil {
			err = op.writeTransferred(tx, before, after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// transferred returns a copy of a table with the names that it has in another database.
func transferred(before *store.Table, to DatabaseName) (*store.Table, error) {
	t, err := wire.Decode[hms.Table](before.Encoded)
	if err != nil {
		return nil, err
	}
	t.CatName, t.DbName = &to.Catalog, to.Database
	if view := t.CreationMetadata; view != nil {
		view.CatName, view.DbName = to.Catalog, to.Database
		for _, source := range view.SourceTables {
			source.Table.CatName = &to.Catalog
		}
	}
	return &store.Table{Table: t}, nil
}

func (op *operation) writeTransferred(tx *store.Tx, before, after *store.Table) error {
	if err := tx.UpdateTable(before, after); err != nil {
		return err
	}
	if before.DbName != after.DbName { // Write ids and the sources of views are named without a catalog.
		if err := followWriteIDs(tx, before, after); err != nil {
			return err
		}
		if err := followInViews(tx, before, after); err != nil {
			return err
		}
	}
	return op.record(tx, "ALTER_TABLE", after.Name(), &records.Change{Before: before.Encoded, After: after.Encoded})
}

// link is a pair of tables that Thrift can describe only if they share a catalog.
type link struct {
	what string
	a, b TableName
}

// checkSelfContained refuses to part tables from those that they are linked with.
func checkSelfContained(r *store.Reader, tables []*store.Table) error {
	leaving := map[TableName]bool{}
	for _, t := range tables {
		leaving[t.Name()] = true
	}
	links, err := linksAround(r, tables)
	for _, l := range links {
		if leaving[l.a] != leaving[l.b] {
			return InvalidOperation.Errorf("%s links %s with %s, and cannot reach into another catalog", l.what, displayTable(l.a), displayTable(l.b))
		}
	}
	return err
}

// linksAround returns the links that some tables have a part in, and maybe others.
func linksAround(r *store.Reader, tables []*store.Table) (links []link, _ error) {
	constraints, err := r.Constraints(nil, nil)
	if err != nil {
		return nil, err
	}
	for _, c := range constraints {
		links = append(links, link{"a foreign key", c.Table, c.Parent})
	}
	indexes, err := r.IndexesWith(tables)
	if err != nil {
		return nil, err
	}
	for _, index := range indexes {
		links = append(links, link{"an index", index.Table, index.Data})
	}
	views, err := viewsOn(r, tables...)
	for _, view := range append(views, tables...) {
		if view.CreationMetadata != nil {
			for _, source := range view.CreationMetadata.TablesUsed {
				links = append(links, link{"a materialized view", view.Name(), sourceName(view, source)})
			}
		}
	}
	return links, err
}
