package storetest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
)

// Proxied puts a proxy before the database server at a URL, and returns the URL that leads through it, without TLS.
// It skips the test on SQLite.
func Proxied(t *testing.T, direct string) (*faultnet.Proxy, string) {
	t.Helper()
	address, err := url.Parse(direct)
	require.NoError(t, err)
	if address.Host == "" {
		t.Skip("SQLite has no connection that could fail")
	}
	proxy, err := faultnet.New(address.Host)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	address.Host, address.RawQuery = proxy.Addr(), "useSSL=false"
	if address.Scheme == "postgres" {
		address.RawQuery = "sslmode=disable"
	}
	return proxy, address.String()
}
