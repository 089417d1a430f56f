package store

import (
	"database/sql"
	"slices"
	"strings"

	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Index is an index of Hive 2. It exists for as long as both its tables do.
type Index struct {
	*hms.Index
	// Table is indexed, and Data holds the index.
	Table, Data TableName
	dataID      int64
}

// SetTables names the index's tables as Hive does, where the second has a database only if it is another.
func (x *Index) SetTables(table, data TableName) {
	x.Table, x.Data = table, data
	x.DbName, x.OrigTableName, x.IndexTableName = table.Database, table.Table, &data.Table
	if data.Database != table.Database {
		x.IndexTableName = new(data.Database + "." + data.Table)
	}
}

func allIndexes() query { return linked("ms_indexes", "l.data_id, l.body", "data_id") }

func (r *Reader) scanIndexes(q query, visit func(*Index)) error {
	var table, data TableName
	var dataID int64
	var body sql.RawBytes
	return r.scan(q, func() error {
		decoded, err := wire.Decode[hms.Index](body)
		if err == nil {
			index := &Index{Index: decoded, dataID: dataID}
			index.SetTables(table, data)
			visit(index)
		}
		return err
	}, linkNames(&table, &data, &dataID, &body)...)
}

// Indexes returns those on a table, ordered by name.
func (r *Reader) Indexes(table TableName) (all []*Index, _ error) {
	err := r.scanIndexes(allIndexes().whereNamed("a", &table), func(index *Index) { all = append(all, index) })
	slices.SortFunc(all, func(a, b *Index) int { return strings.Compare(a.IndexName, b.IndexName) })
	return all, err
}

// IndexesWith returns the indexes that one of the tables has a part in. This transaction must have read the tables.
func (r *Reader) IndexesWith(tables []*Table) (all []*Index, _ error) {
	var ids []int64
	for _, t := range tables {
		if !t.withoutIndex {
			ids = append(ids, t.GetID())
		}
	}
	seen := map[int64]bool{}
	visit := func(index *Index) {
		if !seen[index.dataID] {
			seen[index.dataID], all = true, append(all, index)
		}
	}
	for _, column := range []string{"l.table_id", "l.data_id"} {
		err := forBatches(r, column, ids, func(in query) error { return r.scanIndexes(allIndexes().and(in).then("ORDER BY l.data_id"), visit) })
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// AddIndex adds an index on a table, which is kept in the table data.
func (tx *Tx) AddIndex(index *hms.Index, table, data *Table) error {
	body, err := encode(index)
	if err != nil {
		return err
	}
	if err := add(tx, nil, &indexRow{data.GetID(), table.GetID(), body}); err != nil {
		return err
	}
	const text = "UPDATE ms_tables SET has_index = TRUE, stamp = ? WHERE id = ?"
	return tx.execAll(sqlf(text, tx.restamp(table.GetID()), table.GetID()), sqlf(text, tx.restamp(data.GetID()), data.GetID()))
}

// UpdateIndex stores an index that was read and then changed.
func (tx *Tx) UpdateIndex(index *Index) error {
	body, err := encode(index.Index)
	if err != nil {
		return err
	}
	return tx.exec(sqlf("UPDATE ms_indexes SET body = ? WHERE data_id = ?", body, index.dataID))
}
