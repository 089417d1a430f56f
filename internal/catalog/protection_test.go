package catalog

import (
	"os"
	"testing"

	"metastore/internal/config"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

func TestTheWarehouseRootIsNeverDeleted(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		// Nothing else points at the root after this.
		elsewhere := new(f.root + "/elsewhere")
		f.NoError(f.AlterDatabase(f.ctx, testDB, &hms.Database{LocationUri: elsewhere}))
		f.NoError(f.AlterCatalog(f.ctx, DefaultCatalog, &hms.Catalog{Name: DefaultCatalog, LocationUri: elsewhere}))
		f.create("t", f.root+"/w")
		f.writeFile("w/a")
		f.NoError(f.drop("t"))
		f.Equal([]string{"w/a"}, f.files())
		f.EqualValues(1, f.Counters()["blocked_deletes"])
	})
}

func TestTheRootOfABucketOrFileSystemIsProtected(t *testing.T) {
	g := guard{survey: &survey{warehouse: &warehouse.Warehouse{}}, root: "s3://warehouse/"}
	for _, location := range []string{"s3a://bucket", "hdfs://nn/", "file:/"} {
		p := placeOf(location)
		if p.owned = true; g.protects(p) == "" {
			t.Errorf("%s is not protected", location)
		}
	}
}

func TestTheServersOwnDatabaseIsNeverDeletedOrMoved(t *testing.T) {
	root := t.TempDir()
	f := newFixture(t, root, root+"/w/t/metastore.db")
	f.create("t", "")
	f.refused(f.rename("t", "u"), InvalidOperation, "the server's own database")
	f.NoError(f.drop("t"))
	f.Contains(f.files(), "w/t/metastore.db")
}

func TestTheServersSettingsAreNeverDeleted(t *testing.T) {
	for _, table := range []string{"linked", "real"} {
		root := t.TempDir()
		f := newFixture(t, root, root+"/metastore.db")
		f.create("real", "")
		f.create("linked", "")
		f.NoError(os.WriteFile(root+"/w/real/hive-site.xml", []byte("<configuration/>"), 0o644))
		f.NoError(os.Symlink(root+"/w/real", root+"/w/linked/conf"))
		var err error
		f.settings, err = config.Load(config.Sources{ConfDir: root + "/w/linked/conf"})
		f.NoError(err)
		f.NoError(f.drop(table))
		f.FileExists(root + "/w/linked/conf/hive-site.xml")
	}
}

// onCluster returns a fixture whose disk is also a cluster of HDFS, and two names of its root there.
func onCluster(t *testing.T) (f *fixture, byService, byNameNode string) {
	root := t.TempDir()
	f = newFixture(t, root, root+"/metastore.db", "dfs.nameservices", "ns", "dfs.ha.namenodes.ns", "a,b",
		"dfs.namenode.rpc-address.ns.a", "127.0.0.1:1", "dfs.namenode.rpc-address.ns.b", "127.0.0.1:2")
	f.warehouse.FileSystems["hdfs"] = f.disk
	return f, "hdfs://ns" + root, "hdfs://127.0.0.1:2" + root
}

func TestADirectoryIsProtectedUnderEachNameOfItsCluster(t *testing.T) {
	for dropped, stays := range map[string]string{"/t/x/y": "/t", "/t/x": "/t/x", "/t": "/t/x"} {
		f, byService, byNameNode := onCluster(t)
		f.create("dropped", byService+dropped)
		f.create("stays", byNameNode+stays)
		f.writeFile("t/x/y/a")
		f.NoError(f.drop("dropped"))
		f.Contains(f.files(), "t/x/y/a")
	}
}

func TestTheWarehouseRootIsProtectedUnderEachNameOfItsCluster(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	f.warehouse.Root = byService + "/lake"
	f.create("t", byNameNode+"/lake")
	f.NoError(f.drop("t"))
	f.DirExists(f.root + "/lake")
}

func TestProtectionSurvivesMovingTheWarehouseBehindALink(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.create("inner", f.root+"/w/t/inner")
		f.create("parted", "", "p")
		f.NoError(f.add("parted", "1"))
		f.writeFile("w/t/inner/a")
		f.NoError(os.Rename(f.root+"/w", f.root+"/bigger"))
		f.NoError(os.Symlink(f.root+"/bigger", f.root+"/w"))

		f.NoError(f.drop("t"))
		f.Equal([]string{"bigger/t/inner/a"}, f.files())
		f.NoError(f.rename("parted", "renamed", "p"))
		partition, err := f.GetPartition(f.ctx, named("renamed"), PartitionRef{Name: "p=1"})
		f.NoError(err)
		f.Equal("file:"+f.root+"/w/renamed/p=1", partition.Sd.GetLocation())
	})
}

func TestAPartitionThatIsALinkProtectsItsTarget(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.create("parted", "", "p")
		f.writeFile("w/t/a")
		f.NoError(os.Symlink(f.root+"/w/t", f.root+"/w/parted/p=1"))
		f.NoError(f.add("parted", "1"))
		f.NoError(f.drop("t"))
		f.Equal([]string{"w/t/a"}, f.files())
	})
}

func TestADatabasesNameCannotLeadOutOfTheWarehouse(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.NoError(f.CreateDatabase(f.ctx, &hms.Database{Name: "../d"}, Hive4))
		f.DirExists(f.root + "/w/..-47-d.db")
	})
}

func TestAMoveIsRefusedIfItsTargetIsTaken(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("w/stray/a")
		f.refused(f.rename("t", "stray"), InvalidOperation, "the target already exists")
		f.create("other", f.root+"/w/named")
		f.NoError(os.Remove(f.root + "/w/named"))
		f.refused(f.rename("t", "named"), InvalidOperation, "the target is taken")
	})
}

func TestADeleteDoesNotFollowALinkThatReplacedAParent(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p", "q")
		f.writeFile("private/q=1/a")
		f.age()
		for _, late := range []bool{false, true} {
			ref := PartitionRef{Name: "p=1/q=1"}
			_, err := f.AppendPartition(f.ctx, named("t"), ref, Counting{})
			f.NoError(err)
			drop := func() error { return f.DropPartition(f.ctx, named("t"), ref, DropPartitionOptions{DeleteData: true}) }
			if late {
				f.crash(false, drop)
				drop = f.recover
			}
			f.NoError(os.RemoveAll(f.root + "/w/t/p=1"))
			f.NoError(os.Symlink(f.root+"/private", f.root+"/w/t/p=1"))
			f.NoError(drop())
			f.Equal([]string{"private/q=1/a"}, f.files())
			f.NoError(os.Remove(f.root + "/w/t/p=1"))
		}
	})
}

func TestAnAlterDoesNotMakeForeignFilesTheCatalogs(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.writeFile("out/t/a")
		f.writeFile("out/v/a")
		f.create("t", f.root+"/out/t")
		f.create("u", f.root+"/out/v")
		f.NoError(f.AlterDatabase(f.ctx, testDB, &hms.Database{LocationUri: new(f.root + "/out")}))
		f.NoError(f.rename("u", "v"))
		f.NoError(f.drop("t"))
		f.NoError(f.drop("v"))
		f.Equal([]string{"out/t/a", "out/v/a"}, f.files())
	})
}

func TestATableThatTurnsManagedAtItsDefaultPathOwnsItsFiles(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.writeFile("out/t/a")
		f.NoError(f.AlterDatabase(f.ctx, testDB, &hms.Database{LocationUri: new(f.root + "/out")}))
		external, managed := testTable("t", ""), testTable("t", f.root+"/out/t")
		external.Parameters, managed.Parameters = map[string]string{externalKey: "TRUE"}, map[string]string{externalKey: "FALSE"}
		f.NoError(f.CreateTable(f.ctx, external, CreateOptions{}))
		f.NoError(f.AlterTable(f.ctx, named("t"), managed, AlterOptions{}))
		f.NoError(f.drop("t"))
		f.Empty(f.files())
	})
}

func TestALinkThatAnotherTableGoesThroughIsProtected(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "")
		f.writeFile("out/a")
		f.NoError(os.Symlink(f.root+"/out", f.root+"/w/t/link"))
		f.create("other", f.root+"/w/t/link")
		f.refused(f.rename("t", "u"), InvalidOperation, "points at it or into it")
		f.NoError(f.drop("t"))
		f.FileExists(f.root + "/w/t/link/a")
	})
}

func TestAPartitionThatIsALinkFollowsItsTable(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		f.writeFile("out/a")
		f.NoError(os.Symlink(f.root+"/out", f.root+"/w/t/p=1"))
		f.NoError(f.add("t", "1"))
		f.NoError(f.rename("t", "u", "p"))
		partition, err := f.GetPartition(f.ctx, named("u"), PartitionRef{Name: "p=1"})
		f.NoError(err)
		f.Equal("file:"+f.root+"/w/u/p=1", partition.Sd.GetLocation())
		f.NoError(f.drop("u"))
		f.Equal([]string{"out/a"}, f.files())
	})
}
