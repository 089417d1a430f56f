//go:build soak

package soak

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

const (
	icebergDB  = "iceberg"
	pointerKey = "metadata_location"
	// conflictText makes Iceberg take its commit for failed, and delete the commit's files.
	conflictText = "The table has been modified. The parameter value for key '"
)

var icebergTables = []string{"a", "b", "c"}

type outcome string

const (
	read      outcome = "read"
	committed outcome = "committed"
	conflict  outcome = "conflict"
	unknown   outcome = "unknown"
)

// swap is one operation on a table's pointer. A read has only from.
type swap struct {
	outcome  outcome
	from, to string
}

// pointerModel is a register with compare-and-swap. No value is used twice, so a commit
// that was told of a conflict and took effect all the same leaves reads that nothing explains.
var pointerModel = porcupine.Model{
	Init: func() any { return firstPointer },
	Step: func(state, input, _ any) (bool, any) {
		switch s := input.(swap); s.outcome {
		case read:
			return state == s.from, state
		case conflict:
			return state != s.from, state
		default:
			return state == s.from, s.to
		}
	},
}

const firstPointer = "00000-first"

// commitLog holds each table's history.
type commitLog struct {
	mu        sync.Mutex
	start     time.Time
	histories map[string][]porcupine.Operation
}

// commits has writers race for Iceberg tables, by conditional commits and by those of a writer whose lock has expired.
func commits(c *caller) workload {
	require.NoError(c.t, c.CreateDatabase(c.ctx, &hms.Database{Name: icebergDB}))
	for _, name := range icebergTables {
		table := external(newTable(icebergDB, name, firstPointer), "file:"+filepath.Join(c.dir, "iceberg", name))
		table.Parameters["table_type"], table.Parameters[pointerKey] = "ICEBERG", firstPointer
		require.NoError(c.t, c.CreateTable(c.ctx, table))
	}
	log := &commitLog{start: time.Now(), histories: map[string][]porcupine.Operation{}}
	return workload{clients: 5, pause: 30 * time.Millisecond, turn: log.turn, check: log.check}
}

func (log *commitLog) now() int64 { return int64(time.Since(log.start)) }

func (log *commitLog) record(table string, began int64, s swap) {
	operation := porcupine.Operation{Input: s, Call: began, Return: log.now()}
	if s.outcome == unknown { // It may take effect at any later time.
		operation.Return = math.MaxInt64
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	log.histories[table] = append(log.histories[table], operation)
}

func (log *commitLog) read(c *caller, name string) (*hms.Table, error) {
	began := log.now()
	table, err := c.GetTable(c.ctx, icebergDB, name)
	if err == nil {
		log.record(name, began, swap{outcome: read, from: table.Parameters[pointerKey]})
	} else if is[*hms.NoSuchObjectException](err) {
		c.fail("never not found", "get_table: %v", err)
	}
	return table, err
}

func (log *commitLog) turn(c *caller) {
	base, err := log.read(c, oneOf(c.random, icebergTables...))
	if err != nil {
		return
	}
	time.Sleep(c.upTo(10 * time.Millisecond))
	s := swap{outcome: unknown, from: base.Parameters[pointerKey]}
	s.to = c.unique(nextNumber(s.from))
	next := *base
	next.Parameters = maps.Clone(base.Parameters)
	maps.Copy(next.Parameters, map[string]string{"previous_" + pointerKey: s.from, pointerKey: s.to, markKey: s.to})
	properties := map[string]string{"DO_NOT_UPDATE_STATS": "true"}
	if c.random.IntN(2) == 0 {
		properties["expected_parameter_key"], properties["expected_parameter_value"] = pointerKey, s.from
	}

	began := log.now()
	switch err := c.AlterTableWithEnvironmentContext(c.ctx, icebergDB, base.TableName, &next, &hms.EnvironmentContext{Properties: properties}); {
	case err == nil:
		s.outcome = committed
	case strings.Contains(err.Error(), conflictText):
		s.outcome = conflict
	case strings.Contains(err.Error(), "too long ago"): // It fails Iceberg's job, and nothing here is that old.
		c.fail("linearizable", "a recent commit was not looked up: %v", err)
	}
	log.record(base.TableName, began, s)
	c.done.add("Iceberg commits: " + string(s.outcome))
}

// nextNumber returns "00008-" for "00007-name".
func nextNumber(pointer string) string {
	var number int
	_, _ = fmt.Sscanf(pointer, "%d-", &number)
	return fmt.Sprintf("%05d-", number+1)
}

func (log *commitLog) check(c *caller) {
	c.requireWork("Iceberg commits: committed", "Iceberg commits: conflict")
	for _, name := range icebergTables {
		insist(c, func() (*hms.Table, error) { return log.read(c, name) })
		history := withoutUnseen(log.histories[name])
		if result, info := porcupine.CheckOperationsVerbose(pointerModel, history, patience); result != porcupine.Ok {
			picture := filepath.Join(c.dir, "history-"+name+".html")
			require.NoError(c.t, porcupine.VisualizePath(pointerModel, info, picture))
			c.fail("linearizable", "the history of table %s is %s; see %s", name, result, picture)
		}
	}
}

// withoutUnseen drops the commits of unknown outcome whose value nobody read. They took no effect, as
// the next commit or the last read would have seen it, and each would double the orders to try.
func withoutUnseen(history []porcupine.Operation) (kept []porcupine.Operation) {
	seen := map[string]bool{}
	for _, operation := range history {
		seen[operation.Input.(swap).from] = true
	}
	for _, operation := range history {
		if s := operation.Input.(swap); s.outcome != unknown || seen[s.to] {
			kept = append(kept, operation)
		}
	}
	return kept
}
