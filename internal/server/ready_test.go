package server

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"golang.org/x/sync/errgroup"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
)

// occupyPool keeps every connection to the database busy until release is called.
func occupyPool(t *testing.T, s *Server) (release func()) {
	var readers errgroup.Group
	released := make(chan struct{})
	for range 200 { // More than the pool has connections.
		readers.Go(func() error { return s.store.Read(t.Context(), func(*store.Reader) error { <-released; return nil }) })
	}
	return func() {
		close(released)
		require.NoError(t, readers.Wait())
	}
}

func TestAServerThatIsOnlyBusyIsReady(t *testing.T) {
	s := startWithHTTP(t)
	release := occupyPool(t, s)
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, page := get(t, s, "/metrics")
		assert.Contains(c, page, `go_sql_in_use_connections{db_name="metastore"} 16`)
	}, time.Minute, time.Millisecond)
	assertPage(t, s, "/readyz", http.StatusOK)
	release()
}

func TestCallsThatFailInAnOutageDoNotFloodTheLog(t *testing.T) {
	core, lines := observer.New(zap.InfoLevel)
	s, err := Start(t.Context(), Options{Settings: storetest.Settings(t.TempDir()+"/metastore.db", config.Warehouse.Name, t.TempDir()), Log: zap.New(core)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Stop() })
	require.NoError(t, s.store.Close())
	caller := dial(t, s)
	for range 100 {
		_, err := caller.GetDatabase(t.Context(), "default")
		require.Error(t, err)
	}
	assert.Equal(t, 1, lines.FilterMessage("a call failed").Len())
}
