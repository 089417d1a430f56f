package cli

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	_ "time/tzdata" // For TZ on machines without a zone database.

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/client"
	"metastore/internal/config"
	"metastore/thrift/hms"
)

// The test binary stands in for the program when it finds this variable.
const asProgram = "METASTORE_TEST_AS_PROGRAM"

// The developer's own Hive must not steer the tests.
var settingVariable = regexp.MustCompile(`^(HIVE_|HADOOP_|METASTORE_|(SERVICE_OPTS|JAVA_TOOL_OPTIONS|DB_DRIVER|DEFAULT_FS|S3_ENDPOINT_URL)$)`)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	for name := range environment() {
		if settingVariable.MatchString(name) && !strings.HasPrefix(name, "METASTORE_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}

type process struct {
	*client.Client
	command  *exec.Cmd
	log      *bufio.Reader
	stderr   io.Closer
	uri      string
	startLog string
}

// startIn runs `metastore serve` in a directory, on a free port.
func startIn(t *testing.T, dir string, args ...string) *process {
	t.Setenv(asProgram, "1")
	p := &process{command: exec.CommandContext(t.Context(), os.Args[0], append([]string{"serve", "-p", "0", "--http-port", "0"}, args...)...)}
	p.command.Dir = dir
	stderr, err := p.command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.command.Start())
	t.Cleanup(func() { _ = p.command.Wait() })
	p.log, p.stderr = bufio.NewReader(stderr), stderr
	for p.uri == "" {
		line, err := p.log.ReadString('\n')
		p.startLog += line
		require.NoError(t, err, p.startLog)
		p.uri = regexp.MustCompile(`thrift://127\.0\.0\.1:\d+`).FindString(line)
	}
	p.Client, err = client.Dial(t.Context(), p.uri)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

// stop returns the rest of the log.
func (p *process) stop(t *testing.T, signal syscall.Signal) (string, error) {
	require.NoError(t, p.command.Process.Signal(signal))
	rest, err := io.ReadAll(p.log)
	require.NoError(t, err)
	return string(rest), p.command.Wait()
}

func TestServeNeedsNoSetUpAndKeepsItsCatalog(t *testing.T) {
	dir := t.TempDir()
	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT} {
		p := startIn(t, dir)
		require.NoError(t, p.CreateDatabase(t.Context(), &hms.Database{Name: "d" + strconv.Itoa(i)}))
		names, err := p.GetDatabases(t.Context(), "d.")
		require.NoError(t, err)
		assert.Len(t, names, i+1)
		_, err = p.stop(t, signal) // with the connection still open
		assert.Equal(t, signal != syscall.SIGKILL, err == nil, "%v: %v", signal, err)
	}
	assert.FileExists(t, dir+"/metastore.db")
	assert.DirExists(t, dir+"/warehouse/d2.db")
}

func TestPortProbesAndRefusalsLogNothing(t *testing.T) {
	p := startIn(t, t.TempDir())
	for range 100 {
		probe, err := client.Dial(t.Context(), p.uri)
		require.NoError(t, err)
		require.NoError(t, probe.Close())
	}
	_, err := p.GetTable(t.Context(), "default", "absent")
	require.Error(t, err)
	log, err := p.stop(t, syscall.SIGTERM)
	require.NoError(t, err)
	assert.Regexp(t, `^\S+\tINFO\tstopping\n$`, log)
}

func TestDateFiltersIgnoreTheServersTimeZone(t *testing.T) {
	for _, zone := range []string{"Pacific/Pago_Pago", "UTC", "Pacific/Kiritimati"} {
		t.Setenv("TZ", zone)
		p := startIn(t, t.TempDir())
		require.NoError(t, p.CreateTable(t.Context(), &hms.Table{
			DbName: "default", TableName: "t", PartitionKeys: []*hms.FieldSchema{{Name: "d", Type: "date"}},
			Sd: &hms.StorageDescriptor{Cols: []*hms.FieldSchema{}, SerdeInfo: &hms.SerDeInfo{}},
		}))
		for _, day := range []string{"2024-02-29", "2024-03-01", "2024-03-02"} {
			_, err := p.AppendPartition(t.Context(), "default", "t", []string{day})
			require.NoError(t, err)
		}
		got, err := p.GetPartitionsByFilter(t.Context(), "default", "t", "d = '2024-03-01'", -1)
		require.NoError(t, err)
		require.Len(t, got, 1, zone)
		assert.Equal(t, []string{"2024-03-01"}, got[0].Values)
	}
}

func listen(t *testing.T) (listener net.Listener, port string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestTheHTTPPortReportsHealth(t *testing.T) {
	listener, port := listen(t)
	require.NoError(t, listener.Close())
	startIn(t, t.TempDir(), "--http-port", port)
	for _, path := range []string{"/healthz", "/readyz"} {
		response, err := http.Get("http://127.0.0.1:" + port + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode)
	}
}

func TestSettingsComeFromFlagsThenHiveconfAndTheEnvironment(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(config.DatabaseVariable, "other.db")
	p := startIn(t, dir, "--hiveconf", "hive.metastore.warehouse.dir=loses", "--warehouse", "wins", "--hiveconf", "hive.stats.autogather=false")
	got, err := p.GetConfigValue(t.Context(), "metastore.stats.autogather", "")
	require.NoError(t, err)
	assert.Equal(t, "false", got)
	assert.DirExists(t, dir+"/wins")
	assert.FileExists(t, dir+"/other.db")
}

func TestABadCommandLineNamesItsFault(t *testing.T) {
	t.Chdir(t.TempDir())
	_, taken := listen(t)
	require.NoError(t, os.WriteFile("notes.txt", bytes.Repeat([]byte("text\n"), 100), 0o644))
	for want, args := range map[string][]string{
		"is not supported":     {"--hiveconf", "metastore.sasl.enabled=true"},
		"takes name=value":     {"--hiveconf", "x"},
		"true or false":        {"--hiveconf", "hive.stats.autogather=yes"},
		"a port number":        {"--port", "70000"},
		"open the Thrift port": {"--port", taken},
		"open the HTTP port":   {"--http-port", taken},
		"follows --database":   {"postgres://u:hunter2@host/db"},
		"//u:***@host":         {"-database=postgres://u:hunter2@host/db"},
		"secret.key=***":       {"-Dfs.s3a.secret.key=hunter2"},
		"--conf-dir is empty":  {"--conf-dir", ""},
		"no such file":         {"--conf-dir", "absent"},
		"--host: ":             {"--host", ""},
		"--database is empty":  {"--database", ""},
		"password=***":         {"-database=jdbc:mysql://host/db?password=hunter2"},
		"not a database":       {"--database", "notes.txt"},
	} {
		var stderr bytes.Buffer
		assert.Equal(t, 1, Run(append([]string{"serve", "-p", "0", "--http-port", "0"}, args...), io.Discard, &stderr))
		assert.Contains(t, stderr.String(), want)
		assert.NotContains(t, stderr.String(), "hunter2")
	}
}
