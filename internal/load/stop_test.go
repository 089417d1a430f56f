//go:build linux

package load

import (
	"database/sql"
	"io"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

func TestSIGTERMLetsRunningAndHalfReceivedCallsFinish(t *testing.T) {
	p := startCapped(t)
	create := func(name string) []byte {
		return encodeCall("create_database", &hms.CallsCreateDatabaseArgs{Database: &hms.Database{Name: name}})
	}
	idle, running, sending, watcher := dialRaw(t, p.uri), dialRaw(t, p.uri), dialRaw(t, p.uri), dial(t, p.uri)
	release := p.holdWrites()
	for conn, data := range map[net.Conn][]byte{running: create("a"), sending: create("b")[:20]} {
		_, err := conn.Write(data)
		require.NoError(t, err)
	}
	require.Eventually(t, func() bool {
		begun, _ := watcher.GetCounter(t.Context(), "create_database")
		return begun == 2 // with that of "far"
	}, time.Minute, time.Millisecond)

	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	_, err := exchange(idle)
	require.ErrorIs(t, err, io.EOF)
	release()
	for conn, rest := range map[net.Conn][]byte{running: nil, sending: create("b")[20:]} {
		reply, err := exchange(conn, rest)
		require.NoError(t, err)
		require.Equal(t, done, reply)
	}
	require.NoError(t, p.Wait())
}

// holdWrites takes the lock on the server's SQLite file.
func (p *process) holdWrites() (release func()) {
	db, err := sql.Open("sqlite", p.Dir+"/metastore.db?_txlock=immediate&_pragma=busy_timeout(60000)")
	require.NoError(p.t, err)
	tx, err := db.BeginTx(p.t.Context(), nil)
	require.NoError(p.t, err)
	return func() {
		require.NoError(p.t, tx.Rollback())
		require.NoError(p.t, db.Close())
	}
}
