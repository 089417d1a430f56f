package e2e

import (
	"context"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// forIcebergCommits runs a test for each way to commit.
func forIcebergCommits(t *testing.T, test func(e *env, send func(*hms.Table) error)) {
	t.Parallel()
	t.Run("under a lock", func(t *testing.T) { each(t, func(e *env) { test(e, e.icebergWrite) }) })
	t.Run("conditional", func(t *testing.T) {
		each(t, func(e *env) {
			peer := e.connectToPeer()
			test(e, func(next *hms.Table) error { return e.icebergSwap(peer, next) })
		})
	})
}

// succeedsWithoutEffect asserts that a call leaves the table "t" as it is, and makes no event.
func (e *env) succeedsWithoutEffect(call func() error) {
	e.t.Helper()
	want := e.table("t")
	e.eventsOf(call)
	e.Equal(want, e.table("t"))
}

func TestIcebergReplayAfterLaterCommitsSucceedsAndChangesNothing(t *testing.T) {
	forIcebergCommits(t, func(e *env, send func(*hms.Table) error) {
		commit := e.icebergCommit(e.createIceberg(), "00002-a")
		delete(commit.Parameters, tableDDLTime)
		e.NoError(send(commit))
		for _, version := range []string{"00003-a", "00004-a", "00005-a"} {
			e.icebergAdvance(version)
			e.NoError(e.alterStored("t", func(t *hms.Table) { t.Owner = &version }))
			e.succeedsWithoutEffect(func() error { return send(commit) })
		}
	})
}

func TestIcebergReplayIsRecognisedAcrossRenames(t *testing.T) {
	forIcebergCommits(t, func(e *env, send func(*hms.Table) error) {
		base := e.createIceberg()
		commit := e.icebergCommit(base, "00002-a")
		e.NoError(send(commit))
		e.NoError(e.renameTo("t", "u"))
		e.create(e.newIceberg())
		e.NoError(e.DropTable(e.ctx, e.db, "t", false))
		e.NoError(e.renameTo("u", "t"))
		e.icebergAdvance("00003-a")
		e.succeedsWithoutEffect(func() error { return send(commit) })
	})
}

func TestIcebergConditionalReplayKeepsALaterAlterOrRepointing(t *testing.T) {
	each(t, func(e *env) {
		commit := e.icebergCommit(e.createIceberg(), "00002-a")
		e.NoError(e.icebergSwap(e.Client, commit))
		for _, later := range [][2]string{{"comment", "later"}, {"metadata_location", e.icebergFile("00007-z")}} {
			e.NoError(e.alterStored("t", func(t *hms.Table) { t.Parameters[later[0]] = later[1] }))
			e.succeedsWithoutEffect(func() error { return e.icebergSwap(e.Client, commit) })
		}
	})
}

// stallingDisk holds up the first look at a directory until its call has been cancelled and the test lets it go.
type stallingDisk struct {
	warehouse.Local
	once                        sync.Once
	stalled, cancelled, release chan struct{}
}

func (d *stallingDisk) Summarize(ctx context.Context, dir string, limit int) (warehouse.Summary, error) {
	d.once.Do(func() {
		close(d.stalled)
		context.AfterFunc(ctx, func() { close(d.cancelled) })
		<-d.release
	})
	return d.Local.Summarize(ctx, dir, limit)
}

func (e *env) await(what string, done <-chan struct{}) {
	e.t.Helper()
	select {
	case <-done:
	case <-time.After(time.Minute):
		e.FailNow(what + " did not happen")
	}
}

// abandon sends a request to a second server, and closes the connection while the request is stalled there.
// The function that it returns lets the request go on, and waits for its end.
func (e *env) abandon(database string, request func(*env) error) (finish func()) {
	disk := &stallingDisk{stalled: make(chan struct{}), cancelled: make(chan struct{}), release: make(chan struct{})}
	slow, err := server.Start(e.ctx, server.Options{Settings: storetest.Settings(database, config.Warehouse.Name, e.warehouse), Log: zap.NewNop(), Disk: disk})
	e.NoError(err)
	finish = sync.OnceFunc(func() {
		close(disk.release)
		e.NoError(slow.Stop())
	})
	e.t.Cleanup(finish)
	first, outcome := *e, make(chan error, 1)
	first.Client = e.dial(slow.URI())
	go func() { outcome <- request(&first) }()
	e.await("the stall", disk.stalled)
	e.NoError(first.Close())
	e.Error(<-outcome)
	e.await("the cancellation", disk.cancelled)
	return finish
}

func TestIcebergCommitWhoseConnectionHasClosedNeverLands(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		uri := serve(t, server.Options{Settings: storetest.Settings(url, config.Warehouse.Name, t.TempDir())})
		for _, send := range []func(*env, *hms.Table) error{
			(*env).icebergWrite, func(e *env, next *hms.Table) error { return e.icebergSwap(e.Client, next) },
		} {
			e := newEnv(t, &target{uri: uri})
			commit := e.icebergCommit(e.createIceberg(), "00002-a")
			attempt := func(e *env) error { return send(e, commit) }
			e.abandon(url, attempt)()
			e.icebergIsAt("00001-a")

			finish := e.abandon(url, attempt)
			e.NoError(attempt(e))
			e.NoError(send(e, e.icebergCommit(commit, "00003-a")))
			finish()
			e.icebergIsAt("00003-a")
		}
	})
}

func TestIcebergIsToldOfAConflictOnlyIfThatIsCertain(t *testing.T) {
	alone(t, map[*config.Setting]string{config.KeepEvents: "50ms"}, func(e *env) {
		old := e.icebergCommit(e.createIceberg(), "00002-a")
		e.NoError(e.icebergWrite(old))
		e.icebergAdvance("00003-a")
		e.Eventually(func() bool { return len(e.poll(hms.NotificationEventRequest{})) == 0 }, time.Minute, 20*time.Millisecond)

		for _, err := range []error{e.icebergWrite(old), e.icebergSwap(e.Client, old)} {
			fails[*hms.MetaException](e, err, "too long ago")
			e.NotContains(err.Error(), icebergConflict)
		}
		fails[*hms.MetaException](e, e.icebergSwap(e.Client, e.icebergCommit(old, "00003-rival")), icebergConflict)
		e.icebergIsAt("00003-a")
	})
}

func TestIcebergReplayOfACreateSucceeds(t *testing.T) {
	each(t, func(e *env) {
		table := e.newIceberg()
		table.Parameters["uuid"] = "1"
		e.create(table)
		for _, version := range []string{"00002-a", "00003-a", "00004-a"} {
			e.succeedsWithoutEffect(func() error { return e.connectToPeer().CreateTable(e.ctx, table) })
			e.icebergAdvance(version)
		}
		for key, other := range map[string]string{"uuid": "2", "metadata_location": e.icebergFile("00001-b")} {
			rival := e.newIceberg()
			rival.Parameters["uuid"] = "1"
			rival.Parameters[key] = other
			fails[*hms.AlreadyExistsException](e, e.CreateTable(e.ctx, rival))
		}
	})
}

// PyIceberg's register_table sends no uuid, and learns in no other way that the name is taken.
func TestIcebergTableCannotBeRegisteredTwice(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createIceberg()
		fails[*hms.AlreadyExistsException](e, e.CreateTable(e.ctx, e.newIceberg()))
	})
}
