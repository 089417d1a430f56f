package e2e

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/client"
	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Hive keeps no log without a listener from another jar, so none of these tests runs there.

// event is an event with its message parsed.
type event struct {
	*hms.NotificationEvent
	fields map[string]json.RawMessage
}

func (e *env) lastEventID() int64 {
	e.t.Helper()
	current, err := e.GetCurrentNotificationEventId(e.ctx)
	e.NoError(err)
	return current.EventId
}

// poll returns one reply of events, from the test's database unless the request names another.
func (e *env) poll(req hms.NotificationEventRequest) []event {
	e.t.Helper()
	if req.DbName == nil {
		req.DbName = &e.db
	}
	reply, err := e.GetNextNotification(e.ctx, &req)
	e.NoError(err)
	events := make([]event, len(reply.Events))
	for i, got := range reply.Events {
		events[i].NotificationEvent = got
		e.NoError(json.Unmarshal([]byte(got.Message), &events[i].fields))
	}
	return events
}

// eventsOf returns the events that change makes, which must be of these types.
func (e *env) eventsOf(change func() error, types ...string) []event {
	e.t.Helper()
	before := e.lastEventID()
	e.NoError(change())
	events := e.poll(hms.NotificationEventRequest{LastEvent: before})
	var got []string
	for _, event := range events {
		got = append(got, event.EventType)
	}
	e.Equal(types, got)
	return events
}

// says asserts that a message has each field with exactly this JSON.
func (e *env) says(event event, pairs ...string) {
	e.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		e.Equal(pairs[i+1], string(event.fields[pairs[i]]), pairs[i])
	}
}

// fromThriftJSON decodes an object in Thrift's JSON protocol.
func fromThriftJSON[T any, P wire.Struct[T]](e *env, text string) *T {
	e.t.Helper()
	object, memory := new(T), thrift.NewTMemoryBuffer()
	_, _ = memory.WriteString(text)
	e.NoError(P(object).Read(e.ctx, thrift.NewTJSONProtocol(memory)))
	return object
}

func embedded[T any, P wire.Struct[T]](e *env, event event, field string) *T {
	e.t.Helper()
	var text string
	e.NoError(json.Unmarshal(event.fields[field], &text), field)
	return fromThriftJSON[T, P](e, text)
}

func embeddedPartitions(e *env, event event) (partitions []*hms.Partition) {
	e.t.Helper()
	var texts []string
	e.NoError(json.Unmarshal(event.fields["partitionListJson"], &texts))
	for _, text := range texts {
		partitions = append(partitions, fromThriftJSON[hms.Partition](e, text))
	}
	return partitions
}

// withNumberedPartitions creates the table t with the partitions p=0, p=1 and so on.
func (e *env) withNumberedPartitions(count int) (partitions []*hms.Partition) {
	e.create(e.newTable("t", "p int"))
	for i := range count {
		partitions = append(partitions, e.add("t", strconv.Itoa(i)))
	}
	return partitions
}

func TestTableEventsHoldTheTableAsItWas(t *testing.T) {
	each(t, func(e *env) {
		table := e.newTable("t")
		table.Parameters["comment"] = "\"é\\\n<😀>"
		created := e.eventsOf(func() error { table = e.create(table); return nil }, "CREATE_TABLE")[0]
		e.Equal([]string{"hive", e.db, "t", "json-0.2"}, []string{created.GetCatName(), created.GetDbName(), created.GetTableName(), created.GetMessageFormat()})
		e.says(created, "db", `"`+e.db+`"`, "table", `"t"`, "tableType", `"MANAGED_TABLE"`, "files", "[]", "timestamp", fmt.Sprint(created.EventTime))
		e.Equal(table, embedded[hms.Table](e, created, "tableObjJson"))

		renamed := e.eventsOf(func() error { return e.AlterTable(e.ctx, e.db, "t", e.newTable("u")) }, "ALTER_TABLE")[0]
		e.Equal("u", renamed.GetTableName())
		e.says(renamed, "table", `"t"`, "isTruncateOp", `"false"`, "writeId", "-1")
		e.Equal(table, embedded[hms.Table](e, renamed, "tableObjBeforeJson"))
		e.Equal(e.table("u"), embedded[hms.Table](e, renamed, "tableObjAfterJson"))

		e.says(e.eventsOf(func() error { return e.TruncateTable(e.ctx, e.db, "u", nil) }, "ALTER_TABLE")[0], "isTruncateOp", `"true"`)

		table = e.table("u")
		dropped := e.eventsOf(func() error { return e.DropTable(e.ctx, e.db, "u", true) }, "DROP_TABLE")[0]
		e.Equal(table, embedded[hms.Table](e, dropped, "tableObjJson"))
	})
}

func TestABatchAddIsOneEventWithValuesInTheOrderOfTheKeys(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "year int", "area string"))
		elsewhere := e.newPartition("t", "2", `"/`)
		elsewhere.Sd.Location = new("file:" + e.scratch)
		added := e.eventsOf(func() error {
			_, err := e.AddPartitions(e.ctx, []*hms.Partition{e.newPartition("t", "1", "eu"), elsewhere})
			return err
		}, "ADD_PARTITION")[0]
		e.says(added, "partitions", `[{"year":"1","area":"eu"},{"year":"2","area":"\"/"}]`, "partitionFiles", "[]")
		e.Equal([]*hms.Partition{e.partition("t", "1", "eu"), e.partition("t", "2", `"/`)}, embeddedPartitions(e, added))
	})
}

func TestABatchAlterIsAnEventForEachPartitionAndPagesAnywhere(t *testing.T) {
	each(t, func(e *env) {
		partitions := e.withNumberedPartitions(3)
		for _, p := range partitions {
			p.Parameters["mark"] = p.Values[0]
		}
		events := e.eventsOf(func() error { return e.AlterPartitions(e.ctx, e.db, "t", partitions) }, "ALTER_PARTITION", "ALTER_PARTITION", "ALTER_PARTITION")
		for i, event := range events {
			e.Equal(events[0].EventId+int64(i), event.EventId)
			e.says(event, "keyValues", fmt.Sprintf(`{"p":"%d"}`, i), "isTruncateOp", `"false"`)
			e.NotContains(embedded[hms.Partition](e, event, "partitionObjBeforeJson").Parameters, "mark")
			e.Equal(e.partition("t", strconv.Itoa(i)), embedded[hms.Partition](e, event, "partitionObjAfterJson"))

			page := e.poll(hms.NotificationEventRequest{LastEvent: event.EventId - 1, MaxEvents: new(int32(1))})
			e.Len(page, 1)
			e.Equal(event.EventId, page[0].EventId)
			e.says(page[0], "keyValues", fmt.Sprintf(`{"p":"%d"}`, i))
		}
	})
}

func TestABatchDropIsAnEventForEachPartition(t *testing.T) {
	each(t, func(e *env) {
		e.withNumberedPartitions(2)
		events := e.eventsOf(func() error {
			_, err := e.DropPartitionsReq(e.ctx, &hms.DropPartitionsRequest{DbName: e.db, TblName: "t", Parts: &hms.RequestPartsSpec{Names: []string{"p=0", "p=1"}}})
			return err
		}, "DROP_PARTITION", "DROP_PARTITION")
		e.says(events[0], "partitions", `[{"p":"0"}]`)
		e.says(events[1], "partitions", `[{"p":"1"}]`)
		e.Equal(e.table("t"), embedded[hms.Table](e, events[1], "tableObjJson"))
	})
}

func (e *env) statisticsOfBothColumns(partition *string) *hms.ColumnStatistics {
	return &hms.ColumnStatistics{
		StatsDesc: &hms.ColumnStatisticsDesc{IsTblLevel: partition == nil, DbName: e.db, TableName: "t", PartName: partition},
		StatsObj: []*hms.ColumnStatisticsObj{
			{ColName: "id", ColType: "int", StatsData: &hms.ColumnStatisticsData{LongStats: &hms.LongColumnStatsData{NumDVs: 7}}},
			{ColName: "note", ColType: "string", StatsData: &hms.ColumnStatisticsData{StringStats: &hms.StringColumnStatsData{AvgColLen: 1.5}}},
		},
	}
}

func TestStatisticsAreAnEventForEachPartition(t *testing.T) {
	each(t, func(e *env) {
		e.withNumberedPartitions(2)
		given := []*hms.ColumnStatistics{e.statisticsOfBothColumns(new("p=0")), e.statisticsOfBothColumns(new("p=1"))}
		events := e.eventsOf(func() error {
			_, err := e.SetAggrStatsFor(e.ctx, &hms.SetPartitionsStatsRequest{ColStats: given})
			return err
		}, "UPDATE_PART_COL_STAT_EVENT", "UPDATE_PART_COL_STAT_EVENT")
		for i, event := range events {
			e.says(event, "database", `"`+e.db+`"`, "partVals", fmt.Sprintf(`["%d"]`, i))
			e.Equal(given[i].StatsObj, embedded[hms.ColumnStatistics](e, event, "colStatsJson").StatsObj)
		}
		deleted := e.eventsOf(func() error {
			_, err := e.DeletePartitionColumnStatistics(e.ctx, e.db, "t", "p=1", "id", "")
			return err
		}, "DELETE_PART_COL_STAT_EVENT")
		e.says(deleted[0], "colName", `"id"`, "partName", `"p=1"`, "partValues", `["1"]`)
	})
}

func TestDeletedStatisticsAreAnEventForEachColumn(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t"))
		updated := e.eventsOf(func() error {
			_, err := e.UpdateTableColumnStatistics(e.ctx, e.statisticsOfBothColumns(nil))
			return err
		}, "UPDATE_TBL_COL_STAT_EVENT")[0]
		e.Len(embedded[hms.ColumnStatistics](e, updated, "colStatsJson").StatsObj, 2)
		e.Contains(string(updated.fields["parameters"]), "COLUMN_STATS_ACCURATE")
		deleted := e.eventsOf(func() error {
			_, err := e.DeleteTableColumnStatistics(e.ctx, e.db, "t", "", "")
			return err
		}, "DELETE_TBL_COL_STAT_EVENT", "DELETE_TBL_COL_STAT_EVENT")
		e.says(deleted[0], "colName", `"id"`)
		e.says(deleted[1], "colName", `"note"`)
	})
}

func TestEventsAreFilteredByNameAndType(t *testing.T) {
	each(t, func(e *env) {
		e.withNumberedPartitions(1)
		e.create(e.newTable("u"))
		manyNames := []string{"u"}
		for i := range 5000 {
			manyNames = append(manyNames, strconv.Itoa(i))
		}
		type request = hms.NotificationEventRequest
		for want, requests := range map[string][]request{
			"CREATE_DATABASE ,CREATE_TABLE t,ADD_PARTITION t,CREATE_TABLE u,": {
				{}, {LastEvent: math.MinInt64}, {MaxEvents: new(int32(-1))}, {CatName: new("HIVE"), DbName: new(strings.ToUpper(e.db))},
				{TableNames: []string{}, EventTypeSkipList: []string{"\x00"}},
			},
			"CREATE_DATABASE ,CREATE_TABLE t,": {{MaxEvents: new(int32(2))}},
			"CREATE_TABLE t,ADD_PARTITION t,":  {{TableNames: []string{"T", "absent"}}},
			"CREATE_TABLE u,":                  {{TableNames: manyNames, MaxEvents: new(int32(1))}},
			"ADD_PARTITION t,": {
				{EventTypeList: []string{"ADD_PARTITION"}}, {EventTypeList: append(manyNames, "ADD_PARTITION")},
				{EventTypeSkipList: []string{"CREATE_DATABASE", "CREATE_TABLE"}}, {EventTypeSkipList: append([]string{"CREATE_DATABASE", "CREATE_TABLE"}, manyNames...)},
			},
			"CREATE_DATABASE ,ADD_PARTITION t,": {{EventTypeSkipList: []string{"CREATE_TABLE"}}},
			"":                                  {{LastEvent: math.MaxInt64}, {CatName: new("other")}, {DbName: new("\x00")}, {TableNames: []string{""}}, {EventTypeList: []string{"\xff"}}},
		} {
			for i, req := range requests {
				var got strings.Builder
				for _, event := range e.poll(req) {
					got.WriteString(event.EventType + " " + event.GetTableName() + ",")
				}
				e.Equal(want, got.String(), "request %d", i)
			}
		}
	})
}

// alone runs a test against two servers whose log no other test writes to. The settings are names and values.
func alone(t *testing.T, settings map[*config.Setting]string, test func(e *env)) {
	if hiveURI != "" {
		t.Skip("the test needs servers of its own")
	}
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		values := storetest.Settings(url, config.Warehouse.Name, t.TempDir())
		for setting, value := range settings {
			var err error
			values, err = values.With(setting, value)
			require.NoError(t, err)
		}
		options := server.Options{Settings: values}
		test(newEnv(t, &target{name: t.Name(), uri: serve(t, options), peerURI: serve(t, options)}))
	})
}

func TestEventsAreCountedWithinBoundsThatFallInsideABatch(t *testing.T) {
	alone(t, nil, func(e *env) {
		partitions := e.withNumberedPartitions(3)                    // 1 is the database, 2 the table, 3 to 5 the adds
		e.NoError(e.AlterPartitions(e.ctx, e.db, "t", partitions))   // 6 to 8
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "d"})) // 9
		for want, req := range map[int64]hms.NotificationEventsCountRequest{
			9: {DbName: "*"},
			8: {DbName: strings.ToUpper(e.db)},
			7: {DbName: e.db, TableNames: []string{"T"}},
			6: {DbName: e.db, ToEventId: new(int64(6))},
			4: {DbName: e.db, FromEventId: 3, Limit: new(int64(4))},
			2: {DbName: e.db, FromEventId: 6},
			1: {DbName: e.db, FromEventId: 6, ToEventId: new(int64(7))},
			0: {DbName: e.db, CatName: new("other")},
		} {
			got, err := e.GetNotificationEventsCount(e.ctx, &req)
			e.NoError(err)
			e.Equal(want, got.EventsCount)
		}
		_, err := e.GetNotificationEventsCount(e.ctx, &hms.NotificationEventsCountRequest{DbName: e.db, Limit: new(int64(-1))})
		e.ErrorContains(err, "negative")
	})
}

func TestIdsFromTwoServersAreConsecutiveAndVisibleInOrder(t *testing.T) {
	alone(t, nil, func(e *env) {
		const changesEach = 1000
		var writers errgroup.Group
		var writing atomic.Int32
		for i, c := range []*client.Client{e.connect(), e.connectToPeer()} {
			writing.Add(1)
			writers.Go(func() error {
				defer writing.Add(-1)
				for j := range changesEach {
					function := &hms.Function{DbName: e.db, FunctionName: fmt.Sprint("f", i, "_", j), ClassName: new("F"), FunctionType: hms.FunctionType_JAVA, OwnerType: hms.PrincipalType_USER}
					if err := c.CreateFunction(e.ctx, function); err != nil {
						return err
					}
					if j%100 == 0 && c.CreateFunction(e.ctx, function) == nil { // A change that fails takes no id.
						return fmt.Errorf("%s was created twice", function.FunctionName)
					}
				}
				return nil
			})
		}
		var last int64
		for more := true; more; {
			more = writing.Load() > 0
			for _, event := range e.poll(hms.NotificationEventRequest{LastEvent: last}) {
				last++
				e.Equal(last, event.EventId)
			}
		}
		e.NoError(writers.Wait())
		e.Equal([]int64{1 + 2*changesEach, 1 + 2*changesEach}, []int64{last, e.lastEventID()})
	})
}

func TestAReplyEndsAtItsSizeButNeverBeforeItsFirstEvent(t *testing.T) {
	alone(t, nil, func(e *env) {
		table := e.newTable("large")
		table.Parameters["text"] = strings.Repeat("x", 17<<20)
		e.NoError(e.CreateTable(e.ctx, table))
		e.create(e.newTable("small"))
		for last := int64(1); last < 3; last++ {
			reply, err := e.GetNextNotification(e.ctx, &hms.NotificationEventRequest{LastEvent: last})
			e.NoError(err)
			e.Equal(1, len(reply.Events))
			e.Equal(last+1, reply.Events[0].EventId)
		}
	})
}

func TestMessagesAreCompressedIfTheSettingSaysSo(t *testing.T) {
	alone(t, map[*config.Setting]string{config.EventFormat: "org.apache.hadoop.hive.metastore.messaging.json.gzip.GzipJSONMessageEncoder"}, func(e *env) {
		e.create(e.newTable("t"))
		reply, err := e.GetNextNotification(e.ctx, &hms.NotificationEventRequest{})
		e.NoError(err)
		e.Len(reply.Events, 2)
		for _, event := range reply.Events {
			e.Equal("gzip(json-2.0)", event.GetMessageFormat())
			unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(event.Message)))
			e.NoError(err)
			text, err := io.ReadAll(unzipped)
			e.NoError(err)
			var message struct{ DB string }
			e.NoError(json.Unmarshal(text, &message))
			e.Equal(e.db, message.DB)
		}
	})
}
