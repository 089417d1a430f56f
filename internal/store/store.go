// Package store is the ObjectStore: the catalog's objects as rows in SQLite, PostgreSQL or MySQL.
//
// Each object is one row, with columns for what is searched and the rest as a Thrift-encoded body.
// Writes are serializable and durable when they return. A look-up returns nil only if its query
// ran and found nothing.
//
// The rules of the metastore belong to package catalog, which also folds and checks names.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/apache/thrift/lib/go/thrift"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"metastore/internal/config"
	"metastore/internal/memo"
	"metastore/internal/wire"
)

// MaxObjectSize limits the encoding of one object. An event holds two, and MySQL's packets end at 64 MiB.
const MaxObjectSize = 30 << 20

// MaxName limits the bytes in the name of anything but a partition.
const MaxName = 256

// ObjectStore is an open database. It is safe for concurrent use.
type ObjectStore struct {
	db        *gorm.DB
	pool      *sql.DB
	cramped   atomic.Bool // whether the pool is kept small
	dialect   *dialect
	send      sender
	trips     atomic.Int64
	cache     *memo.Cache
	source    source
	lockState string
	watch     *watch // or nil, for a file
	writes    writeQueue
}

// Open connects to the database that the settings name, and creates the schema if it is empty.
// It refuses a schema of any version but the latest.
func Open(ctx context.Context, settings config.Values) (*ObjectStore, error) {
	source, err := parseSource(settings)
	if err != nil {
		return nil, err
	}
	return source.connect(ctx, func(s *ObjectStore) error {
		if err := s.prepare(ctx); err != nil || s.watch == nil {
			return err
		}
		return s.watch.start(ctx, s.dropIdle)
	})
}

// connect returns the database once start has succeeded on it.
func (source source) connect(ctx context.Context, start func(*ObjectStore) error) (*ObjectStore, error) {
	s, err := source.open()
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", source.name, err)
	}
	err = whileBusy(ctx, func() error { return s.pool.PingContext(ctx) }) // SQLite does not wait for another process to set up a new file.
	if err == nil {
		s.db, err = gorm.Open(s.dialect.gorm(s.pool), &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true})
	}
	if err == nil {
		err = start(s)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use %s: %w", source.name, err), s.Close())
	}
	return s, nil
}

// open makes no connection yet.
func (source source) open() (_ *ObjectStore, err error) {
	s := &ObjectStore{
		dialect: source.dialect, send: source.dialect.send, cache: memo.New(cacheSize), source: source,
		lockState: source.dialect.lockState(), writes: writeQueue{turn: make(chan struct{}, 1)},
	}
	if source.connector != nil {
		s.watch = newWatch(source)
		s.pool = sql.OpenDB(poolConnector{s.watch, s})
	} else if s.pool, err = source.openFile(); err != nil {
		return nil, err
	}
	s.sizePool(source.connections)
	s.pool.SetConnMaxIdleTime(source.maxIdleTime)
	return s, nil
}

// use connects for one job.
func (source source) use(ctx context.Context, job func(*ObjectStore) error) error {
	s, err := source.connect(ctx, job)
	if err != nil {
		return err
	}
	return s.Close()
}

// Close releases the connections.
func (s *ObjectStore) Close() error {
	if s.watch != nil {
		s.watch.stop()
	}
	return s.pool.Close()
}

// String names the database, without any password.
func (s *ObjectStore) String() string { return s.source.name }

// File returns the absolute path of the database if it is a file, and otherwise "".
func (s *ObjectStore) File() string { return s.source.file }

// Latest returns a reader whose every statement sees the latest commit. It suits reads of one statement.
func (s *ObjectStore) Latest(ctx context.Context) *Reader {
	return &Reader{store: s, dialect: s.dialect, ctx: ctx}
}

// Read calls read with a reader whose statements all see one snapshot.
func (s *ObjectStore) Read(ctx context.Context, read func(*Reader) error) error {
	r, err := s.transaction(ctx, s.dialect.beginRead...)
	if err != nil {
		return err
	}
	defer r.conn.Close()
	defer r.rollBack()
	return r.verdict(read(r))
}

// Find returns what query finds in one snapshot.
func Find[T any](ctx context.Context, s *ObjectStore, query func(*Reader) (T, error)) (found T, err error) {
	err = s.Read(ctx, func(r *Reader) error {
		found, err = query(r)
		return err
	})
	return found, err
}

func encode(object thrift.TStruct) ([]byte, error) {
	body, err := wire.Encode(object)
	return body, cmp.Or(err, checkSize(body))
}

func checkSize(body []byte) error {
	if len(body) > MaxObjectSize {
		return fmt.Errorf("an object of %d bytes is %w: the limit is %d", len(body), ErrTooLarge, MaxObjectSize)
	}
	return nil
}
