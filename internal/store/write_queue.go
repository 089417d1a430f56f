package store

import (
	"context"
	"slices"
	"sync"
)

const maxGroup = 64

type pendingWrite struct {
	ctx    context.Context
	change func(*Tx) error
	ahead  []*answer
	err    error
	done   chan struct{}
}

type writeQueue struct {
	turn    chan struct{}
	mu      sync.Mutex
	waiting []*pendingWrite
}

func (q *writeQueue) add(write *pendingWrite) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, write)
}

// withdraw reports false if the write has been taken.
func (q *writeQueue) withdraw(write *pendingWrite) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, write)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

// peek returns the oldest writes.
func (q *writeQueue) peek(limit int) []*pendingWrite {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.waiting[:min(len(q.waiting), limit)])
}

// take removes the oldest writes.
func (q *writeQueue) take(limit int) []*pendingWrite {
	q.mu.Lock()
	defer q.mu.Unlock()
	group := slices.Clone(q.waiting[:min(len(q.waiting), limit)])
	q.waiting = slices.Delete(q.waiting, 0, len(group))
	return group
}

func (w *pendingWrite) isDone() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}
