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

func byExpression(kryo string) parts {
	request := &hms.PartitionsByExprRequest{DbName: "far", TblName: "t", Expr: []byte(kryo), MaxParts: -1}
	return call("get_partitions_by_expr", &hms.ThriftHiveMetastoreGetPartitionsByExprArgs{Req: request})
}

// nestedKryo is the start of a function whose one operand is a function, and so on. A class is named once, and then numbered.
func nestedKryo(depth int) string {
	return "\x01\x01\x00java.util.ArrayLis\xf4\x01\x01\x01\x01org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDes\xe3\x01" +
		strings.Repeat("\x01\x00\x01\x01\x01\x01\x01", depth)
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
		{"memory of many strings", "bytes of memory", repeated(header("get_table"), wire.AppendStringField(nil, 1, string(zeros)), 300)},
		{"memory of many lists", "bytes of memory", repeated(header("add_partitions"), append(wire.AppendListField(nil, 1, thrift.STRUCT, len(zeros)), zeros...), 100)},
		{"depth of a call", "nested more than 64 deep", repeated(header("get_table"), bytes.Repeat([]byte{thrift.STRUCT, 0, 1}, 1000), 1000)},
		{"name", "256", createTable(long("n", 257), "", "")},
		{"partition name", "2048 bytes", call("append_partition", &hms.CallsAppendPartitionArgs{DbName: "far", TblName: "t", PartVals: []string{long("v", 2047)}})},
		{"location", "8192 bytes", call("create_database", &hms.CallsCreateDatabaseArgs{Database: &hms.Database{Name: "d", LocationUri: new("gs://b/" + long("l", 8192))}})},
		{"object", "too large to store", createTable("large", "k", long("v", 31<<20))},
		{"size of a filter", "longer than 16777216 bytes", byFilter(long(" ", 16<<20) + "p = 1")},
		{"depth of a filter", "100000 deep", byFilter(long("(", 8<<20))},
		{"size of an expression", "longer than 16777216 bytes", byExpression(long("\x01", 16<<20+1))},
		{"depth of an expression", "10000 deep", byExpression(nestedKryo(1_000_000))},
		{"size of an Avro schema", "larger than", avroFields(long(" ", 4<<20) + `"int"`)},
		{"expansion of an Avro schema", "written out", avroFields(doublingAvro(30))},
		{"depth of an Avro schema", "100 deep", avroFields(long(`{"type":"array","items":`, 101) + `"int"` + long("}", 101))},
		{"name in an Avro schema", "1000 bytes", avroFields(`{"type":"fixed","size":1,"name":"` + long("n", 1001) + `"}`)},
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
