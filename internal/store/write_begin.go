package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// begin returns a transaction that holds the lock, and the answers that some writes have asked for.
// It waits for as long as another server's write takes, or until ctx ends.
func (s *ObjectStore) begin(ctx context.Context, expected []*pendingWrite) (*Tx, error) {
	for attempt := 1; ; {
		tx, err := s.tryBegin(ctx, expected)
		switch {
		case isLockTimeout(err):
			s.evictStalled(ctx)
		case isTransient(err) && attempt < maxAttempts:
			pauseAfter(attempt)
			attempt++
		case isRejection(err) && expected != nil: // One write's query must not fail the others.
			expected = nil
		default:
			return tx, err
		}
	}
}

func pauseAfter(attempt int) { time.Sleep(rand.N(10 * time.Millisecond << attempt)) }

func (s *ObjectStore) tryBegin(ctx context.Context, expected []*pendingWrite) (*Tx, error) {
	r, err := s.transaction(ctx, s.dialect.beginWrite)
	if err != nil {
		return nil, err
	}
	tx := &Tx{Reader: *r, updated: map[int64][]byte{}}
	tx.uncommitted = map[TableName]tableRow{}
	if s.dialect.forUpdate == "" { // Its wait cannot be ended, and the driver would start a goroutine to watch ctx.
		tx.ctx = context.Background()
	}
	asked := time.Now()
	err = tx.lock(expected)
	if err == nil && time.Since(asked) > 100*time.Millisecond { // The clock was read before the wait.
		err = tx.lock(nil)
	}
	if err != nil {
		s.end(tx, err)
		return nil, err
	}
	tx.ctx = context.Background() // From here on, the transaction serves other callers too.
	return tx, nil
}

// end rolls back what is not committed, and gives up the connection. cause is how the transaction has failed, if it has.
func (s *ObjectStore) end(tx *Tx, cause error) {
	if cause != nil {
		tx.rollBack()
	}
	if isReadOnly(cause) {
		discard(tx.conn)
		s.seekPrimary()
	}
	_ = tx.conn.Close()
}

// lockState returns the statement that begins every write. Its last column is there for its effects.
func (d *dialect) lockState() string {
	limits := "''"
	if d.limitWrite != "" {
		limits = fmt.Sprintf(d.limitWrite, stalledAfter.Milliseconds())
	}
	return "SELECT id, last_id, last_event, last_txn, " + d.now + ", " + limits + " FROM ms_state WHERE id = 1" + d.forUpdate
}

func (tx *Tx) lock(expected []*pendingWrite) error {
	columns := []any{&tx.state.ID, &tx.state.LastID, &tx.state.LastEvent, &tx.state.LastTxn, &tx.now, new(string)}
	tx.queued = append(tx.queued, statement{query: sqlf(tx.store.lockState), columns: columns, visit: func() bool { return true }})
	for _, write := range expected {
		tx.ask(write.ahead)
	}
	if err := tx.flush(); err != nil || tx.state.ID != 0 {
		return err
	}
	return failure(errors.New("the row of ms_state is missing"))
}

// evictStalled ends the transaction that holds the lock, if the database waits for its server and has no timeout for that.
// Where that is not permitted, the wait goes on.
func (s *ObjectStore) evictStalled(ctx context.Context) {
	if s.dialect.evictStalled != "" {
		_, _ = s.pool.ExecContext(ctx, fmt.Sprintf(s.dialect.evictStalled, stalledAfter.Milliseconds()))
	}
}
