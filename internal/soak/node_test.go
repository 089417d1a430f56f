//go:build soak

package soak

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/faultnet"
)

// node is one server, started again whenever it ends.
type node struct {
	*cluster
	name    string
	child   child
	log     *os.File
	proxy   *faultnet.Proxy // between it and the database; nil for SQLite
	process atomic.Pointer[process]
}

// process is one life of a node.
type process struct {
	*os.Process
	address atomic.Pointer[string] // nil until it serves
	ended   atomic.Bool            // by the harness
}

func (cl *cluster) newNode(number int) *node {
	n := &node{cluster: cl, name: fmt.Sprint("server", number)}
	var err error
	n.log, err = os.OpenFile(filepath.Join(cl.dir, n.name+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(cl.t, err)
	disk := httptest.NewServer(http.HandlerFunc(n.atDiskStep))
	cl.t.Cleanup(disk.Close)
	n.child = child{Harness: disk.URL, Settings: map[string]string{
		config.Database.Name: cl.database.url(n.connect()), config.Warehouse.Name: filepath.Join(cl.dir, "warehouse"),
		config.Port.Name: "0", config.HTTPPort.Name: "0",
	}}
	for i := 0; i < len(cl.s3.Settings); i += 2 {
		n.child.Settings[cl.s3.Settings[i]] = cl.s3.Settings[i+1]
	}
	n.child.Settings["fs.s3a.access.key"] = n.name // It tells the mock who is asking.
	return n
}

// connect returns the address at which the node finds its database.
func (n *node) connect() string {
	if n.database.port == "" {
		return ""
	}
	var err error
	n.proxy, err = faultnet.New(n.database.address())
	require.NoError(n.t, err)
	n.t.Cleanup(n.proxy.Close)
	n.proxy.Intercept(n.atStatement)
	return n.proxy.Addr()
}

func (n *node) supervise() {
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil && assert.NoError(n.t, n.live(ctx)) {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	n.t.Cleanup(func() { stop(); <-stopped; assert.NoError(n.t, n.log.Close()) })
}

// live runs the server once. Its start may fail, as when the database is away, but nothing else may end it.
func (n *node) live(ctx context.Context) error {
	command, output, err := n.start(ctx)
	if err != nil {
		return err
	}
	p := &process{Process: command.Process}
	n.process.Store(p)
	if output.Scan() {
		p.address.Store(new(strings.TrimPrefix(output.Text(), "thrift://")))
	}
	outcome := command.Wait()
	if p.address.Swap(nil) != nil && !p.ended.Load() && ctx.Err() == nil {
		n.fail("crash", "%s ended by itself: %v", n.name, outcome)
	}
	return nil
}

func (n *node) start(ctx context.Context) (*exec.Cmd, *bufio.Scanner, error) {
	description, err := json.Marshal(n.child)
	if err != nil {
		return nil, nil, err
	}
	command := exec.CommandContext(context.WithoutCancel(ctx), os.Args[0])
	command.Env, command.Stderr = append(os.Environ(), childVariable+"="+string(description)), n.log
	if _, err := command.StdinPipe(); err != nil {
		return nil, nil, err
	}
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		context.AfterFunc(ctx, func() { _ = command.Process.Kill() })
	}
	return command, bufio.NewScanner(output), err
}

// address returns where the node serves, or "".
func (n *node) address() string {
	if p := n.process.Load(); p != nil {
		if address := p.address.Load(); address != nil && !p.ended.Load() {
			return *address
		}
	}
	return ""
}

// end sends SIGKILL or SIGTERM. It reports false if the process had had one already.
func (n *node) end(signal syscall.Signal) bool {
	p := n.process.Load()
	return p != nil && !p.ended.Swap(true) && p.Signal(signal) == nil
}

// freeze stops the process for a time, as a paused virtual machine would.
func (n *node) freeze(length time.Duration) {
	if p := n.process.Load(); p != nil && p.Signal(syscall.SIGSTOP) == nil {
		time.Sleep(length)
		_ = p.Signal(syscall.SIGCONT) // It may have been killed since.
	}
}

var signsOfABug = regexp.MustCompile(`.*(panic|DATA RACE).*`)

func (cl *cluster) checkLogs() {
	for _, n := range cl.nodes {
		text, err := os.ReadFile(n.log.Name())
		require.NoError(cl.t, err)
		if line := signsOfABug.Find(text); line != nil {
			cl.fail("crash", "%s logged %s", n.name, line)
		}
	}
}
