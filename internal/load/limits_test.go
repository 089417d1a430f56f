//go:build linux

package load

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/config"
	"metastore/internal/hiveexpr/exprtest"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// parts is a call in pieces, which may share their memory.
type parts = [][]byte

func call(method string, arguments thrift.TStruct) parts { return parts{encodeCall(method, arguments)} }

// repeated is a call with one stretch of bytes many times between its start and its end.
func repeated(start, stretch []byte, count int) parts {
	return slices.Concat(parts{start}, slices.Repeat(parts{stretch}, count), parts{{thrift.STOP}})
}

func list(method string, element thrift.TType, length int) []byte {
	return wire.AppendListField(header(method), 1, element, length)
}

func createTable(name, key, value string) parts {
	table := newTable("far", name)
	table.Parameters[key] = value
	return call("create_table", &hms.CallsCreateTableArgs{Tbl: table})
}

func byFilter(filter string) parts {
	return call("get_partitions_by_filter", &hms.ThriftHiveMetastoreGetPartitionsByFilterArgs{DbName: "far", TblName: "t", Filter: filter, MaxParts: -1})
}

// withFlag puts a call before another, which creates the table far.flags with the boolean key b.
func withFlag(then parts) parts {
	table := newTable("far", "flags")
	table.PartitionKeys = []*hms.FieldSchema{{Name: "b", Type: "boolean"}}
	return append(call("create_table", &hms.CallsCreateTableArgs{Tbl: table}), then...)
}

func byExpression(kryo []byte) parts {
	request := &hms.PartitionsByExprRequest{DbName: "far", TblName: "flags", Expr: kryo, MaxParts: -1}
	return withFlag(call("get_partitions_by_expr", &hms.ThriftHiveMetastoreGetPartitionsByExprArgs{Req: request}))
}

func dropByExpressions(kryo []byte, count int) parts {
	spec := &hms.RequestPartsSpec{Exprs: slices.Repeat([]*hms.DropPartitionsExpr{{Expr: kryo}}, count)}
	return withFlag(call("drop_partitions_req", &hms.CallsDropPartitionsReqArgs{Req: &hms.DropPartitionsRequest{DbName: "far", TblName: "flags", Parts: spec}}))
}

// anyFlag is an OR of the key b, so many times.
func anyFlag(count int) []byte {
	return exprtest.Forge(func(f *exprtest.Forger) {
		f.Call("OPOr", count, func(func()) {
			for range count {
				f.Flag()
			}
		})
	})
}

func tablesBy(pattern string) parts {
	return call("get_tables", &hms.CallsGetTablesArgs{DbName: "far", Pattern: pattern})
}

func grant(privilege, grantor string) parts {
	return call("grant_privileges", &hms.CallsGrantPrivilegesArgs{Privileges: &hms.PrivilegeBag{Privileges: []*hms.HiveObjectPrivilege{{
		HiveObject:    &hms.HiveObjectRef{ObjectType: hms.HiveObjectType_GLOBAL},
		PrincipalName: "ada", PrincipalType: hms.PrincipalType_USER, GrantInfo: &hms.PrivilegeGrantInfo{Privilege: privilege, Grantor: &grantor},
	}}}})
}

// avroFields is two calls. They store a table whose schema has one field of a type, and read that schema.
func avroFields(fieldType string) parts {
	table := newTable("far", "avro")
	table.Sd.SerdeInfo = &hms.SerDeInfo{SerializationLib: new("org.apache.hadoop.hive.serde2.avro.AvroSerDe")}
	table.Parameters["avro.schema.literal"] = `{"type":"record","name":"r","fields":[{"name":"f","type":` + fieldType + `}]}`
	return parts{
		encodeCall("create_table", &hms.CallsCreateTableArgs{Tbl: table}),
		encodeCall("get_fields", &hms.CallsGetFieldsArgs{DbName: "far", TableName: "avro"}),
	}
}

// doublingAvro is a record that holds the one before it twice.
func doublingAvro(depth int) string {
	if depth == 0 {
		return `{"type":"fixed","name":"r0","size":1}`
	}
	return fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":%s},{"name":"b","type":"r%d"}]}`, depth, doublingAvro(depth-1), depth-1)
}

func TestInputPastEachLimitIsRefusedInLittleMemory(t *testing.T) {
	long, zeros := strings.Repeat, make([]byte, 1_000_000)
	declared := func(size int) []byte {
		return binary.BigEndian.AppendUint32(wire.AppendField(header("get_table"), thrift.STRING, 1), uint32(size))
	}
	for _, limit := range []struct {
		name, refusal string
		input         parts
	}{
		{"size of a call", "larger than the limit of 268435456 bytes", repeated(declared(300_000_000), zeros, 300)},
		{"declared size of a string", "larger than the limit of 268435456 bytes", parts{declared(math.MaxInt32)}},
		{"declared length of a list", "larger than the limit of 268435456 bytes", parts{list("add_partitions", thrift.STRUCT, math.MaxInt32)}},
		{"length of a list of structs", "longer than the limit of 1000000", repeated(list("add_partitions", thrift.STRUCT, 100_000_000), zeros, 100)},
		{"length of a list of strings", "longer than the limit of 1000000", repeated(list("get_tables", thrift.STRING, 50_000_000), zeros, 200)},
		{"memory of many strings", "bytes of memory; send smaller batches, or raise metastore.server.max.call.memory", repeated(header("get_table"), wire.AppendStringField(nil, 1, string(zeros)), 300)},
		{"memory of many lists", "bytes of memory", repeated(header("add_partitions"), append(wire.AppendListField(nil, 1, thrift.STRUCT, len(zeros)), zeros...), 100)},
		{"depth of a call", "nested more than 64 deep", repeated(header("get_table"), bytes.Repeat([]byte{thrift.STRUCT, 0, 1}, 1000), 1000)},
		{"name", "256", createTable(long("n", 257), "", "")},
		{"partition name", "2048 bytes", call("append_partition", &hms.CallsAppendPartitionArgs{DbName: "far", TblName: "t", PartVals: []string{long("v", 2047)}})},
		{"location", "8192 bytes", call("create_database", &hms.CallsCreateDatabaseArgs{Database: &hms.Database{Name: "d", LocationUri: new("gs://b/" + long("l", 8192))}})},
		{"object", "too large to store", createTable("large", "k", long("v", 31<<20))},
		{"size of a filter", "longer than 16777216 bytes", byFilter(long(" ", 16<<20) + "p = 1")},
		{"depth of a filter", "100000 deep", byFilter(long("(", 8<<20))},
		{"literals of a filter", "250000 literals", byFilter("(p) in (" + long("1,", 8_000_000) + "1)")},
		{"keys of a filter", "1000 keys", byFilter("(struct(" + long("p,", 1000) + "p)) in (struct(1))")},
		{"key of a filter", "1000 bytes", byFilter(long("k", 1001) + " = 1")},
		{"size of a pattern", "4194304 bytes", tablesBy(long("t", 4<<20+1))},
		{"wildcards of a pattern", "1000 wildcards", tablesBy(long("t*", 1001))},
		{"size of an expression", "longer than 16777216 bytes", byExpression(bytes.Repeat([]byte{1}, 16<<20+1))},
		{"depth of an expression", "10000 deep", byExpression(exprtest.Forge(func(f *exprtest.Forger) { f.Nested(10_001) }))},
		{"objects of an expression", "1500000 objects", byExpression(anyFlag(500_000))},
		{"terms of an expression", "250000 functions", byExpression(anyFlag(125_000))},
		{"expansion of an expression", "repeats its parts", byExpression(exprtest.Forge(func(f *exprtest.Forger) { f.Doubled(200) }))},
		{"expressions of a drop", "500000 terms", dropByExpressions(anyFlag(100_000), 50)},
		{"size of an Avro schema", "larger than", avroFields(long(" ", 4<<20) + `"int"`)},
		{"expansion of an Avro schema", "written out", avroFields(doublingAvro(30))},
		{"values of an Avro schema", "100000 JSON values", avroFields("[" + long("1,", 2_000_000) + "1]")},
		{"depth of an Avro schema", "100 deep", avroFields(long(`{"type":"array","items":`, 101) + `"int"` + long("}", 101))},
		{"name in an Avro schema", "1000 bytes", avroFields(`{"type":"fixed","size":1,"name":"` + long("n", 1001) + `"}`)},
		{"valid transactions", "1000000 items", call("get_valid_write_ids", &hms.CallsGetValidWriteIdsArgs{Rqst: &hms.GetValidWriteIdsRequest{
			FullTableNames: []string{"far.t"}, ValidTxnList: new("9:1:" + long("1,", 1_000_000) + "1:"),
		}})},
		{"user of a connection", "1024 bytes", call("set_ugi", &hms.CallsSetUgiArgs{UserName: long("u", 1025)})},
		{"setting of a connection", "1024 bytes", call("setMetaConf", &hms.CallsSetMetaConfArgs{Key: config.PartitionValues.Name, Value: long("v", 1025)})},
		{"privileges of a grant", "64 privileges", grant(long("ALL,", 64)+"ALL", "")},
		{"grantor", "4096 bytes", grant("ALL", long("g", 4097))},
		{"transactions of a heartbeat", "10000 transactions", call("heartbeat_txn_range", &hms.CallsHeartbeatTxnRangeArgs{Txns: &hms.HeartbeatTxnRangeRequest{Min: 1, Max: math.MaxInt64}})},
	} {
		t.Run(limit.name, func(t *testing.T) { startCapped(t).refuses(limit.refusal, limit.input) })
	}
}

func TestAnObjectNearlyAsLargeAsACallIsRefusedInLittleMemory(t *testing.T) {
	startAsInAContainer(t).refuses("too large to store", createTable("large", "k", strings.Repeat("v", 120<<20)))
}

func TestAnEventPastItsLimitIsRefusedInLittleMemory(t *testing.T) {
	p, partitions := startAsInAContainer(t), newPartitions("far", "t", 0, 61)
	p.answers(call("add_partitions", &hms.CallsAddPartitionsArgs{NewParts_: partitions}))
	for _, partition := range partitions {
		partition.Parameters, partition.Sd = map[string]string{"k": noise(1 << 20)}, new(storage)
		partition.Sd.Location = new("gs://bucket/far/t/p=" + partition.Values[0])
	}
	p.refuses("in one event", call("alter_partitions", &hms.CallsAlterPartitionsArgs{DbName: "far", TblName: "t", NewParts_: partitions}))
}

// refuses checks the first reply that is not a plain success.
func (p *process) refuses(refusal string, input parts) {
	conn, start := dialRaw(p.t, p.uri), time.Now()
	require.NoError(p.t, conn.SetDeadline(start.Add(time.Minute))) // No reply follows if all succeed.
	require.NoError(p.t, send(conn, input...))
	replies, reply := wire.NewMessageReader(conn, 1<<20), done
	for reply == done {
		message, err := replies.Next()
		require.NoError(p.t, err)
		reply = string(message.Body)
	}
	took := time.Since(start)
	assert.Contains(p.t, reply, refusal)
	p.t.Logf("refused in %v, with a peak of %d MiB", took.Round(time.Millisecond), p.stillServes())
}

func TestAStalledCallIsRefused(t *testing.T) {
	startCapped(t, config.StallTimeout.Name+"=500ms").refuses("stalled", parts{header("get_table")})
}

func TestConnectionsAreRefusedBeforeTheFilesRunOut(t *testing.T) {
	p := startCapped(t)
	t.Run("with all open", func(t *testing.T) {
		for range 300 {
			dialRaw(t, p.uri)
		}
		start := time.Now()
		_, err := dial(t, p.uri).GetAllDatabases(t.Context())
		assert.ErrorContains(t, err, "limit of 300 connections")
		t.Logf("refused in %v", time.Since(start))
	})
	require.Eventually(t, func() bool {
		_, err := dial(t, p.uri).GetAllDatabases(t.Context())
		return err == nil
	}, time.Minute, 10*time.Millisecond)
}

// answers returns the reply to a call that must succeed.
func (p *process) answers(input parts) string {
	start := time.Now()
	reply, err := exchange(dialRaw(p.t, p.uri), input...)
	took := time.Since(start)
	require.NoError(p.t, err)
	require.True(p.t, reply == done || reply[1:3] == "\x00\x00", "%.300q", reply)
	p.t.Logf("answered in %v, with a peak of %d MiB", took.Round(time.Millisecond), p.stillServes())
	return reply
}

func TestFortyThousandPartitionsAndAFilterOfFiftyThousandTermsFitLittleMemory(t *testing.T) {
	p := startAsInAContainer(t)
	add := &hms.AddPartitionsRequest{DbName: "far", TblName: "t", Parts: newPartitions("far", "t", 0, 40_000), NeedResult_: true}
	assert.Equal(t, 40_000, strings.Count(p.answers(call("add_partitions_req", &hms.CallsAddPartitionsReqArgs{Request: add})), "far/t/p="))
	terms := make([]string, 50_000)
	for i := range terms {
		terms[i] = fmt.Sprintf(`p = "%d"`, 2*i)
	}
	assert.Equal(t, 20_000, strings.Count(p.answers(byFilter(strings.Join(terms, " or "))), "far/t/p="))
}

func TestManyLongFiltersAtOnceFitLittleMemory(t *testing.T) {
	p, input := startAsInAContainer(t), byFilter("(p) in ("+strings.Repeat("1,", 60_000)+"1)")
	var clients errgroup.Group
	for range 100 {
		conn := dialRaw(t, p.uri)
		clients.Go(func() error {
			reply, err := exchange(conn, input...)
			assert.Equal(t, "\x0f\x00\x00\x0c\x00\x00\x00\x00\x00", reply, "an empty list")
			return err
		})
	}
	require.NoError(t, clients.Wait())
	assert.Less(t, p.stillServes(), 300)
}

func TestTheLargestObjectFitsLittleMemory(t *testing.T) {
	p, value := startAsInAContainer(t), noise(30<<20-10_000)
	p.answers(createTable("large", "k", value))
	stored := p.answers(call("get_table", &hms.ThriftHiveMetastoreGetTableArgs{Dbname: "far", TblName: "large"}))
	assert.True(t, strings.Contains(stored, value))
}

// noise returns text that cannot be compressed.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

func TestManyLargeCallsAtOnceAreAllAnsweredInLittleMemory(t *testing.T) {
	p := startCapped(t)
	padding := wire.AppendStringField(nil, 9, noise(1<<20))
	release, start := p.holdWrites(), time.Now()
	var clients errgroup.Group
	for i := range 100 {
		conn, create := dialRaw(t, p.uri), encodeCall("create_role", &hms.CallsCreateRoleArgs{Role: &hms.Role{RoleName: fmt.Sprint("r", i)}})
		clients.Go(func() error {
			reply, err := exchange(conn, repeated(wire.Fields(create), padding, 10)...)
			assert.Equal(t, "\x02\x00\x00\x01\x00", reply, "true")
			return err
		})
	}
	time.Sleep(time.Second) // The calls pile up.
	p.stillServes()
	release()
	require.NoError(t, clients.Wait())
	t.Logf("answered in %v; the server's peak is %d MiB", time.Since(start).Round(time.Millisecond), p.stillServes())
}
