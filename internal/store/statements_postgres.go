package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// sendPipelined is the sender for PostgreSQL.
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
	if !s.hasRows() {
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
	adapted := slices.Clone(columns)
	for i, column := range columns {
		if raw, borrowed := column.(*sql.RawBytes); borrowed {
			adapted[i] = (*pgtype.DriverBytes)(raw)
		}
	}
	return adapted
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
