// Package txn holds Hive's locks, transactions, write ids and compaction queue.
//
// All of it is in the database and goes by the database's clock, so every server gives the same answer.
// What has expired counts as gone at once; Job only clears it away.
//
// It reads and writes no files: engines write the deltas, and Hive's workers compact them.
package txn

import (
	"context"
	"strings"
	"time"

	"go.uber.org/zap"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/thrift/records"
)

// Manager is safe for concurrent use, and any number can share a database.
type Manager struct {
	core  *catalog.Catalog
	store *store.ObjectStore
	log   *zap.Logger
	// timeout is how long a lock or transaction lives without a heartbeat.
	timeout time.Duration
	// memory is how long the outcome of a transaction is kept at least, for a client that repeats its commit.
	memory time.Duration
}

// NewManager returns the manager for a catalog and its store.
func NewManager(core *catalog.Catalog, objects *store.ObjectStore, settings config.Values, log *zap.Logger) *Manager {
	return &Manager{core: core, store: objects, log: log, timeout: settings.Duration(config.TxnTimeout), memory: time.Hour}
}

func (m *Manager) expiry(tx *store.Tx) int64 { return tx.Now() + m.timeout.Milliseconds() }

// write returns the result of a change that has been committed.
func write[T any](ctx context.Context, m *Manager, change func(*store.Tx) (T, error), hints ...store.Hint) (result T, err error) {
	err = m.store.Write(ctx, func(tx *store.Tx) (err error) {
		result, err = change(tx)
		return err
	}, hints...)
	return result, err
}

func record(ctx context.Context, tx *store.Tx, kind string, table store.ACIDTable, change *records.Change) error {
	name := catalog.NameTable(catalog.NameDatabase("", table.DatabaseName), table.Table)
	return tx.Record(store.Event{Type: kind, Name: name, User: catalog.SessionOf(ctx).User, Change: change})
}

// scopeOf folds the names of something to lock, write or compact. It need not exist, but the names must fit.
func scopeOf(catalogName, database, table, partition string) (store.LockScope, error) {
	name := catalog.NameTable(catalog.NameDatabase(catalogName, database), table)
	scope := store.LockScope{CatalogName: name.Catalog, DatabaseName: name.Database, Table: name.Table, PartitionName: foldKeys(partition)}
	switch {
	case max(len(name.Catalog), len(name.Database), len(name.Table)) > store.MaxName:
		return scope, catalog.Refused.Errorf("a name is longer than %d bytes", store.MaxName)
	case len(scope.PartitionName) > store.MaxPartitionName:
		return scope, catalog.Refused.Errorf("a partition name is longer than %d bytes", store.MaxPartitionName)
	default:
		return scope, nil
	}
}

// foldKeys leaves the values of a partition's name, in which case matters.
func foldKeys(partition string) string {
	parts := strings.Split(store.AsText(partition), "/")
	for i, part := range parts {
		if key, value, found := strings.Cut(part, "="); found {
			parts[i] = strings.ToLower(key) + "=" + value
		}
	}
	return strings.Join(parts, "/")
}

func tableOf(scope store.LockScope) store.ACIDTable {
	return store.ACIDTable{DatabaseName: scope.DatabaseName, Table: scope.Table}
}

// nameTable is scopeOf for a table.
func nameTable(database, table string) (store.ACIDTable, error) {
	scope, err := scopeOf("", database, table, "")
	if err == nil && (scope.DatabaseName == "" || scope.Table == "") {
		err = catalog.Refused.Errorf("the request lacks the name of the database or table")
	}
	return tableOf(scope), err
}

// clientOf cuts what a client says of itself to a length that can be repeated in every component of a lock.
// The agent is never empty, as Iceberg reads it from every lock.
func clientOf(user, host string, agent *string) store.Client {
	const maxLength = 1024
	text := func(given string) string { return store.AsText(given[:min(len(given), maxLength)]) }
	client := store.Client{UserName: text(user), Host: text(host), Agent: "Unknown"}
	if agent != nil {
		client.Agent = text(*agent)
	}
	return client
}
