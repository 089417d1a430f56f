package e2e

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

// eachEager runs a test on a server of its own, which does its background work as often as it can.
func eachEager(t *testing.T, test func(e *env)) {
	if hiveURI != "" {
		t.Skip("Hive 2.3.10 has no partition discovery")
	}
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		settings := storetest.Settings(url, config.Warehouse.Name, t.TempDir(), config.DiscoveryInterval.Name, "1ms")
		running, err := server.Start(t.Context(), server.Options{Settings: settings, Log: zap.NewNop()})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, running.Stop()) })
		test(newEnv(t, &target{uri: running.URI()}))
	})
}

func (e *env) awaitPartitions(table string, want ...string) {
	e.t.Helper()
	e.Eventually(func() bool {
		names, err := e.GetPartitionNames(e.ctx, e.db, table, -1)
		return err == nil && slices.Equal(names, want)
	}, time.Minute, 20*time.Millisecond)
}

func TestPartitionsFollowTheDirectoriesOfATableThatAsks(t *testing.T) {
	eachEager(t, func(e *env) {
		e.writeFile(e.scratch, "day=1", "a")
		e.writeFile(e.scratch, "day=2", "a")
		e.create(e.newExternalTable("plain", e.scratch, "day int"))
		asking := e.newExternalTable("asking", e.scratch, "day int")
		asking.Parameters["discover.partitions"] = "true"
		e.create(asking)

		e.awaitPartitions("asking", "day=1", "day=2")
		found := e.partition("asking", "1")
		e.Equal("file:"+e.scratch+"/day=1", found.Sd.GetLocation())
		e.Equal("4", found.Parameters["totalSize"])

		e.NoError(os.RemoveAll(e.scratch + "/day=1"))
		e.awaitPartitions("asking", "day=2")
		e.Equal([]string{"day=2/", "day=2/a"}, e.tree(e.scratch))
		e.Empty(e.partitionNames("plain"))
	})
}

func TestAPartitionPastItsRetentionGoesWithItsFilesAndAnEvent(t *testing.T) {
	eachEager(t, func(e *env) {
		table := e.newTable("t", "day int")
		table.Parameters["discover.partitions"], table.Parameters["partition.retention.period"] = "true", "1d"
		e.create(table)
		e.add("t", "2")
		old := e.add("t", "1")
		e.writeFile(e.dbDir, "t", "day=1", "a")
		old.CreateTime -= 2 * 86400
		e.NoError(e.AlterPartition(e.ctx, e.db, "t", old))

		e.awaitPartitions("t", "day=2")
		e.Eventually(func() bool {
			entries, err := os.ReadDir(e.dbDir + "/t")
			return err == nil && len(entries) == 1 && entries[0].Name() == "day=2"
		}, time.Minute, 20*time.Millisecond)
		reply, err := e.GetNextNotification(e.ctx, &hms.NotificationEventRequest{})
		e.NoError(err)
		e.Equal("DROP_PARTITION", reply.Events[len(reply.Events)-1].EventType)
	})
}
