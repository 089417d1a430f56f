package server

import "sync"

// maxIdleWorkers is how many goroutines wait for another connection.
const maxIdleWorkers = 32

// workers runs each task at once, on a goroutine that has finished another if there is one. Trino
// connects for each call, and a new goroutine would have to grow its stack several times to serve it.
type workers struct {
	running *sync.WaitGroup
	tasks   chan func()
	idle    chan struct{}
}

func newWorkers(running *sync.WaitGroup) *workers {
	return &workers{running, make(chan func()), make(chan struct{}, maxIdleWorkers)}
}

func (w *workers) run(task func()) {
	select {
	case w.tasks <- task:
	default:
		w.running.Go(func() {
			for ; task != nil; task = w.next() {
				task()
			}
		})
	}
}

// next returns nil if the goroutine is not needed.
func (w *workers) next() func() {
	select {
	case w.idle <- struct{}{}:
		defer func() { <-w.idle }()
		return <-w.tasks
	default:
		return nil
	}
}

// close ends each goroutine once it is idle. No task may follow.
func (w *workers) close() { close(w.tasks) }
