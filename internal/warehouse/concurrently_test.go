package warehouse

import (
	"io"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConcurrentWorkStopsAfterAFailure(t *testing.T) {
	for _, limit := range []int{1, 4} {
		var begun atomic.Int64
		require.ErrorIs(t, Concurrently(100, limit, func(int) error { begun.Add(1); return io.EOF }), io.EOF)
		require.LessOrEqual(t, begun.Load(), int64(limit+1))
	}
}

func TestAPanicInConcurrentWorkIsItsError(t *testing.T) {
	require.ErrorContains(t, Concurrently(2, 2, func(int) error { panic("a bug") }), "a bug")
}
