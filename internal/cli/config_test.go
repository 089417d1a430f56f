package cli

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

// writeMessySite writes a hive-site.xml as people keep it, given names and values in turn.
func writeMessySite(t *testing.T, properties ...string) (dir string) {
	text := "\uFEFF<?xml version=\"1.0\"?>\n<?xml-stylesheet type=\"text/xsl\" href=\"configuration.xsl\"?>\n<!-- Ours. -->\n<configuration>\n"
	for i := 0; i < len(properties); i += 2 {
		text += fmt.Sprintf("\t<property>\n<name> %s </name> <!-- Why. -->\n<value>\n  %s\n</value>\n<description/></property>\n", properties[i], properties[i+1])
	}
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/hive-site.xml", []byte(strings.ReplaceAll(text+"</configuration>", "\n", "\r\n")), 0o600))
	return dir
}

func runConfig(args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Run(append([]string{"config"}, args...), &out, &errs)
	return status, out.String(), errs.String()
}

// accountFor makes a user with a password on MySQL. The tests' PostgreSQL takes any password.
func accountFor(t *testing.T, database *url.URL) (user, password string) {
	const awkward = `p&<ss "w@rd/%41?`
	if database.Scheme == "postgres" {
		return database.User.Username(), awkward
	}
	name := strings.TrimPrefix(database.Path, "/")
	admin, err := sql.Open("mysql", "root@tcp("+database.Host+")/?multiStatements=true")
	require.NoError(t, err)
	_, err = admin.ExecContext(t.Context(), fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'; GRANT ALL ON %[1]s.* TO %[1]s", name, awkward))
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.ExecContext(context.Background(), "DROP USER "+name)
		require.NoError(t, errors.Join(err, admin.Close()))
	})
	return name, awkward
}

func TestAMessyHiveSiteStartsTheServer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		jdbc, user, password := database, "APP", "mine"
		if address, err := url.Parse(database); err == nil && address.User != nil {
			user, password = accountFor(t, address)
			jdbc = "jdbc:" + strings.Replace(address.Scheme, "postgres", "postgresql", 1) + "://" + address.Host + address.Path
		}
		warehouse, dir := t.TempDir(), t.TempDir()
		t.Setenv("HIVE_CONF_DIR", writeMessySite(t,
			"javax.jdo.option.ConnectionURL", jdbc, "javax.jdo.option.ConnectionUserName", user,
			"javax.jdo.option.ConnectionPassword", "<![CDATA["+password+"]]>",
			"hive.metastore.warehouse.dir", "${root}/w", "root", warehouse,
			"hive.metastore.thrift.bind.host", "", "hive.metastore.sasl.enabled", "false", "hive.exec.scratchdir", "${unknown}"))
		p := startIn(t, dir)
		require.NoError(t, p.CreateDatabase(t.Context(), &hms.Database{Name: "sales"}))
		assert.DirExists(t, warehouse+"/w/sales.db")
		assert.NoFileExists(t, dir+"/metastore.db")
		assert.NotContains(t, p.startLog, password)

		_, err := startIn(t, dir, "--database", database, "--hiveconf", "javax.jdo.option.ConnectionPassword=").GetDatabase(t.Context(), "sales")
		assert.NoError(t, err)
	})
}

func TestConfigPrintsValuesAndSourcesWithoutSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	dir := writeMessySite(t, "javax.jdo.option.ConnectionPassword", "hunter2", "hive.txn.timeout", "5m", "unrelated.secret", "hunter2")
	t.Setenv("SERVICE_OPTS", "-Dhive.metastore.warehouse.dir=s3a://KEY:hunter2@bucket/w")
	status, out, stderr := runConfig("--conf-dir", dir, "--database", "new.db", "-hiveconf", "hive.stats.autogather=false", "9999")
	require.Zero(t, status, stderr)
	for _, line := range []string{
		`# read \S+/hive-site.xml`, `\S+/hive-site.xml:5 +javax.jdo.option.ConnectionPassword=\*\*\*`, `\S+/hive-site.xml:11 +metastore.txn.timeout=5m`,
		`\$SERVICE_OPTS +metastore.warehouse.dir=s3a://KEY:\*\*\*@bucket/w`, `--database +javax.jdo.option.ConnectionURL=new.db`,
		`--hiveconf +metastore.stats.autogather=false`, `the command line +metastore.thrift.port=9999`, `default +metastore.http.port=9001`,
	} {
		assert.Regexp(t, "(?m)^"+line+"$", out)
	}
	assert.NotContains(t, out, "hunter2")
	assert.NoFileExists(t, "new.db")
}

func TestConfigPrintsTheSettingsAndThenWhatStopsTheStart(t *testing.T) {
	for property, want := range map[string]string{
		"hive.metastore.use.SSL=true":                            "--hiveconf: hive.metastore.use.SSL",
		"javax.jdo.option.ConnectionURL=jdbc:derby:;create=true": "Derby",
	} {
		status, out, stderr := runConfig("--hiveconf", property)
		assert.Equal(t, 1, status)
		assert.Contains(t, out, "metastore.thrift.port=9083")
		assert.Contains(t, stderr, want)
	}
}

func TestServeLogsTheWarnings(t *testing.T) {
	assert.Regexp(t, `WARN.*com\.example\.Sync`, startIn(t, t.TempDir(), "--hiveconf", "metastore.event.listeners=com.example.Sync").startLog)
}

func TestClientsCannotReadSecrets(t *testing.T) {
	p := startIn(t, t.TempDir(), "--database", "x.db", "--hiveconf", "javax.jdo.option.ConnectionPassword=hunter2",
		"--hiveconf", "metastore.partition.order.expr=password=hunter2", "--hiveconf", "hive.metastore.keystore.password=hunter2")
	for _, name := range []string{
		"javax.jdo.option.ConnectionPassword", "hive.javax.jdo.option.ConnectionPassword", "metastore.partition.order.expr", "hive.metastore.keystore.password",
	} {
		got, err := p.GetConfigValue(t.Context(), name, "")
		assert.True(t, err == nil || errors.As(err, new(*hms.ConfigValSecurityException)), err)
		assert.NotContains(t, got, "hunter2", name)
	}
}

func TestTheVersionFlagPrintsWhatTheCommandDoes(t *testing.T) {
	var flag, command bytes.Buffer
	require.Zero(t, Run([]string{"--version"}, &flag, &flag))
	require.Zero(t, Run([]string{"version"}, &command, &command))
	assert.Equal(t, command.String(), flag.String())
}

func TestConfigFailsOnAWarehouseThatWouldStopTheStart(t *testing.T) {
	t.Chdir(t.TempDir())
	var stdout, stderr strings.Builder
	assert.Equal(t, 1, Run([]string{"config", "--hiveconf", "fs.defaultFS=127.0.0.1:8020"}, &stdout, &stderr))
	assert.Contains(t, stderr.String(), "fs.defaultFS is")
}
