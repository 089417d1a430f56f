//go:build soak

package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"
)

var (
	seed  = flag.Uint64("seed", 1, "of the faults and the clients' choices")
	kills = flag.Int("kills", 5, "go on until each database's servers have been killed so often")
)

// patience is how long a client, or a check, waits for the servers to recover.
const patience = 2 * time.Minute

// workload is one kind of client.
type workload struct {
	clients int
	pause   time.Duration // between a client's turns, on average
	turn    func(c *caller)
	check   func(c *caller) // once the faults have ended
}

func TestMain(m *testing.M) {
	if description := os.Getenv(childVariable); description != "" {
		if err := serveAsChild(description); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func TestSoak(t *testing.T) {
	for stream, engine := range []string{"sqlite", "postgres", "mysql"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			soak(newCluster(t, engine), rand.New(rand.NewPCG(*seed, uint64(stream))))
		})
	}
}

func soak(cl *cluster, random *rand.Rand) {
	c := cl.newCaller(fork(random))
	workloads := []workload{commits(c), locks(), transactions(c), stories(), events()}

	running, stop := context.WithCancel(cl.t.Context())
	var clients sync.WaitGroup
	for _, w := range workloads {
		for range w.clients {
			c := cl.newCaller(fork(random))
			clients.Go(func() { w.run(running, c) })
		}
	}
	func() {
		defer clients.Wait() // Also if the test ends here.
		defer stop()
		cl.inject(random)
	}()

	cl.awaitClaims()
	cl.final = readCatalog(c)
	for _, w := range workloads {
		w.check(c)
	}
	cl.checkLogs()
	cl.t.Logf("seed %d\nfaults: %s\nwork: %s", *seed, &cl.injected, &cl.done)
}

func (w workload) run(running context.Context, c *caller) {
	for running.Err() == nil {
		w.turn(c)
		time.Sleep(c.upTo(2 * w.pause))
	}
}

func fork(random *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(random.Uint64(), 0)) }

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
