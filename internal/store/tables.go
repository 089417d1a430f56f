package store

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"metastore/internal/filter"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// TableName is the full name of a table.
type TableName struct {
	DatabaseName
	Table string
}

// Table is a table or view. Its ID stays through a rename, and is never used again.
type Table struct {
	*hms.Table
	// Encoded is the table as it was last read or written.
	Encoded []byte
	// Moving says that some of its files may not be at their location. Only Table sets it.
	Moving  bool
	version int64
	// withoutIndex is set if the table is known to have no part in an index, which saves its drop a query.
	withoutIndex bool
}

// ErrStale reports an update of a table that has changed since it was read. Nothing was written.
var ErrStale = errors.New("the table has changed since it was read")

// Name returns the table's full name.
func (t *Table) Name() TableName {
	return TableName{DatabaseName{t.GetCatName(), t.DbName}, t.TableName}
}

// Location returns the table's directory, or "" if it has none.
func (t *Table) Location() string { return t.Sd.GetLocation() }

// KeyNames returns the names of the partition keys.
func (t *Table) KeyNames() []string { return ColumnNames(t.PartitionKeys) }

// ColumnNames returns the names of fields.
func ColumnNames(fields []*hms.FieldSchema) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func decodeTable(body []byte) (*Table, error) {
	table, err := wire.Decode[hms.Table](body)
	return &Table{Table: table, Encoded: body}, err
}

func (r *Reader) findTable(name TableName) (row tableRow, err error) {
	const text = "SELECT version, has_index, moves, body FROM ms_tables WHERE catalog_name = ? AND database_name = ? AND dropped = 0 AND name = ?"
	err = r.scan(sqlf(text, name.Catalog, name.Database, name.Table), func() error { return nil }, &row.Version, &row.HasIndex, &row.Moves, &row.Body)
	return row, err
}

// EncodedTable returns the named table without decoding it.
func (r *Reader) EncodedTable(name TableName) ([]byte, error) {
	row, err := r.findTable(name)
	return row.Body, err
}

// EncodedTableMoving is EncodedTable with the table's Moving.
func (r *Reader) EncodedTableMoving(name TableName) (encoded []byte, moving bool, _ error) {
	row, err := r.findTable(name)
	return row.Body, row.Moves > 0, err
}

// Table returns the named table.
func (r *Reader) Table(name TableName) (*Table, error) {
	row, err := r.findTable(name)
	if row.Body == nil || err != nil {
		return nil, err
	}
	table, err := decodeTable(row.Body)
	table.version, table.withoutIndex, table.Moving = row.Version, !row.HasIndex, row.Moves > 0
	return table, err
}

// TableQuery selects tables of one database. A nil field selects all.
type TableQuery struct {
	DatabaseName
	Names   []string
	Pattern *filter.Pattern
	Types   []string
}

// scanTables visits the selected tables in the order of their names.
func (r *Reader) scanTables(selection TableQuery, withBody bool, visit func(name string, body []byte) error) error {
	var name, kind string
	var body sql.RawBytes
	list, columns := "name, table_type", []any{&name, &kind}
	if withBody {
		list, columns = list+", body", append(columns, &body)
	}
	run := func(q query) error {
		return r.scan(q.then("ORDER BY name"), func() error {
			if selection.Pattern != nil && !selection.Pattern.Match(name) || selection.Types != nil && !slices.Contains(selection.Types, kind) {
				return nil
			}
			return visit(name, slices.Clone(body))
		}, columns...)
	}
	q := sqlf("SELECT "+list+" FROM ms_tables WHERE catalog_name = ? AND database_name = ? AND dropped = 0", selection.Catalog, selection.Database)
	if selection.Pattern != nil && selection.Pattern.Prefix() != "" {
		const afterASCII = "\x7f"
		q = q.then("AND name BETWEEN ? AND ?", selection.Pattern.Prefix(), selection.Pattern.Prefix()+afterASCII)
	}
	if selection.Names == nil {
		return run(q)
	}
	return forBatches(r, "name", storable(selection.Names), func(in query) error { return run(q.and(in)) })
}

// TableNames returns the names of the selected tables, in order.
func (r *Reader) TableNames(selection TableQuery) ([]string, error) {
	names := []string{}
	err := r.scanTables(selection, false, func(name string, _ []byte) error { names = append(names, name); return nil })
	return names, err
}

// EncodedTables returns the selected tables without decoding them, ordered by name.
func (r *Reader) EncodedTables(selection TableQuery) ([][]byte, error) {
	var bodies [][]byte
	err := r.scanTables(selection, true, func(_ string, body []byte) error { bodies = append(bodies, body); return nil })
	return bodies, err
}

// EachTable visits the selected tables in the order of their names. visit must not use the reader.
func (r *Reader) EachTable(selection TableQuery, visit func(*Table)) error {
	return r.scanTables(selection, true, func(_ string, body []byte) error {
		table, err := decodeTable(body)
		if err == nil {
			visit(table)
		}
		return err
	})
}

func newTableRow(t *Table) (_ *tableRow, err error) {
	t.Encoded, err = encode(t.Table)
	return &tableRow{
		ID: t.GetID(), CatalogName: t.GetCatName(), DatabaseName: t.DbName, Name: t.TableName,
		TableType: t.GetTableType(), Owner: AsText(t.GetOwner()), Location: t.Location(), CreateTime: int64(t.CreateTime),
		Version: 1, ColumnNames: AsText(strings.Join(append(ColumnNames(t.Sd.Cols), t.KeyNames()...), "\n")), Body: t.Encoded,
	}, err
}

// AddTable gives the table an id and adds it.
func (tx *Tx) AddTable(t *Table) error {
	t.ID = new(tx.newID())
	row, err := newTableRow(t)
	if err != nil {
		return err
	}
	return failure(tx.writer().Create(row).Error)
}

// UpdateTable replaces a table that Table has returned, inside this transaction or before it.
func (tx *Tx) UpdateTable(before, after *Table) error {
	row, err := newTableRow(after)
	if err != nil {
		return err
	}
	const text = "UPDATE ms_tables SET catalog_name = ?, database_name = ?, name = ?, table_type = ?, owner = ?, location = ?, " +
		"column_names = ?, body = ?, version = version + 1 WHERE id = ? AND version = ?"
	updated, err := tx.changesARow(sqlf(text,
		row.CatalogName, row.DatabaseName, row.Name, row.TableType, row.Owner, row.Location, row.ColumnNames, row.Body, before.GetID(), before.version))
	if !updated && err == nil {
		return ErrStale
	}
	return err
}

// DropTables frees the tables' names and directories. Their rows stay until PurgeDropped removes them.
func (tx *Tx) DropTables(ids ...int64) error {
	q := sqlf("UPDATE ms_tables SET dropped = id, drop_time = ?, version = version + 1 WHERE drop_time IS NULL", time.Now().Unix())
	if err := execFor(tx, q, "id", ids); err != nil {
		return err
	}
	return execFor(tx, sqlf("DELETE FROM ms_locations WHERE table_id > 0"), "table_id", ids)
}
