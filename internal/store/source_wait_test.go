package store

import (
	neturl "net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/store/storetest"
)

func quickRetries(url string) config.Values {
	return storetest.Settings(url, config.DatabaseRetries.Name, "3", config.DatabaseRetryInterval.Name, "1")
}

func TestTheWaitForADatabaseEndsWithItsCause(t *testing.T) {
	for _, url := range []string{"postgres://127.0.0.1:1/db", "mysql://127.0.0.1:1/db"} {
		waits := 0
		assert.ErrorContains(t, Await(t.Context(), quickRetries(url), func(error) { waits++ }), "connection refused")
		assert.Equal(t, 3, waits, url)
	}
}

func TestADatabaseThatRefusesIsNotWaitedFor(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		address, err := neturl.Parse(url)
		require.NoError(t, err)
		address.Path += "_absent"
		assert.ErrorContains(t, Await(t.Context(), quickRetries(address.String()), func(err error) { t.Error("waited after:", err) }), "_absent")
	})
}
