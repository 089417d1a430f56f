// Package catalog holds the rules of the metastore: what may be created, altered or dropped,
// and what then happens to the files.
//
// Each operation exists once, however many ways there are to ask for it. Its metadata changes
// and its events commit together or not at all. Files are deleted only after the commit, and
// only if no other object has a part in them.
//
// Wire formats belong to the callers, and SQL belongs to package store. An operation may keep
// and change the objects that it is given.
package catalog

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/memo"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// Catalog is safe for concurrent use, and any number can share a database.
type Catalog struct {
	store     *store.ObjectStore
	warehouse *warehouse.Warehouse
	settings  config.Values // the server's; a call goes by those of its session
	log       *zap.Logger
	// lease is how long a claim on a path outlives a server that stops renewing it.
	lease time.Duration
	// remoteDoubt is warehouse.RemoteDoubt, but for tests.
	remoteDoubt time.Duration

	rendered *memo.Cache // events, by id

	// footprints is used inside write transactions only, of which one runs at a time.
	footprints map[string]footprint

	blockedDeletes, failedDeletes atomic.Int64
}

// Open returns the catalog in a store, and gives a new one its default catalog, database and roles.
func Open(ctx context.Context, objects *store.ObjectStore, files *warehouse.Warehouse, settings config.Values, log *zap.Logger) (*Catalog, error) {
	c := Attach(objects, files, settings, log)
	if err := c.createDefaults(ctx); err != nil {
		return nil, err
	}
	if err := c.createDefaultRoles(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Attach is Open for a command that changes one thing. It leaves the defaults to the first server, whose warehouse they need.
func Attach(objects *store.ObjectStore, files *warehouse.Warehouse, settings config.Values, log *zap.Logger) *Catalog {
	return &Catalog{
		store: objects, warehouse: files, settings: settings, log: log, lease: 10 * time.Second, remoteDoubt: warehouse.RemoteDoubt,
		rendered: memo.New(renderedBytes),
	}
}

// UUID identifies the database, for every server on it.
func (c *Catalog) UUID(ctx context.Context) (string, error) { return c.store.Latest(ctx).UUID() }

// Counters returns how many directories this server has spared, and how many it failed to delete.
func (c *Catalog) Counters() map[string]int64 {
	return map[string]int64{"blocked_deletes": c.blockedDeletes.Load(), "failed_deletes": c.failedDeletes.Load()}
}

// Session is who calls, and with which settings.
type Session struct {
	User     string
	Address  string // the client's host and port; empty for the server's own work
	Settings config.Values
}

type sessionKey struct{}

// WithSession returns a context for the calls of one session.
func WithSession(ctx context.Context, session *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// SessionOf returns the context's session, or else an anonymous one with default settings.
func SessionOf(ctx context.Context) *Session {
	if session, ok := ctx.Value(sessionKey{}).(*Session); ok {
		return session
	}
	return &Session{}
}

// Generation says whose rules a client expects, where Hive's releases differ.
type Generation int

const (
	// Hive2 is assumed unless the call exists in Hive 4 only.
	Hive2 Generation = iota
	// Hive4 allows punctuation in names and changes inside complex types.
	Hive4
)

// readTable returns what a query finds in one state of a table. It may run twice. The drop of other partitions delays a miss only briefly.
func readTable[T any](ctx context.Context, c *Catalog, name TableName, query func(*store.Reader, *store.Table) (T, error)) (found T, _ error) {
	err := c.whenSettled(ctx, name, c.remoteDoubt, func(patient bool) error {
		return c.store.ReadTable(ctx, name, func(r *store.Reader, table *store.Table) (err error) {
			switch {
			case table == nil:
				return missingTable(name)
			case table.Moving && patient:
				return errMoving
			}
			found, err = query(r, table)
			return err
		})
	})
	return found, err
}

func now() int32 { return int32(time.Now().Unix()) }

func orEmpty[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return m
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
