package cli

import (
	"bytes"
	"database/sql"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store"
	"metastore/internal/store/storetest"
)

// tool runs schematool on one database.
type tool struct {
	*require.Assertions
	t   *testing.T
	url string
}

func eachTool(t *testing.T, test func(s tool)) {
	t.Chdir(t.TempDir())
	storetest.Each(t, func(t *testing.T, url string) { test(tool{require.New(t), t, url}) })
}

func runSchematool(args ...string) (status int, stdout, stderr string) {
	var out, errOut bytes.Buffer
	status = Run(append([]string{"schematool"}, args...), &out, &errOut)
	return status, out.String(), errOut.String()
}

func (s tool) args(line string) []string { return append(strings.Fields(line), "-url", s.url) }

// succeeds returns the standard output.
func (s tool) succeeds(line string) string {
	s.t.Helper()
	status, stdout, stderr := runSchematool(s.args(line)...)
	s.Zero(status, stderr)
	s.Empty(stderr)
	s.True(strings.HasSuffix(stdout, "schemaTool completed\n"), stdout)
	return stdout
}

// fails returns the standard output.
func (s tool) fails(line, cause string) string {
	s.t.Helper()
	status, stdout, stderr := runSchematool(s.args(line)...)
	s.Equal(1, status, stdout)
	s.Contains(stderr, cause)
	s.Contains(stderr, "\n*** schemaTool failed ***\n")
	s.NotContains(stdout, "schemaTool completed")
	return stdout
}

func (s tool) kind() string {
	kind, err := store.KindOf(storetest.Settings(s.url))
	s.NoError(err)
	return kind
}

// sql connects past the program.
func (s tool) sql() *sql.DB {
	address, err := url.Parse(s.url)
	s.NoError(err)
	driver, name := strings.Replace(s.kind(), "postgres", "pgx", 1), s.url
	if driver == "mysql" {
		name = address.User.String() + "@tcp(" + address.Host + ")" + address.Path
	}
	db, err := sql.Open(driver, name)
	s.NoError(err)
	s.t.Cleanup(func() { s.NoError(db.Close()) })
	return db
}

func (s tool) exec(statements ...string) {
	s.t.Helper()
	db := s.sql()
	for _, statement := range statements {
		_, err := db.ExecContext(s.t.Context(), statement)
		s.NoError(err)
	}
}

func (s tool) count(rows string) (count int) {
	s.t.Helper()
	s.NoError(s.sql().QueryRowContext(s.t.Context(), "SELECT COUNT(*) FROM "+rows).Scan(&count))
	return count
}

func TestSchematoolTakesTheCommandLinesOfHivesScripts(t *testing.T) {
	for _, args := range [][]string{
		{"-dbType", "derby", "-initOrUpgradeSchema", ""},
		{"--initSchema", "--dbType=Derby", "--verbose"},
		{"-initSchemaTo", "3.1.0", "-dbType", "derby", "-passWord", "", "-dbOpts", "x"},
		{"-dbType", "derby", "-initSchema", "hive", "hunter2"},
		{"-initSchema", "--hiveconf", "javax.jdo.option.ConnectionURL=loses.db", "-url", "metastore.db"},
	} {
		t.Chdir(t.TempDir())
		status, stdout, stderr := runSchematool(args...)
		assert.Zero(t, status, stderr)
		assert.Contains(t, stdout, "Initialization script completed\n")
		assert.NotContains(t, stdout+stderr, "hunter2")
		assert.FileExists(t, "metastore.db")
	}
}

func TestSchematoolNamesTheFaultOfACommandLineAndNoPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"":                              "exactly one action",
		"-info -validate":               "exactly one action",
		"-initSchema -password hunter2": "must be spelled -passWord",
		"-initSchema -phunter2":         "argument 2 is not a known flag",
		"-initSchema -userName -passWord hunter2":                            "-userName needs a value",
		"-initSchema -passWord":                                              "-passWord needs a value",
		"-initSchema -dryRun=hunter2":                                        "-dryRun takes no value",
		"-initSchema postgres://u:hunter2@127.0.0.1/db":                      "belongs to no flag",
		"-initSchemaTo hunter2":                                              "expected a version",
		"-initSchemaTo 4.0.0-ms99":                                           "expected a version",
		"-initSchema -dbType oracle":                                         "-dbType is not supported",
		"-initSchema -dbType postgres":                                       "no setting names a database",
		"-initSchema -dbType mysql -url file.db":                             "name a sqlite database",
		"-initSchema -dbType derby -url postgres://u:hunter2@127.0.0.1:1/db": "name a postgres database",
		"-initSchema -url mysql://u:hunter2@127.0.0.1:1/db":                  "cannot ",
		"-initSchema -url jdbc:derby:;databaseName=db;password=hunter2":      "postgres",
		"-createUser -hivePassword hunter2":                                  "-createUser is not supported",
		"-dropAllDatabases":                                                  "-dropAllDatabases is not supported",
		"-createCatalog c":                                                   "needs -catalogLocation",
		"-alterCatalog c":                                                    "needs -catalogLocation or",
		"-moveTable t -fromCatalog a -toCatalog b -toDatabase d":             "needs -fromDatabase",
		"-initSchema -ifNotExists":                                           "does not go with -initSchema",
		"-validate -servers host":                                            "scheme://authority",
	} {
		status, stdout, stderr := runSchematool(strings.Fields(line)...)
		assert.Equal(t, 1, status, line)
		assert.Contains(t, strings.ToLower(stderr), strings.ToLower(want))
		assert.Contains(t, stderr, "*** schemaTool failed ***\n")
		assert.NotContains(t, stdout+stderr, "hunter2")
	}
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestSchematoolsAccountWinsOverTheSettings(t *testing.T) {
	eachTool(t, func(s tool) {
		address, err := url.Parse(s.url)
		if s.NoError(err); address.User == nil {
			s.t.Skip("SQLite has no accounts")
		}
		user := address.User.Username()
		address.User = nil
		s.url = address.String()
		const line = "-initSchema -dryRun -hiveconf javax.jdo.option.ConnectionUserName=absent"
		s.fails(line, "cannot use")
		s.succeeds(line + " -userName " + user)
	})
}

func TestADryRunCreatesNoMySQLDatabase(t *testing.T) {
	eachTool(t, func(s tool) {
		if s.kind() != "mysql" {
			s.t.Skip("only MySQL's URLs ask for that")
		}
		absent, name := tool{s.Assertions, s.t, s.url + "_new?createDatabaseIfNotExist=true"}, path.Base(s.url)+"_new"
		defer s.exec("DROP DATABASE IF EXISTS " + name)
		absent.succeeds("-initSchema -dryRun")
		absent.fails("-info", "no schema yet")
		s.Zero(s.count("information_schema.schemata WHERE schema_name = '" + name + "'"))
		absent.succeeds("-initSchema")
		absent.succeeds("-info")
	})
}

func TestSchematoolPrintsItsUsage(t *testing.T) {
	for _, flag := range []string{"-help", "--help", "-h"} {
		status, stdout, _ := runSchematool("-dbType", "mysql", flag)
		assert.Zero(t, status)
		assert.Regexp(t, `(?s)  -initSchemaTo version .*  -passWord password .*  -database `, stdout)
	}
}
