package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"metastore/internal/wire"
)

// Reader runs queries. It serves one goroutine at a time.
type Reader struct {
	store   *ObjectStore
	dialect *dialect
	ctx     context.Context
	conn    *sql.Conn   // of its transaction; without one, it takes a connection for each round trip
	queued  []statement // that go with the next round trip
	used    bool        // whether it has made one
	failed  error       // the first failure of a statement

	answers    []*answer
	rehearsing bool // its queries are only noted, as answers to ask for

	stamps map[subject]int64 // those that it has seen; nil if they could change under it
	// uncommitted holds the tables that a write has read or changed, to be guessed at once it has committed. It is nil in a read.
	uncommitted map[TableName]tableRow
	check       *check // of the stamp that it has guessed, if any

	statisticsSize int // the bytes of those that it has visited
}

// verdict returns the outcome of work that has returned err. What it concluded from part of a result counts for nothing.
func (r *Reader) verdict(err error) error { return cmp.Or(r.failed, err) }

// flush sends what is queued.
func (r *Reader) flush() error {
	if r.check != nil {
		r.queued = append(r.queued, r.check.statement(r.dialect))
	}
	err := failure(r.send(r.queued))
	if err == nil && r.check != nil && r.check.stamp != r.check.guess {
		err = errWrongGuess
	}
	if r.queued, r.failed = r.queued[:0], cmp.Or(r.failed, err); err != nil {
		r.answers = nil
	}
	for _, a := range r.answers {
		a.arrived = true
	}
	return err
}

func (r *Reader) send(statements []statement) (err error) {
	conn := r.conn
	r.used = true
	if conn == nil {
		if conn, err = r.store.pool.Conn(r.ctx); err != nil {
			return err
		}
		defer conn.Close()
	}
	return r.store.sendOn(r.ctx, conn, statements)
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
	if r.rehearsing {
		r.answers = append(r.answers, newAnswer(q, columns))
		return nil
	}
	if a := r.answerTo(q); a != nil {
		return r.replay(a, visit, columns)
	}
	var refusal error
	r.queued = append(r.queued, statement{query: q, columns: columns, visit: func() bool { refusal = visit(); return refusal == nil }})
	err := r.flush()
	return cmp.Or(err, refusal)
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
func valuesFor[T, V any](r *Reader, q query, column string, wanted []V) (all []T, _ error) {
	err := forBatches(r, column, wanted, func(in query) error {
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
