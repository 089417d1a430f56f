package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/store/storetest"
)

func TestABadLocationIsRefusedWithoutItsPasswordAndMakesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"postgress://u:hunter2@127.0.0.1/db", "postgres:/u:hunter2@127.0.0.1/db", "postgres://u:hunter2%@127.0.0.1/db",
		"postgres://u:1/hunter2@127.0.0.1/db", "postgres://u:12?hunter2@127.0.0.1/db", "postgres://u:hunter2@127.0.0.1:1/db?sslmode=odd",
		"jdbc:derby:;databaseName=x;password=hunter2", "root:hunter2@tcp(127.0.0.1)/db", "host=127.0.0.1 password=hunter2",
		"mysql://u:hunter2@127.0.0.1/", "jdbc:mysql://127.0.0.1:1/db?useSSL=true;password=hunter2", ":memory:", "", "${env.URL}",
		"$DB_URL", "$(DB_URL)", "{{ .Values.url }}", "<your URL>",
		"postgres//u:hunter2@127.0.0.1:1/db", "127.0.0.1:1/db", "--warehouse", "jdbc:mysql://127.0.0.1/db;password=hunter2", ".",
		"postgres://u:12/x?hunter2@127.0.0.1/db", "jdbc:mysql://(host=127.0.0.1,password=hunter2)/db", "jdbc:oracle:thin:u/hunter2@127.0.0.1:1:db",
		`"jdbc:derby:memory"`, "jdbc:postgresql://127.0.0.1:1/db?sslmode=require;password=hunter2", "jdbc:mysql://127.0.0.1:1/db?password=hunter2",
		"jdbc:postgresql://127.0.0.1:1/db?connectTimeout=1;password=hunter2", "jdbc:postgresql://127.0.0.1:1/db?sslrootcert=a;password=hunter2",
	} {
		_, err := Open(t.Context(), storetest.Settings(location))
		require.Error(t, err, location)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAnotherDatabaseIsRefusedByName(t *testing.T) {
	for location, name := range map[string]string{
		"jdbc:derby:;databaseName=metastore_db;create=true": "for Derby", "jdbc:oracle:thin:@127.0.0.1:1:xe": "for Oracle",
		"jdbc:sqlserver://127.0.0.1:1;databaseName=hive": "for SQL Server", "jdbc:aws-wrapper:mysql://127.0.0.1:1/hive": "for jdbc:aws-wrapper:",
	} {
		_, err := parseSource(storetest.Settings(location))
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, err, "jdbc:postgresql://")
	}
}

func TestProtectionThatCannotBeGivenIsRefusedByName(t *testing.T) {
	for scheme, options := range map[string][]string{
		"mysql": {
			"trustCertificateKeyStoreUrl=file:/a.jks", "clientCertificateKeyStoreUrl=file:/a.jks", "socketFactory=a.B", "cloudSqlInstance=a:b:c",
			"authenticationPlugins=a.B", "serverRSAPublicKeyFile=a.pem", "tlsCiphersuites=A", "usessl=true", "sslMode=odd", "socksProxyHost=127.0.0.1",
		},
		"mariadb": {"trustStore=/a.jks", "keyStore=/a.jks", "credentialType=AWS-IAM", "localSocket=/a", "serverSslCert=absent.pem&useSSL=true"},
		"postgresql": {
			"sslfactory=a.B", "sslhostnameverifier=a.B", "socketFactory=a.B", "authenticationPluginClassName=a.B", "gssEncMode=require",
			"sslMode=VERIFY_CA", "readOnly=true", "targetServerType=secondary", "wrapperPlugins=iam",
		},
	} {
		for _, option := range options {
			_, err := parseSource(storetest.Settings("jdbc:" + scheme + "://127.0.0.1:1/db?" + option))
			name, _, _ := strings.Cut(option, "=")
			assert.ErrorContains(t, err, "the option "+name+" ")
		}
	}
	for _, setting := range []*config.Setting{config.DatabaseTrustStore, config.DatabaseTLSProperties} {
		_, err := parseSource(storetest.Settings("jdbc:mysql://127.0.0.1:1/db", setting.Name, "true"))
		assert.ErrorContains(t, err, setting.Name)
	}
}

func TestTheAccountOfTheURLWinsOverTheSettings(t *testing.T) {
	for location, want := range map[string][2]string{
		"jdbc:mysql://127.0.0.1/db":                            {"ann@db", "p&%+/ ?"},
		"jdbc:mysql://127.0.0.1/db?user=bob":                   {"bob", "p&%+/ ?"},
		"postgres://bob:a%2Fb+@127.0.0.1/db":                   {"bob", "a/b+"},
		"jdbc:postgresql:db?user=bob&amp;password=a%26b+c;d#e": {"bob", "a&b c;d#e"},
		"jdbc:mariadb://127.0.0.1/db?password=100%+":           {"ann@db", "100%+"},
	} {
		u, err := parseURL(location, storetest.Settings("", config.DatabaseUser.Name, "ann@db", config.DatabasePassword.Name, "p&%+/ ?"))
		require.NoError(t, err, location)
		assert.Equal(t, want, [2]string{u.options.take("user"), u.options.take("password")}, location)
	}
}

func TestThePoolHasTheSizeOfTheSettingButNeverTooFew(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		for size, want := range map[string]int{"1": minConnections, "30": 30} {
			s, err := Open(t.Context(), storetest.Settings(url, config.DatabaseConnections.Name, size))
			require.NoError(t, err)
			if s.watch != nil {
				want--
			}
			assert.Equal(t, want, s.pool.Stats().MaxOpenConnections)
			require.NoError(t, s.Close())
		}
	})
}

// eachServer runs test on the database servers of one dialect. jdbc is the URL of an empty database, without options.
func eachServer(t *testing.T, folder string, test func(t *testing.T, s *ObjectStore, jdbc string)) {
	storetest.Each(t, func(t *testing.T, url string) {
		if kind, _ := KindOf(storetest.Settings(url)); kind != folder {
			t.Skip("the URL is another database's")
		}
		s := open(t, url)
		test(t, s, "jdbc:"+strings.Replace(s.String(), "postgres:", "postgresql:", 1))
	})
}

func TestSQLiteIsDurableAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder?", "100% #1.db")
	s := open(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		got, err := values[string](s.Latest(t.Context()), sqlf("PRAGMA "+pragma))
		require.NoError(t, err)
		assert.Equal(t, []string{want}, got)
	}
	info, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
