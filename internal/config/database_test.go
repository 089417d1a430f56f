package config

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const postgresURL = "jdbc:postgresql://localhost/db"

func TestANewSQLiteFileNeverStandsInForAnotherDatabase(t *testing.T) {
	for want, sources := range map[string]Sources{
		"ConnectionDriverName in ":           hiveSite(t, site(DatabaseDriver.Name, "org.postgresql.Driver")),
		"ConnectionUserName in ":             hiveSite(t, site(DatabaseUser.Name, "hive")),
		"ConnectionPassword in --hiveconf":   {Hiveconf: []string{DatabasePassword.Name + "=hunter2"}},
		"would be a SQLite file":             hiveSite(t, site(Database.Name, "JDBC_URL", DatabaseUser.Name, "hive")),
		"ConnectionUrl in ":                  hiveSite(t, site("javax.jdo.option.ConnectionUrl", postgresURL+"?password=hunter2")),
		"--conf-dir holds none":              {ConfDir: folderWith(t, "hive_site.xml", site(Database.Name, postgresURL))},
		"$HIVE_METASTORE_JDBC_URL holds":     {Env: env{"HIVE_METASTORE_JDBC_URL": postgresURL + "?password=hunter2"}},
		"hive-site.xml:2 is empty":           hiveSite(t, site(Database.Name, "")),
		"$METASTORE_DATABASE is empty":       {Env: env{DatabaseVariable: ""}},
		`named, but $DB_DRIVER is "oracle"`:  {Env: env{"DB_DRIVER": "oracle"}},
		`"postgres", but the database in`:    {Env: env{"DB_DRIVER": "postgres", DatabaseVariable: "x.db"}},
		"in $METASTORE_DATABASE is postgres": {Env: env{"DB_DRIVER": "mysql", DatabaseVariable: postgresURL}},
	} {
		assert.Contains(t, failure(t, sources), want)
		if sources.Env == nil {
			sources.Env = env{"METASTORE_DEFAULTS": "-D" + Database.Name + "=/data/x.db"}
			assert.Contains(t, failure(t, sources), want)
		}
	}
}

func TestADriverThatAgreesOrSaysNothingPasses(t *testing.T) {
	for _, pair := range [][2]string{
		{"postgres", postgresURL}, {"org.postgresql.Driver", "postgres://localhost/db"}, {"MySQL", "jdbc:mariadb://localhost/db"},
		{"derby", postgresURL}, {"derby", "x.db"},
	} {
		assert.Equal(t, pair[1], load(t, Sources{Env: env{"DB_DRIVER": pair[0], DatabaseVariable: pair[1]}}).Get(Database))
	}
}

func TestDerbysFolderStopsOnlyANewUnnamedCatalog(t *testing.T) {
	t.Chdir(folderWith(t, "metastore_db/service.properties", ""))
	assert.Contains(t, failure(t, Sources{Env: env{"DB_DRIVER": "derby"}}), "metastore_db holds a Derby catalog")
	load(t, Sources{Flags: []Flag{{"--database", Database.Default, Database}}})
	require.NoError(t, os.WriteFile(Database.Default, nil, 0o600))
	load(t, Sources{})
}

func TestAURLThatOverridesDerbysLeavesItsAccountBehind(t *testing.T) {
	sources := hiveSite(t, site(Database.Name, "jdbc:derby:;databaseName=metastore_db", DatabaseUser.Name, "APP", DatabasePassword.Name, "mine"))
	sources.Flags = []Flag{{"--database", postgresURL, Database}}
	assert.Equal(t, map[string]string{Database.Name: postgresURL}, load(t, sources).given)
}

func TestAPasswordThatOnlyAKeyStoreHasStopsTheStart(t *testing.T) {
	sources := hiveSite(t, site(Database.Name, postgresURL, keyStoreProperty, "jceks://file/etc/hive.jceks"))
	assert.Contains(t, failure(t, sources), "names a key store, which is not read")
	for _, other := range []string{DatabasePassword.Name + "=x", Database.Name + "=" + postgresURL + "?password=x", Database.Name + "=x.db"} {
		sources.Hiveconf = []string{other}
		assert.Len(t, load(t, sources).Warnings(), 1)
	}
}

func TestAFileMayBeNamedBesideDerbysAccountOrOverAnother(t *testing.T) {
	load(t, hiveSite(t, site(Database.Name, "x.db", DatabaseDriver.Name, "org.apache.derby.jdbc.EmbeddedDriver", DatabaseUser.Name, "APP", DatabasePassword.Name, "mine")))
	sources := hiveSite(t, site(Database.Name, postgresURL, DatabaseUser.Name, "hive"))
	sources.Flags = []Flag{{"--database", "x.db", Database}}
	load(t, sources)
}

func TestJavasOwnVariableNamesTheDatabase(t *testing.T) {
	assert.Equal(t, postgresURL, load(t, Sources{Env: env{"JAVA_TOOL_OPTIONS": "-Xmx1g -D" + Database.Name + "=" + postgresURL}}).Get(Database))
}
