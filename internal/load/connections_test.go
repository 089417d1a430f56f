package load

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"golang.org/x/sync/errgroup"

	"metastore/internal/client"
	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

var duration = flag.Duration("duration", 2*time.Second, "how long the connections are busy, on each database")

const openConnections, busyConnections = 2000, 200

// The server runs in the test's process, where garbage can be collected before memory is measured.
func TestManyConnectionsGiveNoErrorAndLeakNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		others := goleak.IgnoreCurrent()
		logged, errorLog := observer.New(zap.ErrorLevel)
		running, err := server.Start(t.Context(), server.Options{Settings: storetest.Settings(url, config.Warehouse.Name, t.TempDir()), Log: zap.New(logged)})
		require.NoError(t, err)
		t.Cleanup(func() {
			assert.NoError(t, running.Stop())
			assert.Empty(t, errorLog.All())
			goleak.VerifyNone(t, others)
		})
		workers := newWorkers(t, running.URI())
		work(t, workers, *duration/10) // Fills the database's pool and its caches.
		before := measure(t, "before the idle connections")

		idle := make([]net.Conn, openConnections-busyConnections)
		for i := range idle {
			idle[i] = dialRaw(t, running.URI())
		}
		callOnEach(t, idle)
		work(t, workers, *duration/5)
		early := measure(t, "early")
		assert.Less(t, (early.memory-before.memory)/len(idle), 64<<10, "the memory of an idle connection")
		work(t, workers, *duration*4/5)
		awaitNoMoreThan(t, early, "late")

		callOnEach(t, idle)
		for _, conn := range idle {
			require.NoError(t, conn.Close())
		}
		awaitNoMoreThan(t, before, "after closing them")
	})
}

func callOnEach(t *testing.T, conns []net.Conn) {
	call := encodeCall("get_table", &hms.ThriftHiveMetastoreGetTableArgs{Dbname: "default", TblName: "t0"})
	for _, conn := range conns {
		reply, err := exchange(conn, call)
		require.NoError(t, err)
		require.Contains(t, reply, "column_23")
	}
}

// usage is that of the server and its clients together.
type usage struct{ goroutines, files, memory int }

func (u usage) String() string {
	return fmt.Sprintf("%d goroutines, %d open files, %.1f MiB of heap and stacks", u.goroutines, u.files, float64(u.memory)/(1<<20))
}

func currentUsage() usage {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, _ := os.ReadDir("/dev/fd")
	return usage{runtime.NumGoroutine(), len(files), int(stats.HeapAlloc + stats.StackInuse)}
}

func measure(t *testing.T, when string) usage {
	now := currentUsage()
	t.Logf("%s: %v", when, now)
	return now
}

// awaitNoMoreThan allows for the pool of connections to the database, and for the stacks that Go keeps.
func awaitNoMoreThan(t *testing.T, earlier usage, when string) {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		now := currentUsage()
		if now.goroutines <= earlier.goroutines+40 && now.files <= earlier.files+40 && now.memory <= earlier.memory+8<<20 {
			t.Logf("%s: %v", when, now)
			return
		}
		require.True(t, time.Now().Before(deadline), "%s: %v, and before: %v", when, now, earlier)
	}
}

// worker changes a table of its own, and reads those of all.
type worker struct {
	*client.Client
	table       string
	first, next int // its partitions
	times       []time.Duration
}

func newWorkers(t *testing.T, uri string) (workers []*worker) {
	for i := range busyConnections {
		w := &worker{Client: dial(t, uri), table: "t" + strconv.Itoa(i)}
		require.NoError(t, w.CreateTable(t.Context(), newTable("default", w.table)))
		workers = append(workers, w)
	}
	return workers
}

func work(t *testing.T, workers []*worker, length time.Duration) {
	var running errgroup.Group
	end := time.Now().Add(length)
	for _, w := range workers {
		running.Go(func() (err error) {
			for err == nil && time.Now().Before(end) {
				err = w.step(context.Background())
			}
			return err
		})
	}
	require.NoError(t, running.Wait())
	var times []time.Duration
	for _, w := range workers {
		times, w.times = append(times, w.times...), nil
	}
	if slices.Sort(times); len(times) > 0 {
		t.Logf("%d calls in %v: median %v, p99 %v", len(times), length, times[len(times)/2], times[len(times)*99/100])
	}
}

// step makes a call or two. A fifth of the steps write.
func (w *worker) step(ctx context.Context) error {
	other, start := "t"+strconv.Itoa(rand.N(busyConnections)), time.Now()
	timed := func(_ any, err error) error {
		w.times, start = append(w.times, time.Since(start)), time.Now()
		return err
	}
	switch choice := rand.N(100); {
	case choice < 1:
		return w.hangUp(ctx, other)
	case choice < 45:
		return timed(w.GetTable(ctx, "default", other))
	case choice < 50:
		return timed(w.GetAllTables(ctx, "default"))
	case choice < 65:
		return timed(w.GetPartitionNames(ctx, "default", other, -1))
	case choice < 80:
		return timed(w.GetPartitionsByFilter(ctx, "default", other, `p > "1"`, -1))
	case choice < 85:
		table, err := w.GetTable(ctx, "default", w.table)
		if timed(nil, err) != nil {
			return err
		}
		table.Parameters["altered"] = start.String()
		return timed(nil, w.AlterTable(ctx, "default", w.table, table))
	case choice < 90:
		component := &hms.LockComponent{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_TABLE, Dbname: "default", Tablename: &w.table}
		lock, err := w.Lock(ctx, &hms.LockRequest{Component: []*hms.LockComponent{component}})
		if timed(nil, err) != nil {
			return err
		}
		return timed(nil, w.Unlock(ctx, &hms.UnlockRequest{Lockid: lock.Lockid}))
	case w.next-w.first < 10:
		w.next += 3
		return timed(w.AddPartitions(ctx, newPartitions("default", w.table, w.next-3, w.next)))
	default:
		w.first++
		return timed(w.DropPartition(ctx, "default", w.table, []string{strconv.Itoa(w.first - 1)}, true))
	}
}

// hangUp is a client that leaves without its reply, which must harm no other.
func (w *worker) hangUp(ctx context.Context, table string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", w.RemoteAddr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	return send(conn, encodeCall("get_partitions", &hms.ThriftHiveMetastoreGetPartitionsArgs{DbName: "default", TblName: table, MaxParts: -1}))
}
