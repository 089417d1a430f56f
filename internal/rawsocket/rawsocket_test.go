package rawsocket

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/nettest"
	"golang.org/x/sys/unix"
)

func connect() (near, far net.Conn, closeBoth func(), _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, nil, err
	}
	defer func() { _ = listener.Close() }()
	if near, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		far, err = listener.Accept()
	}
	return Wrap(near), Wrap(far), func() { _, _ = near.Close(), far.Close() }, err
}

func pair(t *testing.T) (near, far net.Conn) {
	near, far, closeBoth, err := connect()
	require.NoError(t, err)
	t.Cleanup(closeBoth)
	return near, far
}

func TestItKeepsTheContractOfAConnection(t *testing.T) { nettest.TestConn(t, connect) }

func TestAWriteThatTimesOutCountsWhatItSent(t *testing.T) {
	near, far := pair(t)
	require.NoError(t, near.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
	written, err := near.Write(make([]byte, 64<<20))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.NoError(t, near.Close())
	read, err := io.Copy(io.Discard, struct{ io.Reader }{far})
	require.NoError(t, err)
	assert.EqualValues(t, written, read)
}

func TestAResetIsAnErrorOfTheNetwork(t *testing.T) {
	near, far := pair(t)
	require.NoError(t, far.(interface{ SetLinger(int) error }).SetLinger(0))
	require.NoError(t, far.Close())
	_, err := near.Read(make([]byte, 1))
	assert.ErrorIs(t, err, unix.ECONNRESET)
	assert.ErrorAs(t, err, new(*net.OpError))
	_, err = near.Write([]byte{1})
	assert.ErrorIs(t, err, unix.EPIPE)
}

func TestHasSeesWhatWaitsToBeRead(t *testing.T) {
	near, far := pair(t)
	raw, err := near.(syscall.Conn).SyscallConn()
	require.NoError(t, err)
	readable := func() (found bool) {
		assert.NoError(t, raw.Control(func(fd uintptr) { found, _ = Has(fd, unix.POLLIN) }))
		return found
	}
	require.False(t, readable())
	_, err = far.Write([]byte{1})
	require.NoError(t, err)
	assert.Eventually(t, readable, 10*time.Second, time.Millisecond)
}

// Nothing here may wake the monitor thread in another way: no collection, no near timer, and no ordinary system call.
func TestAGoroutineThatComputesAfterAReadIsInterrupted(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	near, far := pair(t)
	const patience = 5 * time.Second
	later := exec.Command("sh", "-c", "sleep 0.2; echo")
	later.Stdout, _ = far.(interface{ File() (*os.File, error) }).File()
	require.NoError(t, later.Start())
	_, err := near.Read(make([]byte, 1))
	var ran atomic.Bool
	go ran.Store(true)
	for start := time.Now(); !ran.Load() && time.Since(start) < patience; {
	}
	assert.True(t, ran.Load())
	require.NoError(t, errors.Join(err, later.Wait()))
}
