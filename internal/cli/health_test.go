package cli

import (
	"context"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHealthPassesOnlyWhileTheServerRuns(t *testing.T) {
	p := startIn(t, t.TempDir())
	check := func() error {
		command := healthCommand()
		command.SetArgs([]string{})
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		return command.ExecuteContext(t.Context())
	}
	t.Setenv("METASTORE_PORT", strings.TrimPrefix(p.uri, "thrift://127.0.0.1:"))
	require.NoError(t, check())

	_, err := p.stop(t, syscall.SIGTERM)
	require.NoError(t, err)
	assert.ErrorContains(t, check(), "is not healthy")
}

func TestHealthGivesUpOnAPortThatNeverAnswers(t *testing.T) {
	listener, _ := listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() { failed <- probe(ctx, listener.Addr().String()) }()
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.Read(make([]byte, 1))
	require.NoError(t, err)
	cancel()
	require.Error(t, <-failed)
}
