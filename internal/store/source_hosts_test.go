package store

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
	"metastore/internal/store/storetest"
)

func TestAHostThatHasFailedIsNotTriedAgainUntilTheNextFails(t *testing.T) {
	storetest.Each(t, func(t *testing.T, direct string) {
		first, firstURL := storetest.Proxied(t, direct)
		second, _ := storetest.Proxied(t, direct)
		first.Refuse(true)
		s := open(t, strings.Replace(firstURL, first.Addr(), first.Addr()+","+second.Addr(), 1))
		var reached atomic.Bool
		first.Intercept(func([]byte) faultnet.Verdict { reached.Store(true); return faultnet.Pass })
		first.Refuse(false)
		s.dropIdle()
		require.NoError(t, s.Write(t.Context(), adding("a")))
		assert.False(t, reached.Load())

		second.Refuse(true)
		second.Cut()
		assert.Equal(t, []string{"a"}, catalogNames(t, s))
	})
}
