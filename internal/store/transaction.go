package store

import (
	"context"
	"database/sql"
)

// transaction is a write on a connection of its own, for GORM. A sql.Tx would start a goroutine for each query.
type transaction struct {
	*sql.Conn
	ended bool
}

func (t *transaction) Commit() error {
	_, err := t.ExecContext(context.Background(), "COMMIT")
	t.ended = err == nil
	return err
}

// Rollback also follows a commit.
func (t *transaction) Rollback() (err error) {
	if !t.ended {
		if _, err = t.ExecContext(context.Background(), "ROLLBACK"); err != nil {
			discard(t.Conn) // Its transaction must not reach the next user.
		}
	}
	return err
}
