package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"metastore/internal/warehouse"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Inspection searches a database for damage, and changes nothing. A check's error means that it could not run.
type Inspection struct {
	r      *Reader
	report func(format string, args ...any)
}

// Inspect calls inspect with the checks of a current schema, which tell report of each fault.
// Each fault is found by one statement, so servers may go on writing.
func (s Schema) Inspect(ctx context.Context, report func(format string, args ...any), inspect func(Inspection)) error {
	return s.source.use(ctx, func(objects *ObjectStore) error {
		inspect(Inspection{objects.Latest(ctx), report})
		return nil
	})
}

// Counters finds ids that would be given out again.
func (in Inspection) Counters() error {
	counters := []struct{ counter, table string }{
		{"last_id", "ms_tables"}, {"last_id", "ms_descriptors"}, {"last_id", "ms_grants"}, {"last_id", "ms_constraints"},
		{"last_id", "ms_locks"}, {"last_id", "ms_compactions"}, {"last_event", "ms_events"}, {"last_txn", "ms_txns"},
	}
	for _, c := range counters {
		q := "SELECT " + c.counter + " FROM ms_state WHERE " + c.counter + " < (SELECT MAX(id) FROM " + c.table + ")"
		if err := in.reportEach(q, c.counter+" of ms_state is %s, below the highest id in "+c.table); err != nil {
			return err
		}
	}
	return in.reportEach("SELECT DISTINCT database_name, table_name FROM ms_write_ids i WHERE write_id > COALESCE("+
		"(SELECT last_id FROM ms_write_counters c WHERE c.database_name = i.database_name AND c.table_name = i.table_name), 0)",
		"table %s has a write id above its counter in ms_write_counters")
}

// reportEach reports each row of a query, with its columns joined into one name.
func (in Inspection) reportEach(text, format string) error {
	rows, err := in.r.store.pool.QueryContext(in.r.ctx, text)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	parts, columns := make([]string, len(names)), make([]any, len(names))
	for i := range parts {
		columns[i] = &parts[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(columns...); err == nil {
			in.report(format, strings.Join(parts, "."))
		}
	}
	return errors.Join(err, rows.Err())
}

// Tables finds missing tables, columns and indexes. It learns which there should be by migrating a database in memory.
func (in Inspection) Tables() error {
	has, err := in.r.hasTable()
	if err != nil {
		return err
	}
	ctx := in.r.ctx
	inMemory := source{name: "memory", dialect: sqliteDialect, connections: 1, openFile: func() (*sql.DB, error) { return sql.Open("sqlite", ":memory:") }}
	return inMemory.use(ctx, func(model *ObjectStore) error {
		if err := model.prepare(ctx); err != nil {
			return err
		}
		tables, err := values[string](model.Latest(ctx), sqlf(sqliteDialect.listTables).then("AND name LIKE 'ms%' AND name <> ?", versionTable))
		for i := 0; i < len(tables) && err == nil; i++ {
			if has(tables[i]) {
				err = in.compareTable(model.Latest(ctx), tables[i])
			} else {
				in.report("table %s is missing", tables[i])
			}
		}
		return err
	})
}

func (in Inspection) compareTable(model *Reader, table string) error {
	wanted, wantedErr := model.columnsOf(table)
	present, presentErr := in.r.columnsOf(table)
	indexes, err := values[string](model, sqlf("SELECT name FROM pragma_index_list(?) WHERE origin = 'c'", table))
	if err = errors.Join(wantedErr, presentErr, err); err != nil {
		return err
	}
	for _, column := range wanted {
		if !slices.Contains(present, column) {
			in.report("column %s of table %s is missing", column, table)
		}
	}
	for _, index := range indexes {
		if !in.r.store.db.WithContext(in.r.ctx).Migrator().HasIndex(table, index) {
			in.report("index %s of table %s is missing", index, table)
		}
	}
	return nil
}

func (r *Reader) columnsOf(table string) ([]string, error) {
	rows, err := r.store.pool.QueryContext(r.ctx, "SELECT * FROM "+table+" WHERE 1 = 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.Columns()
}

// Locations finds those that are not absolute and, if any servers are given, remote ones that are on none of them.
func (in Inspection) Locations(servers []string) error {
	const ofTables = "t.catalog_name, t.database_name, t.name FROM ms_tables t"
	for _, holder := range []struct{ kind, text string }{
		{"catalog", "SELECT location, name, '', '' FROM ms_catalogs"},
		{"database", "SELECT location, catalog_name, name, '' FROM ms_databases"},
		{"table", "SELECT location, " + ofTables + " WHERE dropped = 0 AND table_type <> 'VIRTUAL_VIEW'"},
		{"partitions of", "SELECT base, " + ofTables + " JOIN ms_descriptors d ON d.table_id = t.id WHERE dropped = 0 AND base <> ''"},
		{"a partition of", "SELECT p.location, " + ofTables + " JOIN ms_partitions p ON p.table_id = t.id WHERE dropped = 0 AND p.location <> ''"},
	} {
		var location string
		var name [3]string
		err := in.r.scan(sqlf(holder.text), func() error {
			if fault := locationFault(location, servers); fault != "" {
				in.report("%s %s: the location %q %s", holder.kind, strings.TrimRight(strings.Join(name[:], "."), "."), warehouse.Redact(location), fault)
			}
			return nil
		}, &location, &name[0], &name[1], &name[2])
		if err != nil {
			return err
		}
	}
	return nil
}

func locationFault(location string, servers []string) string {
	if _, err := warehouse.Qualify(location); err != nil || strings.HasPrefix(location, "/") {
		return "lacks a scheme or an absolute path"
	}
	root := warehouse.LiteralKeyOf(location).Root()
	isRoot := func(server string) bool { return warehouse.LiteralKeyOf(server) == root }
	if len(servers) > 0 && !warehouse.IsLocal(location) && !slices.ContainsFunc(servers, isRoot) {
		return "is on none of the servers"
	}
	return ""
}

// Objects finds those that lack a part or a parent, which the schema has no foreign keys to prevent.
func (in Inspection) Objects() error {
	const (
		tables   = "SELECT catalog_name, database_name, name FROM ms_tables o WHERE dropped = 0 AND "
		homeless = "NOT EXISTS (SELECT 1 FROM ms_databases d WHERE d.catalog_name = o.catalog_name AND d.name = o.database_name)"
	)
	for _, check := range []struct{ text, format string }{
		{"SELECT catalog_name, name FROM ms_databases WHERE catalog_name NOT IN (SELECT name FROM ms_catalogs)", "database %s has no catalog"},
		{tables + homeless, "table %s has no database"},
		{"SELECT catalog_name, database_name, name FROM ms_functions o WHERE " + homeless, "function %s has no database"},
		{"SELECT DISTINCT table_id FROM ms_partitions p WHERE NOT EXISTS (SELECT 1 FROM ms_tables t WHERE t.id = p.table_id)",
			"there are partitions of the missing table with the id %s"},
		{tables + "id IN (SELECT table_id FROM ms_partitions p WHERE NOT EXISTS (SELECT 1 FROM ms_descriptors d WHERE d.id = p.descriptor_id))",
			"table %s has partitions without a storage descriptor"},
		{tables + "location <> '' AND table_type <> 'VIRTUAL_VIEW' AND NOT EXISTS (SELECT 1 FROM ms_locations l WHERE l.table_id = o.id AND kind = '" + string(TableUse) + "')",
			"table %s is missing from ms_locations, so nothing protects its directory"},
	} {
		if err := in.reportEach(check.text, check.format); err != nil {
			return err
		}
	}
	return in.tableBodies()
}

func (in Inspection) tableBodies() error {
	var name TableName
	var body sql.RawBytes
	return in.r.scan(sqlf("SELECT catalog_name, database_name, name, body FROM ms_tables WHERE dropped = 0"), func() error {
		if t, err := wire.Decode[hms.Table](body); err != nil || t.Sd == nil {
			in.report("table %s.%s.%s cannot be decoded, or has no storage descriptor", name.Catalog, name.Database, name.Table)
		}
		return nil
	}, &name.Catalog, &name.Database, &name.Table, &body)
}
