package catalog

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

func TestAMoveStaysInItsClusterUnderAnyOfItsNames(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	move := &movement{From: placeOf(byService + "/t"), To: placeOf(byNameNode + "/u")}
	f.NoError(f.checkVacant(f.ctx, move))
	move.To = placeOf("hdfs://127.0.0.1:3" + f.root + "/u")
	f.refused(f.checkVacant(f.ctx, move), InvalidOperation, "different file systems")
}

func TestARemoteDirectoryIsMadeAgainIfARivalsDropRemovedIt(t *testing.T) {
	f, cluster, _ := onCluster(t)
	f.create("old", cluster+"/t")
	f.disk.afterMakeDir = func() { f.NoError(f.drop("old")) }
	f.create("t", cluster+"/t")
	f.DirExists(f.root + "/t")
}

func TestTheDirectoriesOfAFailedCallAreRemovedInWhateverOrderTheyWereMade(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.NoError(os.MkdirAll(f.root+"/w/a/b", 0o755))
		op := f.begin(f.ctx)
		op.made = []string{"file:" + f.root + "/w/a/b", "file:" + f.root + "/w/a"}
		op.removeUnused(errDisk)
		f.NoDirExists(f.root + "/w/a")
	})
}

func TestARefusalTellsAnUnknownSchemeFromALocationOutOfReach(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "gs://bucket/t")
		f.refused(f.drop("t"), Refused, "cannot reach gs locations")
		f.create("u", "hdfs:/t")
		f.refused(f.drop("u"), Refused, "no address")
	})
}

func (f *fixture) addNumbered(table string, count int) ([]*hms.Partition, error) {
	partitions := make([]*hms.Partition, count)
	for i := range partitions {
		partitions[i] = &hms.Partition{Values: []string{strconv.Itoa(i)}, Sd: testStorage("")}
	}
	return f.AddPartitions(f.ctx, named(table), partitions, PartitionOptions{})
}

func TestALargeAddMakesTheMissingDirectoriesAndCountsTheOthers(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		const count = 2*localRun + 1
		f.create("t", "", "p")
		for i := 0; i < count; i += 2 {
			f.writeFile(fmt.Sprintf("w/t/p=%d/a", i))
		}
		added, err := f.addNumbered("t", count)
		f.NoError(err)
		for i, p := range added {
			f.DirExists(fmt.Sprintf("%s/w/t/p=%d", f.root, i))
			f.Equal([]string{"1", ""}[i%2], p.Parameters[fileCount], i)
		}
	})
}

func TestAFileAmongExistingDirectoriesFailsAnAdd(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.writeFile("w/t/p=0/a")
		f.writeFile("w/t/p=1")
		_, err := f.addNumbered("t", 2)
		f.refused(err, Refused, "cannot make the directory")
	})
}

func TestEachDirectoryThatWasFoundIsMadeAgain(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		op, dirs := f.begin(f.ctx), []string{f.root + "/a", f.root + "/b"}
		for _, dir := range dirs {
			f.NoError(os.Mkdir(dir, 0o755))
			_, err := op.makeDir("file:"+dir, false)
			f.NoError(err)
			f.NoError(os.Remove(dir))
		}
		op.remakeFound()
		for _, dir := range dirs {
			f.DirExists(dir)
		}
	})
}

func TestAnAddListsEachExistingDirectoryOfABucketAboutOnce(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		const count = 100
		f.create("parted", "", "p")
		for i := range count {
			f.s3.Put(fmt.Sprintf("parted/p=%d/a", i), "data")
		}
		before := len(f.s3.Requests(""))
		_, err := f.addNumbered("parted", count)
		f.NoError(err)
		f.Less(len(f.s3.Requests(""))-before, count*3/2)
	})
}

func TestPartitionsThatShareALinkedParentAreKnownByItsTarget(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "a", "b")
		f.NoError(os.Mkdir(f.root+"/out", 0o755))
		f.NoError(os.Symlink(f.root+"/out", f.root+"/w/t/a=1"))
		table, err := findTable(f.store.Latest(f.ctx), named("t"))
		f.NoError(err)
		layout := newLayout(table)
		for name, want := range map[string]string{"a=1/b=1": "/out/b=1", "a=1/b=2": "/out/b=2", "a=2/b=1": "/w/t/a=2/b=1"} {
			f.Equal(warehouse.KeyOf(f.root+want), layout.keyInBase(warehouse.Join(table.Location(), name)))
		}
	})
}
