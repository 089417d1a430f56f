package catalog

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// watchedDisk lets a rival act, once each, after a run has listed a directory or has last looked at one.
type watchedDisk struct {
	*faultyDisk
	afterList, afterLook func()
	broken               string // a location at which every question fails
	user                 string // of the last listing of a run on one table
}

var errBroken = errors.New("the disk is broken")

func once(hook *func()) {
	if rival := *hook; rival != nil {
		*hook = nil
		rival()
	}
}

func (d *watchedDisk) Subdirs(ctx context.Context, dir string) ([]string, error) {
	if dir == d.broken {
		return nil, errBroken
	}
	if user := warehouse.UserOf(ctx); user != "" {
		d.user = user
	}
	defer once(&d.afterList)
	return d.Local.Subdirs(ctx, dir)
}

func (d *watchedDisk) Exists(ctx context.Context, location string) (bool, error) {
	if location == d.broken {
		return false, errBroken
	}
	return d.Local.Exists(ctx, location)
}

func (d *watchedDisk) Summarize(ctx context.Context, dir string, limit int) (warehouse.Summary, error) {
	defer once(&d.afterLook)
	return d.Local.Summarize(ctx, dir, limit)
}

// discoveryFixture has a managed table t at w/t, with the key p, that asks for discovery.
type discoveryFixture struct {
	*fixture
	watched *watchedDisk
	logs    *observer.ObservedLogs
}

func eachDiscovery(t *testing.T, test func(f *discoveryFixture)) {
	eachFixture(t, func(base *fixture) {
		f := &discoveryFixture{fixture: base, watched: &watchedDisk{faultyDisk: base.disk}}
		core, logs := observer.New(zap.WarnLevel)
		f.log, f.logs, f.warehouse.FileSystems["file"] = zap.New(core), logs, f.watched
		f.createAsking(testTable("t", "", "p"))
		test(f)
	})
}

func (f *discoveryFixture) createAsking(table *hms.Table) {
	table.Parameters = orEmpty(table.Parameters)
	table.Parameters[discoverKey] = "TRUE"
	f.NoError(f.CreateTable(f.ctx, table, CreateOptions{}))
}

func (f *discoveryFixture) table(name string) *store.Table {
	t, err := findTable(f.store.Latest(f.ctx), named(name))
	f.NoError(err)
	return t
}

func (f *discoveryFixture) alter(change func(*hms.Table)) {
	t := f.table("t").Table
	change(t)
	f.NoError(f.AlterTable(f.ctx, named("t"), t, AlterOptions{}))
}

func (f *discoveryFixture) set(key, value string) {
	f.alter(func(t *hms.Table) { t.Parameters[key] = value })
}

func (f *discoveryFixture) manage() { f.NoError(f.managePartitions(f.ctx)) }

func (f *discoveryFixture) names(table string) []string {
	names, err := f.store.Latest(f.ctx).PartitionNames(f.table(table), store.PartitionQuery{})
	f.NoError(err)
	return names
}

func (f *discoveryFixture) partition(value string) *hms.Partition {
	p, err := f.GetPartition(f.ctx, named("t"), PartitionRef{Values: []string{value}})
	f.NoError(err)
	return p
}

func (f *discoveryFixture) setCreateTime(value string, created int32) {
	p := f.partition(value)
	p.CreateTime = created
	f.NoError(f.AlterPartitions(f.ctx, named("t"), []*hms.Partition{p}, PartitionOptions{}))
}

// addOldAt adds a partition that is two hours old.
func (f *discoveryFixture) addOldAt(value, location string) {
	_, err := f.AddPartitions(f.ctx, named("t"), []*hms.Partition{{Values: []string{value}, Sd: testStorage(location)}}, PartitionOptions{})
	f.NoError(err)
	f.setCreateTime(value, now()-7200)
}

// addOld is addOldAt for default locations, with a file in each.
func (f *discoveryFixture) addOld(values ...string) {
	for _, value := range values {
		f.addOldAt(value, "")
		f.writeFile("w/t/p=" + value + "/a")
	}
}

func (f *discoveryFixture) dropPartition(value string) error {
	return f.DropPartition(f.ctx, named("t"), PartitionRef{Values: []string{value}}, DropPartitionOptions{DeleteData: true})
}

func (f *discoveryFixture) renamePartition(from, to string) error {
	p := f.partition(from)
	p.Values = []string{to}
	return f.RenamePartition(f.ctx, named("t"), []string{from}, p)
}

func (f *discoveryFixture) remove(path string) { f.NoError(os.RemoveAll(f.root + "/" + path)) }

func (f *discoveryFixture) warned(fragment string) {
	f.NotZero(f.logs.FilterMessageSnippet(fragment).Len(), "%v", f.logs.All())
}

func TestDiscoveryReadsDirectoryNamesAsEnginesWriteThem(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		table := testTable("u", "", "month", "page")
		table.PartitionKeys[0].Type = "tinyint"
		f.createAsking(table)
		for _, dir := range []string{
			"MONTH=01/Page=a%2Fb", "month=2/page=A b/deeper=1", "month=__HIVE_DEFAULT_PARTITION__/page=100%",
			"month=1/page=a%2Fb", "month=x/page=a", "month=300/page=a", "month=3", "month=3/other=a", "page=a/month=4",
			"month=5/page=", "month=5/page=a=b", "month=5/page=%FF", "month=5/page=\xff", "_temporary/page=a", "month=5/.page=a",
		} {
			f.writeFile("w/u/" + dir + "/a")
		}
		f.manage()
		f.Equal([]string{"month=1/page=a%2Fb", "month=2/page=A b", "month=__HIVE_DEFAULT_PARTITION__/page=100%25"}, f.names("u"))
		p, err := f.GetPartition(f.ctx, named("u"), PartitionRef{Values: []string{"1", "a/b"}})
		f.NoError(err)
		f.Equal("file:"+f.root+"/w/u/MONTH=01/Page=a%2Fb", p.Sd.GetLocation())
		f.EqualValues(9, f.logs.All()[0].ContextMap()["count"])
	})
}

func TestDiscoveryAddsInBatchesAndThenFindsNoMore(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		for i := range discoveryBatch + 1 {
			f.NoError(os.Mkdir(f.root+"/w/t/p="+strconv.Itoa(i), 0o755))
		}
		f.manage()
		f.manage()
		f.Len(f.names("t"), discoveryBatch+1)
		f.Len(f.events(1), 2)
		f.Empty(f.logs.All())
	})
}

func TestDiscoveryKeepsToThePatternForValues(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.settings = config.Of(map[string]string{config.PartitionValues.Name: `\d+`})
		f.writeFile("w/t/p=1/a")
		f.writeFile("w/t/p=x/a")
		f.manage()
		f.Equal([]string{"p=1"}, f.names("t"))
	})
}

func TestTheSettingsChooseTheTablesThatMayAsk(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.writeFile("w/t/p=1/a")
		for setting, value := range map[*config.Setting]string{
			config.DiscoveryCatalog: "spark", config.DiscoveryDatabases: "sales*", config.DiscoveryTables: "tt|u", config.DiscoveryTypes: "EXTERNAL_TABLE",
		} {
			f.settings = config.Of(map[string]string{setting.Name: value})
			f.manage()
			f.Empty(f.names("t"), setting.Name)
		}
		f.settings = config.Of(map[string]string{config.DiscoveryDatabases.Name: "x|DEF*", config.DiscoveryTypes.Name: "EXTERNAL_TABLE, managed_table"})
		f.manage()
		f.Len(f.names("t"), 1)
	})
}

func TestWhatKeepsHiveFromDiscoveryLeavesTheOtherJobs(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		jobs := func() (names []string) {
			for _, job := range f.Jobs() {
				names = append(names, job.Name)
			}
			return names
		}
		f.Equal([]string{"purge", "events", "partitions"}, jobs())
		for setting, value := range map[*config.Setting]string{config.Housekeeping: "false", config.HousekeepingTasks: "a.Task", config.DiscoveryInterval: "0"} {
			f.settings = config.Of(map[string]string{setting.Name: value})
			f.Equal([]string{"purge", "events"}, jobs(), setting.Name)
		}
	})
}

func TestABareFrequencyIsHoursAsInHive4(t *testing.T) {
	c := &Catalog{settings: config.Of(map[string]string{config.DiscoveryInterval.Name: "6"})}
	assert.Equal(t, 6*time.Hour, c.Jobs()[2].Every)
}

func TestOnlyTablesThatNameThePropertyAreRead(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.create("plain", "", "p")
		f.createAsking(testTable("dropped", "", "p"))
		f.NoError(f.drop("dropped"))
		names, err := f.tablesToManage(f.ctx)
		f.NoError(err)
		f.Equal([]TableName{named("t")}, names)

		f.alter(func(t *hms.Table) { delete(t.Parameters, discoverKey) })
		names, err = f.tablesToManage(f.ctx)
		f.NoError(err)
		f.Empty(names)
	})
}

func TestDiscoveryActsAsTheTablesOwner(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.alter(func(t *hms.Table) { t.Owner = new("bob") })
		f.manage()
		f.Equal("bob", f.watched.user)
	})
}

func TestDiscoveryDropsAPartitionWhoseDirectoryIsGone(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("gone", "here")
		for value, dir := range map[string]string{"inside": "w/t/2020/01", "outside": "disk/a", "outsideGone": "disk/b"} {
			f.addOldAt(value, f.root+"/"+dir)
		}
		f.remove("w/t/p=gone")
		f.remove("disk/b")
		f.manage()
		f.Equal([]string{"p=here", "p=inside", "p=outside"}, f.names("t"))
	})
}

func TestDiscoveryDropsNothingThatMayOnlyBeOutOfSight(t *testing.T) {
	for name, hide := range map[string]func(f *discoveryFixture){
		"the table's directory is missing": func(f *discoveryFixture) { f.remove("w/t") },
		"it is a bare mount point":         func(f *discoveryFixture) { f.remove("w/t/_SUCCESS") },
		"it goes after the listing":        func(f *discoveryFixture) { f.watched.afterList = func() { f.remove("w/t") } },
		"the listing fails":                func(f *discoveryFixture) { f.watched.broken = "file:" + f.root + "/w/t/" },
		"the second look fails":            func(f *discoveryFixture) { f.watched.broken = "file:" + f.root + "/w/t/p=1" },
		"a link leads nowhere":             func(f *discoveryFixture) { f.NoError(os.Symlink(f.root+"/away", f.root+"/w/t/p=1")) },
		"the scheme is out of reach":       func(f *discoveryFixture) { delete(f.warehouse.FileSystems, "file") },
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				f.addOld("1")
				f.writeFile("w/t/_SUCCESS")
				f.remove("w/t/p=1")
				hide(f)
				f.manage()
				f.Equal([]string{"p=1"}, f.names("t"))
			})
		})
	}
}

func TestDiscoveryDropsNothingWhileAJobOverwritesTheTable(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("0", "1")
		f.remove("w/t/p=1")
		f.writeFile("w/t/_temporary/0/a")
		f.manage()
		f.Equal([]string{"p=0", "p=1"}, f.names("t"))
		f.warned("_temporary")

		f.remove("w/t/_temporary")
		f.manage()
		f.Equal([]string{"p=0"}, f.names("t"))
	})
}

func TestDiscoveryKeepsPartitionsOnOtherDisksThatAreAway(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("0")
		f.addOldAt("1", f.root+"/missing/a")
		f.addOldAt("2", f.root+"/empty/a")
		f.addOldAt("3", "unknown:/a")
		f.remove("missing")
		f.remove("empty/a")
		f.manage()
		f.Len(f.names("t"), 4)
	})
}

func TestABadTableDoesNotStopTheOthers(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		for i := range 2 * parallelTables {
			f.createAsking(testTable("bad"+strconv.Itoa(i), "unknown:/bad"+strconv.Itoa(i), "p"))
		}
		f.writeFile("w/t/p=1/a")
		f.manage()
		f.Len(f.names("t"), 1)
		f.Equal(2*parallelTables, f.logs.FilterMessageSnippet("put off").Len())
	})
}

func TestAPanicOverOneTableDoesNotEndTheServer(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.watched.afterList = func() { panic("a bug") }
		f.manage()
		f.warned("put off")
	})
}

func TestWarningsCutWhatUsersWrote(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.set(retentionKey, strings.Repeat("x", 1<<20))
		f.manage()
		f.Len(f.logs.All()[0].ContextMap()["period"], MaxLogged+len("..."))
	})
}

func TestDiscoveryGivesNoDirectoryASecondPartition(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOldAt("renamed", f.root+"/w/t/p=1")
		f.addOldAt("deeper", f.root+"/w/t/p=2/version2")
		f.writeFile("w/t/p=3/a")
		f.watched.afterList = func() { f.addOldAt("late", f.root+"/w/t/p=3") }
		f.manage()
		f.Equal([]string{"p=deeper", "p=late", "p=renamed"}, f.names("t"))
	})
}

func TestDiscoveryDoesNotBringBackWhatARivalRemoves(t *testing.T) {
	for name, prepare := range map[string]func(f *discoveryFixture){
		"a drop after the listing": func(f *discoveryFixture) {
			f.NoError(f.add("t", "1"))
			f.watched.afterList = func() { f.NoError(f.dropPartition("1")) }
		},
		"a delete after the listing": func(f *discoveryFixture) { f.watched.afterList = func() { f.remove("w/t/p=1") } },
		"an add and a drop after the look": func(f *discoveryFixture) {
			f.watched.afterLook = func() { f.NoError(errors.Join(f.add("t", "1"), f.dropPartition("1"))) }
		},
		"a drop whose delete has failed": func(f *discoveryFixture) {
			f.disk.hook = func(func() error) error { return errBroken }
			f.NoError(errors.Join(f.add("t", "1"), f.dropPartition("1")))
		},
		"a delete that ends after the look": func(f *discoveryFixture) {
			f.NoError(f.add("t", "1"))
			f.age()
			f.crash(false, func() error { return f.dropPartition("1") })
			f.watched.afterLook = func() { f.NoError(f.recover()) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				f.writeFile("w/t/p=1/a")
				prepare(f)
				f.manage()
				f.Empty(f.names("t"))
				f.NoError(f.recover())
			})
		})
	}
}

func TestDiscoveryLeavesAHalfDoneRenameAlone(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("1")
		f.crash(true, func() error { return f.renamePartition("1", "2") })
		f.DirExists(f.root + "/w/t/p=2")
		f.manage()
		f.Equal([]string{"p=1"}, f.names("t"))
	})
}

func TestDiscoveryAddsNothingToATableWhoseMoveBeginsMeanwhile(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.writeFile("w/t/p=1/a")
		f.watched.afterLook = func() { f.crash(false, func() error { return f.rename("t", "u", "p") }) }
		f.manage()
		f.Empty(f.names("t"))
	})
}

func TestDiscoveryDoesNotDropWhatARivalHasJustWritten(t *testing.T) {
	for name, prepare := range map[string]func(f *discoveryFixture){
		"a partition without its directory yet": func(f *discoveryFixture) { f.setCreateTime("1", now()+60) },
		"a directory after the listing":         func(f *discoveryFixture) { f.watched.afterList = func() { f.writeFile("w/t/p=1/a") } },
		"a new partition after the listing": func(f *discoveryFixture) {
			f.watched.afterList = func() { f.NoError(errors.Join(f.dropPartition("1"), f.add("t", "1"))); f.remove("w/t/p=1") }
		},
		"an overwrite after the look": func(f *discoveryFixture) {
			f.watched.afterLook = func() { f.writeFile("w/t/p=1/a"); f.setCreateTime("1", f.partition("1").CreateTime) }
		},
		"a new location after the listing": func(f *discoveryFixture) {
			f.watched.afterList = func() {
				p := f.partition("1")
				p.Sd.Location = new(f.root + "/new")
				f.NoError(f.AlterPartitions(f.ctx, named("t"), []*hms.Partition{p}, PartitionOptions{}))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				f.addOld("0", "1")
				f.remove("w/t/p=1")
				prepare(f)
				f.manage()
				f.Equal([]string{"p=0", "p=1"}, f.names("t"))
			})
		})
	}
}

func TestDiscoveryLeavesATableThatHasChangedSinceItWasListed(t *testing.T) {
	for name, change := range map[string]func(f *discoveryFixture){
		"replaced":  func(f *discoveryFixture) { f.NoError(f.drop("t")); f.createAsking(testTable("t", "", "p")) },
		"relocated": func(f *discoveryFixture) { f.alter(func(t *hms.Table) { t.Sd.Location = new(f.root + "/new") }) },
		"opted out": func(f *discoveryFixture) { f.set(discoverKey, "false") },
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				f.writeFile("w/t/p=1/a")
				f.watched.afterLook = func() { change(f) }
				f.manage()
				f.Empty(f.names("t"))
			})
		})
	}
}

func (f *discoveryFixture) makeTransactional() {
	f.alter(func(t *hms.Table) {
		t.Parameters[transactionalKey], t.Parameters[transactionalKind] = "true", "insert_only"
	})
}

func TestDiscoveryAddsNothingToATransactionalTable(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.makeTransactional()
		f.writeFile("w/t/p=1/delta_0000007_0000007/a")
		f.manage()
		f.Empty(f.names("t"))
		f.warned("passed over")
	})
}
