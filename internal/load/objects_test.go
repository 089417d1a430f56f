package load

import (
	"math"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"

	"metastore/internal/client"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func dial(t *testing.T, uri string) *client.Client {
	c, err := client.Dial(t.Context(), uri)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// dialRaw returns a connection without a client's buffers.
func dialRaw(t *testing.T, uri string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(uri, "thrift://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func header(method string) []byte { return wire.AppendMessage(nil, method, thrift.CALL, 1) }

func encodeCall(method string, arguments thrift.TStruct) []byte {
	call, _ := wire.Append(header(method), arguments)
	return call
}

// done is the reply of a call that has succeeded and returns nothing.
const done = "\x00"

func send(conn net.Conn, parts ...[]byte) error {
	for _, part := range parts {
		if _, err := conn.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// exchange sends all the parts before it reads, as real clients do. It returns the body of the reply.
func exchange(conn net.Conn, parts ...[]byte) (string, error) {
	if err := send(conn, parts...); err != nil {
		return "", err
	}
	reply, err := wire.NewMessageReader(conn, math.MaxInt32).Next()
	return string(reply.Body), err
}

var storage = func() hms.StorageDescriptor {
	sd := hms.StorageDescriptor{
		InputFormat:  new("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"),
		OutputFormat: new("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"),
		SerdeInfo: &hms.SerDeInfo{
			SerializationLib: new("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"),
			Parameters:       map[string]string{"serialization.format": "1"},
		},
	}
	for i := range 24 {
		sd.Cols = append(sd.Cols, &hms.FieldSchema{Name: "column_" + strconv.Itoa(i), Type: []string{"bigint", "string", "decimal(18,2)"}[i%3]})
	}
	return sd
}()

// newTable describes one with 24 columns and the partition key p.
func newTable(db, name string) *hms.Table {
	return &hms.Table{
		DbName: db, TableName: name, TableType: new("MANAGED_TABLE"), Sd: new(storage),
		PartitionKeys: []*hms.FieldSchema{{Name: "p", Type: "string"}}, Parameters: map[string]string{},
	}
}

func newPartitions(db, table string, from, to int) (partitions []*hms.Partition) {
	for i := from; i < to; i++ {
		partitions = append(partitions, &hms.Partition{DbName: &db, TableName: &table, Values: []string{strconv.Itoa(i)}, Sd: &storage})
	}
	return partitions
}
