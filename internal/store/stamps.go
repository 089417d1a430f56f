package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"metastore/internal/memo"
)

// The row of a table has a stamp, which changes with the table, its partitions and its statistics. That of a database
// changes with the names and types of its tables. Whatever was read under a stamp holds for as long as the stamp does.
// Stamps are random, so neither a rollback nor the restore of a backup can bring one back with other data.

// cacheSize is the bytes that a server spends on remembering.
const cacheSize = 32 << 20

// neverKept is a size that no cache takes.
const neverKept = math.MaxInt32

// errWrongGuess ends a read that must be made again, in a snapshot.
var errWrongGuess = errors.New("the stamp has changed")

// subject is a table or, without an id, a database.
type subject struct {
	tableID  int64
	database DatabaseName
}

func (s subject) row() (table string, condition query) {
	if s.tableID != 0 {
		return "ms_tables", sqlf("WHERE id = ?", s.tableID)
	}
	return "ms_databases", sqlf("WHERE catalog_name = ? AND name = ?", s.database.Catalog, s.database.Database)
}

// unread stands for a stamp that this transaction has set, and that nobody has read since.
const unread = 0

func newStamp() int64 { return rand.Int64() | 1 }

// saw notes a stamp, if the reader's later queries will see the same data.
func (r *Reader) saw(of subject, stamp int64) {
	if r.stamps != nil {
		r.stamps[of] = stamp
	}
}

// restamp returns the stamp for a statement that changes a table's row.
func (tx *Tx) restamp(tableID int64) int64 {
	tx.saw(subject{tableID: tableID}, unread)
	return newStamp()
}

// carryStamp is restamp that also keeps the guess at the table right. The table gets this name and, unless it is nil, this body.
func (tx *Tx) carryStamp(t *Table, name TableName, body []byte) int64 {
	row, found := tx.uncommitted[t.Name()]
	found = found && row.Stamp == tx.stamps[subject{tableID: t.GetID()}]
	if row.Stamp = tx.restamp(t.GetID()); body != nil {
		row.Body = body
	}
	if found {
		tx.noteTable(name, row)
	}
	return row.Stamp
}

func (tx *Tx) isRestamped(of subject) bool {
	stamp, known := tx.stamps[of]
	return known && stamp == unread
}

// touchTable must go with every write of a table's partitions or statistics.
func (tx *Tx) touchTable(t *Table) error {
	if tx.isRestamped(subject{tableID: t.GetID()}) {
		return nil
	}
	return tx.exec(sqlf("UPDATE ms_tables SET stamp = ? WHERE id = ?", tx.carryStamp(t, t.Name(), nil), t.GetID()).about(t.Name()))
}

// touchDatabase must go with every write of the names and types of its tables.
func (tx *Tx) touchDatabase(name DatabaseName) error {
	of := subject{database: name}
	if tx.isRestamped(of) {
		return nil
	}
	tx.saw(of, unread)
	_, condition := of.row()
	return tx.exec(sqlf("UPDATE ms_databases SET stamp = ?", newStamp()).join(condition).about(of))
}

// noteTable makes a row the next guess at its table. Only a committed stamp may be guessed:
// a query before the commit and its check after it would pass old rows for new.
func (r *Reader) noteTable(name TableName, row tableRow) {
	if r.uncommitted != nil {
		r.uncommitted[name] = row
	} else {
		r.store.keepTable(name, row)
	}
}

func (s *ObjectStore) keepTable(name TableName, row tableRow) {
	s.cache.Put(name, row.Stamp, tableRow{ID: row.ID, Stamp: row.Stamp, HasIndex: row.HasIndex, Moves: row.Moves, Body: row.Body}, cap(row.Body))
}

// memoKey is what a value is remembered under.
type memoKey struct {
	of  subject
	key any
}

func recall[T any](r *Reader, of subject, key any) (value T, found bool) {
	if stamp := r.stamps[of]; stamp != unread {
		return memo.Get[T](r.store.cache, memoKey{of, key}, stamp)
	}
	return value, false
}

func (r *Reader) keep(of subject, key, value any, size int) {
	if stamp := r.stamps[of]; stamp != unread && r.failed == nil {
		r.store.cache.Put(memoKey{of, key}, stamp, value, size)
	}
}

// Remember returns what load returns, or has returned since the table, its partitions or its statistics last changed.
// load must read nothing else, and gives the bytes that its value takes. Nobody may change the value.
// Each user has a type of its own for its keys.
func Remember[T any](r *Reader, t *Table, key any, load func() (value T, size int, _ error)) (T, error) {
	return remember(r, subject{tableID: t.GetID()}, key, load)
}

func remember[T any](r *Reader, of subject, key any, load func() (T, int, error)) (T, error) {
	if value, found := recall[T](r, of, key); found {
		return value, nil
	}
	value, size, err := load()
	if err == nil {
		r.keep(of, key, value, size)
	}
	return value, err
}

// check is the query for a stamp. It finds the age of the latest claim too, which saves most lists a round trip.
type check struct {
	of             subject
	guess          int64
	stamp, quietMs int64
}

func (c *check) statement(d *dialect) statement {
	table, condition := c.of.row()
	q := sqlf("SELECT stamp, " + d.now + " - (SELECT COALESCE(MAX(made), 0) FROM ms_claims) FROM " + table).join(condition)
	c.stamp = unread
	return statement{query: q, columns: []any{&c.stamp, &c.quietMs}, visit: func() bool { return true }}
}

// guessing runs read without a snapshot. A check follows each query: while the stamp stays, they all see the same data.
func (s *ObjectStore) guessing(ctx context.Context, of subject, stamp int64, read func(*Reader) error) error {
	r := s.Latest(ctx)
	r.check, r.stamps = &check{of: of, guess: stamp}, map[subject]int64{of: stamp}
	err := read(r)
	return cmp.Or(r.confirm(), err)
}

// confirm checks a guess that no query has checked.
func (r *Reader) confirm() error {
	if r.check != nil && !r.used && r.failed == nil {
		return r.flush()
	}
	return r.failed
}

// needSnapshot goes before a query that is too long to risk making it twice.
func (r *Reader) needSnapshot() error {
	if r.check != nil {
		r.failed = cmp.Or(r.failed, errWrongGuess)
	}
	return r.failed
}

// HasNoClaimsYoungerThan reports true only if that is known without a further round trip. It follows the other queries.
func (r *Reader) HasNoClaimsYoungerThan(age time.Duration) bool {
	return r.check != nil && r.confirm() == nil && r.check.quietMs > age.Milliseconds()
}

// ReadTable calls read with the named table, or nil, and a reader that sees its partitions and statistics as of the same moment.
// It may call read twice; the first call then counts for nothing.
func (s *ObjectStore) ReadTable(ctx context.Context, name TableName, read func(*Reader, *Table) error) error {
	row, _, found := memo.Last[tableRow](s.cache, name)
	if found && row.Moves == 0 {
		err := s.guessing(ctx, subject{tableID: row.ID}, row.Stamp, func(r *Reader) error {
			t, err := row.decode()
			if err != nil {
				return err
			}
			return read(r, t)
		})
		if !errors.Is(err, errWrongGuess) {
			return err
		}
	}
	return s.Read(ctx, func(r *Reader) error {
		t, err := r.Table(name)
		if err != nil {
			return err
		}
		return read(r, t)
	})
}

// ReadDatabase is ReadTable for the names of a database's tables.
func (s *ObjectStore) ReadDatabase(ctx context.Context, name DatabaseName, read func(*Reader) error) error {
	of := subject{database: name}
	if _, stamp, found := memo.Last[bool](s.cache, of); found {
		if err := s.guessing(ctx, of, stamp, read); !errors.Is(err, errWrongGuess) {
			return err
		}
	}
	return s.Read(ctx, func(r *Reader) error {
		table, condition := of.row()
		stamp, err := first(values[int64](r, sqlf("SELECT stamp FROM "+table).join(condition)))
		if err != nil {
			return err
		}
		if r.saw(of, stamp); stamp != unread {
			s.cache.Put(of, stamp, true, 0)
		}
		return read(r)
	})
}
