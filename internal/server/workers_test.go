package server

import (
	"sync"
	"testing"
)

func TestNoTaskWaitsForAnotherAndAllWorkersEnd(t *testing.T) {
	var running sync.WaitGroup
	w := newWorkers(&running)
	for range 3 { // Later rounds find idle workers.
		var started sync.WaitGroup
		started.Add(2 * maxIdleWorkers)
		release := make(chan struct{})
		for range 2 * maxIdleWorkers {
			w.run(func() { started.Done(); <-release })
		}
		started.Wait()
		close(release)
	}
	w.close()
	running.Wait()
}
