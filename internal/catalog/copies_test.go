package catalog

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/internal/warehouse/warehousetest"
	"metastore/thrift/hms"
)

// The tests of moves and deletes on a store that cannot rename.

// faultyCopier calls the disk's hook around a copy, or around the delete of what it leaves over.
type faultyCopier struct {
	warehouse.Copier
	copying, deleting faultyDisk

	mu      sync.Mutex
	emptied []string // what RemoveIfEmpty was asked about, below the warehouse
}

func (c *faultyCopier) RemoveIfEmpty(ctx context.Context, dir string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emptied = append(c.emptied, dir[strings.Index(dir, "/root")+len("/root"):])
	return c.Copier.RemoveIfEmpty(ctx, dir)
}

func (c *faultyCopier) Move(ctx context.Context, from, to string) error {
	return c.copying.around(ctx, func() error { return c.Copier.Move(ctx, from, to) })
}

func (c *faultyCopier) Delete(ctx context.Context, deletion warehouse.Deletion) error {
	return c.deleting.around(ctx, func() error { return c.Copier.Delete(ctx, deletion) })
}

func (c *faultyCopier) DeleteOriginals(ctx context.Context, originals warehouse.Deletion, to string) error {
	return c.deleting.around(ctx, func() error { return c.Copier.DeleteOriginals(ctx, originals, to) })
}

func (c *faultyCopier) DeleteCopies(ctx context.Context, copies warehouse.Deletion, from string) error {
	return c.deleting.around(ctx, func() error { return c.Copier.DeleteCopies(ctx, copies, from) })
}

type bucketFixture struct {
	*fixture
	s3     *warehousetest.S3Mock
	copier *faultyCopier
}

// eachBucket runs a test on a warehouse in S3 with the table t, whose files a and b are a minute old.
func eachBucket(t *testing.T, test func(f *bucketFixture), settings ...string) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		s3 := warehousetest.NewS3Mock(t)
		f := &bucketFixture{fixture: newFixture(t, t.TempDir(), url, slices.Concat(s3.Settings, settings, []string{config.Warehouse.Name, s3.Root})...), s3: s3}
		f.copier = &faultyCopier{Copier: f.warehouse.FileSystems["s3a"].(warehouse.Copier)}
		f.warehouse.FileSystems["s3a"] = f.copier
		f.remoteDoubt = 0
		f.create("t", "")
		s3.Put("t/a", "data")
		s3.Put("t/b", "data")
		s3.Advance(time.Minute)
		test(f)
	})
}

func (f *bucketFixture) ends(table string, paths ...string) {
	f.Equal([]string{table}, f.tables())
	f.Equal(paths, f.s3.Tree())
	f.Empty(f.claims())
}

// putLater writes a file once the only claim is so old that a delete cannot mistake it.
func (f *bucketFixture) putLater(path string) {
	time.Sleep(warehouse.RemoteDoubt - f.claims()[0].Age)
	f.s3.Put(path, "anew")
}

func TestACopyThatFailsHalfwayIsUndone(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.s3.Intercept(func(r warehousetest.S3Request) *warehousetest.S3Error {
			if r.Action == "CopyObject" && strings.HasSuffix(r.Key, "/b") {
				return warehousetest.AccessDenied
			}
			return nil
		})
		f.refused(f.rename("t", "u"), InvalidOperation, "AccessDenied")
		f.ends("t", "t/", "t/a", "t/b")
	})
}

func TestTheCopyOfADeadServerIsUndone(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.copying
		f.crash(true, func() error { return f.rename("t", "u") })
		f.Equal([]string{"t/", "t/a", "t/b", "u/", "u/a", "u/b"}, f.s3.Tree())
		f.NoError(f.recover())
		f.ends("t", "t/", "t/a", "t/b")
	})
}

func TestTheOriginalsOfADeadServerAreDeletedButNoNewFile(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.deleting
		f.crash(false, func() error { return f.rename("t", "u") })
		f.putLater("t/b")
		f.NoError(f.recover())
		f.ends("u", "t/", "t/b", "u/", "u/a", "u/b")
	})
}

func TestAFileThatMissedTheCopyIsNotDeleted(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.copier.deleting.hook = func(do func() error) error {
			f.s3.Put("t/late", "data")
			return do()
		}
		f.NoError(f.rename("t", "u"))
		f.ends("u", "t/", "t/late", "u/", "u/a", "u/b")
		f.EqualValues(1, f.Counters()["blocked_deletes"])
	})
}

func TestCopiesThatCannotBeDeletedDoNotHoldUpTheTable(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.s3.Deny("Delete")
		f.copier.copying.hook = func(do func() error) error { f.NoError(do()); return errDisk }
		f.refused(f.rename("t", "u"), InvalidOperation, errDisk.Error())
		f.create("inside", f.s3.Root+"/t/inside")
		f.NoError(f.DropTable(f.ctx, named("inside"), DropOptions{}))
		f.s3.Deny()
		f.s3.Advance(time.Minute)
		f.NoError(f.recover())
		f.ends("t", "t/", "t/a", "t/b", "t/inside/")
	})
}

func TestARefusedDeleteIsCountedAndRetried(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.create("stays", "")
		f.s3.Deny("Delete")
		f.NoError(f.drop("t"))
		f.EqualValues(1, f.Counters()["failed_deletes"])
		f.s3.Deny()
		f.putLater("t/b") // as an engine writes before it creates a table
		f.NoError(f.recover())
		f.ends("stays", "stays/", "t/", "t/b")
	})
}

// A marker that cannot be deleted holds up no create.
func TestARetriedDeleteSparesANewTableAtThePath(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.create("u", "")
		f.s3.Deny("Delete")
		f.NoError(f.drop("u"))
		f.create("u", "")
		f.s3.Put("u/new", "data")
		f.s3.Deny()
		f.NoError(f.recover())
		f.Equal([]string{"t/", "t/a", "t/b", "u/", "u/new"}, f.s3.Tree())
	})
}

func TestNoTableIsCreatedOverFilesThatTheStoreRefusesToDelete(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.s3.Deny("Delete")
		f.NoError(f.drop("t"))
		f.refused(f.CreateTable(f.ctx, testTable("t", ""), CreateOptions{}), Refused, "AccessDenied")
		f.s3.Deny()
		f.create("t", "")
		f.ends("t", "t/")
	})
}

func TestARenameThatIsSentAgainWaitsForTheFirst(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.copying
		f.crash(true, func() error { return f.rename("t", "u") })
		f.waits(func() error { return f.rename("t", "u") })
		f.NoError(f.recover())
		f.NoError(f.rename("t", "u"))
		f.ends("u", "u/", "u/a", "u/b")
	})
}

func TestALateDeleteOfCopiesSparesThoseOfTheNextRename(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.copier.copying.hook = func(func() error) error { f.s3.Deny("List"); return errDisk }
		f.Error(f.rename("t", "u"))
		f.s3.Deny()
		f.copier.copying.hook = func(do func() error) error {
			f.NoError(do())
			return f.settleExpired()
		}
		f.NoError(f.rename("t", "u"))
		f.NoError(f.recover())
		f.ends("u", "u/", "u/a", "u/b")
	})
}

func TestTheParentOfManyDroppedPartitionsIsRemovedOnce(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.NoError(f.drop("t"))
		f.create("t", "", "a", "b", "c")
		names := []string{"a=1/b=1/c=1", "a=1/b=1/c=2", "a=1/b=2/c=1"}
		for _, name := range names {
			_, err := f.AppendPartition(f.ctx, named("t"), PartitionRef{Name: name}, Counting{})
			f.NoError(err)
		}
		_, err := f.DropPartitions(f.ctx, named("t"), names, DropPartitionOptions{DeleteData: true})
		f.NoError(err)
		f.ends("t", "t/")
		f.ElementsMatch([]string{"/t/a=1/b=1/", "/t/a=1/b=2/", "/t/a=1/"}, f.copier.emptied)
	})
}

func TestWhatAPartitionsMoveLeavesInItsTableIsDeletedLate(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.create("p", "", "k")
		f.NoError(f.add("p", "1"))
		f.s3.Put("p/k=1/a", "data")
		f.s3.Advance(time.Minute)
		for _, step := range []struct {
			copied error
			left   string
		}{{errDisk, "k=1"}, {nil, "k=2"}} {
			f.copier.copying.hook = func(do func() error) error { f.NoError(do()); return step.copied }
			f.copier.deleting.hook = failing
			err := f.RenamePartition(f.ctx, named("p"), []string{"1"}, &hms.Partition{Values: []string{"2"}, Sd: testStorage("")})
			f.Equal(step.copied == nil, err == nil, err)
			f.copier.deleting.hook = func(do func() error) error { return do() }
			f.NoError(f.recover())
			f.Equal([]string{"", step.left + "/", step.left + "/a"}, f.s3.Keys(warehousetest.MockRoot+"p/"))
			f.Equal("ann", f.copier.deleting.user)
		}
	})
}

func TestCopiesAreLeftToTheServerThatHasTakenTheirClaim(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		f.disk = &f.copier.copying
		f.crash(true, func() error { return f.rename("t", "u") })
		stale, err := decodeClaim(f.claims()[0])
		f.NoError(err)
		f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error {
			_, err := tx.DeleteClaim(stale.token, stale.holder)
			return err
		}))
		f.NoError(f.discardCopies(f.ctx, stale))
		f.Contains(f.s3.Tree(), "u/a")
	})
}

func TestOnlyWhatIsNotPurgedGoesToTheTrash(t *testing.T) {
	eachBucket(t, func(f *bucketFixture) {
		for name, parameter := range map[string]string{"kept": "none", "auto": "auto.purge", "skip": "skip.trash"} {
			table := testTable(name, "")
			table.Parameters = map[string]string{parameter: "true"}
			f.NoError(f.CreateTable(f.ctx, table, CreateOptions{}))
			f.s3.Put(name+"/truncated", "data")
			f.NoError(f.Truncate(f.ctx, named(name), TruncateOptions{}))
		}
		f.NoError(f.DropTable(f.ctx, named("t"), DropOptions{DeleteData: true, Purge: true}))
		f.Equal([]string{"kept/truncated"}, f.s3.Keys("user/ann/.Trash/Current/"+warehousetest.MockRoot))
	}, config.TrashInterval.Name, "60")
}
