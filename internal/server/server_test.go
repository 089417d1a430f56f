package server

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"metastore/internal/client"
	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

func startWithHTTP(t *testing.T) *Server {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	settings := storetest.Settings(t.TempDir()+"/metastore.db", config.Warehouse.Name, t.TempDir(), config.HTTPPort.Name, port)
	s, err := Start(t.Context(), Options{Settings: settings, Log: zap.NewNop()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Stop() })
	return s
}

func dial(t *testing.T, s *Server) *client.Client {
	c, err := client.Dial(t.Context(), s.URI())
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func get(t *testing.T, s *Server, path string) (status int, page string) {
	response, err := (&http.Client{Timeout: time.Minute}).Get("http://" + s.web.Addr().String() + path)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(body)
}

func assertPage(t *testing.T, s *Server, path string, wantStatus int, fragments ...string) {
	t.Helper()
	status, page := get(t, s, path)
	assert.Equal(t, wantStatus, status, path)
	for _, fragment := range fragments {
		assert.Contains(t, page, fragment)
	}
}

func TestAStoppingServerIsNotReadyAndAnswersHTTPUntilItsCallsEnd(t *testing.T) {
	s := startWithHTTP(t)
	assertPage(t, s, "/readyz", http.StatusOK)
	caller, watcher := dial(t, s), dial(t, s)
	var running errgroup.Group
	held, release := make(chan struct{}), make(chan struct{})
	running.Go(func() error {
		return s.store.Write(t.Context(), func(*store.Tx) error { close(held); <-release; return nil })
	})
	<-held
	running.Go(func() error { return caller.CreateDatabase(t.Context(), &hms.Database{Name: "d"}) })
	require.Eventually(t, func() bool {
		begun, _ := watcher.GetCounter(t.Context(), "create_database")
		return begun == 1
	}, time.Minute, time.Millisecond)
	running.Go(s.Stop)
	<-s.stopping.Done()

	assertPage(t, s, "/readyz", http.StatusServiceUnavailable, "stopping")
	assertPage(t, s, "/healthz", http.StatusOK)
	assertPage(t, s, "/metrics", http.StatusOK, "metastore_database_up 1")
	close(release)
	require.NoError(t, running.Wait())
	_, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.web.Addr().String())
	assert.Error(t, err)
}

func TestWithoutItsDatabaseAServerIsAliveButNotReadyAndCountsFailures(t *testing.T) {
	s := startWithHTTP(t)
	require.NoError(t, s.store.Close())
	_, err := dial(t, s).GetDatabase(t.Context(), "default")
	require.Error(t, err)
	assertPage(t, s, "/healthz", http.StatusOK)
	assertPage(t, s, "/readyz", http.StatusServiceUnavailable, "database")
	assertPage(t, s, "/metrics", http.StatusOK, "metastore_database_up 0", `metastore_calls_total{method="get_database",outcome="failed"} 1`)
}

func TestAScrapeGivesUpOnADatabaseThatKeepsItWaiting(t *testing.T) {
	s := startWithHTTP(t)
	release := occupyPool(t, s)
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, page := get(t, s, "/metrics")
		assert.Contains(c, page, "metastore_database_up 0")
		assert.Contains(c, page, "go_sql_in_use_connections")
		assert.NotContains(c, page, "metastore_waiting_locks")
	}, 30*time.Second, time.Millisecond)
	release()
}

func TestMetricsCountUnfinishedDeletesButNotMoves(t *testing.T) {
	s := startWithHTTP(t)
	for token, isMove := range map[string]bool{"a": false, "b": false, "c": true} {
		require.NoError(t, s.store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.AddClaim(store.Claim{Token: token, IsMove: isMove, Lease: time.Hour, Body: []byte("{}")})
		}))
	}
	assertPage(t, s, "/metrics", http.StatusOK, "metastore_pending_deletes 2")
}
