package catalog

import (
	"context"
	"errors"
	"testing"
	"time"

	"metastore/internal/store"
)

var errDisk = errors.New("the disk failed")

func failing(func() error) error { return errDisk }

func TestAFailedMoveChangesNothing(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.disk.hook = failing
		f.refused(f.rename("t", "u"), InvalidOperation, errDisk.Error())
		f.Equal([]string{"t"}, f.tables())
		f.Equal([]string{"w/t/a"}, f.files())
		f.Empty(f.claims())
	})
}

func TestAMoveWhoseCommitIsRefusedIsUndone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.disk.hook = func(do func() error) error {
			f.create("u", f.root+"/elsewhere")
			return do()
		}
		f.refused(f.rename("t", "u"), AlreadyExists, "already exists")
		f.Equal([]string{"w/t/a"}, f.files())
		f.Empty(f.claims())
	})
}

func TestAMoveThatLostItsClaimIsNotCommitted(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.disk.hook = func(do func() error) error { return errors.Join(do(), f.recover()) }
		f.refused(f.rename("t", "u"), InvalidOperation, "lost its claim")
		f.Equal([]string{"t"}, f.tables())
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestAMoveThatStalledPastItsClaimIsUndone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.disk.hook = func(do func() error) error { return errors.Join(f.recover(), do()) }
		f.refused(f.rename("t", "u"), InvalidOperation, "lost its claim")
		f.Equal([]string{"t"}, f.tables())
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestTheMoveOfADeadServerIsUndone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		for _, afterMove := range []bool{false, true} {
			f.crash(afterMove, func() error { return f.rename("t", "u") })
			f.NoError(f.recover())
			f.Equal([]string{"t"}, f.tables())
			f.Equal([]string{"w/t/a"}, f.files())
			f.Empty(f.claims())
		}
	})
}

func TestUndoingAMoveKeepsWhatWasWrittenToTheOldPlace(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.crash(true, func() error { return f.rename("t", "u") })
		f.writeFile("w/t/b")
		f.NoError(f.recover())
		f.Equal([]string{"w/t/a", "w/t/b"}, f.files())
		f.NoDirExists(f.root + "/w/u")
	})
}

func TestUndoingAMoveThatNeverBeganLeavesTheTargetsFiles(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(false, func() error { return f.rename("t", "u") })
		f.writeFile("w/u/foreign")
		f.NoError(f.recover())
		f.Equal([]string{"w/u/foreign"}, f.files())
	})
}

// waits checks that a call is still waiting at its deadline.
func (f *fixture) waits(call func() error) {
	patient := f.ctx
	hasty, cancel := context.WithTimeout(patient, 200*time.Millisecond)
	defer cancel()
	f.ctx = hasty
	f.Error(call())
	f.Error(hasty.Err(), "it gave up before its deadline")
	f.ctx = patient
}

func TestCallsWaitForAClaimOnTheirPaths(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.crash(true, func() error { return f.rename("t", "u", "p") })
		f.waits(func() error { return f.add("t", "1") })
		f.waits(func() error { return f.drop("t") })
		f.waits(func() error { return f.CreateTable(f.ctx, testTable("inside", f.root+"/w/u/x"), CreateOptions{}) })
		f.waits(func() error { return f.CreateTable(f.ctx, testTable("above", f.root), CreateOptions{}) })
		f.create("unrelated", "")
		f.NoError(f.recover())
		f.NoError(f.add("t", "1"))
	})
}

func TestTheLeaseOfSlowWorkIsRenewed(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.lease = 4 * time.Second
		f.disk.hook = func(do func() error) error {
			first := f.claims()[0].LeaseUntil
			f.Eventually(func() bool { return f.claims()[0].LeaseUntil > first }, time.Minute, 10*time.Millisecond)
			return do()
		}
		f.NoError(f.rename("t", "u"))
	})
}

func TestTheDeleteOfADeadServerIsFinished(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.age()
		f.crash(false, func() error { return f.drop("t") })
		f.Empty(f.tables())
		f.NoError(f.recover())
		f.Empty(f.files())
		f.Empty(f.claims())
	})
}

func TestANewTableDoesNotInheritTheFilesOfADeadServersDelete(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(false, func() error { return f.drop("t") })
		row := f.claims()[0]
		_, err := f.setLease(f.ctx, &claim{token: row.Token, holder: row.Holder}, 0)
		f.NoError(err)
		f.waits(func() error { return f.CreateTable(f.ctx, testTable("t", ""), CreateOptions{}) })
	})
}

func TestAFailedDeleteIsCountedAndTriedAgain(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.age()
		f.disk.hook = failing
		f.NoError(f.drop("t"))
		f.EqualValues(1, f.Counters()["failed_deletes"])
		f.Equal([]string{"w/t/a"}, f.files())
		f.NoError(f.settleExpired())
		f.Empty(f.files())
	})
}

func TestALateDeleteSparesFilesWrittenBeforeTheirTableIsCreated(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(true, func() error { return f.drop("t") })
		f.age()
		f.writeFile("w/t/new")
		f.NoError(f.recover())
		f.Equal([]string{"w/t/new"}, f.files())
	})
}

func TestAFailedTruncationIsReportedAndNotFinishedLater(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.age()
		f.disk.hook = failing
		f.refused(f.Truncate(f.ctx, named("t"), TruncateOptions{}), Refused, errDisk.Error())
		table, err := f.store.Latest(f.ctx).Table(named("t"))
		f.NoError(err)
		f.NotContains(table.Parameters, accuracyKey, "statistics must not vouch for an empty table")
		f.NoError(f.DropTable(f.ctx, named("t"), DropOptions{}))
		f.NoError(f.recover())
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestNoTransactionIsOpenDuringFileWork(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		for _, call := range []func() error{func() error { return f.rename("t", "u") }, func() error { return f.drop("u") }} {
			f.disk.hook = func(do func() error) error {
				return errors.Join(f.store.Write(f.ctx, func(*store.Tx) error { return nil }), do())
			}
			f.NoError(call())
			f.Nil(f.disk.hook)
		}
	})
}

func TestATruncationWhoseLeaseLapsesStopsAndFails(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.lease = -time.Second
		f.refused(f.Truncate(f.ctx, named("t"), TruncateOptions{}), Refused, "lost its claim")
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestFileWorkStopsWithItsLease(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		lost := &claim{}
		lost.until.Store(time.Now().Add(10 * time.Millisecond).UnixMilli())
		err := f.holding(f.ctx, lost, func(ctx context.Context) error {
			select {
			case <-ctx.Done():
			case <-time.After(time.Minute):
			}
			return context.Cause(ctx)
		})
		f.ErrorIs(err, errLostClaim)
	})
}

func TestARenameThatLostItsReplyIsUndone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/a")
		f.disk.hook = func(do func() error) error { f.NoError(do()); f.writeFile("w/t/b"); return errDisk }
		f.refused(f.rename("t", "u"), InvalidOperation, errDisk.Error())
		f.Equal([]string{"w/t/a", "w/t/b"}, f.files())
		f.Empty(f.claims())
	})
}

func TestFileWorkOutlastsTheLeaseThatItBeganWith(t *testing.T) {
	t.Parallel()
	f := newFixture(t, t.TempDir(), t.TempDir()+"/metastore.db")
	f.lease = 4 * time.Second
	cl := &claim{Deletes: []deletion{{place: placeOf(f.root + "/t")}}}
	f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error { return f.recordClaim(tx, cl) }))
	f.NoError(f.holding(f.ctx, cl, func(ctx context.Context) error {
		time.Sleep(cl.remaining() + 100*time.Millisecond)
		return ctx.Err()
	}))
}

func TestAClaimIsSettledInItsCallersName(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		for _, call := range []func() error{func() error { return f.rename("t", "u") }, func() error { return f.drop("t") }} {
			f.crash(true, call)
			f.disk.user, f.disk.hook = "", func(do func() error) error { return do() }
			f.NoError(f.recover())
			f.Equal("ann", f.disk.user)
		}
	})
}

func TestALateDeleteSparesAnEmptyParentThatATableHasTaken(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "a", "b")
		_, err := f.AppendPartition(f.ctx, named("t"), PartitionRef{Name: "a=1/b=1"}, Counting{})
		f.NoError(err)
		f.disk.hook = func(do func() error) error { f.NoError(do()); return errDisk }
		f.NoError(f.DropPartition(f.ctx, named("t"), PartitionRef{Name: "a=1/b=1"}, DropPartitionOptions{DeleteData: true}))
		f.create("inside", f.root+"/w/t/a=1")
		f.NoError(f.recover())
		f.DirExists(f.root + "/w/t/a=1")
	})
}

func TestAClaimHoldsUnderEachNameOfItsCluster(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	f.create("t", byService+"/t")
	f.crash(false, func() error { return f.drop("t") })
	f.waits(func() error { return f.CreateTable(f.ctx, testTable("t", byNameNode+"/t"), CreateOptions{}) })
}
