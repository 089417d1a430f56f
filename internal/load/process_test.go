//go:build linux

package load

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

const memoryCap = 512 << 20

// program is built apart from the tests, as the race detector would multiply its memory.
var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "metastore-load-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = filepath.Join(dir, "metastore")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "metastore/cmd/metastore").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	m.Run()
}

type process struct {
	*exec.Cmd
	t   *testing.T
	uri string
}

// startCapped serves with an rlimit of 512 MiB. That is harsher than a container's cap: it
// counts the memory that Go has given back, so each test has a process of its own.
func startCapped(t *testing.T, settings ...string) *process { return start(t, memoryCap, "", settings) }

// startAsInAContainer is for calls that need most of the cap, whose gaps in the heap an rlimit would count.
// The server has the limit that it derives from a cap of 512 MiB, and its peak is checked afterwards.
func startAsInAContainer(t *testing.T) *process {
	return start(t, 2*memoryCap, strconv.Itoa(memoryCap/3*2), nil)
}

// start serves with 600 open files, and a table far.t that has no directories to make.
func start(t *testing.T, rlimit int, goLimit string, settings []string) *process {
	// The rlimit counts the whole stack of each thread that C's library starts.
	script := fmt.Sprintf(`ulimit -d %d && ulimit -n 600 && ulimit -s 512 && exec "$@" 2>log`, rlimit>>10)
	args := []string{"-c", script, "sh", program, "serve", "-p", "0", "--http-port", "0"}
	for _, setting := range settings {
		args = append(args, "--hiveconf", setting)
	}
	p := &process{Cmd: exec.CommandContext(t.Context(), "sh", args...), t: t}
	p.Dir = t.TempDir()
	p.Env = []string{"TMPDIR=" + p.Dir, "GOMEMLIMIT=" + goLimit, "GOMAXPROCS=2", "AWS_EC2_METADATA_DISABLED=true"}
	require.NoError(t, p.Start())
	t.Cleanup(func() {
		if _ = p.Wait(); t.Failed() {
			t.Logf("the server's log:\n%.8000s", p.log())
		}
	})
	p.uri = p.awaitLog(`thrift://127\.0\.0\.1:\d+`)
	c := dial(t, p.uri)
	require.NoError(t, c.CreateDatabase(t.Context(), &hms.Database{Name: "far", LocationUri: new("gs://bucket/far")}))
	require.NoError(t, c.CreateTable(t.Context(), newTable("far", "t")))
	require.NoError(t, c.Close())
	return p
}

func (p *process) log() string {
	text, _ := os.ReadFile(filepath.Join(p.Dir, "log"))
	return string(text)
}

func (p *process) awaitLog(pattern string) string {
	wanted := regexp.MustCompile(pattern)
	require.Eventually(p.t, func() bool { return wanted.MatchString(p.log()) }, time.Minute, 5*time.Millisecond, pattern)
	return wanted.FindString(p.log())
}

// stillServes also checks the most memory that the server has had, and returns it in MiB.
func (p *process) stillServes() (peak int) {
	t := p.t
	c := dial(t, p.uri)
	_, err := c.GetTable(t.Context(), "far", "t")
	require.NoError(t, err)
	require.NoError(t, c.Close())
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	require.NoError(t, err)
	peak, err = strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	require.Less(t, peak, memoryCap>>10)
	return peak >> 10
}
