package store

import (
	"context"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// GORM describes the models and words the upserts. Its own way of running a statement costs more than a round trip.

const maxBatchBytes = 2 << 20

var parsedModels sync.Map

// layout is the table of a model, and the columns that can be written.
type layout struct {
	table, columns string
	fields         []*schema.Field
}

func layoutOf[T any]() (layout, error) {
	parsed, err := schema.Parse(new(T), &parsedModels, schema.NamingStrategy{})
	if err != nil {
		return layout{}, err
	}
	fields := slices.DeleteFunc(slices.Clone(parsed.Fields), func(f *schema.Field) bool { return !f.Creatable })
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.DBName
	}
	return layout{parsed.Table, strings.Join(names, ", "), fields}, nil
}

// appendFields appends what pick makes of each field of a row.
func (l layout) appendFields(all []any, row any, pick func(reflect.Value) any) []any {
	value := reflect.ValueOf(row)
	for _, field := range l.fields {
		all = append(all, pick(field.ReflectValueOf(context.Background(), value)))
	}
	return all
}

// find returns the models that a condition selects. It ends with their order.
func find[T any](r *Reader, condition query) (all []*T, _ error) {
	l, err := layoutOf[T]()
	if err != nil {
		return nil, err
	}
	var row T
	columns := l.appendFields(nil, &row, func(field reflect.Value) any { return field.Addr().Interface() })
	q := sqlf("SELECT " + l.columns + " FROM " + l.table + " WHERE").join(condition)
	err = r.scan(q, func() error { all = append(all, new(row)); return nil }, columns...)
	return all, err
}

// findFor is find for all values of a column. The order holds within each batch.
func findFor[T, V any](r *Reader, condition query, column string, values []V, order string) (all []*T, _ error) {
	err := forBatches(r, column, values, func(in query) error {
		batch, err := find[T](r, condition.and(in).then("ORDER BY "+order))
		all = append(all, batch...)
		return err
	})
	return all, err
}

// insert adds rows in batches that fit the database's limits.
func insert[T model](tx *Tx, rows []T) error {
	const usualColumns = 12 // A few more do no harm: the databases' own limits are far higher.
	for len(rows) > 0 {
		count, size := 1, rows[0].size()
		for count < min(len(rows), tx.dialect.maxArguments/usualColumns) && size+rows[count].size() < maxBatchBytes {
			count, size = count+1, size+rows[count].size()
		}
		if count > 16 { // Powers of two keep down the number of statements that a connection prepares.
			count = 1 << (bits.Len(uint(count)) - 1)
		}
		if err := add(tx, nil, rows[:count]...); err != nil {
			return err
		}
		rows = rows[count:]
	}
	return nil
}

// add inserts one or more rows with one statement, which has this topic.
func add[T any](tx *Tx, topic any, rows ...T) error {
	l, err := layoutOf[T]()
	if err != nil {
		return err
	}
	args := make([]any, 0, len(rows)*len(l.fields))
	for _, row := range rows {
		args = l.appendFields(args, row, reflect.Value.Interface)
	}
	values := repeated("("+repeated("?", len(l.fields))+")", len(rows))
	return tx.exec(query{"INSERT INTO " + l.table + " (" + l.columns + ") VALUES " + values, args, topic})
}

// put adds a row, or replaces the one with its primary key.
func (tx *Tx) put(row any) error {
	q, err := tx.store.upsert(row, clause.OnConflict{UpdateAll: true})
	if err != nil {
		return err
	}
	return tx.exec(q)
}

func (s *ObjectStore) upsert(row any, conflict clause.OnConflict) (query, error) {
	worded := s.db.Session(&gorm.Session{DryRun: true}).Clauses(conflict).Create(row)
	return sqlf(worded.Statement.SQL.String(), worded.Statement.Vars...), worded.Error
}
