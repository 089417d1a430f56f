package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/faultnet"
	"metastore/internal/store/storetest"
)

// takePool returns every connection that the pool may have.
func takePool(t *testing.T, s *ObjectStore) []*sql.Conn {
	return takeConnections(t, s, s.pool.Stats().MaxOpenConnections)
}

func takeConnections(t *testing.T, s *ObjectStore, count int) (conns []*sql.Conn) {
	for range count {
		conn, err := s.pool.Conn(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		conns = append(conns, conn)
	}
	return conns
}

func onEveryConnection(t *testing.T, s *ObjectStore, statement string) {
	for range 2 { // pgx checks a connection at its first reuse.
		for _, conn := range takePool(t, s) {
			_, err := conn.ExecContext(t.Context(), statement)
			require.NoError(t, err)
			require.NoError(t, conn.Close())
		}
	}
}

func openImpatient(t *testing.T, url string) *ObjectStore {
	s, err := Open(t.Context(), storetest.Settings(url, config.DatabaseTimeout.Name, "1s"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// manyCalls starts more reads and writes than the pool and a group hold.
func manyCalls(t *testing.T, s *ObjectStore) (outcomes []<-chan error) {
	for i := range 2 * maxGroup {
		read := make(chan error, 1)
		go func() { read <- s.Read(t.Context(), func(r *Reader) error { _, err := r.UUID(); return err }) }()
		outcomes = append(outcomes, read, later(t.Context(), s, adding(strconv.Itoa(i))))
	}
	return outcomes
}

func TestAnOutageFailsEveryCallAndEndsByItself(t *testing.T) {
	for name, outage := range map[string]func(p *faultnet.Proxy, on bool){
		"refused":            func(p *faultnet.Proxy, on bool) { p.Refuse(on); p.Cut() },
		"silent":             (*faultnet.Proxy).Stall,
		"reset, then silent": func(p *faultnet.Proxy, on bool) { p.Stall(on); p.Cut() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Each(t, func(t *testing.T, direct string) {
				proxy, url := storetest.Proxied(t, direct)
				s := openImpatient(t, url)
				onEveryConnection(t, s, "SELECT 1")
				outage(proxy, true)
				for _, outcome := range manyCalls(t, s) {
					err := await(t, outcome)
					require.ErrorIs(t, err, ErrDatabase)
					require.NotErrorIs(t, err, ErrUnknownOutcome)
				}
				assert.ErrorIs(t, s.Ready(t.Context()), ErrDatabase)
				// The pool would hand the failure of a late attempt to the next call.
				require.Eventually(t, func() bool { return s.pool.Stats().InUse == 0 }, time.Minute, time.Millisecond)

				outage(proxy, false)
				require.Eventually(t, func() bool { return s.Ready(t.Context()) == nil }, time.Minute, time.Millisecond)
				assert.Empty(t, catalogNames(t, s))
				for _, outcome := range manyCalls(t, s) {
					require.NoError(t, await(t, outcome))
				}
			})
		})
	}
}

func TestNoCallFailsForAConnectionThatEndedWhileItWasIdle(t *testing.T) {
	eachProxied(t, func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy) {
		onEveryConnection(t, s, "SELECT 1")
		proxy.Cut()
		for i := range s.source.connections {
			require.Len(t, catalogNames(t, s), i)
			require.NoError(t, s.Write(t.Context(), adding(strconv.Itoa(i))))
		}
	})
}

func TestASilenceAtTheCommitLeavesItsOutcomeUnknown(t *testing.T) {
	storetest.Each(t, func(t *testing.T, direct string) {
		proxy, url := storetest.Proxied(t, direct)
		s := openImpatient(t, url)
		proxy.Intercept(func(chunk []byte) faultnet.Verdict {
			if faultnet.IsCommit(chunk) {
				proxy.Stall(true)
			}
			return faultnet.Pass
		})
		assert.ErrorIs(t, await(t, later(t.Context(), s, adding("a"))), ErrUnknownOutcome)
	})
}

func TestASlowStatementIsNoOutageEvenIfNewConnectionsAreRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, direct string) {
		proxy, url := storetest.Proxied(t, direct)
		s := openImpatient(t, url)
		proxy.Refuse(true)
		s.watch.outdated.Store(true)
		assert.NoError(t, s.db.Exec(map[*dialect]string{postgresDialect: "SELECT pg_sleep(2)", mysqlDialect: "DO SLEEP(2)"}[s.dialect]).Error)
	})
}

func TestAProcessThatWasFrozenDuringAPingDoesNotBlameTheDatabase(t *testing.T) {
	inOwnProcess(t, func(func(uint64) func()) {
		w := newWatch(source{sockets: &sockets{}, patience: time.Second})
		w.conn = pinger{ping: func() error {
			err := exec.CommandContext(t.Context(), "sh", "-c", "sleep 0.1; kill -STOP $PPID; sleep 1.2; kill -CONT $PPID").Run()
			time.Sleep(10 * time.Millisecond) // Timers that are due go first.
			return err
		}}
		before := w.current()
		w.awaitAnswer(t.Context())
		assert.NoError(t, context.Cause(before))
	})
}

type pinger struct {
	driver.Conn
	ping func() error
}

func (p pinger) Ping(context.Context) error { return p.ping() }

func TestAStoreWhoseConnectionsAreAllTakenIsReady(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		takePool(t, s)
		assert.NoError(t, s.Ready(t.Context()))
	})
}

func TestAStoreIsNotReadyWhileItsPingIsUnanswered(t *testing.T) {
	eachProxied(t, func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy) {
		proxy.Stall(true)
		ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
		defer cancel()
		assert.ErrorIs(t, s.Ready(ctx), ErrDatabase)
	})
}
