//go:build soak

package soak

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// database is a SQLite file, or a server of the lab that this run has to itself.
type database struct {
	t           *testing.T
	engine, dir string
	port        string // or "" for SQLite
	restarting  sync.Mutex
}

func startDatabase(t *testing.T, engine, dir string) *database {
	d := &database{t: t, engine: engine, dir: filepath.Join(dir, engine)}
	if engine == "sqlite" {
		return d
	}
	d.port = lastingPort()
	t.Cleanup(func() { assert.NoError(t, lab("stop", d.dir)) })
	require.NoError(t, lab(engine, d.port, d.dir))
	return d
}

// lastingPort returns a free port below those that the system hands out, so that it is still free after a crash.
func lastingPort() string {
	for {
		port := fmt.Sprint(5000 + rand.N(4000))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
}

func lab(args ...string) error {
	if output, err := exec.Command("../../test/lab/lab", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("lab %s: %w\n%s", args[0], err, output)
	}
	return nil
}

func (d *database) address() string { return "127.0.0.1:" + d.port }

// url returns the value of --database for one who reaches the server at address. TLS would hide the commits from a proxy.
func (d *database) url(address string) string {
	return map[string]string{
		"sqlite":   filepath.Join(d.dir, "metastore.db"),
		"postgres": "postgres://postgres@" + address + "/postgres?sslmode=disable",
		"mysql":    "mysql://root@" + address + "/soak?createDatabaseIfNotExist=true&sslMode=DISABLED",
	}[d.engine]
}

// restart ends the server by "stop" or "crash", and starts it again.
func (d *database) restart(how string) {
	d.restarting.Lock()
	defer d.restarting.Unlock()
	assert.NoError(d.t, lab(how, d.dir))
	assert.NoError(d.t, lab(d.engine, d.port, d.dir))
}
