package bench

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/client"
	"metastore/internal/config"
	metastore "metastore/internal/server"
	"metastore/internal/store/storetest"
)

// small takes one sample in each round.
var small = Options{Tables: 8, Columns: 4, Partitions: 10 * hours, Statistics: 30, Batch: 3, Clients: 2, KeyType: "string", Time: 1}

func only(pattern string) Options {
	options := small
	options.Only = pattern
	return options
}

// serve starts a server that must be left as it was found.
func serve(t *testing.T) string {
	dir := t.TempDir()
	warehouse := filepath.Join(dir, "warehouse")
	settings := storetest.Settings(filepath.Join(dir, "metastore.db"), config.Warehouse.Name, warehouse)
	running, err := metastore.Start(t.Context(), metastore.Options{Settings: settings, Log: zap.NewNop()})
	require.NoError(t, err)
	c, err := client.Dial(t.Context(), running.URI())
	require.NoError(t, err)
	t.Cleanup(func() {
		databases, err := c.GetAllDatabases(context.Background())
		assert.NoError(t, err)
		assert.Equal(t, []string{"default"}, databases)
		_ = c.Close()
		assert.NoError(t, running.Stop())
		left, _ := filepath.Glob(filepath.Join(warehouse, "bench_*"))
		assert.Empty(t, left)
	})
	return running.URI()
}

// listen serves each connection with a function, and returns the URI.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return "thrift://" + listener.Addr().String()
}

func run(t *testing.T, options Options, uris ...string) (string, error) {
	var out strings.Builder
	err := Run(t.Context(), uris, options, &out, io.Discard)
	return out.String(), err
}

func TestEveryOperationGetsARowWithARatio(t *testing.T) {
	t.Parallel()
	out, err := run(t, small, serve(t), serve(t))
	require.NoError(t, err)
	for _, op := range operations {
		assert.Regexp(t, `\n  `+regexp.QuoteMeta(small.title(op))+`( +[0-9.]+){7}\n`, out)
	}
	assert.Contains(t, out, "Geometric mean")
}

func TestTheFirstKeyMayBeADateOrAnInteger(t *testing.T) {
	t.Parallel()
	for _, keyType := range []string{"date", "int"} {
		options := only("filter|spec")
		options.KeyType, options.Skip = keyType, "names"
		out, err := run(t, options, serve(t))
		require.NoError(t, err)
		assert.Regexp(t, `samples\n  filter on the first key.*\n  filter on the second key.*\n  partial spec, partitions.*\n$`, out)
	}
}

func TestAnalyzeRunsEarlyInTheLoadingAndAfterIt(t *testing.T) {
	t.Parallel()
	uri, log := serve(t), filepath.Join(t.TempDir(), "log")
	options := only("^one partition")
	options.Analyze = "echo ran >>'" + log + "'"
	_, err := run(t, options, uri)
	require.NoError(t, err)
	text, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Equal(t, "ran\nran\n", string(text))

	options.Analyze = "echo no psql; exit 3"
	_, err = run(t, options, uri)
	assert.ErrorContains(t, err, "--analyze failed: exit status 3: no psql")
}

// watcher calls a function when a text is written to it.
type watcher struct {
	text string
	seen func()
}

func (w watcher) Write(p []byte) (int, error) {
	if strings.Contains(string(p), w.text) {
		w.seen()
	}
	return len(p), nil
}

func TestAnInterruptedRunCleansUp(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"working in", "loaded tables", "get_table:"} {
		ctx, interrupt := context.WithCancel(t.Context())
		err := Run(ctx, []string{serve(t), serve(t)}, only("^get_table|^one partition"), io.Discard, watcher{moment, interrupt})
		assert.ErrorIs(t, err, context.Canceled, moment)
	}
}

func TestBadOptionsAreRefusedBeforeAnyCall(t *testing.T) {
	uri := listen(t, func(net.Conn) { t.Error("it connected") })
	for want, spoil := range map[string]func(*Options){
		"--tables must be at least 1":      func(o *Options) { o.Tables = 0 },
		"--partitions must be at least 24": func(o *Options) { o.Partitions = 23 },
		"must be at most":                  func(o *Options) { o.Partitions = maxPartitions + 1 },
		"must not exceed --partitions":     func(o *Options) { o.Batch = o.Partitions + 1 },
		`--key-type is "float"`:            func(o *Options) { o.KeyType = "float" },
		"--time must be positive":          func(o *Options) { o.Time = 0 },
		"--warm-up must not be negative":   func(o *Options) { o.WarmUp = -time.Second },
		"--only: error parsing":            func(o *Options) { o.Only = "(" },
		"--skip: error parsing":            func(o *Options) { o.Skip = "(" },
		"no operation of these:\n  empty":  func(o *Options) { o.Only = "nothing" },
	} {
		options := small
		spoil(&options)
		_, err := run(t, options, uri)
		assert.ErrorContains(t, err, want)
	}
	address := strings.TrimPrefix(uri, "thrift://")
	for _, bad := range []string{"", address, "http://" + address, "thrift://127.0.0.1", uri + "x", uri + "/db", uri + "," + uri} {
		_, err := run(t, small, uri, bad)
		assert.ErrorContains(t, err, "is not a URI of the form thrift://host:port", bad)
	}
}

func TestAPortWithNoMetastoreIsNamed(t *testing.T) {
	t.Parallel()
	answer := func(text string) func(net.Conn) {
		return func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 100))
			_, _ = io.WriteString(conn, text)
		}
	}
	good := serve(t)
	for _, uri := range []string{listen(t, answer("")), listen(t, answer("HTTP/1.1 400 Bad Request\r\n\r\n")), listen(t, answer("mysql\x00"))} {
		_, err := run(t, small, good, uri)
		assert.ErrorContains(t, err, "no metastore answers at "+uri)
	}
}

func TestASilentPortIsGivenUp(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	uri := listen(t, func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 1))
		interrupt()
		_, _ = io.Copy(io.Discard, conn)
	})
	assert.ErrorIs(t, Run(ctx, []string{uri}, small, io.Discard, io.Discard), context.Canceled)
}
