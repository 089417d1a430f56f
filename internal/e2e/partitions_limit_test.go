package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

func TestALimitOnPartitionsRefusesLargerFetches(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		settings := storetest.Settings(url, config.Warehouse.Name, t.TempDir(), config.PartitionLimit.Name, "2")
		e := newEnv(t, &target{uri: serve(t, server.Options{Settings: settings})})
		e.create(e.newTable("t", "p string"))
		for _, value := range []string{"a", "b", "c"} {
			e.add("t", value)
		}
		refused := func(_ any, err error) {
			fails[*hms.MetaException](e, err, "more than 2 partitions", config.PartitionLimit.Name)
		}
		refused(e.GetPartitions(e.ctx, e.db, "t", -1))
		refused(e.GetPartitions(e.ctx, e.db, "t", 3))
		refused(e.GetPartitionsByFilter(e.ctx, e.db, "t", `p >= "a"`, -1))
		refused(e.GetPartitionsPspec(e.ctx, e.db, "t", -1))

		count := func(partitions []*hms.Partition, err error) int { require.NoError(t, err); return len(partitions) }
		e.Equal(2, count(e.GetPartitions(e.ctx, e.db, "t", 2)))
		e.Equal(2, count(e.GetPartitionsByFilter(e.ctx, e.db, "t", `p > "a"`, -1)))
		e.Equal(3, count(e.GetPartitionsByNames(e.ctx, e.db, "t", e.partitionNames("t"))))
		e.Equal(3, count(e.GetPartitionsPs(e.ctx, e.db, "t", []string{""}, -1)))
	})
}
