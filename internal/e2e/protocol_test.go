package e2e

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/wire"
	idl "metastore/thrift"
	"metastore/thrift/hms"
)

// rawCall sends arguments that are already encoded, as no generated client would, and returns the reply.
func (e *env) rawCall(method string, fields []byte) wire.Message {
	e.t.Helper()
	_, err := e.Write(append(append(wire.AppendMessage(nil, method, thrift.CALL, 5), fields...), thrift.STOP))
	e.NoError(err)
	reply, err := wire.NewMessageReader(e.Conn, 1<<30).Next()
	e.NoError(err)
	e.Equal([]any{method, int32(5)}, []any{reply.Name, reply.Sequence})
	return reply
}

func TestOneConnectionServesOldNewAndUnknownMethods(t *testing.T) {
	likeHive(t, func(e *env) {
		want := e.create(e.newTable("t"))
		reply := e.rawCall("get_table_from_the_future", wire.AppendStringField(nil, 1, "argument"))
		exception := thrift.NewTApplicationException(0, "")
		e.Equal(thrift.EXCEPTION, reply.Kind)
		e.NoError(wire.DecodeInto(reply.Body, exception))
		e.EqualValues(thrift.UNKNOWN_METHOD, exception.TypeId())
		e.Equal("Invalid method name: 'get_table_from_the_future'", exception.Error())

		got, err := e.GetTableReq(e.ctx, &hms.GetTableRequest{DbName: e.db, TblName: "t"})
		e.NoError(err)
		e.Equal(want, got.Table)
		metas, err := e.GetTableMeta(e.ctx, e.db, "*", nil)
		e.NoError(err)
		e.Len(metas, 1)
	})
}

func TestANullPatternOrLimitLeavesNothingOut(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "p int"))
		e.add("t", "1")
		db := wire.AppendStringField(nil, 1, e.db)
		tables, err := wire.Decode[hms.CallsGetTablesResult](e.rawCall("get_tables", db).Body)
		e.NoError(err)
		e.Equal([]string{"t"}, tables.Success)
		names, err := wire.Decode[hms.ThriftHiveMetastoreGetPartitionNamesResult](e.rawCall("get_partition_names", wire.AppendStringField(db, 2, "t")).Body)
		e.NoError(err)
		e.Equal([]string{"p=1"}, names.Success)
	})
}

func TestAMissingRequiredFieldIsNamedAndTheConnectionLives(t *testing.T) {
	each(t, func(e *env) {
		request := append(wire.AppendStringField(wire.AppendField(nil, thrift.STRUCT, 1), 1, e.db), thrift.STOP)
		for method, field := range map[string]string{"get_table_req": "TblName", "truncate_table_req": "TableName"} {
			reply := e.rawCall(method, request)
			e.Equal(thrift.REPLY, reply.Kind)
			e.Contains(string(reply.Body), "Required field "+field)
		}
		e.create(e.newTable("t"))
	})
}

func TestEveryMethodAnswersACallWithoutArguments(t *testing.T) {
	each(t, func(e *env) {
		methods := hms.NewThriftHiveMetastoreProcessor(nil).ProcessorMap()
		e.Len(methods, reflect.TypeFor[hms.ThriftHiveMetastore]().NumMethod())
		delete(methods, "reinitialize") // It is one-way.
		for method := range methods {
			for _, fields := range [][]byte{nil, append(wire.AppendField(nil, thrift.STRUCT, 1), thrift.STOP)} {
				reply := e.rawCall(method, fields)
				if _, declared := idl.Exceptions(method)["MetaException"]; declared {
					e.Equal(thrift.REPLY, reply.Kind, method)
				}
				e.NotContains(string(reply.Body), "the server's log", method)
			}
		}
	})
}

func TestNamesThatNoDatabaseCouldStoreAreSimplyAbsent(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		for _, name := range []string{"a\x00b", "\xff", "'; DROP TABLE ms_tables; --", "?", strings.Repeat("n", 100_000)} {
			_, err := e.GetTable(e.ctx, name, name)
			fails[*hms.NoSuchObjectException](e, err)
			_, err = e.GetPartition(e.ctx, e.db, "t", []string{name})
			fails[*hms.NoSuchObjectException](e, err)
			tables, err := e.GetTables(e.ctx, e.db, name)
			e.NoError(err)
			e.Empty(tables)
			partitions, err := e.GetPartitionsByNames(e.ctx, e.db, "t", []string{name, "p=" + name})
			e.NoError(err)
			e.Empty(partitions)
		}
	})
}

func TestBytesThatAreNotThriftCloseOnlyTheirConnection(t *testing.T) {
	each(t, func(e *env) {
		header := string(wire.AppendMessage(nil, "get_table", thrift.CALL, 0))
		for garbage, want := range map[string]string{
			"GET / HTTP/1.1\r\n\r\n":                    "",
			"\x00\x00\x00\x20" + header:                 "", // framed
			header + "\x0f\x00\x01\x0c\x7f\xff\xff\xff": "larger than the limit",
			header + strings.Repeat("\x0c\x00\x01", 99): "nested",
		} {
			c := e.connect()
			_, err := io.WriteString(c, garbage)
			e.NoError(err)
			reply, err := io.ReadAll(c)
			e.NoError(err)
			e.Contains(string(reply), want)
			e.Equal(want == "", len(reply) == 0)
		}
		e.create(e.newTable("t"))
	})
}

func TestAnObjectPastTheSizeLimitIsRefusedByName(t *testing.T) {
	each(t, func(e *env) {
		table := e.newTable("t")
		table.Parameters["huge"] = strings.Repeat("x", 31<<20)
		fails[*hms.MetaException](e, e.CreateTable(e.ctx, table), "too large to store")
		e.Empty(e.tree(e.dbDir))
	})
}
