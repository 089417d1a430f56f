package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAConnectionThatTheNetworkDropsDoesNotHoldUpWritesForLong(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s := open(t, url)
		sockets := s.source.sockets
		sockets.lostAfter = time.Second
		s.dropIdle()
		dropAll := &unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}}
		err := await(t, later(t.Context(), s, func(tx *Tx) error {
			assert.NoError(t, withDescriptor(sockets.open[len(sockets.open)-1], func(fd uintptr) {
				assert.NoError(t, unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, dropAll))
			}))
			_, err := tx.UUID()
			return err
		}))
		require.ErrorIs(t, err, ErrDatabase)
		assert.NoError(t, s.watch.current().Err(), "the pings have passed")
	})
}
