package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

func (f *fixture) get(name string) error {
	_, err := f.GetTable(f.ctx, named(name), TableReader{})
	return err
}

func (f *fixture) getPartition(table, name string) error {
	_, err := f.GetPartition(f.ctx, named(table), PartitionRef{Name: name})
	return err
}

func (f *fixture) dropNamed(table string, ifExists bool, names ...string) error {
	_, err := f.DropPartitions(f.ctx, named(table), names, DropPartitionOptions{DeleteData: true, IfExists: ifExists})
	return err
}

func TestATableIsNotReportedMissingUntilItsFilesAreGone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(false, func() error { return f.drop("t") })
		f.waits(func() error { return f.drop("t") })
		f.waits(func() error { return f.get("t") })
		f.refused(f.get("other"), NotFound, "not found")
		f.NoError(f.recover())
		f.refused(f.get("t"), NotFound, "not found")
	})
}

func TestTheTablesOfADroppedDatabaseAreNotReportedMissingUntilItsFilesAreGone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		table := testTable("t", "")
		table.DbName = "db"
		name := NameTable(NameDatabase("", "db"), "t")
		f.NoError(f.CreateDatabase(f.ctx, &hms.Database{Name: "db"}, Hive2))
		f.NoError(f.CreateTable(f.ctx, table, CreateOptions{}))
		f.crash(false, func() error {
			return f.DropDatabase(f.ctx, name.DatabaseName, DropOptions{DeleteData: true, Cascade: true})
		})
		f.waits(func() error { _, err := f.GetTable(f.ctx, name, TableReader{}); return err })
	})
}

func TestAPartitionIsNotReportedMissingUntilItsFilesAreGone(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.remoteDoubt = time.Hour
		f.create("t", "", "p")
		f.NoError(f.add("t", "1"))
		f.crash(false, func() error { return f.dropNamed("t", false, "p=1") })
		f.waits(func() error { return f.dropNamed("t", false, "p=1") })
		f.waits(func() error { return f.dropNamed("t", true, "p=1") })
		f.waits(func() error { return f.getPartition("t", "p=1") })
		f.NoError(f.get("t"))
		f.remoteDoubt = 0
		f.refused(f.getPartition("t", "p=1"), NotFound, "p=1")
	})
}

func TestNeitherNameOfAHalfMovedTableIsServed(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(true, func() error { return f.rename("t", "u") })
		f.waits(func() error { return f.get("t") })
		f.waits(func() error { return f.get("u") })
		f.NoError(f.recover())
		f.NoError(f.get("t"))
	})
}

func TestAHalfMovedPartitionIsNotServed(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.NoError(f.add("t", "1"))
		f.crash(true, func() error {
			return f.RenamePartition(f.ctx, named("t"), []string{"1"}, &hms.Partition{Values: []string{"2"}, Sd: testStorage("")})
		})
		f.waits(func() error { return f.getPartition("t", "p=1") })
	})
}

func TestAMoveThatHasEndedLeavesNoMarkOnItsTable(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.disk.hook = failing
		f.Error(f.rename("t", "u"))
		f.NoError(f.rename("t", "u"))
		table, err := findTable(f.store.Latest(f.ctx), named("u"))
		f.NoError(err)
		f.False(table.Moving)
	})
}

func TestATableIsServedWhileItIsCopied(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.copying
		f.crash(true, func() error { return f.rename("t", "u") })
		f.NoError(f.get("t"))
	})
}

func TestAFailedDeleteBindsUntilNewFilesCanBeToldFromOld(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.remoteDoubt = 300 * time.Millisecond
		f.s3.Deny("Delete")
		began := time.Now()
		f.NoError(f.drop("t"))
		f.GreaterOrEqual(time.Since(began), f.remoteDoubt)
	})
}

// dieInDelete runs a drop whose server dies before it deletes anything.
func (f *bucketFixture) dieInDelete(drop func() error) {
	f.remoteDoubt, f.disk = time.Hour, &f.copier.deleting
	f.crash(false, drop)
}

func (f *fixture) readEvents() error {
	_, err := f.Events(f.ctx, EventQuery{}, 0)
	return err
}

func TestNoListShowsATableGoneWhileItsDeleteCouldTakeNewFiles(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.create("stays", "")
		f.dieInDelete(func() error { return f.drop("t") })
		byName := func(name string) error {
			_, err := f.EncodedTables(f.ctx, testDB, TableSelection{Names: []string{name}})
			return err
		}
		reads := []func() error{
			func() error { _, err := f.TableNames(f.ctx, testDB, TableSelection{}); return err },
			func() error { _, err := f.TableNamesByFilter(f.ctx, testDB, "", -1); return err },
			func() error { return f.EachTable(f.ctx, testDB, TableSelection{}, func(*hms.Table) {}) },
			func() error { return byName("t") },
			f.readEvents,
		}
		for _, read := range reads {
			f.waits(read)
		}
		f.NoError(byName("stays"))
		_, err := f.TableNames(f.ctx, NameDatabase("", "other"), TableSelection{})
		f.NoError(err)
		f.remoteDoubt = 0
		for _, read := range reads {
			f.NoError(read())
		}
	})
}

// A local delete takes the whole directory at first, without a look at the times of its files.
func TestNoListShowsALocalTableOrPartitionGoneBeforeItsFiles(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.remoteDoubt = time.Hour
		f.create("p", "", "k")
		f.NoError(f.add("p", "1"))
		f.crash(false, func() error { return f.dropNamed("p", false, "k=1") })
		f.create("t", "")
		f.crash(false, func() error { return f.drop("t") })
		for range 2 { // The second time, the lists are remembered.
			f.waits(func() error { _, err := f.NameList(f.ctx, named("p"), Selection{}); return err })
			f.waits(func() error { _, err := f.TableNames(f.ctx, testDB, TableSelection{}); return err })
		}
	})
}

func TestNoListShowsAPartitionGoneWhileItsDeleteCouldTakeNewFiles(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.create("p", "", "k")
		f.NoError(f.add("p", "1"))
		f.dieInDelete(func() error { return f.dropNamed("p", false, "k=1") })
		f.waits(func() error { _, err := f.PartitionNames(f.ctx, named("p"), Selection{}); return err })
		f.waits(f.readEvents)
		f.Equal([]string{"p", "t"}, f.tables())
	})
}

func TestAReaderThatGivesUpOnAMoveIsToldItsPaths(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(true, func() error { return f.rename("t", "u") })
		f.lease = time.Millisecond
		f.refused(f.get("t"), Refused, "/w/t to file:"+f.root+"/w/u")
	})
}

func TestAMoveWhoseClaimWasDeletedByHandHoldsUpNoReader(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.crash(false, func() error { return f.rename("t", "u") })
		row := f.claims()[0]
		f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error { _, err := tx.DeleteClaim(row.Token, row.Holder); return err }))
		f.NoError(f.get("t"))
		f.NoError(f.rename("t", "u"))
	})
}

func TestAnUndoThatHasLongFailedIsStillTriedOften(t *testing.T) {
	c := &Catalog{lease: time.Second}
	assert.Less(t, c.pauseAfterFailure(&claim{Move: &movement{}, Made: time.Now().Add(-time.Hour)}), c.lease)
}
