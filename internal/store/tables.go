package store

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"metastore/internal/memo"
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
	Moving bool
	// withoutIndex is set if the table is known to have no part in an index, which saves its drop a query.
	withoutIndex bool
}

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

func (row tableRow) decode() (*Table, error) {
	table, err := decodeTable(row.Body)
	table.withoutIndex, table.Moving = !row.HasIndex, row.Moves > 0
	return table, err
}

func (r *Reader) findTable(name TableName) (row tableRow, err error) {
	const text = "SELECT id, stamp, has_index, moves, body FROM ms_tables WHERE catalog_name = ? AND database_name = ? AND dropped = 0 AND name = ?"
	q := sqlf(text, name.Catalog, name.Database, name.Table).about(name)
	err = r.scan(q, func() error { return nil }, &row.ID, &row.Stamp, &row.HasIndex, &row.Moves, &row.Body)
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
	r.saw(subject{tableID: row.ID}, row.Stamp)
	r.noteTable(name, row)
	return row.decode()
}

// LastSeen returns the named table as this server has last read or written it, if it remembers. That is good for a Hint only.
func (r *Reader) LastSeen(name TableName) *Table {
	if row, _, found := memo.Last[tableRow](r.store.cache, name); found {
		if t, err := row.decode(); err == nil {
			return t
		}
	}
	return nil
}

func newTableRow(t *Table) (_ *tableRow, err error) {
	t.Encoded, err = encode(t.Table)
	return &tableRow{
		ID: t.GetID(), CatalogName: t.GetCatName(), DatabaseName: t.DbName, Name: t.TableName,
		TableType: t.GetTableType(), Owner: AsText(t.GetOwner()), Location: t.Location(), CreateTime: int64(t.CreateTime),
		ColumnNames: AsText(strings.Join(append(ColumnNames(t.Sd.Cols), t.KeyNames()...), "\n")), Body: t.Encoded,
	}, err
}

// AddTable gives the table an id and adds it.
func (tx *Tx) AddTable(t *Table) error {
	t.ID = new(tx.newID())
	row, err := newTableRow(t)
	if err != nil {
		return err
	}
	row.Stamp = tx.restamp(row.ID)
	if err := add(tx, t.Name(), row); err != nil {
		return err
	}
	tx.noteTable(t.Name(), *row)
	return tx.touchDatabase(t.Name().DatabaseName)
}

// UpdateTable replaces a table that this transaction has read, and not replaced since.
func (tx *Tx) UpdateTable(before, after *Table) error {
	if last, found := tx.updated[before.GetID()]; found && !bytes.Equal(last, before.Encoded) {
		return errors.New("an update of the table " + before.TableName + " would undo an earlier one")
	}
	row, err := newTableRow(after)
	if err != nil {
		return err
	}
	row.Stamp, tx.updated[before.GetID()] = tx.carryStamp(before, after.Name(), row.Body), row.Body
	q := sqlf("UPDATE ms_tables SET owner = ?, location = ?, column_names = ?, body = ?, stamp = ?", row.Owner, row.Location, row.ColumnNames, row.Body, row.Stamp)
	if before.Name() == after.Name() && before.GetTableType() == after.GetTableType() {
		return tx.exec(q.then("WHERE id = ?", before.GetID()).about(before.Name()))
	}
	if err := errors.Join(tx.touchDatabase(before.Name().DatabaseName), tx.touchDatabase(after.Name().DatabaseName)); err != nil {
		return err
	}
	const rest = ", catalog_name = ?, database_name = ?, name = ?, table_type = ? WHERE id = ?"
	return tx.exec(q.then(rest, row.CatalogName, row.DatabaseName, row.Name, row.TableType, before.GetID()))
}

// DropTables frees the tables' names and directories. Their rows stay until PurgeDropped removes them.
func (tx *Tx) DropTables(tables ...*Table) error {
	ids := make([]int64, len(tables))
	for i, t := range tables {
		ids[i] = t.GetID()
		if err := tx.touchDatabase(t.Name().DatabaseName); err != nil {
			return err
		}
		tx.restamp(t.GetID())
	}
	q := sqlf("UPDATE ms_tables SET dropped = id, drop_time = ?, stamp = ? WHERE drop_time IS NULL", time.Now().Unix(), newStamp())
	if err := execFor(tx, q, "id", ids); err != nil {
		return err
	}
	return execFor(tx, sqlf("DELETE FROM ms_locations WHERE table_id > 0"), "table_id", ids)
}
