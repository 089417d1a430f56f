package config

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type env = map[string]string

// site returns a file's text, given names and values in turn.
func site(properties ...string) string {
	text := "<configuration>\n"
	for i := 0; i < len(properties); i += 2 {
		text += "<property><name>" + properties[i] + "</name><value>" + properties[i+1] + "</value></property>\n"
	}
	return text + "</configuration>\n"
}

// folderWith makes a folder, given file names and contents in turn.
func folderWith(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o644))
	}
	return dir
}

func hiveSite(t *testing.T, text string) Sources {
	return Sources{ConfDir: folderWith(t, "hive-site.xml", text)}
}

func load(t *testing.T, sources Sources) Values {
	t.Helper()
	values, err := Load(sources)
	require.NoError(t, err)
	return values
}

func failure(t *testing.T, sources Sources) string {
	t.Helper()
	_, err := Load(sources)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter")
	return err.Error()
}

// declareForTest adds a setting until the test ends.
func declareForTest(t *testing.T, s Setting) *Setting {
	t.Cleanup(func() { all = all[:len(all)-1] })
	return behaviour.declare(s)
}

func TestEachSourceBeatsThoseBeforeIt(t *testing.T) {
	sources := Sources{Env: env{}, ConfDir: folderWith(t, "core-site.xml", site())}
	file := func(name string) func(string) {
		return func(port string) {
			require.NoError(t, os.WriteFile(filepath.Join(sources.ConfDir, name), []byte(site(Port.Name, port)), 0o644))
		}
	}
	option := func(variable string) func(string) {
		return func(port string) { sources.Env[variable] = "-Dhive.metastore.port=" + port }
	}
	for i, give := range []func(port string){
		option("METASTORE_DEFAULTS"),
		file("core-site.xml"), file("hdfs-site.xml"), file("hive-site.xml"), file("hivemetastore-site.xml"), file("metastore-site.xml"),
		option("METASTORE_HADOOP_OPTS"), option("HADOOP_OPTS"), option("HADOOP_CLIENT_OPTS"), option("SERVICE_OPTS"),
		func(port string) { sources.Hiveconf = []string{"hive.metastore.port=" + port} },
		func(port string) { sources.BarePort = port },
		func(port string) { sources.Env["METASTORE_PORT"] = port },
		func(port string) { sources.Flags = []Flag{{"--port", port, Port}} },
	} {
		port := strconv.Itoa(1000 + i)
		give(port)
		assert.Equal(t, port, load(t, sources).Get(Port))
	}
}

func TestTheNewSpellingWinsWhicheverFileHoldsIt(t *testing.T) {
	dir := folderWith(t, "core-site.xml", site("metastore.warehouse.dir", "/new"), "metastore-site.xml", site("hive.metastore.warehouse.dir", "/old"))
	assert.Equal(t, "/new", load(t, Sources{ConfDir: dir}).Get(Warehouse))
}

func TestEachFileComesFromTheFirstFolderThatHasIt(t *testing.T) {
	program := folderWith(t, "conf/hive-site.xml", site(Warehouse.Name, "beside"), "conf/core-site.xml", site(Port.Name, "1"))
	sources := Sources{Env: env{}, Program: program + "/bin/metastore"}
	assert.Equal(t, "beside", load(t, sources).Get(Warehouse))
	for _, folder := range [][2]string{
		{"HADOOP_HOME", "etc/hadoop"}, {"HADOOP_CONF_DIR", "."}, {"HIVE_HOME", "conf"}, {"HIVE_CONF_DIR", "."},
		{"METASTORE_HOME", "conf"}, {"METASTORE_CONF_DIR", "."}, {"HIVE_CUSTOM_CONF_DIR", "."},
	} {
		sources.Env[folder[0]] = folderWith(t, folder[1]+"/hive-site.xml", site(Warehouse.Name, folder[0]))
		assert.Equal(t, folder[0], load(t, sources).Get(Warehouse))
	}
	sources.ConfDir = folderWith(t, "hive-site.xml", site())
	assert.Equal(t, []string{program + "/conf/core-site.xml", sources.ConfDir + "/hive-site.xml"}, load(t, sources).Files())
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	assert.Contains(t, failure(t, Sources{ConfDir: t.TempDir() + "/absent"}), "--conf-dir")
	assert.Contains(t, failure(t, Sources{ConfDir: folderWith(t, "hive-site.xml/x", "")}), "is a directory")
	dir := t.TempDir()
	require.NoError(t, os.Symlink("gone", dir+"/hive-site.xml"))
	assert.Contains(t, failure(t, Sources{Env: env{"HIVE_CONF_DIR": dir}}), dir+"/hive-site.xml")
}

func TestAVariableThatNamesNoFolderGetsAWarning(t *testing.T) {
	absent := t.TempDir() + "/absent"
	warnings := load(t, Sources{Env: env{"HIVE_CONF_DIR": absent, "HADOOP_HOME": absent}}).Warnings()
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "HIVE_CONF_DIR")
}

// bin/metastore finds them.
func TestTheExamplesInConfSetNothing(t *testing.T) {
	values := load(t, Sources{Program: "../../bin/metastore"})
	assert.Len(t, values.Files(), 2)
	assert.Empty(t, values.given)
}

func TestJavaOptionsAreSplitAsHivesScriptsDo(t *testing.T) {
	for options, want := range map[string]string{
		"-Xmx1G\n  -DP=a \\\r\n\t-XX:+UseG1GC -Dflag -Dother=b": "a",
		`-DP=a -DP=b`:            "b",
		`-DP=a&b;c|(d)\e'f=$g`:   `a&b;c|(d)\e'f=$g`,
		`-DP="a b" -Dother="c"`:  "a b",
		`-Xss1m '-DP=a "b"' -ea`: `a "b"`,
		`-DP='a -Xmx1G`:          "'a",
	} {
		options = strings.ReplaceAll(options, "-DP", "-D"+DatabasePassword.Name)
		assert.Equal(t, want, load(t, Sources{Env: env{"SERVICE_OPTS": options, DatabaseVariable: "x.db"}}).Get(DatabasePassword), options)
	}
}

func TestTheAddressThatKubernetesPutsInThePortVariableIsIgnored(t *testing.T) {
	assert.Equal(t, "9083", load(t, Sources{Env: env{"METASTORE_PORT": "tcp://127.0.0.1:9999"}}).Get(Port))
}

func TestTheImagesVariablesMakeTheWarehouse(t *testing.T) {
	for want, variables := range map[string]env{
		"/w":          {"HIVE_WAREHOUSE_PATH": "/w", "DEFAULT_FS": ""},
		"s3a://b/w":   {"HIVE_WAREHOUSE_PATH": "/w", "DEFAULT_FS": "s3a://b/"},
		"file:///w":   {"HIVE_WAREHOUSE_PATH": "/w", "DEFAULT_FS": "file://"},
		"s3a://own/w": {"HIVE_WAREHOUSE_PATH": "s3a://own/w", "DEFAULT_FS": "s3a://b"},
	} {
		variables["METASTORE_DEFAULTS"] = "-Dmetastore.warehouse.dir=/weak"
		assert.Equal(t, want, load(t, Sources{Env: variables}).Get(Warehouse))
	}
}

func TestAFileWinsOverTheImagesVariables(t *testing.T) {
	sources := hiveSite(t, site("fs.default.name", "s3a://file"))
	sources.Env = env{"DEFAULT_FS": "s3a://variable", "S3_ENDPOINT_URL": "http://127.0.0.1:9000"}
	assert.Equal(t, map[string]string{DefaultFS.Name: "s3a://file", S3Endpoint.Name: "http://127.0.0.1:9000"}, load(t, sources).given)
}

func TestAnEmptyHostLeavesTheWeakerOne(t *testing.T) {
	sources := hiveSite(t, site(Host.Name, " "))
	sources.Hiveconf = []string{"hive.metastore.thrift.bind.host="}
	assert.Equal(t, "127.0.0.1", load(t, sources).Get(Host))
	sources.Env = env{"METASTORE_DEFAULTS": "-Dmetastore.thrift.bind.host=0.0.0.0"}
	assert.Equal(t, "0.0.0.0", load(t, sources).Get(Host))
}

func TestEveryBadValueIsNamedWithItsSource(t *testing.T) {
	sources := hiveSite(t, site("unrelated", "x", "hive.txn.timeout", "soon"))
	sources.Hiveconf = []string{"metastore.warehouse.dir=", "unrelated=y"}
	assert.Regexp(t, `^\S+/hive-site.xml:3: "soon" is not a value for hive.txn.timeout: .*\n--hiveconf: "" is not a value for metastore.warehouse.dir`, failure(t, sources))
}

func TestAValueThatIsOverriddenIsNotChecked(t *testing.T) {
	sources := hiveSite(t, site("hive.metastore.port", "${none}"))
	sources.Flags = []Flag{{"--port", "1", Port}}
	assert.Equal(t, "1", load(t, sources).Get(Port))
}

func TestABareNumberIsInTheSettingsUnit(t *testing.T) {
	s := declareForTest(t, Setting{Name: "test.wait", Unit: "h", check: isDuration})
	for value, want := range map[string]time.Duration{"2": 2 * time.Hour, "2s": 2 * time.Second, "2 Minutes": 2 * time.Minute} {
		assert.Equal(t, want, load(t, Sources{Hiveconf: []string{"test.wait=" + value}}).Duration(s))
	}
	assert.Contains(t, failure(t, Sources{Hiveconf: []string{"test.wait=3000000"}}), "a duration")
}

func TestSizesCountInPowersOf1024(t *testing.T) {
	assert.Equal(t, 256<<20, Values{}.Size(MaxMessageSize))
	for value, want := range map[string]int{"104857600": 100 << 20, "7 bytes": 7, "2k": 2048, "100Mb": 100 << 20, "1GiB": 1 << 30} {
		assert.Equal(t, want, load(t, Sources{Hiveconf: []string{MaxMessageSize.Name + "=" + value}}).Size(MaxMessageSize))
	}
	for _, value := range []string{"0", "-1", "1.5g", "big", "16777217t"} {
		assert.Contains(t, failure(t, Sources{Hiveconf: []string{MaxMessageSize.Name + "=" + value}}), "a size")
	}
}

func TestAFamilyHasTheMembersThatWereGiven(t *testing.T) {
	s := declareForTest(t, Setting{Name: "test.address.<service>.<node>"})
	values := load(t, hiveSite(t, site("test.address.a.one", "1", "test.address.b", "2", "test.address", "3")))
	assert.Equal(t, map[string]string{"a.one": "1", "b": "2"}, values.Family(s))
}

func TestABucketsValueIsTreatedLikeTheGeneralOne(t *testing.T) {
	s := declareForTest(t, Setting{Name: "fs.s3a.test.new", OldName: "fs.s3a.test-old", PerBucket: true, Secret: true, check: isBoolean})
	values := load(t, hiveSite(t, site(s.Name, "false", "fs.s3a.bucket.my.logs.test-old", "true", "fs.s3a.bucket.my.logs.unknown", "x")))
	assert.True(t, values.ForBucket("my.logs").On(s))
	assert.False(t, values.ForBucket("my").On(s))
	assert.Contains(t, values.Entries(), Entry{"fs.s3a.bucket.my.logs.test.new", hidden, values.Files()[0] + ":3"})
	assert.Contains(t, failure(t, hiveSite(t, site("fs.s3a.bucket.b.test.new", "hunter2"))), "fs.s3a.bucket.b.test.new")
}

func TestATimeThatHivesReleasesReadDifferentlyNeedsAUnit(t *testing.T) {
	options := func(value string) Sources {
		return Sources{Env: map[string]string{"SERVICE_OPTS": "-D" + KeepEvents.Name + "=" + value}}
	}
	assert.Contains(t, failure(t, options("7")), "needs a unit")
	assert.Equal(t, 7*24*time.Hour, load(t, options("7d")).Duration(KeepEvents))
	assert.Equal(t, 24*time.Hour, load(t, options("86400")).Duration(KeepEvents))
}
