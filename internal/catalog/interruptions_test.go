package catalog

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"metastore/internal/faultnet"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse/warehousetest"
	"metastore/thrift/hms"
)

// The tests of calls that lose their database, their client or their lease.

// eachLostCommit runs a test twice, with a connection that is cut before or after a commit. lose picks that by its number from then on.
func eachLostCommit(t *testing.T, test func(f *fixture, lose func(commit int32), lands bool)) {
	t.Parallel()
	for name, verdict := range map[string]faultnet.Verdict{"lost": faultnet.CutBefore, "made": faultnet.CutAfter} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, direct string) {
				proxy, url := storetest.Proxied(t, direct)
				f := newFixture(t, t.TempDir(), url)
				f.lease = time.Hour // No renewal comes in between.
				f.create("t", "")
				f.writeFile("w/t/a")
				test(f, func(commit int32) {
					var seen atomic.Int32
					proxy.Intercept(func(chunk []byte) faultnet.Verdict {
						if faultnet.IsCommit(chunk) && seen.Add(1) == commit {
							return verdict
						}
						return faultnet.Pass
					})
				}, verdict == faultnet.CutAfter)
				f.Empty(f.claims())
			})
		})
	}
}

func TestAMovesFilesFollowItsUnconfirmedCommits(t *testing.T) {
	for name, commit := range map[string]int32{"claim": 1, "end": 2} {
		t.Run(name, func(t *testing.T) {
			eachLostCommit(t, func(f *fixture, lose func(int32), lands bool) {
				lose(commit)
				f.Equal(lands && commit == 1, f.rename("t", "u") == nil)
				table := map[bool]string{false: "t", true: "u"}[lands]
				f.Equal([]string{table}, f.tables())
				f.Equal([]string{"w/" + table + "/a"}, f.files())
			})
		})
	}
}

func TestADropsFilesFollowItsUnconfirmedCommit(t *testing.T) {
	eachLostCommit(t, func(f *fixture, lose func(int32), lands bool) {
		lose(1)
		f.Equal(lands, f.drop("t") == nil)
		f.Equal(lands, len(f.tables()) == 0)
		f.Equal(lands, len(f.files()) == 0)
	})
}

func TestACreatesDirectoryFollowsItsUnconfirmedCommit(t *testing.T) {
	eachLostCommit(t, func(f *fixture, lose func(int32), lands bool) {
		lose(1)
		f.ErrorIs(f.CreateTable(f.ctx, testTable("u", ""), CreateOptions{}), store.ErrUnknownOutcome)
		exists, err := f.disk.Exists(f.ctx, f.root+"/w/u")
		f.NoError(err)
		f.Equal(lands, exists)
	})
}

func TestAClaimIsSettledAfterAnUnconfirmedTakeover(t *testing.T) {
	eachLostCommit(t, func(f *fixture, lose func(int32), lands bool) {
		f.crash(true, func() error { return f.rename("t", "u") })
		lose(2) // The first ends the lease.
		f.Equal(lands, f.recover() == nil)
		f.NoError(f.settleExpired())
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

// leaving returns a function by which the client of the next calls goes away, and one that brings another.
func (f *fixture) leaving() (leave, restore func()) {
	staying := f.ctx
	f.ctx, leave = context.WithCancel(staying)
	return leave, func() { f.ctx = staying }
}

func TestFileWorkIsFinishedAfterItsClientHasGone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		for _, call := range []func() error{
			func() error { return f.rename("t", "u") },
			func() error { return f.Truncate(f.ctx, named("u"), TruncateOptions{}) },
			func() error { return f.drop("u") },
		} {
			leave, restore := f.leaving()
			f.disk.hook = func(do func() error) error { leave(); return do() }
			f.NoError(call())
			restore()
			f.Empty(f.claims())
		}
		f.NoDirExists(f.root + "/w/u")
	})
}

func TestAnAddStopsMakingDirectoriesWhenItsClientHasGone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		leave, restore := f.leaving()
		f.disk.afterMakeDir = leave
		_, err := f.AddPartitions(f.ctx, named("t"), []*hms.Partition{{Values: []string{"1"}, Sd: testStorage("")}, {Values: []string{"2"}, Sd: testStorage("")}}, PartitionOptions{})
		restore()
		f.refused(err, Refused, "p=2: context canceled")
		f.NoDirExists(f.root + "/w/t/p=1")
	})
}

func TestWorkNoticesTheEndOfItsLeaseBeforeAnyTimer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, t.TempDir(), t.TempDir()+"/metastore.db")
	f.writeFile("t/a")
	cl := &claim{}
	cl.until.Store(time.Now().Add(time.Hour).UnixMilli())
	f.ErrorIs(f.holding(f.ctx, cl, func(ctx context.Context) error {
		cl.until.Store(0)
		return f.disk.Move(ctx, f.root+"/t", f.root+"/u")
	}), context.Canceled)
	f.Equal([]string{"t/a"}, f.files())
}

func TestAStalledDeleteSparesTheNextTableAtItsPath(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/old")
		f.disk.hook = func(do func() error) error {
			f.age()
			f.NoError(f.recover())
			f.writeFile("w/t/new")
			f.create("t", "")
			return do()
		}
		f.NoError(f.drop("t"))
		f.Equal([]string{"w/t/new"}, f.files())
	})
}

func TestAFirstDeleteTakesOnlyTheFilesFromBeforeItsDrop(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/old")
		f.disk.hook = func(do func() error) error { f.age(); f.writeFile("w/t/new"); return do() }
		f.NoError(f.drop("t"))
		f.Equal([]string{"w/t/new"}, f.files())
		f.Empty(f.claims())
	})
}

// skew rewrites the only claim as if its maker's clock differed from this one.
func (f *fixture) skew(by time.Duration) {
	row := f.claims()[0]
	cl, err := decodeClaim(row)
	f.NoError(err)
	cl.Made = cl.Made.Add(by)
	row.Body, err = json.Marshal(cl)
	f.NoError(err)
	f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error {
		if _, err := tx.DeleteClaim(row.Token, row.Holder); err != nil {
			return err
		}
		return tx.AddClaim(row)
	}))
}

func TestALateDeleteAllowsForTheClockOfTheServerThatDropped(t *testing.T) {
	for name, by := range map[string]time.Duration{"ahead": time.Hour, "behind": -time.Hour} {
		t.Run(name, func(t *testing.T) {
			eachBucket(t, func(f *bucketFixture) {
				f.s3.Deny("Delete")
				f.NoError(f.drop("t"))
				f.s3.Deny()
				f.skew(by)
				cl, err := loadClaim(f.store.Latest(f.ctx), f.claims()[0].Token)
				f.NoError(err)
				f.WithinDuration(time.Now(), cl.Made, 10*time.Minute)
			})
		})
	}
}

func TestAStoreThatHangsDelaysNoClaimElsewhere(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.s3.Deny("Delete")
		f.NoError(f.drop("t"))
		f.s3.Deny()
		f.create("local", f.root+"/local")
		f.disk.hook = failing
		f.NoError(f.drop("local"))
		ctx, stop := context.WithCancel(f.ctx)
		f.s3.Intercept(func(warehousetest.S3Request) *warehousetest.S3Error { <-ctx.Done(); return nil })
		ended := make(chan struct{})
		go func() { defer close(ended); f.Maintain(ctx) }()
		defer func() { stop(); <-ended }()
		f.Eventually(func() bool { return len(f.claims()) == 1 }, 15*time.Second, 10*time.Millisecond)
		f.NoDirExists(f.root + "/local")
	})
}
