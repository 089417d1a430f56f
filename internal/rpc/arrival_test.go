package rpc

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/wire"
)

func TestAWaitForAFileEndsWithItsClient(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()

	a := arrival{lobby: newLobby(wire.Limits{Size: 1 << 30}, zap.NewNop()), presence: newPresence(conn)}
	require.True(t, a.lobby.files.TryAcquire(lobbyFiles))
	require.NoError(t, client.Close())
	_, err = a.Write(make([]byte, arrivalMemory+1))
	require.ErrorIs(t, err, errGone)
}
