package store

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
)

func TestJavaOptionsBecomeThoseOfLibpq(t *testing.T) {
	const factory = "&sslfactory=org.postgresql.ssl."
	for options, want := range map[string]string{
		"ssl=true": "sslmode=verify-full", "ssl": "sslmode=verify-full", "ssl=false": "", "ssl=true&sslmode=REQUIRE": "sslmode=require",
		"ssl=true" + factory + "NonValidatingFactory":         "sslmode=require",
		"sslmode=require" + factory + "DefaultJavaSSLFactory": "sslmode=verify-full&sslrootcert=system",
		"targetServerType=primary&connectTimeout=3":           "connect_timeout=3&target_session_attrs=read-write",
		"channelBinding=require&application_name=a":           "application_name=a&channel_binding=require",
	} {
		u, err := parseURL("jdbc:postgresql://127.0.0.1/db?"+options, config.Values{})
		require.NoError(t, err, options)
		assert.Equal(t, strings.Contains(options, "NonValidating"), translatePostgresTLS(u.options), options)
		got, err := libpqOptions(u)
		require.NoError(t, err, options)
		assert.Equal(t, want, got.Encode(), options)
	}
}

func TestTheNameOfACertificateCanBeCheckedWithoutItsIssuer(t *testing.T) {
	state := tls.ConnectionState{PeerCertificates: []*x509.Certificate{{Subject: pkix.Name{CommonName: "localhost"}}}}
	assert.NoError(t, checkingName(&tls.Config{}, "localhost").VerifyConnection(state))
	assert.Error(t, checkingName(&tls.Config{}, "127.0.0.1").VerifyConnection(state))
}

func TestPostgresTakesAnOperatorsURL(t *testing.T) {
	eachServer(t, "postgres", func(t *testing.T, admin *ObjectStore, jdbc string) {
		require.NoError(t, admin.db.Exec("CREATE SCHEMA hive").Error)
		s := open(t, strings.Replace(jdbc, "//", "//127.0.0.1:1,", 1)+"?user=postgres&amp;currentSchema=hive&amp;ApplicationName=my+store"+
			"&socketTimeout=90&loginTimeout=5&targetServerType=master&options=-c%20work_mem=5MB&stringtype=unspecified&autosave=always"+
			"&prepareThreshold=0&tcpKeepAlive=true&reWriteBatchedInserts=true&gssEncMode=disable&createDatabaseIfNotExist=true")
		for query, want := range map[string]string{
			"SHOW application_name": "my store", "SHOW statement_timeout": "90s", "SHOW work_mem": "5MB", "SELECT COUNT(*) FROM hive.ms_state": "1",
		} {
			got, err := first(values[string](s.Latest(t.Context()), sqlf(query)))
			require.NoError(t, err, query)
			assert.Equal(t, want, got, query)
		}
	})
}
