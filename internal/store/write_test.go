package store

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
	"metastore/internal/store/storetest"
)

func adding(name string) func(*Tx) error { return func(tx *Tx) error { return addCatalog(tx, name) } }

func catalogNames(t *testing.T, s *ObjectStore) []string {
	t.Helper()
	names, err := s.Latest(t.Context()).CatalogNames()
	require.NoError(t, err)
	return names
}

// eachProxied runs a test on a store that reaches its database through a proxy.
func eachProxied(t *testing.T, test func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy)) {
	storetest.Each(t, func(t *testing.T, direct string) {
		proxy, url := storetest.Proxied(t, direct)
		test(t, open(t, url), proxy)
	})
}

// atNextCommit gives one commit the verdict.
func atNextCommit(proxy *faultnet.Proxy, verdict faultnet.Verdict) {
	var spent atomic.Bool
	proxy.Intercept(func(chunk []byte) faultnet.Verdict {
		if faultnet.IsCommit(chunk) && !spent.Swap(true) {
			return verdict
		}
		return faultnet.Pass
	})
}

func TestACommitWithoutAnAnswerIsUnknownAndIsNotRunAgain(t *testing.T) {
	eachProxied(t, func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy) {
		for name, verdict := range map[string]faultnet.Verdict{"lost": faultnet.CutBefore, "made": faultnet.CutAfter} {
			atNextCommit(proxy, verdict)
			require.NoError(t, s.Read(t.Context(), func(r *Reader) error { _, err := r.UUID(); return err }))
			runs := 0
			err := s.Write(t.Context(), func(tx *Tx) error { runs++; return addCatalog(tx, name) })
			assert.ErrorIs(t, err, ErrUnknownOutcome)
			assert.Equal(t, 1, runs)
		}
		assert.Equal(t, []string{"made"}, catalogNames(t, s))
	})
}

func TestARefusalThatRestsOnAnUnknownCommitIsNotReported(t *testing.T) {
	eachProxied(t, func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy) {
		exists := errors.New("it exists")
		create := func(tx *Tx) error {
			if names, err := tx.CatalogNames(); err != nil || len(names) > 0 {
				return errors.Join(err, exists)
			}
			return addCatalog(tx, "a")
		}
		group := []*pendingWrite{{ctx: t.Context(), change: create}, {ctx: t.Context(), change: create}}
		atNextCommit(proxy, faultnet.CutBefore)
		s.commit(slices.Clone(group))
		assert.ErrorIs(t, group[0].err, ErrUnknownOutcome)
		assert.ErrorIs(t, group[1].err, ErrDatabase)
		assert.NotErrorIs(t, group[1].err, exists)
	})
}
