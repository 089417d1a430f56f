package store

import (
	"context"
	"database/sql"
	"math"
	"reflect"
	"slices"
	"strings"
)

// statement is a query, and what becomes of its result.
type statement struct {
	query
	// Each row is read into columns, for as long as visit asks for more. It is nil for a statement without rows.
	columns []any
	visit   func() (more bool)
	changed *int64 // if set, it gets the count of rows
}

func (s statement) hasRows() bool { return s.visit != nil }

// sender makes one round trip. After an error of the database, none of the later statements has run.
type sender func(ctx context.Context, conn *sql.Conn, statements []statement) error

// sendOn runs statements in order, in as few round trips as the database allows.
func (s *ObjectStore) sendOn(ctx context.Context, conn *sql.Conn, statements []statement) (err error) {
	for len(statements) > 0 && err == nil {
		count := s.dialect.together(statements)
		s.trips.Add(1)
		err, statements = s.send(ctx, conn, statements[:count]), statements[count:]
	}
	return err
}

func allTogether(statements []statement) int { return len(statements) }
func oneAtATime([]statement) int             { return 1 }

// smallOnesTogether stays far below any limit on MySQL's packets. Its driver counts the rows of the last statement only.
func smallOnesTogether(statements []statement) int {
	const limit = 32 << 10
	size := 0
	for i, s := range statements {
		if size += s.size(); size > limit || s.changed != nil {
			return max(i, 1)
		}
	}
	return len(statements)
}

func (q query) size() int {
	size := len(q.text)
	for _, arg := range q.args {
		switch value := reflect.Indirect(reflect.ValueOf(arg)); value.Kind() {
		case reflect.String, reflect.Slice:
			size += value.Len()
		case reflect.Struct: // It is yet to be encoded.
			return math.MaxInt32
		default:
			size += len("-9223372036854775808")
		}
	}
	return size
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

// sendJoined is the sender for database/sql. It makes one text of the statements.
func sendJoined(ctx context.Context, conn *sql.Conn, statements []statement) error {
	texts := make([]string, len(statements))
	var args []any
	for i, s := range statements {
		texts[i], args = s.text, append(args, s.args...)
	}
	text := strings.Join(texts, "; ")
	if slices.ContainsFunc(statements, statement.hasRows) {
		return queryJoined(ctx, conn, text, args, statements)
	}
	result, err := conn.ExecContext(ctx, text, args...)
	if changed := statements[0].changed; err == nil && changed != nil {
		*changed, err = result.RowsAffected()
	}
	return err
}

func queryJoined(ctx context.Context, conn *sql.Conn, text string, args []any, statements []statement) error {
	result, err := conn.QueryContext(ctx, text, args...)
	if err != nil {
		return err
	}
	defer result.Close()
	for _, s := range statements {
		if !s.hasRows() {
			continue
		}
		if err := s.read(result, s.columns); err != nil {
			return err
		}
		result.NextResultSet() // It passes over the statements without rows, up to one that has failed.
	}
	return result.Err()
}
