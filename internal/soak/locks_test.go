//go:build soak

package soak

import (
	"sync"
	"time"

	"metastore/thrift/hms"
)

const locksDB = "locks"

// holders are the clients that have been told that they hold a lock, and have not yet asked to release it.
type holders struct {
	mu   sync.Mutex
	held map[int64]*hms.LockComponent
}

// locks has clients take shared and exclusive locks on two tables and their partitions.
func locks() workload {
	h := &holders{held: map[int64]*hms.LockComponent{}}
	return workload{clients: 4, pause: 30 * time.Millisecond, turn: h.turn, check: func(c *caller) { c.requireWork("locks", "locks after a wait") }}
}

func (h *holders) turn(c *caller) {
	wanted := &hms.LockComponent{
		Type: oneOf(c.random, hms.LockType_SHARED_READ, hms.LockType_EXCLUSIVE), Level: hms.LockLevel_TABLE,
		Dbname: locksDB, Tablename: new(oneOf(c.random, "a", "b")),
	}
	if partition := oneOf(c.random, "", "", "k=1", "k=2"); partition != "" {
		wanted.Level, wanted.Partitionname = hms.LockLevel_PARTITION, &partition
	}
	lock, err := c.Lock(c.ctx, &hms.LockRequest{Component: []*hms.LockComponent{wanted}, User: "soak", Hostname: "soak", AgentInfo: &c.name})
	if err == nil && (c.resent || !awaitLock(c, lock)) {
		err = errLost
	}
	if err == nil {
		h.hold(c, lock.Lockid, wanted)
		err = c.Unlock(c.ctx, &hms.UnlockRequest{Lockid: lock.Lockid})
	}
	if err != nil {
		releaseAll(c)
	}
}

func awaitLock(c *caller, lock *hms.LockResponse) bool {
	if lock.State == hms.LockState_ACQUIRED {
		c.done.add("locks at once")
		return true
	}
	for range 100 {
		time.Sleep(10 * time.Millisecond)
		if state, err := checkLock(c, lock.Lockid); err != nil {
			return false
		} else if state == hms.LockState_ACQUIRED {
			c.done.add("locks after a wait")
			return true
		}
	}
	return false
}

func checkLock(c *caller, id int64) (hms.LockState, error) {
	lock, err := c.CheckLock(c.ctx, &hms.CheckLockRequest{Lockid: id})
	if is[*hms.NoSuchLockException](err) {
		c.fail("acknowledged", "lock %d is gone: %v", id, err)
	}
	if err != nil {
		return 0, err
	}
	return lock.State, nil
}

// releaseAll finds the client's locks as Iceberg does. One whose reply was lost would block the others until it expired.
func releaseAll(c *caller) {
	if shown, err := c.ShowLocks(c.ctx, &hms.ShowLocksRequest{Dbname: new(locksDB)}); err == nil {
		for _, lock := range shown.Locks {
			if lock.GetAgentInfo() == c.name {
				_ = c.Unlock(c.ctx, &hms.UnlockRequest{Lockid: lock.Lockid}) // After a failure, a later wait ends up here again.
			}
		}
	}
}

func (h *holders) hold(c *caller, id int64, lock *hms.LockComponent) {
	h.mu.Lock()
	for otherID, other := range h.held {
		if conflicts(lock, other) {
			c.fail("exclusive locks", "lock %d was granted while %d was held", id, otherID)
		}
	}
	h.held[id] = lock
	h.mu.Unlock()

	time.Sleep(c.upTo(30 * time.Millisecond))
	if state, err := checkLock(c, id); err == nil && state != hms.LockState_ACQUIRED {
		c.fail("acknowledged", "lock %d was granted, and is now %v", id, state)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.held, id)
}

func conflicts(a, b *hms.LockComponent) bool {
	meet := a.GetTablename() == b.GetTablename() && (a.Partitionname == nil || b.Partitionname == nil || *a.Partitionname == *b.Partitionname)
	return meet && (a.Type == hms.LockType_EXCLUSIVE || b.Type == hms.LockType_EXCLUSIVE)
}
