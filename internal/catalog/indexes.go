package catalog

import (
	"cmp"
	"context"
	"maps"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// AddIndex creates an index together with the table that holds its data, and returns the index as stored.
func (c *Catalog) AddIndex(ctx context.Context, requested *hms.Index, data *hms.Table) (*hms.Index, error) {
	grants, err := c.normalizeNewTable(data, Hive2)
	if err != nil {
		return nil, err
	}
	index, err := newIndex(requested, copyOf(data).Name())
	if err != nil {
		return nil, err
	}
	return index.Index, c.run(ctx, func(op *operation) error {
		if _, err := vacantIndex(op.store.Latest(ctx), index); err != nil {
			return err
		}
		t := newTable(data)
		return op.createTable(t, grants, Counting{}, op.planIndex(index, t))
	})
}

func newIndex(requested *hms.Index, data TableName) (*store.Index, error) {
	if requested == nil {
		return nil, lacks("the index")
	}
	requested.IndexName, requested.CreateTime, requested.Parameters = fold(requested.IndexName), now(), orEmpty(requested.Parameters)
	if err := cmp.Or(checkFreeName("index", requested.IndexName), normalizeStorage(requested.Sd)); err != nil {
		return nil, err
	}
	if named := fold(requested.GetIndexTableName()); named != data.Table && named != data.Database+"."+data.Table {
		return nil, InvalidObject.Errorf("the index names the table %.300q, but comes with %s", named, displayTable(data))
	}
	parameters(requested.Parameters).setDDLTime()
	index := &store.Index{Index: requested}
	index.SetTables(NameTable(NameDatabase(data.Catalog, requested.DbName), requested.OrigTableName), data)
	return index, nil
}

// vacantIndex checks that an index can be created, and returns the table that it is on.
func vacantIndex(r *store.Reader, index *store.Index) (*store.Table, error) {
	t, err := findTable(r, index.Table)
	if err != nil {
		return nil, err
	}
	others, err := r.IndexesWith([]*store.Table{t})
	for _, other := range others {
		if other.Data == index.Table {
			return nil, InvalidObject.Errorf("the index table %s cannot have an index", displayTable(index.Table))
		}
		if other.IndexName == index.IndexName {
			return nil, AlreadyExists.Errorf("Index already exists: %s on %s", index.IndexName, displayTable(index.Table))
		}
	}
	existing, existingErr := r.EncodedTable(index.Data)
	if existing != nil {
		return nil, InvalidObject.Errorf("the index table already exists: %s", displayTable(index.Data))
	}
	return t, cmp.Or(err, existingErr)
}

func (op *operation) planIndex(index *store.Index, data *store.Table) companion {
	return func(r *store.Reader) (func(*store.Tx) error, error) {
		t, err := vacantIndex(r, index)
		return func(tx *store.Tx) error {
			if err := tx.AddIndex(index.Index, t, data); err != nil {
				return err
			}
			return op.recordOn(tx, "CREATE_INDEX", index.Table, nil, index.Index)
		}, err
	}
}

// findIndex reports a missing one as an error of the given kind.
func findIndex(r *store.Reader, table TableName, name string, missing Kind) (*store.Index, error) {
	indexes, err := r.Indexes(table)
	name = fold(name)
	for _, index := range indexes {
		if index.IndexName == name {
			return index, err
		}
	}
	return nil, cmp.Or(err, missing.Errorf("%s index=%.300s not found", displayTable(table), name))
}

// GetIndex returns an index.
func (c *Catalog) GetIndex(ctx context.Context, table TableName, name string) (*hms.Index, error) {
	index, err := findIndex(c.store.Latest(ctx), table, name, NotFound)
	if err != nil {
		return nil, err
	}
	return index.Index, nil
}

// Indexes returns a table's first indexes by name, or all if limit is negative. A table that is missing has none.
func (c *Catalog) Indexes(ctx context.Context, table TableName, limit int) ([]*hms.Index, error) {
	stored, err := c.store.Latest(ctx).Indexes(table)
	indexes := []*hms.Index{}
	for i := 0; i < len(stored) && i != limit; i++ {
		indexes = append(indexes, stored[i].Index)
	}
	return indexes, err
}

// AlterIndex replaces an index's parameters. As in Hive, nothing else can change.
func (c *Catalog) AlterIndex(ctx context.Context, table TableName, name string, change *hms.Index) error {
	if change == nil {
		return lacks("the new index")
	}
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		index, err := findIndex(&tx.Reader, table, name, Refused)
		if err != nil {
			return err
		}
		before := *index.Index
		index.Parameters = orEmpty(maps.Clone(change.Parameters))
		parameters(index.Parameters).setDDLTime()
		if err := tx.UpdateIndex(index); err != nil {
			return err
		}
		return op.recordOn(tx, "ALTER_INDEX", table, &before, index.Index)
	})
}

// DropIndex drops an index with the table that holds its data.
func (c *Catalog) DropIndex(ctx context.Context, table TableName, name string, options DropOptions) error {
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		index, err := findIndex(&tx.Reader, table, name, NotFound)
		if err != nil {
			return err
		}
		data, err := findTable(&tx.Reader, index.Data)
		if err != nil {
			return err
		}
		return op.dropWithData(tx, []*store.Index{index}, []*store.Table{data}, options)
	})
}

// withIndexes returns the indexes that a drop of tables ends, and the tables with those that hold these indexes.
func withIndexes(r *store.Reader, tables []*store.Table) ([]*store.Index, []*store.Table, error) {
	indexes, err := r.IndexesWith(tables)
	listed, missing := map[TableName]bool{}, map[DatabaseName][]string{}
	for _, t := range tables {
		listed[t.Name()] = true
	}
	for _, index := range indexes {
		if !listed[index.Data] {
			missing[index.Data.DatabaseName] = append(missing[index.Data.DatabaseName], index.Data.Table)
		}
	}
	for db, names := range missing {
		if err := r.EachTable(store.TableQuery{DatabaseName: db, Names: names}, func(t *store.Table) { tables = append(tables, t) }); err != nil {
			return nil, nil, err
		}
	}
	return indexes, tables, err
}
