package catalog

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/handwritten"
	"metastore/thrift/hms"
)

// The server cannot reach gs, so these tests name no host that it would call.
const oldRoot, newRoot = "gs://old/w", "gs://new/x"

func (f *fixture) relocation(from, to string) Relocation {
	rebase, err := warehouse.NewRebase(from, to)
	f.NoError(err)
	return Relocation{Rebase: rebase}
}

func (f *fixture) relocate(request Relocation) Relocated {
	done, err := f.Relocate(f.ctx, request)
	f.NoError(err)
	return done
}

// moveByHand does what an operator does before a relocation, and returns the request for that.
func (f *fixture) moveByHand(from, to string) Relocation {
	f.NoError(os.Rename(f.root+"/"+from, f.root+"/"+to))
	return f.relocation("file:"+f.root+"/"+from, "file:"+f.root+"/"+to)
}

func (f *fixture) stored(table string) (*store.Table, []*store.Partition) {
	t, err := findTable(f.store.Latest(f.ctx), named(table))
	f.NoError(err)
	partitions, err := f.store.Latest(f.ctx).Partitions(t, store.PartitionQuery{})
	f.NoError(err)
	return t, partitions
}

// addAt adds a partition at each location, with its position as its value.
func (f *fixture) addAt(table string, locations ...string) {
	var partitions []*hms.Partition
	for i, location := range locations {
		partitions = append(partitions, &hms.Partition{Values: []string{fmt.Sprint(i)}, Sd: testStorage(location)})
	}
	_, err := f.AddPartitions(f.ctx, named(table), partitions, PartitionOptions{})
	f.NoError(err)
}

func TestARelocationRewritesEveryKindOfLocation(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.NoError(f.CreateCatalog(f.ctx, &hms.Catalog{Name: "c", LocationUri: new(oldRoot + "/c")}))
		f.NoError(f.CreateDatabase(f.ctx, &hms.Database{Name: "d", LocationUri: new(oldRoot + "/d"), ManagedLocationUri: new(oldRoot + "/m")}, Hive4))
		table := testTable("t", oldRoot+"/t", "p")
		table.Parameters = map[string]string{"avro.schema.url": oldRoot + "/a", "named": oldRoot + "/n", "other": oldRoot + "/o"}
		table.Sd.SerdeInfo.Parameters = map[string]string{"Path": oldRoot + "/t", "serde": oldRoot + "/s"}
		table.Sd.SkewedInfo = &handwritten.SkewedInfo{Locations: []handwritten.SkewedLocation{{Values: []string{"1"}, Location: oldRoot + "/t/id=1"}}}
		f.NoError(f.CreateTable(f.ctx, table, CreateOptions{}))
		f.addAt("t", oldRoot+"/t/p=0", oldRoot+"/outside", oldRoot+"2/beside")
		index := &hms.Index{IndexName: "i", DbName: "default", OrigTableName: "t", IndexTableName: new("ti"), Sd: testStorage(oldRoot + "/ti")}
		_, err := f.AddIndex(f.ctx, index, testTable("ti", oldRoot+"/ti"))
		f.NoError(err)

		request := f.relocation(oldRoot, newRoot)
		request.TableKey, request.SerdeKey = "named", "serde"
		f.relocate(request)

		catalog, err := f.GetCatalog(f.ctx, "c")
		f.NoError(err)
		db, err := f.GetDatabase(f.ctx, NameDatabase("", "d"))
		f.NoError(err)
		index, err = f.GetIndex(f.ctx, named("t"), "i")
		f.NoError(err)
		got, partitions := f.stored("t")
		data, _ := f.stored("ti")
		for i, pair := range [][2]string{
			{"/c", catalog.GetLocationUri()}, {"/d", db.GetLocationUri()}, {"/m", db.GetManagedLocationUri()}, {"/t", got.Location()},
			{"/a", got.Parameters["avro.schema.url"]}, {"/n", got.Parameters["named"]}, {"/t/id=1", got.Sd.SkewedInfo.Locations[0].Location},
			{"/t", got.Sd.SerdeInfo.Parameters["Path"]}, {"/s", got.Sd.SerdeInfo.Parameters["serde"]}, {"/ti", index.Sd.GetLocation()}, {"/ti", data.Location()},
		} {
			f.Equal(newRoot+pair[0], pair[1], i)
		}
		f.Equal(oldRoot+"/o", got.Parameters["other"])
		f.Equal([]string{newRoot + "/t/p=0", newRoot + "/outside", oldRoot + "2/beside"}, locationsOf(partitions))
		f.Empty(f.relocate(request).Locations)
	})
}

func TestARelocationReachesEveryPageOfPartitionsAndReportsEach(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		var locations []string
		for i := range 2001 {
			locations = append(locations, fmt.Sprint(oldRoot, "/t/p=", i))
		}
		f.create("t", oldRoot+"/t", "p")
		f.addAt("t", locations...)
		seen := len(f.events(0))
		f.relocate(f.relocation(oldRoot, oldRoot+"/inner"))

		_, partitions := f.stored("t")
		for _, p := range partitions {
			f.Equal([]string{oldRoot + "/inner/t", oldRoot + "/inner/t/" + p.Name}, []string{p.Base, p.Location()})
		}
		events, err := f.Events(f.ctx, EventQuery{After: int64(seen)}, 2)
		f.NoError(err)
		f.Equal([]string{"ALTER_TABLE", "ALTER_PARTITION"}, []string{events[0].EventType, events[1].EventType})
		f.Contains(events[1].Message, "/inner/t/p=0")
		f.Len(f.events(seen), 1+len(locations))
	})
}

func TestADryRunReportsTheRelocationAndChangesNothing(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", oldRoot+"/t", "p")
		f.addAt("t", oldRoot+"/t/p=0")
		request := f.relocation(oldRoot, newRoot)
		request.DryRun = true
		planned := f.relocate(request)
		f.Len(planned.Locations[Field{Holder: InStorage}], 2)
		f.Equal(planned, f.relocate(f.relocation(oldRoot, newRoot)))
	})
}

func TestARelocationThatFailsChangesNothing(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("a", oldRoot+"/a")
		f.create("b", oldRoot+"/"+strings.Repeat("b", 5000))
		_, err := f.Relocate(f.ctx, f.relocation(oldRoot, newRoot+strings.Repeat("x", 5000)))
		f.refused(err, Refused, "longer than")
		first, _ := f.stored("a")
		f.Equal(oldRoot+"/a", first.Location())
	})
}

func TestRelocatedObjectsStillProtectTheirFiles(t *testing.T) {
	for name, leaveLink := range map[string]bool{"moved": false, "moved and linked": true} {
		t.Run(name, func(t *testing.T) {
			eachFixture(t, func(f *fixture) {
				old := f.root + "/w/old/"
				f.create("t", old+"a/t")
				f.create("parted", old+"b/parted", "p")
				f.addAt("parted", old+"b/parted/p=0", old+"c/p")
				for _, dir := range []string{"a/t", "b/parted/p=0", "c/p", "d"} {
					f.create(dir[:1], old+dir[:1])
					f.writeFile("w/old/" + dir + "/data")
				}
				request := f.moveByHand("w/old", "w/new")
				if leaveLink {
					f.NoError(os.Symlink("new", f.root+"/w/old"))
				}
				f.relocate(request)
				for _, table := range []string{"a", "b", "c", "d"} {
					f.NoError(f.drop(table))
				}
				f.Equal([]string{"w/new/a/t/data", "w/new/b/parted/p=0/data", "w/new/c/p/data"}, f.files())
			})
		})
	}
}

func TestARelocationGivesTheCatalogNoLocalFilesToDelete(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", f.root+"/ours/t")
		f.create("parted", f.root+"/ours/parted", "p")
		f.addAt("parted", f.root+"/ours/parted/p=0", f.root+"/ours/p")
		theirs := []string{"theirs/p/data", "theirs/parted/p=0/data", "theirs/t/data"}
		for _, file := range theirs {
			f.writeFile(file)
		}
		f.relocate(f.relocation("file:"+f.root+"/ours", "file:"+f.root+"/theirs"))
		f.NoError(f.DropPartition(f.ctx, named("parted"), PartitionRef{Values: []string{"0"}}, DropPartitionOptions{DeleteData: true}))
		f.NoError(f.drop("parted"))
		f.NoError(f.drop("t"))
		f.Equal(theirs, f.files())
	})
}

func TestARelocationWaitsForAMoveThatIsNotSettled(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/t/data")
		f.crash(true, func() error { return f.rename("t", "u") })
		request := f.relocation("file:"+f.root+"/w", newRoot)
		lease := f.lease
		f.lease = time.Millisecond
		_, err := f.Relocate(f.ctx, request)
		f.refused(err, Refused, "still changing")

		f.lease = lease
		f.NoError(f.recover())
		f.relocate(request)
		locations, err := f.DatabaseLocations(f.ctx)
		f.NoError(err)
		f.Equal([]string{newRoot}, locations)
	})
}
