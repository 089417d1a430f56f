package server

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/store"
)

func TestAServerThatIsOnlyBusyIsReady(t *testing.T) {
	s := startWithHTTP(t)
	var readers errgroup.Group
	release := make(chan struct{})
	for range 200 { // More than the pool has connections.
		readers.Go(func() error { return s.store.Read(t.Context(), func(*store.Reader) error { <-release; return nil }) })
	}
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, page := get(t, s, "/metrics")
		assert.Contains(c, page, `go_sql_in_use_connections{db_name="metastore"} 16`)
	}, time.Minute, time.Millisecond)
	assertPage(t, s, "/readyz", http.StatusOK)
	close(release)
	require.NoError(t, readers.Wait())
}
