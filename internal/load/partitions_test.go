//go:build linux

package load

import (
	"bufio"
	"flag"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

var partitionCount = flag.Int("partitions", 100_000, "how many partitions one call fetches")

// The reader stops after the start of the reply, which is too large for any socket's buffers.
func TestAFetchOfAllPartitionsTakesLittleMemoryAndDelaysNobody(t *testing.T) {
	const batch = 1000
	p := startCapped(t)
	c := dial(t, p.uri)
	for i := 0; i < *partitionCount; i += batch {
		_, err := c.AddPartitions(t.Context(), newPartitions("far", "t", i, min(i+batch, *partitionCount)))
		require.NoError(t, err)
	}
	for _, request := range []*hms.PartitionsRequest{
		{DbName: "far", TblName: "t", MaxParts: -1},
		{DbName: "far", TblName: "t", MaxParts: -1, ExcludeParamKeyPattern: new("num%")},
	} {
		conn := dialRaw(t, p.uri)
		require.NoError(t, send(conn, encodeCall("get_partitions_req", &hms.ThriftHiveMetastoreGetPartitionsReqArgs{Req: request})))
		reply := bufio.NewReader(conn)
		_, err := reply.Peek(1)
		require.NoError(t, err)
		p.stillServes()

		in := thrift.NewTBinaryProtocolConf(&thrift.StreamTransport{Reader: reply}, nil)
		require.Equal(t, *partitionCount, skipPartitions(t, in))
		peak := p.stillServes()
		t.Logf("peak: %d MiB", peak)
		assert.Less(t, peak, 128)
	}
}

// skipPartitions reads a reply without keeping it, and returns the length of its list.
func skipPartitions(t *testing.T, in thrift.TProtocol) int {
	ctx := t.Context()
	_, _, _, err := in.ReadMessageBegin(ctx)
	require.NoError(t, err)
	for _, want := range []int16{0, 1} { // The result, and its partitions.
		_, _, id, err := in.ReadFieldBegin(ctx)
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
	_, size, err := in.ReadListBegin(ctx)
	for i := 0; i < size && err == nil; i++ {
		err = in.Skip(ctx, thrift.STRUCT)
	}
	require.NoError(t, err)
	return size
}
