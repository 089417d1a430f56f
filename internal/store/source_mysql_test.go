package store

import (
	"crypto/tls"
	"crypto/x509"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/config"
	"metastore/internal/store/storetest"
)

func TestMySQLOptionsAskForAsMuchTLSAsInTheirDriver(t *testing.T) {
	const five, eight, maria = "com.mysql.jdbc.Driver", "com.mysql.cj.jdbc.Driver", "org.mariadb.jdbc.Driver"
	for _, c := range []struct {
		driver, options string
		want            tlsLevel
	}{
		{eight, "", tlsPreferred},
		{eight, "useSSL=false&verifyServerCertificate=true", tlsDisabled},
		{eight, "sslMode=DISABLED", tlsDisabled},
		{eight, "useSSL=true", tlsRequired},
		{eight, "requireSSL=true", tlsRequired},
		{eight, "verifyServerCertificate=true", tlsVerifyCA},
		{eight, "useSSL=false&sslMode=VERIFY_IDENTITY", tlsVerifyIdentity},
		{five, "useSSL=true", tlsVerifyCA},
		{five, "useSSL=true&verifyServerCertificate=false", tlsRequired},
		{maria, "useSSL=true", tlsVerifyIdentity},
		{maria, "useSSL=true&sslMode=trust", tlsVerifyIdentity},
		{maria, "useSSL=true&disableSslHostnameVerification=true", tlsVerifyCA},
		{maria, "useSSL=true&trustServerCertificate=true", tlsRequired},
		{"", "useSsl=true", tlsVerifyIdentity},
	} {
		u, err := parseURL("jdbc:mysql://127.0.0.1/db?"+c.options, storetest.Settings("", config.DatabaseDriver.Name, c.driver))
		require.NoError(t, err)
		assert.Equal(t, c.want, takeMySQLTLS(u).level, c)
		assert.NoError(t, u.options.finish(), c)
	}
}

func TestEachLevelOfTLSVerifiesWhatItSays(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	issuer, stranger := x509.NewCertPool(), x509.NewCertPool()
	issuer.AddCert(server.Certificate())
	const named, unnamed = "127.0.0.1", "127.0.0.2"
	for i, c := range []struct {
		security mysqlTLS
		host     string
		accepted bool
	}{
		{mysqlTLS{level: tlsRequired}, unnamed, true},
		{mysqlTLS{level: tlsVerifyCA}, named, false},
		{mysqlTLS{level: tlsVerifyCA, roots: stranger}, named, false},
		{mysqlTLS{level: tlsVerifyCA, roots: issuer}, unnamed, true},
		{mysqlTLS{level: tlsVerifyIdentity, roots: issuer}, unnamed, false},
		{mysqlTLS{level: tlsVerifyIdentity, roots: issuer}, named, true},
	} {
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), c.security.config(c.host))
		if assert.Equal(t, c.accepted, err == nil, "%d: %v", i, err) && c.accepted {
			require.NoError(t, conn.Close())
		}
	}
}

func TestMySQLTimeoutsAreInMilliseconds(t *testing.T) {
	u, err := parseURL("jdbc:mysql://127.0.0.1/db?connectTimeout=1500&socketTimeout=60000", config.Values{})
	require.NoError(t, err)
	got := mysqlConfig(u)
	assert.Equal(t, []time.Duration{1500 * time.Millisecond, time.Minute}, []time.Duration{got.Timeout, got.ReadTimeout})
}

func TestServersThatStartTogetherCreateTheirDatabaseIfAsked(t *testing.T) {
	eachServer(t, "mysql", func(t *testing.T, admin *ObjectStore, jdbc string) {
		t.Cleanup(func() { require.NoError(t, admin.db.Exec("DROP DATABASE `"+path.Base(jdbc)+"-``x`").Error) })
		url := strings.Replace(jdbc, "//", "//127.0.0.1:1,", 1) + "-%60x?user=root&amp;useUnicode=true&amp;characterEncoding=UTF-8&amp;serverTimezone=GMT%2B8"
		_, err := Open(t.Context(), storetest.Settings(url))
		require.ErrorContains(t, err, "Unknown database")
		var servers errgroup.Group
		for range 4 {
			servers.Go(func() error {
				s, err := Open(t.Context(), storetest.Settings(url+"&amp;createDatabaseIfNotExist=true"))
				if err != nil {
					return err
				}
				return s.Close()
			})
		}
		require.NoError(t, servers.Wait())
	})
}
