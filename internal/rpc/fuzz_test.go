package rpc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/txn"
	"metastore/internal/warehouse"
	"metastore/internal/wire"
)

// FuzzServe sends any bytes to a service with a small catalog.
func FuzzServe(f *testing.F) {
	for i, method := range slices.Sorted(maps.Keys(served)) {
		f.Add(newInventor(uint64(i), 0).call(method))
	}
	f.Add(slices.Concat(furnishing()...))
	s := newSandbox(f)
	f.Fuzz(func(t *testing.T, input []byte) {
		if namesTheDisk(input) {
			t.Skip()
		}
		s.check(t, input)
		s.reset(t)
	})
}

func TestNoChoiceOfFieldsMakesACallFail(t *testing.T) {
	s := newSandbox(t)
	methods := slices.Sorted(maps.Keys(served))
	for seed := range uint64(*rounds) {
		in := newInventor(seed, []float64{0.03, 0.15, 0.4}[seed%3])
		in.Shuffle(len(methods), func(i, j int) { methods[i], methods[j] = methods[j], methods[i] })
		for some := range slices.Chunk(methods, 50) { // Before long, the calls have dropped all that they could meet.
			var input []byte
			for _, method := range some {
				input = append(input, in.call(method)...)
			}
			s.check(t, input)
			s.reset(t)
		}
	}
}

// namesTheDisk reports input that could hold a local location, in which the catalog would look for links
// without going through a FileSystem. Any other location is in the void, or has no file system at all.
func namesTheDisk(input []byte) bool { return bytes.Contains(bytes.ToLower(input), []byte("file:")) }

// sandbox is a service that reaches nothing but its own database.
type sandbox struct {
	path      string
	furnished []byte // the database that each input starts from
	store     *store.ObjectStore
	service   *Service
	errors    *observer.ObservedLogs
	changed   bool
}

func newSandbox(t testing.TB) *sandbox {
	s := &sandbox{path: t.TempDir() + "/metastore.db"}
	s.open(t)
	t.Cleanup(func() { require.NoError(t, s.store.Close()) })
	for _, reply := range s.check(t, slices.Concat(furnishing()...)) {
		_, id := wire.NewCursor(reply.Body).Field()
		require.Zero(t, id, "%s: %q", reply.Name, reply.Body)
	}
	require.NoError(t, s.store.Close())
	var err error
	s.furnished, err = os.ReadFile(s.path)
	require.NoError(t, err)
	s.open(t)
	return s
}

func (s *sandbox) open(t testing.TB) {
	settings := storetest.Settings(s.path, config.DefaultFS.Name, "void://v", config.Warehouse.Name, "/w")
	files, err := warehouse.New(settings)
	require.NoError(t, err)
	files.FileSystems = map[string]warehouse.FileSystem{"void": void{}}
	logged, errorLog := observer.New(zap.ErrorLevel)
	log := zap.New(logged)
	s.store, err = store.Open(context.Background(), settings)
	require.NoError(t, err)
	core, err := catalog.Open(context.Background(), s.store, files, settings, log)
	require.NoError(t, err)
	s.service = NewService(core, txn.NewManager(core, s.store, settings, log), settings, log, prometheus.NewRegistry())
	s.errors, s.changed = errorLog, false
}

// reset lets each finding be repeated from its input alone.
func (s *sandbox) reset(t testing.TB) {
	if s.changed {
		require.NoError(t, s.store.Close())
		require.NoError(t, os.WriteFile(s.path, s.furnished, 0o600))
		s.open(t)
	}
}

// check requires a whole reply to each call, in order, and no error in the log, where a panic would be.
func (s *sandbox) check(t testing.TB, input []byte) (replies []wire.Message) {
	conn := &recording{in: bytes.NewReader(input)}
	watchdog := time.AfterFunc(time.Minute, func() { panic("the service hangs") })
	s.service.Serve(context.Background(), conn)
	watchdog.Stop()

	calls, out := wire.NewCallReader(bytes.NewReader(input), s.service.limits, io.Discard), wire.NewMessageReader(&conn.out, math.MaxInt32)
	for err := error(nil); err == nil; {
		var call wire.Message
		if call, err = calls.Next(); err == nil && isOneWay(call) {
			continue
		} else if err == nil && call.Kind != thrift.CALL || err != nil && call.Name == "" {
			break
		}
		s.changed = s.changed || err == nil && served[call.Name] != nil && !strings.HasPrefix(call.Name, "get")
		reply, replyErr := out.Next()
		require.NoError(t, replyErr, call.Name)
		require.Equal(t, []any{call.Name, call.Sequence}, []any{reply.Name, reply.Sequence})
		require.Contains(t, []thrift.TMessageType{thrift.REPLY, thrift.EXCEPTION}, reply.Kind)
		reply.Body = bytes.Clone(reply.Body)
		replies = append(replies, reply)
	}
	_, err := out.Next()
	require.True(t, errors.Is(err, io.EOF) && !out.Begun(), "bytes follow the last reply")
	for _, entry := range s.errors.TakeAll() {
		t.Errorf("%s: %v", entry.Message, entry.ContextMap())
	}
	return replies
}

// Some clients mark the one method that has no reply as an ordinary call.
func isOneWay(call wire.Message) bool {
	return call.Kind == thrift.ONEWAY || call.Kind == thrift.CALL && call.Name == "reinitialize"
}

// recording is a connection that delivers its input and keeps the output.
type recording struct {
	net.Conn
	in  io.Reader
	out bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error)     { return r.in.Read(p) }
func (r *recording) Write(p []byte) (int, error)    { return r.out.Write(p) }
func (*recording) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*recording) SetReadDeadline(time.Time) error  { return nil }
func (*recording) SetWriteDeadline(time.Time) error { return nil }

// void is a file system on which every change succeeds and nothing is ever found.
type void struct{}

func (void) Reaches(string) bool                                     { return true }
func (void) MakeDir(_ context.Context, dir string) ([]string, error) { return []string{dir}, nil }
func (void) Exists(context.Context, string) (bool, error)            { return false, nil }
func (void) Subdirs(context.Context, string) ([]string, error)       { return nil, fs.ErrNotExist }
func (void) ReadFile(context.Context, string, int64) ([]byte, error) { return nil, fs.ErrNotExist }
func (void) Move(context.Context, string, string) error              { return nil }
func (void) Merge(context.Context, string, string) error             { return nil }
func (void) Identify(context.Context, string) (uint64, error)        { return 0, nil }
func (void) Delete(context.Context, warehouse.Deletion) error        { return nil }
func (void) Empty(context.Context, string, bool) error               { return nil }
func (void) RemoveIfEmpty(context.Context, string) error             { return nil }
func (void) Prune(context.Context, string) error                     { return nil }
func (void) Summarize(context.Context, string, int) (warehouse.Summary, error) {
	return warehouse.Summary{Complete: true}, nil
}
