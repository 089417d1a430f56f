//go:build hive

package differential

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
)

const callsPerSeed = 240

var (
	onlySeed  = flag.Int("seed", 0, "run only this seed")
	seedCount = flag.Int("seeds", 30, "run the seeds from 1 to this")
	keepGoing = flag.Bool("keep-going", false, "report every difference of a seed, not only the first")
)

func TestRandomCallsGiveHivesAnswers(t *testing.T) {
	hive := os.Getenv("METASTORE_TEST_HIVE")
	require.NotEmpty(t, hive, "set METASTORE_TEST_HIVE to the URI of a Hive 2.3.10")
	engines := storetest.Engines()
	var ours []string
	for _, engine := range engines {
		ours = append(ours, startServer(t, engine))
	}
	seen := tally{}
	run := func(seed int) {
		engine := seed / len(subjects) % len(engines)
		t.Run(fmt.Sprintf("seed %d on %s", seed, engines[engine].Name), func(t *testing.T) {
			runSeed(t, seed, hive, ours[engine], seen)
		})
	}
	if *onlySeed != 0 {
		run(*onlySeed)
		return
	}
	for seed := 1; seed <= *seedCount; seed++ {
		run(seed)
	}
	seen.check(t)
}

func startServer(t *testing.T, engine storetest.Engine) (uri string) {
	database, remove, err := engine.Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, remove()) })
	settings := storetest.Settings(database, config.Warehouse.Name, tempDir(t))
	log, err := zap.NewDevelopment(zap.IncreaseLevel(zap.ErrorLevel))
	require.NoError(t, err)
	running, err := server.Start(context.Background(), server.Options{Settings: settings, Log: log})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, running.Stop()) })
	return running.URI()
}

// tally counts how the calls ended, by method.
type tally map[outcome]int

type outcome struct{ method, ending string }

const succeeded, failed, departed = "succeeded", "failed", "departed"

// infallible holds the methods that have no input on which both servers fail.
var infallible = []string{
	"Plant", "GetAllDatabases", "GetDatabases", "GetAllTables", "GetTables", "GetTablesByType", "GetTableMeta",
	"GetFunctions", "GetAllFunctions", "PartitionNameToVals", "PartitionNameToSpec", "AlterDatabase", "GetPartitionsWithAuth",
	"GetPrimaryKeys", "GetForeignKeys", "GetIndexes", "GetIndexNames", "GetRoleNames", "ListRoles", "GetPrincipalsInRole", "GetRoleGrantsForPrincipal",
	"ListPrivileges", "GetPrivilegeSet", "AbortTxns", "OpenTxns", "GetOpenTxnsInfo", "HeartbeatTxnRange", "ShowLocks", "Compact", "Compact2", "ShowCompact",
}

// check fails if the generator has stopped reaching either side of a method.
func (seen tally) check(t *testing.T) {
	for _, subject := range subjects {
		for _, k := range subject.kinds {
			good, bad := seen[outcome{k.method, succeeded}], seen[outcome{k.method, failed}]
			t.Logf("%-40s %4d succeeded %4d failed %4d departed", k.method, good, bad, seen[outcome{k.method, departed}])
			assert.Positive(t, good, "%s never succeeded on both servers", k.method)
			if !slices.Contains(infallible, k.method) {
				assert.Positive(t, bad, "%s never failed on both servers", k.method)
			}
		}
	}
}
