//go:build soak

package soak

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/warehouse/warehousetest"
)

// cluster is the servers of one database, and all that they depend on.
type cluster struct {
	t        *testing.T
	dir      string
	database *database
	s3       *warehousetest.S3Mock
	nodes    []*node

	traps      traps
	background sync.WaitGroup // faults that take time
	ids        atomic.Int64
	final      snapshot // once the faults have ended

	injected, done, findings tally
}

func newCluster(t *testing.T, engine string) *cluster {
	cl := &cluster{t: t, dir: scratchDir(t, engine), s3: warehousetest.NewS3Mock(t)}
	cl.database = startDatabase(t, engine, cl.dir)
	servers := 3
	if engine == "sqlite" {
		servers = 1
	}
	for i := range servers {
		cl.nodes = append(cl.nodes, cl.newNode(i))
	}
	cl.s3.Intercept(cl.atS3Request)
	for _, n := range cl.nodes {
		n.supervise()
	}
	return cl
}

func scratchDir(t *testing.T, engine string) string {
	dir, err := os.MkdirTemp("", "metastore-soak-"+engine+"-")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(dir, 0o755)) // Under root, the databases run as nobody.
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the evidence is in", dir)
		} else {
			require.NoError(t, os.RemoveAll(dir))
		}
	})
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	return dir
}

// unique returns a name that nothing else in the run has.
func (cl *cluster) unique(prefix string) string { return fmt.Sprint(prefix, cl.ids.Add(1)) }

// fail reports a broken promise. One fault can break it often, so only the first few are shown.
func (cl *cluster) fail(check, format string, args ...any) {
	if cl.findings.add(check) <= 5 {
		cl.t.Errorf("%s CHECK %s: %s", time.Now().Format("15:04:05.000"), check, fmt.Sprintf(format, args...))
	}
}

// requireWork keeps a check from passing because its clients got nothing done.
func (cl *cluster) requireWork(kinds ...string) {
	for _, kind := range kinds {
		if cl.done.count(kind) == 0 {
			cl.fail("progress", "no %s", kind)
		}
	}
}

// tally counts by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
	return t.counts[name]
}

// count adds up the names that begin with prefix.
func (t *tally) count(prefix string) (total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, count := range t.counts {
		if strings.HasPrefix(name, prefix) {
			total += count
		}
	}
	return total
}

func (t *tally) String() string {
	lines := []string{fmt.Sprint(t.count(""))}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		lines = append(lines, fmt.Sprintf("%7d %s", t.counts[name], name))
	}
	return strings.Join(lines, "\n")
}
