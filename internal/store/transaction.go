package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

const commit, rollback = "COMMIT", "ROLLBACK"

// transaction returns a reader with a connection of its own. The statements that begin it go with its first query.
func (s *ObjectStore) transaction(ctx context.Context, begin ...string) (_ *Reader, err error) {
	r := s.Latest(ctx)
	if r.conn, err = s.pool.Conn(ctx); err != nil {
		return nil, failure(err)
	}
	r.stamps = map[subject]int64{}
	for _, text := range begin {
		r.queued = append(r.queued, statement{query: sqlf(text)})
	}
	return r, nil
}

// rollBack ends the transaction, or else the connection: neither must reach the next user.
func (r *Reader) rollBack() {
	if !r.used {
		return
	}
	if err := r.store.sendOn(context.Background(), r.conn, []statement{{query: sqlf(rollback)}}); err != nil {
		discard(r.conn)
	}
}

// discard keeps a connection from going back to the pool.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
