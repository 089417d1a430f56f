package bench

import (
	"bytes"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/client"
	"metastore/internal/wire"
)

// lie returns the body of a reply. It may ask the real server for the true one.
type lie func(ask func() []byte) []byte

// stale repeats its first answer.
func stale() lie {
	var once sync.Once
	var first []byte
	return func(ask func() []byte) []byte {
		once.Do(func() { first = ask() })
		return first
	}
}

func replacing(old, by string) lie {
	return func(ask func() []byte) []byte { return bytes.Replace(ask(), []byte(old), []byte(by), 1) }
}

// lost reports success for a write that it does not pass on.
func lost(func() []byte) []byte { return []byte{thrift.STOP} }

// failing throws the first exception that the method declares.
func failing(func() []byte) []byte {
	return append(wire.AppendStringField(wire.AppendField(nil, thrift.STRUCT, 1), 1, "out of order"), thrift.STOP, thrift.STOP)
}

// runWithLiar runs one operation through a proxy that lies in answer to one method, once the loading is over.
func runWithLiar(t *testing.T, title, method string, lie lie) (string, error) {
	uri := serve(t)
	var loaded atomic.Bool
	proxy := listen(t, func(front net.Conn) {
		back, err := client.Connect(t.Context(), uri)
		if err != nil {
			return
		}
		defer back.Close()
		calls, replies := wire.NewMessageReader(front, mostInbox), wire.NewMessageReader(back, mostInbox)
		for call, err := calls.Next(); err == nil; call, err = calls.Next() {
			answer := func(ask func() []byte) []byte { return ask() }
			if call.Name == method && loaded.Load() {
				answer = lie
			}
			_, _ = front.Write(append(wire.AppendMessage(nil, call.Name, thrift.REPLY, 0), answer(func() []byte {
				_, _ = back.Write(append(wire.AppendMessage(nil, call.Name, thrift.CALL, 0), call.Body...))
				reply, _ := replies.Next()
				return slices.Clone(reply.Body)
			})...))
		}
	})
	var out strings.Builder
	err := Run(t.Context(), []string{proxy}, only("^"+regexp.QuoteMeta(title)+"$"), &out, watcher{"loaded", func() { loaded.Store(true) }})
	return out.String(), err
}

func TestAWrongReplyEndsTheRun(t *testing.T) {
	for _, test := range []struct {
		title, method string
		lie           lie
		want          string
	}{
		{"get_table", "get_table_req", stale(), "wrong answer"},
		{"8 table objects", "get_table_objects_by_name_req", replacing("/table_000003", "/table_000004"), "not at its location"},
		{"list tables", "get_all_tables", replacing("table_000003", "table_000004"), "wrong answer"},
		{"2 clients reading", "get_table_req", stale(), "wrong answer"},
		{"2 clients reading", "get_table_req", failing, "out of order"},
		{"all partition names", "get_partition_names", replacing("hour=07", "hour=08"), "wrong answer"},
		{"all partitions", "get_partitions", replacing("hour=07", "hour=08"), "not at its location"},
		{"all partitions", "get_partitions", failing, "out of order"},
		{"all partitions", "get_partitions", lost, "the number of names is 0"},
		{"filter on the first key", "get_partitions_by_filter", stale(), "wrong answer"},
		{"100 partitions by name", "get_partitions_by_names", stale(), "wrong answer"},
		{"partial spec, names", "get_partition_names_ps", stale(), "wrong answer"},
		{"aggregate statistics", "get_aggr_stats_for", stale(), "the number of nulls"},
		{"write statistics of a table", "update_table_column_statistics", stale(), "the number of nulls"},
		{"write statistics of 10 partitions", "set_aggr_stats_for", stale(), "the number of nulls"},
		{"fetch 100 events", "get_next_notification", stale(), "wrong answer"},
		{"alter a table", "alter_table", lost, "the property change"},
		{"2 clients writing", "alter_table", lost, "the property change"},
		{"alter 3 partitions", "alter_partitions", lost, "the property change"},
		{"drop a table", "drop_table", lost, "already exists"},
		{"Iceberg commit under a lock", "alter_table_with_environment_context", lost, "the property metadata_location"},
		{"drop a large table", "drop_table", lost, "wrong answer"},
	} {
		t.Run(test.title, func(t *testing.T) {
			t.Parallel()
			out, err := runWithLiar(t, test.title, test.method, test.lie)
			require.ErrorContains(t, err, test.want)
			assert.ErrorContains(t, err, test.title)
			assert.Empty(t, out)
		})
	}
}

func TestAServerWithoutLocksGetsANote(t *testing.T) {
	out, err := runWithLiar(t, "Iceberg commit under a lock", "lock", failing)
	require.NoError(t, err)
	assert.Regexp(t, `Iceberg commit under a lock +- +- +-\nA cannot do .*out of order`, out)
}

func TestAReplyLongerThanTheInboxPassesThroughIt(t *testing.T) {
	reply := bytes.Repeat([]byte("eleven byte"), mostInbox/10)
	reply[len(reply)-1] = thrift.STOP
	c, err := connect(listen(t, func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 1))
		_, _ = conn.Write(reply)
		_, _ = io.Copy(io.Discard, conn)
	}))
	require.NoError(t, err)
	defer c.close()
	require.NoError(t, c.send([]byte{0}))
	for part := range slices.Chunk(reply, 1_000_000) {
		got := make([]byte, len(part))
		_, err := io.ReadFull(&c.inbox, got)
		require.NoError(t, err)
		require.True(t, bytes.Equal(part, got))
	}
	assert.Equal(t, mostInbox, cap(c.data))
}
