package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// maxQueued bounds the memory that a large change holds back.
const maxQueued = 32

// pipeline is a write transaction on PostgreSQL, for GORM. It holds back statements whose result nobody reads, and
// sends them together: a small write takes as long as its round trips, and all other writers wait for it.
type pipeline struct {
	transaction
	queued *pgx.Batch
}

func newPipeline(conn *sql.Conn, begin string) *pipeline {
	p := &pipeline{transaction{Conn: conn}, &pgx.Batch{}}
	p.queued.Queue(begin)
	return p
}

// flush sends what is queued. After an error of the database, none of the later statements has run.
func (p *pipeline) flush(ctx context.Context) error {
	batch := p.queued
	if p.queued = (&pgx.Batch{}); batch.Len() == 0 {
		return nil
	}
	return p.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(ctx, batch).Close() })
}

// scanRow sends a query of one row with what is queued.
func (p *pipeline) scanRow(ctx context.Context, text string, columns ...any) error {
	p.queued.Queue(text).QueryRow(func(row pgx.Row) error { return row.Scan(columns...) })
	return p.flush(ctx)
}

// counted marks the context of a statement whose count of rows matters.
type counted struct{}

func (p *pipeline) ExecContext(ctx context.Context, text string, args ...any) (_ sql.Result, err error) {
	var count int64
	p.queued.Queue(text, args...).Exec(func(tag pgconn.CommandTag) error { count = tag.RowsAffected(); return nil })
	if ctx.Value(counted{}) != nil || p.queued.Len() >= maxQueued {
		err = p.flush(ctx)
	}
	return driver.RowsAffected(count), err
}

func (p *pipeline) QueryContext(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	if err := p.flush(ctx); err != nil {
		return nil, err
	}
	return p.Conn.QueryContext(ctx, text, args...)
}

func (p *pipeline) Commit() error {
	p.queued.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
		if p.ended = true; tag.String() != "COMMIT" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return p.flush(context.Background())
}
