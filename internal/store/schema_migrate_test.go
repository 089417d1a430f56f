package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	neturl "net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/migrations"
)

// addMigration gives the program one more, for the length of a test.
func addMigration(t *testing.T, d *dialect, statements string) {
	released := migrations.Files
	t.Cleanup(func() { migrations.Files = released })
	files := fstest.MapFS{}
	for _, d := range []*dialect{sqliteDialect, d} {
		for _, script := range d.scripts() {
			data, err := fs.ReadFile(released, script)
			require.NoError(t, err)
			files[script] = &fstest.MapFile{Data: data}
		}
		files[d.folder+"/00002_later.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statements)}
	}
	migrations.Files = files
}

func upgrade(ctx context.Context, url string) error {
	schema, err := ReadSchema(ctx, storetest.Settings(url))
	if err != nil {
		return err
	}
	return schema.Migrate(ctx, Migration{To: LatestVersion()})
}

func eachLockingEngine(t *testing.T, test func(t *testing.T, url string)) {
	storetest.Each(t, func(t *testing.T, url string) {
		if !strings.Contains(url, "://") {
			t.Skip("SQLite has no server")
		}
		test(t, url)
	})
}

const countRun = "UPDATE ms_state SET last_id = last_id + 1;\n"

func requireOneRun(t *testing.T, url string) {
	runs, err := values[int](open(t, url).Latest(t.Context()), sqlf("SELECT last_id FROM ms_state"))
	require.NoError(t, err)
	require.Equal(t, []int{1}, runs)
}

func TestAMigrationThatOutlastsTheIdleTimeoutRunsOnce(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		d := open(t, url).dialect
		defer func(limit time.Duration) { stalledAfter = limit }(stalledAfter)
		stalledAfter = 2 * time.Second
		addMigration(t, d, map[*dialect]string{postgresDialect: "SELECT pg_sleep(3);\n", mysqlDialect: "DO SLEEP(3);\n"}[d]+countRun)
		var upgrades sync.WaitGroup
		for range 3 {
			upgrades.Go(func() { assert.NoError(t, upgrade(t.Context(), url)) })
		}
		upgrades.Wait()
		requireOneRun(t, url)
	})
}

// interrupted calls a rival when the later migration is read, which is after goose has found it pending.
type interrupted struct {
	fs.FS
	rival  func()
	called atomic.Bool
}

func (f *interrupted) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, "later.sql") && f.called.CompareAndSwap(false, true) {
		f.rival()
	}
	return f.FS.Open(name)
}

func TestTheLoserOfARaceOnSQLiteDoesNotMigrateAgain(t *testing.T) {
	url := t.TempDir() + "/metastore.db"
	addMigration(t, open(t, url).dialect, countRun)
	files := &interrupted{FS: migrations.Files, rival: func() { assert.NoError(t, upgrade(t.Context(), url)) }}
	migrations.Files = files
	require.NoError(t, upgrade(t.Context(), url))
	require.True(t, files.called.Load())
	requireOneRun(t, url)
}

func TestAStartOnACurrentSchemaNeedsNoLockAndNoRightToWrite(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s := open(t, url)
		address, err := neturl.Parse(url)
		require.NoError(t, err)
		user := "reader_" + strings.ToLower(rand.Text()[:12])
		address.User = neturl.User(user)
		objects := map[*dialect]string{postgresDialect: "ALL TABLES IN SCHEMA public", mysqlDialect: "*"}[s.dialect]
		require.NoError(t, s.db.Exec("CREATE USER "+user).Error)
		t.Cleanup(func() {
			assert.NoError(t, s.db.Exec("REVOKE SELECT ON "+objects+" FROM "+user).Error)
			assert.NoError(t, s.db.Exec("DROP USER "+user).Error)
		})
		require.NoError(t, s.db.Exec("GRANT SELECT ON "+objects+" TO "+user).Error)
		holder, err := s.pool.Conn(t.Context())
		require.NoError(t, err)
		defer holder.Close()
		require.NoError(t, schemaLock{s.dialect}.SessionLock(t.Context(), holder))
		open(t, address.String())
	})
}

// dying returns a URL whose connections all end for good once the client has sent a number of messages.
func dying(t *testing.T, url string, messages int64) (_ string, died func() bool) {
	address, err := neturl.Parse(url)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	alive, die := context.WithCancel(t.Context())
	context.AfterFunc(alive, func() { _ = listener.Close() })
	var sent atomic.Int64
	forward := func(client net.Conn, to string) {
		defer client.Close()
		server, err := new(net.Dialer).DialContext(alive, "tcp", to)
		if err != nil {
			return
		}
		defer server.Close()
		context.AfterFunc(alive, func() { _ = client.Close() })
		go func() { _, _ = io.Copy(client, server) }()
		for buffer := make([]byte, 1<<16); err == nil && alive.Err() == nil; {
			var n int
			if n, err = client.Read(buffer); err == nil && sent.Add(1) >= messages {
				die()
			}
			_, _ = server.Write(buffer[:n])
		}
	}
	go func(to string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client, to)
		}
	}(address.Host)
	address.Host = listener.Addr().String()
	return address.String(), func() bool { return alive.Err() != nil }
}

// shortenFirstMigration ends it after ms_catalogs, as the statements that follow are all alike. It follows addMigration.
func shortenFirstMigration(t *testing.T, d *dialect) {
	file := migrations.Files.(fstest.MapFS)[d.scripts()[0]]
	start, _, found := bytes.Cut(file.Data, []byte("CREATE TABLE IF NOT EXISTS ms_databases"))
	require.True(t, found)
	file.Data = start
}

// MySQL keeps the tables of a migration that was cut off.
func TestTheWholeFirstMigrationCanBeRepeated(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, url string) {
		s := open(t, url)
		require.NoError(t, s.db.Exec("UPDATE ms_state SET uuid = ''").Error)
		require.NoError(t, s.db.Exec("DELETE FROM ms_migrations WHERE version_id > 0").Error)
		version, err := open(t, url).Latest(t.Context()).appliedVersion()
		require.NoError(t, err)
		assert.Equal(t, LatestVersion(), version)
	})
}

// The second migration puts a stop between two among the cases. The last statement may still be running at the next start.
func TestAStartSucceedsWhereverTheLastOneWasCutOff(t *testing.T) {
	for _, engine := range storetest.Engines() {
		d := map[string]*dialect{"postgres": postgresDialect, "mysql": mysqlDialect, "mariadb": mysqlDialect}[engine.Name]
		if d == nil {
			continue
		}
		t.Run(engine.Name, func(t *testing.T) {
			addMigration(t, d, "CREATE TABLE IF NOT EXISTS ms_later (id INTEGER);\n")
			shortenFirstMigration(t, d)
			messages := int64(1)
			for cutAndRestart(t, engine, messages) {
				messages++
			}
			require.Greater(t, messages, int64(30))
		})
	}
}

func cutAndRestart(t *testing.T, engine storetest.Engine, messages int64) (wasCut bool) {
	url, remove, err := engine.Create()
	require.NoError(t, err)
	defer func() { require.NoError(t, remove()) }()
	cutURL, died := dying(t, url, messages)
	if first, err := Open(t.Context(), storetest.Settings(cutURL)); err == nil {
		_ = first.Close()
	}
	s, err := Open(t.Context(), storetest.Settings(url))
	require.NoError(t, err, "after %d messages", messages)
	schema, err := s.schema(t.Context())
	require.NoError(t, errors.Join(err, schema.Check(), s.db.Exec("SELECT * FROM ms_later, ms_catalogs").Error, s.Close()))
	return died()
}
