package catalog

import (
	"testing"
	"time"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func (f *fixture) events(after int) (events []store.Event) {
	f.NoError(f.store.Latest(f.ctx).EachEvent(store.EventQuery{After: int64(after)}, func(event store.Event) (bool, error) {
		events = append(events, event)
		return true, nil
	}))
	return events
}

func TestEveryChangeRecordsItsEvents(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		db := NameDatabase("", "d")
		catalog := func() *hms.Catalog { return &hms.Catalog{Name: "c", LocationUri: new(f.root + "/c")} }
		function := &hms.Function{DbName: "d", FunctionName: "f", ClassName: new("F"), FunctionType: hms.FunctionType_JAVA, OwnerType: hms.PrincipalType_USER}
		partition := func(value string) *hms.Partition {
			return &hms.Partition{Values: []string{value}, Sd: testStorage(f.root + "/w/t/p=" + value)}
		}
		statistics := func(partition *string) []*hms.ColumnStatistics {
			desc := &hms.ColumnStatisticsDesc{IsTblLevel: partition == nil, DbName: "default", TableName: "t", PartName: partition}
			column := &hms.ColumnStatisticsObj{ColName: "id", StatsData: &hms.ColumnStatisticsData{LongStats: &hms.LongColumnStatsData{}}}
			return []*hms.ColumnStatistics{{StatsDesc: desc, StatsObj: []*hms.ColumnStatisticsObj{column}}}
		}
		moved := testTable("u", "", "p")
		moved.DbName = "d"

		seen := 0
		records := func(err error, want ...string) {
			f.NoError(err)
			var got []string
			for _, event := range f.events(seen) {
				seen++
				f.Equal([]any{int64(seen), "ann"}, []any{event.ID, event.User})
				got = append(got, event.Type+" "+event.Name.Catalog+"."+event.Name.Database+"."+event.Name.Table)
			}
			f.Equal(want, got)
			rendered, err := f.Events(f.ctx, EventQuery{After: int64(seen - len(got))}, 0)
			f.NoError(err)
			f.Len(rendered, len(got))
		}
		records(f.CreateCatalog(f.ctx, catalog()), "CREATE_CATALOG c..", "CREATE_DATABASE c.default.")
		records(f.AlterCatalog(f.ctx, "c", catalog()), "ALTER_CATALOG c..")
		records(f.DropCatalog(f.ctx, "c"), "DROP_DATABASE c.default.", "DROP_CATALOG c..")
		records(f.CreateDatabase(f.ctx, &hms.Database{Name: "d"}, Hive2), "CREATE_DATABASE hive.d.")
		records(f.AlterDatabase(f.ctx, db, &hms.Database{}), "ALTER_DATABASE hive.d.")
		records(f.CreateFunction(f.ctx, function), "CREATE_FUNCTION hive.d.")
		records(f.AlterFunction(f.ctx, db, "f", function), "DROP_FUNCTION hive.d.", "CREATE_FUNCTION hive.d.")
		records(f.CreateTable(f.ctx, testTable("t", "", "p"), CreateOptions{}), "CREATE_TABLE hive.default.t")
		records(f.CreateTable(f.ctx, testTable("u", "", "p"), CreateOptions{}), "CREATE_TABLE hive.default.u")
		records(f.add("t", "1"), "ADD_PARTITION hive.default.t")
		f.Error(f.add("t", "1"))
		records(f.AlterPartitions(f.ctx, named("t"), []*hms.Partition{partition("1")}, PartitionOptions{}), "ALTER_PARTITION hive.default.t")
		records(f.RenamePartition(f.ctx, named("t"), []string{"1"}, partition("2")), "ALTER_PARTITION hive.default.t")
		records(f.Truncate(f.ctx, named("t"), TruncateOptions{}), "ALTER_PARTITION hive.default.t")
		records(f.WriteStatistics(f.ctx, statistics(nil), StatisticsOptions{}), "UPDATE_TBL_COL_STAT_EVENT hive.default.t")
		records(f.WriteStatistics(f.ctx, statistics(new("p=2")), StatisticsOptions{}), "UPDATE_PART_COL_STAT_EVENT hive.default.t")
		records(f.DeleteStatistics(f.ctx, StatisticsScope{Table: named("t")}), "DELETE_TBL_COL_STAT_EVENT hive.default.t")
		_, err := f.ExchangePartitions(f.ctx, map[string]string{"p": "2"}, named("t"), named("u"))
		records(err, "ADD_PARTITION hive.default.u", "DROP_PARTITION hive.default.t")
		records(f.DropPartition(f.ctx, named("u"), PartitionRef{Name: "p=2"}, DropPartitionOptions{DeleteData: true}), "DROP_PARTITION hive.default.u")
		records(f.drop("t"), "DROP_TABLE hive.default.t")
		records(f.AlterTable(f.ctx, named("u"), moved, AlterOptions{}), "ALTER_TABLE hive.d.u")
		records(f.DropDatabase(f.ctx, db, DropOptions{Cascade: true}), "DROP_TABLE hive.d.u", "DROP_FUNCTION hive.d.", "DROP_DATABASE hive.d.")
	})
}

func TestAnEventHoldsItsObjects(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.NoError(f.add("t", "1"))
		f.NoError(f.rename("t", "u", "p"))
		events := f.events(1)

		added := events[0].Change.PartitionsAfter
		f.Equal([]string{"p=1", "file:" + f.root + "/w/t"}, []string{added.Partitions[0].Name, added.Descriptors[0].Base})
		for want, encoded := range map[string][]byte{"t": events[1].Change.Before, "u": events[1].Change.After} {
			table, err := wire.Decode[hms.Table](encoded)
			f.NoError(err)
			f.Equal(want, table.TableName)
		}
	})
}

func TestTheCounterOutlivesTheExpiryOfEveryEvent(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		lastID := func() int64 {
			id, err := f.LastEventID(f.ctx)
			f.NoError(err)
			return id
		}
		f.Zero(lastID())
		f.create("t", "")
		f.create("u", "")
		f.NoError(f.expireEvents(f.ctx))
		f.Len(f.events(0), 2)

		var err error
		f.settings, err = f.settings.With(config.KeepEvents, "1ms")
		f.NoError(err)
		f.Eventually(func() bool { return f.expireEvents(f.ctx) == nil && len(f.events(0)) == 0 }, time.Minute, 20*time.Millisecond)

		f.EqualValues(2, lastID())
		f.create("v", "")
		for _, after := range []int{2, 0} { // The second reader has fallen behind, and sees the gap.
			events := f.events(after)
			f.Len(events, 1)
			f.EqualValues(3, events[0].ID)
		}
	})
}

// After the restore of a backup, a running server meets ids again that it has rendered.
func TestAnEventIsNotTakenForAnEarlierOneWithItsID(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		restored := newFixture(t, f.root, t.TempDir()+"/restored.db")
		restored.rendered = f.rendered
		for comment, server := range map[string]*fixture{"first": f, "second": restored} {
			table := testTable("t", "")
			table.Parameters = map[string]string{"comment": comment}
			f.NoError(server.CreateTable(f.ctx, table, CreateOptions{}))
			events, err := server.Events(f.ctx, EventQuery{Tables: []string{"t"}}, 0)
			f.NoError(err)
			f.Contains(events[0].Message, comment)
		}
	})
}
