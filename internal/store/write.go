package store

import (
	"context"
	"errors"
	"fmt"
	"math"

	"metastore/internal/panics"
)

const maxAttempts = 5

// maxQueued bounds the memory that a large change holds back.
const maxQueued = 32

// Tx is a write transaction. It has the database to itself: no other write runs, on any server.
type Tx struct {
	Reader
	state   stateRow
	now     int64
	updated map[int64][]byte // the bodies that it has given to tables, by id
	events  []*eventRow
	wrote   bool // whether the running change has altered anything
}

// Write commits what change does, or nothing of it if it returns an error. It may be called more than
// once, so it must have no effect outside tx, and it should be quick, as other writes wait.
//
// Changes that arrive while a commit is under way share the next one. Whichever of their callers
// gets the turn runs them all, so a lone writer pays for no hand-over.
//
// The end of ctx withdraws a change that waits, and undoes one that runs. After that, Write waits for the commit.
func (s *ObjectStore) Write(ctx context.Context, change func(tx *Tx) error, hints ...Hint) error {
	write := &pendingWrite{ctx: ctx, change: change, ahead: s.rehearse(hints...), done: make(chan struct{})}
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
	if tx, err := s.begin(ctx, s.writes.peek(maxGroup)); err == nil {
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
			for name, row := range tx.uncommitted {
				s.keepTable(name, row)
			}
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
	tx, err := s.begin(context.Background(), nil)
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
// The statement that failed may have been held back by an earlier change. That shows when those run without the culprit.
func (tx *Tx) attempt(group []*pendingWrite) (culprit int, err error) {
	before, writer := tx.state, -1 // the last change that has written
	for i, write := range group {
		tx.wrote = false
		if write.err = write.run(tx); write.err != nil && (tx.wrote || tx.failed != nil || errors.Is(write.err, ErrDatabase)) {
			return i, write.err
		} else if tx.wrote {
			writer = i
		}
	}
	if err = tx.saveState(before); err == nil && !tx.dialect.refusesClearly {
		err = tx.flush()
	}
	if err != nil {
		return writer, err
	}
	if err = tx.commit(); isRefusal(err) { // Statements went with the commit.
		return writer, err
	}
	return -1, err
}

func (tx *Tx) commit() error {
	tx.queued = append(tx.queued, statement{query: sqlf(commit)})
	err := tx.flush()
	if err == nil || isUndone(err) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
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

// exec holds a statement back for the next round trip, where that can carry several.
func (tx *Tx) exec(q query) error {
	tx.wrote = true
	tx.outdate(q)
	if tx.queued = append(tx.queued, statement{query: q}); tx.dialect.hasPipelines && len(tx.queued) < maxQueued {
		return nil
	}
	return tx.flush()
}

// changesARow runs a conditional statement, and reports whether its condition held.
func (tx *Tx) changesARow(q query) (bool, error) {
	var count int64
	tx.outdate(q)
	tx.queued = append(tx.queued, statement{query: q, changed: &count})
	err := tx.flush()
	tx.wrote = tx.wrote || count > 0
	return count > 0, err
}

func (tx *Tx) execAll(queries ...query) error {
	for _, q := range queries {
		if err := tx.exec(q); err != nil {
			return err
		}
	}
	return nil
}

// execFor runs q for all values of a column.
func execFor[T any](tx *Tx, q query, column string, values []T) error {
	return forBatches(&tx.Reader, column, values, func(in query) error { return tx.exec(q.and(in)) })
}
