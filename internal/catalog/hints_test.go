package catalog

import (
	"strings"
	"testing"

	"metastore/thrift/hms"
)

// A hint that no longer matches its query breaks nothing else.
func TestCommonCallsMakeFewRoundTrips(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		if !strings.HasPrefix(f.store.String(), "postgres") {
			return // The others cannot send as much together.
		}
		table, one := named("t"), PartitionRef{Values: []string{"1"}}
		var partition *hms.Partition
		getPartition := func() (err error) { partition, err = f.GetPartition(f.ctx, table, one); return err }
		listPartitions := func() error { _, err := f.NameList(f.ctx, table, Selection{}); return err }
		listTables := func() error { _, err := f.TableNames(f.ctx, testDB, TableSelection{}); return err }
		scope := StatisticsScope{Table: table, Partitions: []string{"p=1", "p=2"}, Columns: []string{"id"}}
		analyze := func() error {
			return f.WriteStatistics(f.ctx, []*hms.ColumnStatistics{testStatistics("p=1", 1)}, StatisticsOptions{})
		}
		aggregate := func() error { _, err := f.AggregateStatistics(f.ctx, scope); return err }
		poll := func() error { _, err := f.Events(f.ctx, EventQuery{After: 1000}, 0); return err }
		for _, step := range []struct {
			name  string
			trips int64
			call  func() error
		}{
			{"create", 3, func() error { return f.CreateTable(f.ctx, testTable("t", "", "p"), CreateOptions{}) }},
			{"alter", 2, func() error { return f.AlterTable(f.ctx, table, testTable("t", f.root+"/w/t", "p"), AlterOptions{}) }},
			{"add the first partition", 4, func() error { return f.add("t", "1") }},
			{"add another", 3, func() error { return f.add("t", "2") }},
			{"get a partition", 2, getPartition},
			{"get it again", 1, getPartition},
			{"list partitions", 4, listPartitions},
			{"list them again", 1, listPartitions},
			{"list tables", 4, listTables},
			{"list them again", 1, listTables},
			{"alter a partition", 3, func() error { return f.AlterPartitions(f.ctx, table, []*hms.Partition{partition}, PartitionOptions{}) }},
			{"write its statistics", 3, analyze},
			{"write them again", 3, analyze},
			{"aggregate them", 1, aggregate},
			{"poll for events", 1, poll},
			{"drop a partition", 3, func() error { return f.DropPartition(f.ctx, table, one, DropPartitionOptions{}) }},
			{"drop the table", 2, func() error { return f.DropTable(f.ctx, table, DropOptions{}) }},
			{"create one without keys", 3, func() error { return f.CreateTable(f.ctx, testTable("t", ""), CreateOptions{}) }},
			{"drop it with its data", 4, func() error { return f.drop("t") }},
		} {
			before := f.store.RoundTrips()
			f.NoError(step.call(), step.name)
			f.Equal(step.trips, f.store.RoundTrips()-before, step.name)
		}
	})
}
