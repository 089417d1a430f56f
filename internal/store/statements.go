package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// statement is a query, and what becomes of its result.
type statement struct {
	query
	// Each row is read into columns, for as long as visit asks for more. It is nil for a statement without rows.
	columns []any
	visit   func() (more bool)
	changed *int64 // if set, it gets the count of rows
}

// sender runs statements in order. After an error of the database, none of the later ones has run.
type sender func(ctx context.Context, conn *sql.Conn, statements []statement) error

func (s *ObjectStore) sendOn(ctx context.Context, conn *sql.Conn, statements []statement) error {
	if s.dialect.hasPipelines {
		s.trips.Add(1)
	} else {
		s.trips.Add(int64(len(statements)))
	}
	return s.send(ctx, conn, statements)
}

// rows is what the results of pgx and of database/sql have in common.
type rows interface {
	Next() bool
	Scan(columns ...any) error
	Err() error
}

func (s statement) read(result rows, columns []any) error {
	for result.Next() {
		if err := result.Scan(columns...); err != nil || !s.visit() {
			return err
		}
	}
	return result.Err()
}

// sendInTurn waits for each result before it sends the next statement.
func sendInTurn(ctx context.Context, conn *sql.Conn, statements []statement) (err error) {
	for i := 0; i < len(statements) && err == nil; i++ {
		if s := statements[i]; s.visit == nil {
			err = s.execOn(ctx, conn)
		} else {
			err = s.queryOn(ctx, conn)
		}
	}
	return err
}

func (s statement) execOn(ctx context.Context, conn *sql.Conn) error {
	result, err := conn.ExecContext(ctx, s.text, s.args...)
	if err == nil && s.changed != nil {
		*s.changed, err = result.RowsAffected()
	}
	return err
}

func (s statement) queryOn(ctx context.Context, conn *sql.Conn) error {
	result, err := conn.QueryContext(ctx, s.text, s.args...)
	if err != nil {
		return err
	}
	defer result.Close()
	return s.read(result, s.columns)
}

// sendPipelined makes one round trip to PostgreSQL.
func sendPipelined(ctx context.Context, conn *sql.Conn, statements []statement) error {
	batch := &pgx.Batch{}
	for _, s := range statements {
		batch.Queue(withNumbers(s.text), s.args...)
	}
	return conn.Raw(func(raw any) error {
		results := raw.(*stdlib.Conn).Conn().SendBatch(ctx, batch)
		for _, s := range statements {
			if err := s.receive(results); err != nil {
				_ = results.Close() // It repeats the error.
				return err
			}
		}
		return results.Close()
	})
}

func (s statement) receive(results pgx.BatchResults) error {
	if s.visit == nil {
		tag, err := results.Exec()
		if s.changed != nil {
			*s.changed = tag.RowsAffected()
		}
		if s.text == commit && tag.String() == rollback {
			return pgx.ErrTxCommitRollback
		}
		return err
	}
	result, err := results.Query()
	if err != nil {
		return err
	}
	err = s.read(result, borrowing(s.columns))
	if result.Close(); err == nil {
		return result.Err()
	}
	return err
}

// borrowing gives pgx its own type for bytes that need not be copied.
func borrowing(columns []any) []any {
	adapted := make([]any, len(columns))
	for i, column := range columns {
		if adapted[i] = column; isRaw(column) {
			adapted[i] = (*pgtype.DriverBytes)(column.(*sql.RawBytes))
		}
	}
	return adapted
}

func isRaw(column any) bool {
	_, raw := column.(*sql.RawBytes)
	return raw
}

// withNumbers returns a statement with $1, $2 and so on for its arguments.
func withNumbers(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 3*strings.Count(text, "?"))
	for n := 1; ; n++ {
		before, after, found := strings.Cut(text, "?")
		if out.WriteString(before); !found {
			return out.String()
		}
		out.WriteByte('$')
		out.WriteString(strconv.Itoa(n))
		text = after
	}
}
