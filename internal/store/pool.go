package store

import (
	"context"
	"database/sql/driver"
	"fmt"
	"time"
)

// crampedFor is how long the pool stays small once the database has had no room for a connection.
const crampedFor = 10 * time.Second

// poolConnector makes the pool's connections.
type poolConnector struct {
	*watch
	store *ObjectStore
}

// Connect lets calls share the connections that the pool has, if the database has no room for another.
func (c poolConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.watch.Connect(ctx)
	if !isFull(err) {
		return conn, err
	}
	c.store.sizePool(minConnections)
	if c.store.cramped.CompareAndSwap(false, true) {
		time.AfterFunc(crampedFor, func() {
			c.store.cramped.Store(false)
			c.store.sizePool(c.store.source.connections)
		})
	}
	return nil, fmt.Errorf("%w: %w", driver.ErrBadConn, err) // The pool then tries again.
}

func (s *ObjectStore) sizePool(connections int) {
	if s.watch != nil {
		connections-- // The watch has the last.
	}
	s.pool.SetMaxOpenConns(connections)
	s.pool.SetMaxIdleConns(connections)
}

// dropIdle closes the connections that the pool holds in reserve.
func (s *ObjectStore) dropIdle() {
	s.pool.SetMaxIdleConns(0)
	s.pool.SetMaxIdleConns(s.source.connections)
}

// seekPrimary follows the refusal of a write by a replica. New connections may lead to the new primary.
func (s *ObjectStore) seekPrimary() {
	s.watch.outdated.Store(true)
	s.dropIdle()
}
