package catalog

import (
	"testing"

	"metastore/internal/warehouse"
)

// failDrop drops the table t with its file old, which stays.
func (f *fixture) failDrop() {
	f.create("t", "")
	f.writeFile("w/t/old")
	f.disk.hook = failing
	f.NoError(f.drop("t"))
}

func TestACreateFirstDeletesTheOldFilesAtItsPath(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.failDrop()
		f.writeFile("w/t/new")
		f.create("t", "")
		f.Equal([]string{"w/t/new"}, f.files())
		f.Empty(f.claims())
	})
}

func TestACreateIsRefusedWhileTheOldFilesCannotBeDeleted(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.failDrop()
		f.disk.hook = failing
		f.refused(f.CreateTable(f.ctx, testTable("t", ""), CreateOptions{}), Refused, errDisk.Error())
		f.Empty(f.tables())
	})
}

func TestACreateGoesOnIfTheOldFilesAreSetAside(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.failDrop()
		f.writeFile("w/t/new")
		f.disk.hook = func(do func() error) error { f.ErrorIs(do(), warehouse.ErrChanged); return warehouse.ErrSetAside }
		f.create("t", "")
		f.Equal([]string{"w/t/new"}, f.files())
	})
}

func TestAnAddDeletesTheOldFilesOfItsOwnPartitionOnly(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		for _, value := range []string{"1", "2"} {
			f.NoError(f.add("t", value))
			f.writeFile("w/t/p=" + value + "/old")
		}
		f.crash(false, func() error { return f.dropNamed("t", false, "p=1", "p=2") })
		row := f.claims()[0]
		f.NoError(f.release(f.ctx, &claim{token: row.Token, holder: row.Holder}, errDisk))
		f.NoError(f.add("t", "1"))
		f.Equal([]string{"w/t/p=2/old"}, f.files())
		f.writeFile("w/t/p=1/new")
		f.NoError(f.recover())
		f.Equal([]string{"w/t/p=1/new"}, f.files())
	})
}

func TestARenameTakesNoDroppedPartitionsFilesAlong(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.NoError(f.add("t", "1"))
		f.writeFile("w/t/p=1/old")
		f.disk.hook = failing
		f.NoError(f.dropNamed("t", false, "p=1"))
		f.NoError(f.rename("t", "u", "p"))
		f.Empty(f.files())
	})
}

func TestARenameOntoAFailedDeleteFinishesIt(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.failDrop()
		f.create("u", "")
		f.writeFile("w/u/a")
		f.NoError(f.rename("u", "t"))
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestACreateFirstDeletesTheCopiesOfAFailedRename(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.s3.Deny("Delete")
		f.copier.copying.hook = func(do func() error) error { f.NoError(do()); return errDisk }
		f.Error(f.rename("t", "u"))
		f.s3.Deny()
		f.create("u", "")
		f.Equal([]string{"t/", "t/a", "t/b", "u/"}, f.s3.Tree())
	})
}

func TestOriginalsAreDeletedBeforeTheirCopiesMoveOn(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.copier.deleting.hook = failing
		f.NoError(f.rename("t", "u"))
		f.NoError(f.rename("u", "v"))
		f.ends("v", "v/", "v/a", "v/b")
	})
}

func TestADropWaitsUntilTheOriginalsOfItsFilesAreDeleted(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.deleting
		f.crash(false, func() error { return f.rename("t", "u") })
		f.waits(func() error { return f.drop("u") })
	})
}

func TestARelocationWaitsForAClaimUnderAnotherNameOfItsCluster(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	f.create("t", byService+"/t")
	f.crash(false, func() error { return f.drop("t") })
	f.create("u", byNameNode+"/u")
	f.waits(func() error { _, err := f.Relocate(f.ctx, f.relocation(byNameNode+"/u", byNameNode+"/t")); return err })
}

func TestDiscoverySeesAClaimUnderEachNameOfItsCluster(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	f.create("t", byService+"/t")
	f.crash(false, func() error { return f.drop("t") })
	dirs, err := f.unsettledDirs(f.store.Latest(f.ctx))
	f.NoError(err)
	f.Contains(dirs, warehouse.KeyOf(byNameNode+"/t"))
}
