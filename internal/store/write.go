package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"metastore/internal/panics"
)

const (
	maxAttempts   = 5
	maxBatchBytes = 2 << 20
)

// Tx is a write transaction. It has the database to itself: no other write runs, on any server.
type Tx struct {
	Reader
	conn     *sql.Conn
	pipeline *pipeline // or nil
	state    stateRow
	now      int64
	events   []*eventRow
	wrote    bool // whether the running change has altered anything
}

// Write commits what change does, or nothing of it if it returns an error. It may be called more than
// once, so it must have no effect outside tx, and it should be quick, as other writes wait.
//
// Changes that arrive while a commit is under way share the next one. Whichever of their callers
// gets the turn runs them all, so a lone writer pays for no hand-over.
//
// The end of ctx withdraws a change that waits, and undoes one that runs. After that, Write waits for the commit.
func (s *ObjectStore) Write(ctx context.Context, change func(tx *Tx) error) error {
	write := &pendingWrite{ctx: ctx, change: change, done: make(chan struct{})}
	s.writes.add(write)
	for {
		select {
		case <-write.done:
			return write.err
		case <-ctx.Done():
			if s.writes.withdraw(write) {
				return ctx.Err()
			}
			<-write.done
			return write.err
		case s.writes.turn <- struct{}{}:
			if !write.isDone() {
				s.commitWaiting(ctx)
			}
			<-s.writes.turn
		}
	}
}

// commitWaiting leaves the writes in the queue until it has the lock, so that their callers can withdraw them.
func (s *ObjectStore) commitWaiting(ctx context.Context) {
	var group []*pendingWrite
	if tx, err := s.begin(ctx); err == nil {
		group = s.writes.take(maxGroup)
		s.commit(tx, group)
	} else if ctx.Err() == nil {
		group = s.writes.take(math.MaxInt)
		fail(group, err)
	}
	for _, write := range group {
		close(write.done)
	}
}

// commit sets the outcome of every write in group, and ends tx.
func (s *ObjectStore) commit(tx *Tx, group []*pendingWrite) {
	for attempt := 1; tx != nil; tx = s.beginAgain(group) {
		culprit, err := tx.attempt(group)
		s.end(tx, err)
		switch {
		case err == nil:
			return
		case isTransient(err) && attempt < maxAttempts:
			pauseAfter(attempt)
			attempt++
		case culprit > 0: // It was judged against changes that are undone now, so it runs again after their commit.
			s.commit(s.beginAgain(group[:culprit]), group[:culprit])
			group = group[culprit:]
		case culprit == 0:
			group[0].err, group = err, group[1:]
		default:
			fail(group, err) // Refusals too, which may rest on the changes before them.
			return
		}
	}
}

// beginAgain returns nil if group is empty, or if it has failed for want of a transaction.
func (s *ObjectStore) beginAgain(group []*pendingWrite) *Tx {
	if len(group) == 0 {
		return nil
	}
	tx, err := s.begin(context.Background())
	fail(group, err)
	return tx
}

func fail(group []*pendingWrite, err error) {
	for _, write := range group {
		write.err = err
	}
}

// attempt runs group and commits it. A change that refuses before it writes leaves the others
// alone. One that fails later is the culprit: all is rolled back, for the rest to run again.
func (tx *Tx) attempt(group []*pendingWrite) (culprit int, err error) {
	before, writer := tx.state, -1 // the last change that has written
	for i, write := range group {
		if err := tx.flush(); err != nil {
			return writer, err
		}
		tx.wrote, tx.failed = false, nil
		if write.err = write.run(tx); write.err != nil && (tx.wrote || errors.Is(write.err, ErrDatabase)) {
			return i, write.err
		} else if tx.wrote {
			writer = i
		}
	}
	if err = tx.saveState(before); err == nil {
		err = tx.commit()
	}
	if isRefusal(err) { // The last change's statements went with the commit.
		return writer, err
	}
	return -1, err
}

func (tx *Tx) commit() error {
	err := tx.db.Commit().Error
	if err == nil || isUndone(err) {
		return failure(err)
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, failure(err))
}

func (tx *Tx) flush() error {
	if tx.pipeline == nil {
		return nil
	}
	return failure(tx.pipeline.flush(context.Background()))
}

func (w *pendingWrite) run(tx *Tx) (err error) {
	defer panics.AsError(&err) // The goroutine may be another caller's, and holds the turn.
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if err := tx.verdict(w.change(tx)); err != nil {
		return err
	}
	return w.ctx.Err()
}

func (tx *Tx) saveState(before stateRow) error {
	if tx.state == before {
		return nil
	}
	if err := insert(tx, tx.events); err != nil {
		return err
	}
	const text = "UPDATE ms_state SET last_id = ?, last_event = ?, last_txn = ? WHERE id = 1"
	return tx.exec(sqlf(text, tx.state.LastID, tx.state.LastEvent, tx.state.LastTxn))
}

// Now returns when the transaction began, in milliseconds on the database's clock, which all servers share.
func (tx *Tx) Now() int64 { return tx.now }

func (tx *Tx) newID() int64 {
	tx.wrote = true
	tx.state.LastID++
	return tx.state.LastID
}

// writer returns the database for a statement that changes it.
func (tx *Tx) writer() *gorm.DB {
	tx.wrote = true
	return tx.db
}

func (tx *Tx) exec(q query) error { return failure(tx.writer().Exec(q.text, q.args...).Error) }

// changesARow runs a conditional statement, and reports whether its condition held.
func (tx *Tx) changesARow(q query) (bool, error) {
	result := tx.db.WithContext(context.WithValue(context.Background(), counted{}, true)).Exec(q.text, q.args...)
	tx.wrote = tx.wrote || result.RowsAffected > 0
	return result.RowsAffected > 0, failure(result.Error)
}

func (tx *Tx) execAll(queries ...query) error {
	for _, q := range queries {
		if err := tx.exec(q); err != nil {
			return err
		}
	}
	return nil
}

// put adds a row, or replaces the one with its primary key.
func (tx *Tx) put(row any) error {
	return failure(tx.writer().Clauses(clause.OnConflict{UpdateAll: true}).Create(row).Error)
}

// execFor runs q for all values of a column.
func execFor[T any](tx *Tx, q query, column string, values []T) error {
	return forBatches(&tx.Reader, column, values, func(in query) error { return tx.exec(q.and(in)) })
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
		if err := tx.writer().Create(rows[:count]).Error; err != nil {
			return failure(err)
		}
		rows = rows[count:]
	}
	return nil
}
