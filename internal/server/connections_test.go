package server

import (
	"bytes"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"metastore/internal/client"
	"metastore/internal/config"
	"metastore/internal/hiveexpr/exprtest"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// observed is a server with its log, and a connection to ask it things on.
type observed struct {
	*Server
	*require.Assertions
	t      *testing.T
	logs   *observer.ObservedLogs
	client *client.Client
}

func observe(t *testing.T, settings ...string) *observed {
	t.Parallel()
	return observeAlone(t, settings...)
}

func observeAlone(t *testing.T, settings ...string) *observed {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	core, logs := observer.New(zap.InfoLevel)
	all := append(slices.Clone(settings), config.Warehouse.Name, t.TempDir(), config.HTTPPort.Name, port)
	s, err := Start(t.Context(), Options{Settings: storetest.Settings(t.TempDir()+"/metastore.db", all...), Log: zap.New(core)})
	if errors.Is(err, syscall.EADDRINUSE) { // Another test has taken the port meanwhile.
		return observeAlone(t, settings...)
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Stop() })
	return &observed{s, require.New(t), t, logs, dial(t, s)}
}

func (o *observed) await(what string, condition func() bool) {
	o.t.Helper()
	o.Eventually(condition, time.Minute, 2*time.Millisecond, what)
}

func (o *observed) awaitMetric(line string) {
	o.t.Helper()
	o.await(line, func() bool { _, page := get(o.t, o.Server, "/metrics"); return strings.Contains(page, line+"\n") })
}

func (o *observed) awaitBegun(method string) {
	o.await(method, func() bool { begun, _ := o.client.GetCounter(o.t.Context(), method); return begun > 0 })
}

// holdWrites makes all writes wait until release.
func (o *observed) holdWrites() (release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	go func() {
		_ = o.store.Write(o.t.Context(), func(*store.Tx) error { close(held); <-released; return nil })
	}()
	<-held
	release = sync.OnceFunc(func() { close(released) })
	o.t.Cleanup(release)
	return release
}

// raw is a connection on which a test chooses what is sent when.
type raw struct {
	*net.TCPConn
	*require.Assertions
	replies *wire.MessageReader
}

func (o *observed) send(parts ...[]byte) raw {
	conn := dial(o.t, o.Server).Conn.(*net.TCPConn)
	o.NoError(conn.SetDeadline(time.Now().Add(time.Minute)))
	r := raw{conn, o.Assertions, wire.NewMessageReader(conn, math.MaxInt32)}
	r.send(slices.Concat(parts...))
	return r
}

func (r raw) send(data []byte) {
	_, err := r.Write(data)
	r.NoError(err)
}

func (r raw) reply() string {
	reply, err := r.replies.Next()
	r.NoError(err)
	return string(reply.Body)
}

// done is the reply of a call that has succeeded and returns nothing.
const done = "\x00"

func encodeCall(method string, arguments thrift.TStruct) []byte {
	call, _ := wire.Append(wire.AppendMessage(nil, method, thrift.CALL, 1), arguments)
	return call
}

func createDatabase(name string, size int) []byte {
	return encodeCall("create_database", &hms.CallsCreateDatabaseArgs{Database: &hms.Database{Name: name, Description: new(strings.Repeat("d", size))}})
}

// padded is a call that does nothing, with an argument that is ignored.
func padded(size int) []byte {
	return append(wire.AppendStringField(wire.AppendMessage(nil, "flushCache", thrift.CALL, 1), 9, strings.Repeat("p", size)), thrift.STOP)
}

func TestAWriteWhoseClientHasGoneDoesNotCommit(t *testing.T) {
	for name, leave := range map[string]func(raw) error{
		"close":                    func(r raw) error { return r.Close() },
		"reset":                    func(r raw) error { return errors.Join(r.SetLinger(0), r.Close()) },
		"half-close":               func(r raw) error { return r.CloseWrite() },
		"close behind a next call": func(r raw) error { r.send(padded(1)); return r.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			o := observe(t)
			release := o.holdWrites()
			caller := o.send(createDatabase("d", 0))
			o.awaitBegun("create_database")
			o.NoError(leave(caller))
			release()
			o.awaitMetric("metastore_connections_open 1")
			names, err := o.client.GetAllDatabases(t.Context())
			o.NoError(err)
			o.Equal([]string{"default"}, names)
			o.Equal(1, o.logs.FilterMessage("a call was cancelled").Len())
			o.Empty(o.logs.FilterLevelExact(zap.ErrorLevel).All())
			if name == "half-close" {
				o.Contains(caller.reply(), "its client has closed the connection")
			}
		})
	}
}

func TestAReadThatWaitsForTheDatabaseEndsWithItsClient(t *testing.T) {
	o := observe(t, config.DatabaseConnections.Name, "4")
	var held, readers sync.WaitGroup
	release := make(chan struct{})
	defer readers.Wait()
	defer close(release)
	for range 4 {
		held.Add(1)
		readers.Go(func() {
			_ = o.store.Read(t.Context(), func(*store.Reader) error { held.Done(); <-release; return nil })
		})
	}
	held.Wait()
	caller := o.send(encodeCall("get_all_databases", &hms.CallsGetAllDatabasesArgs{}))
	o.awaitBegun("get_all_databases")
	o.NoError(caller.Close())
	o.await("the end of the call", func() bool { return o.logs.FilterMessage("a call was cancelled").Len() == 1 })
	o.Contains(o.logs.FilterMessage("a call was cancelled").All()[0].ContextMap()["error"], "context canceled")
}

func TestAClientThatSendsItsNextCallAheadHasNotGone(t *testing.T) {
	o := observe(t)
	release := o.holdWrites()
	caller := o.send(createDatabase("a", 0))
	o.awaitBegun("create_database")
	caller.send(createDatabase("b", 0))
	time.Sleep(300 * time.Millisecond) // The server looks at the connection meanwhile.
	release()
	o.Equal([]string{done, done}, []string{caller.reply(), caller.reply()})
}

func TestAClientThatStallsInACallIsToldSoAndAnIdleOneStays(t *testing.T) {
	o := observe(t, config.StallTimeout.Name, "500ms")
	idle := o.send(padded(10_000))
	o.Equal(done, idle.reply())
	staller := o.send(padded(100)[:50])
	o.Contains(staller.reply(), "stalled in sending its call: each MiB must pass within 500ms")
	_, err := staller.replies.Next()
	o.ErrorIs(err, io.EOF)
	idle.send(padded(1))
	o.Equal(done, idle.reply())
}

func TestATrickleCountsAsAStall(t *testing.T) {
	o := observe(t, config.StallTimeout.Name, "200ms")
	trickler := o.send(padded(1 << 20)[:50])
	go func() {
		for err := error(nil); err == nil; time.Sleep(10 * time.Millisecond) {
			_, err = trickler.Write([]byte{'p'})
		}
	}()
	o.Contains(trickler.reply(), "stalled in sending")
}

func TestAClientThatDoesNotReadItsReplyIsDropped(t *testing.T) {
	o := observe(t, config.StallTimeout.Name, "1s")
	o.Equal(done, o.send(createDatabase("d", 1<<20)).reply())
	o.send(bytes.Repeat(encodeCall("get_database", &hms.CallsGetDatabaseArgs{Name: "d"}), 100))
	o.awaitMetric("metastore_connections_dropped_total 1")
	o.awaitMetric("metastore_connections_open 2")
	o.Contains(o.logs.FilterMessage("closing a connection").All()[0].ContextMap()["error"], "stalled in reading its reply")
}

func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	o := observe(t, config.MaxMessageSize.Name, "1MB")
	err := o.client.CreateDatabase(t.Context(), &hms.Database{Name: "d", Description: new(strings.Repeat("d", 20<<20))})
	o.ErrorAs(err, new(*hms.MetaException))
	o.ErrorContains(err, "larger than the limit of 1048576 bytes")
}

func TestAConnectionPastTheLimitIsRefusedUntilAnotherCloses(t *testing.T) {
	o := observe(t, config.MaxConnections.Name, "2")
	second := o.send(padded(1))
	o.Equal(done, second.reply())
	o.Contains(o.send(padded(1<<20)).reply(), "limit of 2 connections")
	o.Contains(o.send().reply(), "limit of 2 connections", "a client that sends nothing")
	o.NoError(second.Close())
	o.await("a free place", func() bool { return o.send(padded(1)).reply() == done })
}

func TestHTTPClientsThatKeepTheirConnectionsDoNotFailAProbe(t *testing.T) {
	o := observe(t)
	for range maxHTTPConnections {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", o.web.Addr().String())
		o.NoError(err)
		defer conn.Close()
		_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		o.NoError(err)
		_, err = conn.Read(make([]byte, 1))
		o.NoError(err)
	}
	assertPage(t, o.Server, "/healthz", http.StatusOK, "ok")
}

func TestLargeCallsTakeTurnsAndSmallerOnesPassThem(t *testing.T) {
	o := observe(t, config.CallMemory.Name, "16MB")
	release := o.holdWrites()
	first := o.send(createDatabase("d", 3<<20))
	o.awaitBegun("create_database")
	second, leaver := o.send(padded(5<<20)), o.send(padded(3<<20))
	o.awaitMetric("metastore_calls_waiting 2")
	o.Equal([]string{done, done}, []string{o.send(padded(1)).reply(), o.send(padded(1 << 20)).reply()})
	o.NoError(leaver.Close())
	o.awaitMetric("metastore_calls_waiting 1")
	release()
	o.Equal([]string{done, done}, []string{first.reply(), second.reply()})
}

func TestClientsThatStallInLargeCallsHoldUpNoOther(t *testing.T) {
	o := observe(t, config.CallMemory.Name, "16MB", config.StallTimeout.Name, "1h")
	call := padded(5 << 20)
	var stallers []raw
	for range 20 {
		stallers = append(stallers, o.send(call[:len(call)-1]))
	}
	o.Equal(done, o.send(call).reply())
	for _, staller := range stallers {
		staller.send(call[len(call)-1:])
		o.Equal(done, staller.reply())
	}
}

func TestArrivingCallsAreLimitedTogether(t *testing.T) {
	o := observe(t, config.MaxMessageSize.Name, "256KB")
	call := padded(250 << 10)
	var stallers []raw
	for range 40 {
		stallers = append(stallers, o.send(call[:len(call)-1]))
	}
	o.await("a refusal", func() bool { return o.logs.FilterMessage("closing a connection").Len() > 0 })
	o.Contains(o.logs.FilterMessage("closing a connection").All()[0].ContextMap()["error"], "16 times the size of the largest")
	for _, staller := range stallers {
		o.NoError(staller.Close())
	}
	o.awaitMetric("metastore_connections_open 1")
	o.Equal(done, o.send(call).reply())
}

func TestALargeCallNeedsNoTemporaryDirectory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	o := observeAlone(t)
	o.Equal(done, o.send(padded(40<<20)).reply())
	o.Equal(1, o.logs.FilterMessageSnippet("$TMPDIR cannot be written").Len())
}

func TestADropEvaluatesItsExpressionsWithoutTheTurnToWrite(t *testing.T) {
	o := observe(t)
	o.NoError(o.client.CreateTable(t.Context(), &hms.Table{
		DbName: "default", TableName: "t", PartitionKeys: []*hms.FieldSchema{{Name: "s", Type: "string"}, {Name: "n", Type: "int"}, {Name: "d", Type: "date"}},
		Sd: &hms.StorageDescriptor{Cols: []*hms.FieldSchema{{Name: "c", Type: "int"}}, SerdeInfo: &hms.SerDeInfo{}},
	}))
	o.holdWrites()
	exprs := []*hms.DropPartitionsExpr{{Expr: exprtest.Find("cli", "WHERE s = 'a' AND n = 2 AND d > DATE '2024-01-01'")[0]}}
	request := &hms.DropPartitionsRequest{DbName: "default", TblName: "t", Parts: &hms.RequestPartsSpec{Exprs: exprs}}
	o.Contains(o.send(encodeCall("drop_partitions_req", &hms.CallsDropPartitionsReqArgs{Req: request})).reply(), "none of default.t matches")
}

func TestALargeCallArrivesUnchanged(t *testing.T) {
	o := observe(t)
	for name, size := range map[string]int{"in_memory": 1 << 20, "in_a_file": 5 << 20} {
		text := strings.Repeat("0123456789a", size/11)
		o.NoError(o.client.CreateDatabase(t.Context(), &hms.Database{Name: name, Description: &text}))
		stored, err := o.client.GetDatabase(t.Context(), name)
		o.NoError(err)
		o.True(stored.GetDescription() == text, name)
	}
}

func TestDuringTheStopDelayAServerIsNotReadyButServes(t *testing.T) {
	o := observe(t, config.StopDelay.Name, "1h")
	go func() { _ = o.Stop() }()
	<-o.stopping.Done()
	o.await("the log", func() bool { return o.logs.FilterMessage("stopping").Len() == 1 })
	o.settings = config.Values{} // for the second stop, in the clean-up
	o.Equal(done, o.send(padded(1)).reply())
	assertPage(t, o.Server, "/readyz", http.StatusServiceUnavailable, "stopping")
}

func TestAStopGivesUpOnCallsAfterItsTimeout(t *testing.T) {
	o := observe(t, config.StopTimeout.Name, "50ms")
	caller := o.send(padded(1), padded(100)[:50])
	o.Equal(done, caller.reply())
	o.ErrorContains(o.Stop(), "still running after 50ms, which is metastore.server.stop.timeout")
}
