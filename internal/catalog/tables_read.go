package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// TableSelection picks tables of a database. A nil field leaves all.
type TableSelection struct {
	Names   []string
	Pattern *string
	Types   []string
}

func (s TableSelection) query(db DatabaseName) (q store.TableQuery, err error) {
	q = store.TableQuery{DatabaseName: db, Names: foldAll(s.Names), Types: s.Types}
	if s.Pattern != nil {
		q.Pattern, err = namePattern(*s.Pattern)
	}
	return q, cmp.Or(wellFormed(db), err)
}

// TableNames returns the selected names in order. A database that is missing has none.
func (c *Catalog) TableNames(ctx context.Context, db DatabaseName, selection TableSelection) ([]string, error) {
	for _, kind := range selection.Types {
		if !tableTypes[kind] {
			return nil, Refused.Errorf("%.100q is not a table type", kind)
		}
	}
	q, err := selection.query(db)
	if err != nil {
		return nil, err
	}
	var names, lists []string
	err = c.store.ReadDatabase(ctx, db, func(r *store.Reader) (err error) {
		names, err = r.TableNames(q)
		lists = c.listsToAwait(r, tablesIn(db))
		return err
	})
	if err != nil {
		return nil, err
	}
	return names, c.awaitLists(ctx, lists...)
}

func tablesIn(db DatabaseName) string { return listIn(TableName{DatabaseName: db}) }

// EncodedTables returns the selected tables in Thrift's binary encoding, ordered by name.
func (c *Catalog) EncodedTables(ctx context.Context, db DatabaseName, selection TableSelection) ([][]byte, error) {
	q, err := selection.query(db)
	if err != nil {
		return nil, err
	}
	if selection.Names == nil && selection.Pattern == nil {
		return nil, InvalidOperation.Errorf("the request has neither table names nor a pattern")
	}
	tables, err := store.Find(ctx, c.store, func(r *store.Reader) ([][]byte, error) {
		tables, err := r.EncodedTables(q)
		if err == nil && len(tables) == 0 && (len(q.Names) > 0 || selection.Pattern != nil) {
			_, err = findDatabase(r, db)
		}
		return tables, err
	})
	if err != nil || q.Names != nil && len(tables) == len(q.Names) {
		return tables, err
	}
	return tables, c.awaitLists(ctx, tablesIn(db))
}

// EachTable visits the selected tables of the databases that match the pattern in databases.Database.
func (c *Catalog) EachTable(ctx context.Context, databases DatabaseName, selection TableSelection, visit func(*hms.Table)) error {
	q, err := selection.query(databases)
	if err != nil {
		return err
	}
	var lists []string
	err = c.store.Read(ctx, func(r *store.Reader) error {
		names, err := databaseNames(r, databases)
		for i := 0; i < len(names) && err == nil; i++ {
			q.Database = names[i]
			lists = append(lists, tablesIn(q.DatabaseName))
			err = r.EachTable(q, func(t *store.Table) { visit(t.Table) })
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.awaitLists(ctx, lists...)
}

// Fields returns a table's columns as its SerDe sees them, and with withKeys its partition keys after them.
func (c *Catalog) Fields(ctx context.Context, name TableName, withKeys bool) ([]*hms.FieldSchema, error) {
	t, err := findTable(c.store.Latest(ctx), name)
	if err != nil {
		return nil, err
	}
	fields, err := c.serdeColumns(ctx, t)
	if withKeys && err == nil {
		return append(fields, t.PartitionKeys...), nil
	}
	return fields, err
}

// TableNamesByFilter returns in order the names of the tables that a filter selects. A negative limit is none.
func (c *Catalog) TableNamesByFilter(ctx context.Context, db DatabaseName, text string, limit int) ([]string, error) {
	if db.Database == "" {
		return nil, missingDatabase(db)
	}
	var fields tableFields
	expr, err := filter.Parse(text, filter.DotStar)
	if err != nil {
		return nil, Refused.Errorf("Error parsing table filter: %v", err)
	}
	bound, err := filter.Bind(expr, fields.resolve)
	if err != nil {
		return nil, Refused.Errorf("the table filter is not valid: %v", err)
	}
	bound.StopWith(ctx)
	names, values := []string{}, make([]string, len(fields))
	err = c.store.Latest(ctx).EachTable(store.TableQuery{DatabaseName: db}, func(t *store.Table) {
		for i, field := range fields {
			values[i] = field(t)
		}
		if len(names) != limit && bound.Match(values) {
			names = append(names, t.TableName)
		}
	})
	if err := cmp.Or(wellFormed(db), err, ctx.Err()); err != nil {
		return nil, err
	}
	return names, c.awaitLists(ctx, tablesIn(db))
}

const parameterField = "hive_filter_field_params__"

// tableFields reads the values that a table filter names, by position.
type tableFields []func(*store.Table) string

func (f *tableFields) resolve(name string) (filter.Key, error) {
	field, kind := tableField(name)
	if field == nil {
		return filter.Key{}, fmt.Errorf("%.300s is not a key of table filters", name)
	}
	*f = append(*f, field)
	return filter.Key{Position: len(*f) - 1, Type: filter.TypeOf(kind), Unordered: strings.HasPrefix(name, parameterField)}, nil
}

func tableField(name string) (value func(*store.Table) string, kind string) {
	switch name {
	case "hive_filter_field_owner__":
		return func(t *store.Table) string { return *cmp.Or(t.Owner, new(filter.Absent)) }, "string"
	case "hive_filter_field_last_access__":
		return func(t *store.Table) string { return strconv.Itoa(int(t.LastAccessTime)) }, "int"
	case "hive_filter_field_tableName__":
		return func(t *store.Table) string { return t.TableName }, "string"
	case "hive_filter_field_tableType__":
		return func(t *store.Table) string { return t.GetTableType() }, "string"
	}
	key, isParameter := strings.CutPrefix(name, parameterField)
	if !isParameter {
		return nil, ""
	}
	if key == "discover__partitions" { // A key in a filter cannot hold a dot.
		key = "discover.partitions"
	}
	return func(t *store.Table) string {
		if value, found := t.Parameters[key]; found {
			return value
		}
		return filter.Absent
	}, "string"
}

// ViewsForRewriting returns the materialized views that may stand in for queries, in the databases that match.
func (c *Catalog) ViewsForRewriting(ctx context.Context, databases DatabaseName) ([]*hms.Table, error) {
	views := []*hms.Table{}
	err := c.EachTable(ctx, databases, TableSelection{Types: []string{materializedView}}, func(view *hms.Table) {
		if view.GetRewriteEnabled() {
			views = append(views, view)
		}
	})
	return views, err
}
