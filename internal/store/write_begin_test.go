package store

import (
	"bytes"
	"context"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
	"metastore/internal/store/storetest"
)

func stallAfter(t *testing.T, limit time.Duration) {
	usual := stalledAfter
	t.Cleanup(func() { stalledAfter = usual })
	stalledAfter = limit
}

func TestAWriteOutwaitsEveryTimeoutBehindABusyServerAndThenReadsTheClock(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s, other := openImpatient(t, url), open(t, url)
		s.lockState = strings.ReplaceAll(s.lockState, "'lock_timeout', '30000'", "'lock_timeout', '1000'")
		if s.dialect == mysqlDialect {
			require.NoError(t, s.db.Exec("SET innodb_lock_wait_timeout = 1").Error) // The pool has one connection so far.
		}
		release := holdLock(t, other)
		var began int64
		outcome := later(t.Context(), s, func(tx *Tx) error { began = tx.Now(); return nil })
		time.Sleep(2500 * time.Millisecond)
		released, err := other.Latest(t.Context()).Now()
		require.NoError(t, err)
		release()
		require.NoError(t, await(t, outcome))
		assert.GreaterOrEqual(t, began, released-100)
	})
}

func TestAServerThatIsCutOffInTheMiddleOfAStatementLosesItsTurn(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, direct string) {
		open(t, direct)
		stallAfter(t, 2*time.Second)
		proxy, url := storetest.Proxied(t, direct)
		s, other := open(t, url), open(t, direct)
		stalled := make(chan struct{})
		proxy.Intercept(func(chunk []byte) faultnet.Verdict {
			if len(bytes.Trim(chunk, "x")) == 0 {
				proxy.Stall(true)
				close(stalled)
			}
			return faultnet.Pass
		})
		outcome := later(t.Context(), s, func(tx *Tx) error {
			return tx.execAll(sqlf("UPDATE ms_state SET last_id = 1"), sqlf("UPDATE ms_state SET last_id = LENGTH(?)", strings.Repeat("x", 1<<20)))
		})
		<-stalled
		assert.NoError(t, await(t, later(t.Context(), other, adding("other"))))
		proxy.Cut()
		assert.ErrorIs(t, await(t, outcome), ErrDatabase)
	})
}

// Behind PgBouncer, a transaction gets a session that somebody else has set up.
func TestAWriteOnPostgresIsDurableAndLimitedWhateverItsSessionSays(t *testing.T) {
	eachServer(t, "postgres", func(t *testing.T, s *ObjectStore, _ string) {
		require.NoError(t, s.db.Exec("RESET ALL; SET synchronous_commit = off").Error) // The pool has one connection so far.
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
			for name, want := range map[string]string{"synchronous_commit": "on", "idle_in_transaction_session_timeout": "30s", "lock_timeout": "30s"} {
				got, err := first(values[string](&tx.Reader, sqlf("SHOW "+name)))
				assert.NoError(t, err)
				assert.Equal(t, want, got, name)
			}
			return nil
		}))
	})
}

func TestAWriteLeavesConnectionsToAFormerPrimary(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s := open(t, url)
		demote := map[*dialect]string{postgresDialect: "SET default_transaction_read_only = on", mysqlDialect: "SET SESSION TRANSACTION READ ONLY"}[s.dialect]
		for _, write := range []func(context.Context) error{
			func(ctx context.Context) error { return s.Write(ctx, adding("a")) },
			func(ctx context.Context) error {
				assert.ErrorIs(t, s.AddJob(ctx, "job"), ErrReadOnly) // Its runner tries again.
				return s.AddJob(ctx, "job")
			},
		} {
			onEveryConnection(t, s, demote)
			assert.NoError(t, write(t.Context()))
		}
	})
}

func TestADatabaseThatStaysReadOnlyIsNamedAsTheCauseAndStillRead(t *testing.T) {
	eachServer(t, "postgres", func(t *testing.T, admin *ObjectStore, jdbc string) {
		require.NoError(t, admin.db.Exec("ALTER DATABASE "+path.Base(jdbc)+" SET default_transaction_read_only = on").Error)
		s := open(t, jdbc+"?user=postgres")
		assert.ErrorIs(t, s.Write(t.Context(), adding("a")), ErrReadOnly)
		assert.Empty(t, catalogNames(t, s))
	})
}

func TestADatabaseThatFlushesItsCommitsHasNoUnsafeSettings(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		unsafe, err := s.Latest(t.Context()).UnsafeSettings()
		require.NoError(t, err)
		assert.Empty(t, unsafe)
	})
}
