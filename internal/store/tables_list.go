package store

import (
	"slices"

	"metastore/internal/filter"
)

// TableQuery selects tables of one database. A nil field selects all.
type TableQuery struct {
	DatabaseName
	Names   []string
	Pattern *filter.Pattern
	Types   []string
}

func (q TableQuery) admits(name, kind string) bool {
	return (q.Pattern == nil || q.Pattern.Match(name)) && (q.Types == nil || slices.Contains(q.Types, kind))
}

func (q TableQuery) prefix() string {
	if q.Pattern == nil {
		return ""
	}
	return q.Pattern.Prefix()
}

// scanTables visits the selected tables in the order of their names. Without withBody, the rows have only those and the types.
func (r *Reader) scanTables(selection TableQuery, withBody bool, visit func(row *tableRow) error) error {
	var row tableRow
	list, columns := "name, table_type", []any{&row.Name, &row.TableType}
	if withBody {
		list, columns = list+", body", append(columns, &row.Body)
	}
	run := func(q query) error {
		return r.scan(q.then("ORDER BY name"), func() error {
			if !selection.admits(row.Name, row.TableType) {
				return nil
			}
			return visit(&row)
		}, columns...)
	}
	q := sqlf("SELECT "+list+" FROM ms_tables WHERE catalog_name = ? AND database_name = ? AND dropped = 0", selection.Catalog, selection.Database)
	if prefix := selection.prefix(); prefix != "" {
		const afterASCII = "\x7f"
		q = q.then("AND name BETWEEN ? AND ?", prefix, prefix+afterASCII)
	}
	if selection.Names == nil {
		return run(q)
	}
	return forBatches(r, "name", storable(selection.Names), func(in query) error { return run(q.and(in)) })
}

// stringOverhead is roughly the bytes that a string takes beside its text.
const stringOverhead = 24

// listedTable is an entry in the list of a database.
type listedTable struct{ name, kind string }

// TableNames returns the names of the selected tables, in order.
func (r *Reader) TableNames(selection TableQuery) ([]string, error) {
	narrowed := TableQuery{DatabaseName: selection.DatabaseName, Names: selection.Names, Pattern: selection.Pattern}
	load := func() (listed []listedTable, size int, _ error) {
		err := r.scanTables(narrowed, false, func(row *tableRow) error {
			listed, size = append(listed, listedTable{row.Name, row.TableType}), size+len(row.Name)+len(row.TableType)+2*stringOverhead
			return nil
		})
		return listed, size, err
	}
	var listed []listedTable
	var err error
	if selection.Names == nil && selection.prefix() == "" {
		narrowed.Pattern = nil
		listed, err = remember(r, subject{database: selection.DatabaseName}, listedTable{}, load)
	} else {
		listed, _, err = load()
	}
	names := make([]string, 0, len(listed))
	for _, t := range listed {
		if selection.admits(t.name, t.kind) {
			names = append(names, t.name)
		}
	}
	return names, err
}

// EncodedTables returns the selected tables without decoding them, ordered by name.
func (r *Reader) EncodedTables(selection TableQuery) ([][]byte, error) {
	var bodies [][]byte
	err := r.scanTables(selection, true, func(row *tableRow) error { bodies = append(bodies, row.Body); return nil })
	return bodies, err
}

// EachTable visits the selected tables in the order of their names. visit must not use the reader.
func (r *Reader) EachTable(selection TableQuery, visit func(*Table)) error {
	return r.scanTables(selection, true, func(row *tableRow) error {
		table, err := decodeTable(row.Body)
		if err == nil {
			visit(table)
		}
		return err
	})
}
