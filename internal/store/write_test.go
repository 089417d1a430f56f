package store

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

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

func awaitWaiting(t *testing.T, s *ObjectStore, count int) {
	t.Helper()
	require.Eventually(t, func() bool {
		s.writes.mu.Lock()
		defer s.writes.mu.Unlock()
		return len(s.writes.waiting) == count
	}, time.Minute, time.Millisecond)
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
		s.commit(s.beginAgain(group), group)
		assert.ErrorIs(t, group[0].err, ErrUnknownOutcome)
		assert.ErrorIs(t, group[1].err, ErrDatabase)
		assert.NotErrorIs(t, group[1].err, exists)
	})
}

// later runs a write, and returns what waits for its outcome.
func later(ctx context.Context, s *ObjectStore, change func(*Tx) error) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- s.Write(ctx, change) }()
	return outcome
}

func await(t *testing.T, outcome <-chan error) error {
	t.Helper()
	select {
	case err := <-outcome:
		return err
	case <-time.After(time.Minute):
		require.FailNow(t, "the call has not returned")
		return nil
	}
}

// holdLock keeps a write open, and busy in the database's eyes, until the function that it returns is called.
func holdLock(t *testing.T, s *ObjectStore) (release func()) {
	ctx, cancel := context.WithCancel(t.Context())
	held := make(chan struct{})
	outcome := later(t.Context(), s, func(tx *Tx) (err error) {
		for close(held); ctx.Err() == nil && err == nil; time.Sleep(10 * time.Millisecond) {
			_, err = tx.UUID()
		}
		return err
	})
	<-held
	return func() { cancel(); require.NoError(t, await(t, outcome)) }
}

func TestALateRefusalDoesNotRestOnAChangeThatIsNeverMade(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		leaving, leave := context.WithCancel(t.Context())
		defer leave()
		group := []*pendingWrite{{ctx: leaving, change: adding("a")}, {ctx: t.Context(), change: func(tx *Tx) error {
			leave()
			names, err := tx.CatalogNames()
			if len(names) > 0 {
				err = errors.New("another is there")
			}
			return errors.Join(err, addCatalog(tx, "b"))
		}}}
		s.commit(s.beginAgain(group), group)
		assert.ErrorIs(t, group[0].err, context.Canceled)
		assert.NoError(t, group[1].err)
		assert.Equal(t, []string{"b"}, catalogNames(t, s))
	})
}

func TestACancelledWriteLeavesTheQueueAndNeverRuns(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		release := holdLock(t, s)
		ctx, cancel := context.WithCancel(t.Context())
		gone := later(ctx, s, func(*Tx) error { t.Error("it ran"); return nil })
		stays := later(t.Context(), s, adding("stays"))
		awaitWaiting(t, s, 2)
		cancel()
		assert.ErrorIs(t, await(t, gone), context.Canceled)
		release()
		assert.NoError(t, await(t, stays))
	})
}

func TestACancelledWriteStopsWaitingForAnotherServerAndPassesOnItsTurn(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s, release := open(t, url), holdLock(t, open(t, url))
		ctx, cancel := context.WithCancel(t.Context())
		gone := later(ctx, s, adding("gone"))
		require.Eventually(t, func() bool { return s.pool.Stats().InUse == 1 }, time.Minute, time.Millisecond)
		stays := later(t.Context(), s, adding("stays"))
		awaitWaiting(t, s, 2)
		cancel()
		assert.ErrorIs(t, await(t, gone), context.Canceled)
		release()
		assert.NoError(t, await(t, stays))
		assert.Equal(t, []string{"stays"}, catalogNames(t, s))
	})
}

func TestAWriteThatIsCancelledWhileItRunsIsUndone(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		ctx, cancel := context.WithCancel(t.Context())
		assert.ErrorIs(t, s.Write(ctx, func(tx *Tx) error { cancel(); return addCatalog(tx, "a") }), context.Canceled)
		assert.Empty(t, catalogNames(t, s))
	})
}
