package store

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm"

	"metastore/internal/filter"
	"metastore/internal/wire"
)

// Reader runs queries. It serves one goroutine at a time.
type Reader struct {
	db      *gorm.DB
	dialect *dialect
	failed  error // the first failure of a query
}

func (r *Reader) failure(err error) error {
	err = failure(err)
	r.failed = cmp.Or(r.failed, err)
	return err
}

// verdict returns the outcome of work that has returned err. What it concluded from part of a result counts for nothing.
func (r *Reader) verdict(err error) error { return cmp.Or(r.failed, err) }

// query is SQL with ? for each argument.
type query struct {
	text string
	args []any
}

func sqlf(text string, args ...any) query { return query{text, args} }

func (q query) then(text string, args ...any) query {
	return query{q.text + " " + text, slices.Concat(q.args, args)}
}

func (q query) join(rest query) query { return q.then(rest.text, rest.args...) }

func (q query) and(condition query) query { return q.then("AND "+condition.text, condition.args...) }

// within is the condition that column lies in one of the ranges. T is the column's Go type.
func within[T string | []byte](column string, ranges []filter.Range) query {
	var terms []string
	var args []any
	for _, r := range ranges {
		if r.Low == r.High { // Only an equality lets the next column of an index help.
			terms, args = append(terms, column+" = ?"), append(args, T(r.Low))
		} else {
			terms, args = append(terms, column+" BETWEEN ? AND ?"), append(args, T(r.Low), T(r.High))
		}
	}
	return query{"(" + strings.Join(terms, " OR ") + ")", args}
}

// errEnough ends a scan early.
var errEnough = errors.New("enough rows")

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// scan reads each row into columns and calls visit, which must not run a query of its own.
func (r *Reader) scan(q query, visit func() error, columns ...any) error {
	rows, err := r.db.Raw(q.text, q.args...).Rows()
	if err != nil {
		return r.failure(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return r.failure(err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return r.failure(rows.Err())
}

// values returns the one column of a query, never as a nil slice.
func values[T any](r *Reader, q query) ([]T, error) {
	all := []T{}
	var value T
	err := r.scan(q, func() error { all = append(all, value); return nil }, &value)
	return all, err
}

// objects decodes the bodies that a query returns, never as a nil slice.
func objects[T any, P wire.Struct[T]](r *Reader, q query) ([]*T, error) {
	all := []*T{}
	var body sql.RawBytes
	err := r.scan(q, func() error {
		object, err := wire.Decode[T, P](body)
		all = append(all, object)
		return err
	}, &body)
	return all, err
}

// always is the condition that selects every row.
var always = sqlf("1 = 1")

// find returns the models that a condition selects.
func find[T any](r *Reader, condition query, order string) (all []*T, _ error) {
	err := r.db.Where(condition.text, condition.args...).Order(order).Find(&all).Error
	return all, r.failure(err)
}

// findFor is find for all values of a column. The order holds within each batch.
func findFor[T, V any](r *Reader, condition query, column string, values []V, order string) (all []*T, _ error) {
	err := forBatches(r, column, values, func(in query) error {
		batch, err := find[T](r, condition.and(in), order)
		all = append(all, batch...)
		return err
	})
	return all, err
}

func first[T any](all []T, err error) (value T, _ error) {
	if err == nil && len(all) > 0 {
		value = all[0]
	}
	return value, err
}

// IsText reports whether every database can hold text in a text column.
func IsText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// AsText replaces what a text column cannot hold.
func AsText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}

// storable returns the distinct names that a row could have, in order.
func storable(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsText(name) || len(name) > MaxPartitionName })
	slices.Sort(names)
	return slices.Compact(names)
}

// forBatches calls run with the condition "column is one of values", for as many as fit a statement.
func forBatches[T any](r *Reader, column string, values []T, run func(in query) error) error {
	for batch := range slices.Chunk(values, r.dialect.maxArguments) {
		if err := run(oneOf(r.dialect, column, batch)); err != nil {
			return err
		}
	}
	return nil
}

// valuesFor is values for all values of another column.
func valuesFor[T, V any](r *Reader, q query, column string, among []V) (all []T, _ error) {
	err := forBatches(r, column, among, func(in query) error {
		batch, err := values[T](r, q.and(in))
		all = append(all, batch...)
		return err
	})
	return all, err
}

// objectsFor is objects for a query that ends where the condition "column is one of names" belongs.
func objectsFor[T any, P wire.Struct[T]](r *Reader, q query, column string, names []string) ([]*T, error) {
	all := []*T{}
	err := forBatches(r, column, storable(names), func(in query) error {
		some, err := objects[T, P](r, q.join(in).then("ORDER BY "+column))
		all = append(all, some...)
		return err
	})
	return all, err
}
