package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// begin returns a transaction that holds the lock. It waits for as long as another server's write takes, or until ctx ends.
func (s *ObjectStore) begin(ctx context.Context) (*Tx, error) {
	for attempt := 1; ; {
		tx, err := s.tryBegin(ctx)
		switch {
		case isLockTimeout(err):
			s.evictStalled(ctx)
		case isTransient(err) && attempt < maxAttempts:
			pauseAfter(attempt)
			attempt++
		default:
			return tx, err
		}
	}
}

func pauseAfter(attempt int) { time.Sleep(rand.N(10 * time.Millisecond << attempt)) }

func (s *ObjectStore) tryBegin(ctx context.Context) (*Tx, error) {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return nil, failure(err)
	}
	// Once the lock is held, the transaction serves other callers too.
	tx := &Tx{Reader: Reader{db: s.db.WithContext(context.Background()), dialect: s.dialect}, conn: conn}
	if s.dialect.hasPipelines {
		tx.pipeline = newPipeline(conn, s.dialect.beginWrite)
		tx.db.Statement.ConnPool = tx.pipeline
	} else if _, err = conn.ExecContext(context.Background(), s.dialect.beginWrite); err == nil {
		tx.db.Statement.ConnPool = &transaction{Conn: conn}
	} else {
		_ = conn.Close()
		return nil, failure(err)
	}
	if s.dialect.forUpdate == "" { // The wait is over, and the driver would start a goroutine to watch ctx.
		ctx = context.Background()
	}
	asked := time.Now()
	err = tx.lock(ctx, s.lockState)
	if err == nil && time.Since(asked) > 100*time.Millisecond { // The clock was read before the wait.
		err = tx.lock(ctx, s.lockState)
	}
	if err != nil {
		s.end(tx, err)
		return nil, err
	}
	return tx, nil
}

// end rolls back what is not committed, and gives up the connection. cause is how the transaction has failed, if it has.
func (s *ObjectStore) end(tx *Tx, cause error) {
	tx.db.Rollback()
	if isReadOnly(cause) {
		discard(tx.conn)
		s.seekPrimary()
	}
	_ = tx.conn.Close()
}

// discard keeps a connection from going back to the pool.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }

// lockState returns the statement that begins every write. Its last column is there for its effects.
func (d *dialect) lockState() string {
	limits := "''"
	if d.limitWrite != "" {
		limits = fmt.Sprintf(d.limitWrite, stalledAfter.Milliseconds())
	}
	return "SELECT id, last_id, last_event, last_txn, " + d.now + ", " + limits + " FROM ms_state WHERE id = 1" + d.forUpdate
}

func (tx *Tx) lock(ctx context.Context, text string) error {
	columns := []any{&tx.state.ID, &tx.state.LastID, &tx.state.LastEvent, &tx.state.LastTxn, &tx.now, new(string)}
	var err error
	if tx.pipeline != nil {
		err = tx.pipeline.scanRow(ctx, text, columns...)
	} else {
		err = tx.conn.QueryRowContext(ctx, text).Scan(columns...)
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = errors.New("the row of ms_state is missing")
	}
	return failure(err)
}

// evictStalled ends the transaction that holds the lock, if the database waits for its server and has no timeout for that.
// Where that is not permitted, the wait goes on.
func (s *ObjectStore) evictStalled(ctx context.Context) {
	if s.dialect.evictStalled != "" {
		_, _ = s.pool.ExecContext(ctx, fmt.Sprintf(s.dialect.evictStalled, stalledAfter.Milliseconds()))
	}
}
