package e2e

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"metastore/internal/client"
	"metastore/thrift/hms"
)

// createWithFile creates the table and writes a file named f into its directory.
func (e *env) createWithFile(table *hms.Table) *hms.Table {
	e.t.Helper()
	table = e.create(table)
	e.writeFileIn(table.Sd)
	return table
}

// addWithFile adds a partition and writes a file named f into its directory.
func (e *env) addWithFile(table string, values ...string) *hms.Partition {
	e.t.Helper()
	partition := e.add(table, values...)
	e.writeFileIn(partition.Sd)
	return partition
}

func (e *env) writeFileIn(sd *hms.StorageDescriptor) {
	e.t.Helper()
	e.writeFile(strings.TrimPrefix(sd.GetLocation(), "file:"), "f")
}

// newTableWithFilesAt is newTable with a location, which is sent as given.
func (e *env) newTableWithFilesAt(name, location string, keys ...string) *hms.Table {
	table := e.newTable(name, keys...)
	table.Sd.Location = &location
	return table
}

func (e *env) dropWithFiles(table string) {
	e.t.Helper()
	e.NoError(e.DropTable(e.ctx, e.db, table, true))
	fails[*hms.NoSuchObjectException](e, partitionErr(e.GetTable(e.ctx, e.db, table)))
}

func (e *env) dropPartitionWithFiles(table string, values ...string) {
	e.t.Helper()
	e.NoError(partitionErr(e.DropPartition(e.ctx, e.db, table, values, true)))
}

// renameWithFiles sends the table back with a new name and its old location, as engines do.
func (e *env) renameWithFiles(from, to string) error {
	table := e.table(from)
	table.TableName = to
	return e.AlterTable(e.ctx, e.db, from, table)
}

// truncateFiles truncates the named partitions, or everything if there are none.
func (e *env) truncateFiles(table string, partitions ...string) error {
	return partitionErr(e.TruncateTableReq(e.ctx, &hms.TruncateTableRequest{DbName: e.db, TableName: table, PartNames: partitions}))
}

func TestDropTableDeletesFilesOnlyIfManagedAndAsked(t *testing.T) {
	type dropper func(e *env, table string, deleteData bool) error
	forPartitionCalls(t, map[string]dropper{
		"drop_table": func(e *env, table string, deleteData bool) error { return e.DropTable(e.ctx, e.db, table, deleteData) },
		"drop_table_with_environment_context": func(e *env, table string, deleteData bool) error {
			return e.DropTableWithEnvironmentContext(e.ctx, e.db, table, deleteData, withContext("ifPurge", "TRUE"))
		},
		"drop_table_req": func(e *env, table string, deleteData bool) error {
			return partitionErr(e.DropTableReq(e.ctx, &hms.DropTableRequest{DbName: e.db, TableName: table, DeleteData: &deleteData}))
		},
	}, func(e *env, drop dropper) {
		e.createWithFile(e.newTable("t"))
		e.createWithFile(e.newTable("t_kept"))
		e.createWithFile(e.newExternalTable("t_external", e.dbDir+"/t_external"))
		e.NoError(errors.Join(drop(e, "t", true), drop(e, "t_kept", false), drop(e, "t_external", true)))
		e.Equal([]string{"t_external/", "t_external/f", "t_kept/", "t_kept/f"}, e.tree(e.dbDir))
	})
}

func TestDropTableDeletesFilesOfPartitionsOutsideIt(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		e.addWithFile("t", "in")
		e.writeFileIn(e.addPartitionAt(e.scratch+"/out", "t", "out").Sd)
		e.writeFile(e.scratch, "outer/f")
		e.dropWithFiles("t")
		e.Equal([]string{}, e.tree(e.dbDir))
		e.Equal([]string{"outer/", "outer/f"}, e.tree(e.scratch))
	})
}

func TestDropSucceedsWhenTheFilesAreAlreadyGone(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createPartitioned("t", "1,1")
		e.NoError(os.RemoveAll(e.dbDir + "/t"))
		e.dropPartitionWithFiles("t", "1", "1")
		e.dropWithFiles("t")
		e.Equal([]string{}, e.tree(e.dbDir))
	})
}

func TestDropTableDoesNotFollowLinksAmongItsFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t"))
		e.writeFile(e.scratch, "f")
		e.NoError(os.Symlink(e.scratch, e.dbDir+"/t/link"))
		e.dropWithFiles("t")
		e.Equal([]string{}, e.tree(e.dbDir))
		e.Equal([]string{"f"}, e.tree(e.scratch))
	})
}

func TestFilesWrittenAfterADropSurviveIt(t *testing.T) {
	likeHive(t, func(e *env) {
		for round := range 10 {
			file := strconv.Itoa(round)
			e.writeFile(e.dbDir, "t", file)
			e.create(e.newTable("t"))
			e.Equal([]string{"t/", "t/" + file}, e.tree(e.dbDir))
			e.dropWithFiles("t")
		}
	})
}

// Hive 4 would make the table external, and set external.table.purge over the user's own.
func TestAManagedTableOfAHive4ClientStaysManaged(t *testing.T) {
	each(t, func(e *env) {
		for _, given := range []map[string]string{{}, {"external.table.purge": "false"}} {
			table := e.newTable("t", "p string")
			table.Parameters = given
			e.NoError(e.CreateTableReq(e.ctx, &hms.CreateTableRequest{Table: table, ProcessorCapabilities: []string{"EXTWRITE", "HIVEMANAGEDINSERTWRITE"}}))
			e.addWithFile("t", "1")
			e.NoError(e.renameWithFiles("t", "u"))
			got := e.table("u")
			delete(got.Parameters, tableDDLTime)
			e.Equal("MANAGED_TABLE", got.GetTableType())
			e.Equal(given, got.Parameters)
			e.FileExists(strings.TrimPrefix(e.partition("u", "1").Sd.GetLocation(), "file:") + "/f")
			e.dropWithFiles("u")
			e.Empty(e.tree(e.dbDir))
		}
	})
}

func TestEitherExternalSignalKeepsTheFiles(t *testing.T) {
	each(t, func(e *env) {
		byType, byParameter := e.newTable("by_type"), e.newTable("by_parameter")
		byType.TableType, byParameter.Parameters["EXTERNAL"] = new("EXTERNAL_TABLE"), "true"
		e.writeFile(e.dbDir, "by_type/f")
		e.create(byType)
		e.createWithFile(byParameter)
		e.dropWithFiles("by_type")
		e.dropWithFiles("by_parameter")
		e.Equal([]string{"by_parameter/", "by_parameter/f", "by_type/", "by_type/f"}, e.tree(e.dbDir))
	})
}

func TestOnlyAnExplicitAlterMakesExternalFilesDeletable(t *testing.T) {
	each(t, func(e *env) {
		for name, parameters := range map[string]map[string]string{"silent": {}, "explicit": {"EXTERNAL": "FALSE"}} {
			table := e.createWithFile(e.newExternalTable(name, e.dbDir+"/"+name))
			table.TableType, table.Parameters = new("MANAGED_TABLE"), parameters
			e.NoError(e.AlterTable(e.ctx, e.db, name, table))
			e.dropWithFiles(name)
		}
		e.Equal([]string{"silent/", "silent/f"}, e.tree(e.dbDir))
	})
}

func TestExternalTableThatAsksForAPurgeLosesItsFiles(t *testing.T) {
	each(t, func(e *env) {
		for purge, left := range map[string][]string{"TRUE": {"p=2/", "p=2/f"}, "false": {"p=1/", "p=1/f", "p=2/", "p=2/f"}} {
			table := e.newExternalTable("t", e.scratch+"/"+purge, "p string")
			table.Parameters["external.table.purge"] = purge
			e.create(table)
			e.addWithFile("t", "1")
			e.addWithFile("t", "2")
			e.dropPartitionWithFiles("t", "1")
			e.Equal(left, e.tree(e.scratch+"/"+purge))
			e.dropWithFiles("t")
		}
		e.Equal([]string{"false/", "false/p=1/", "false/p=1/f", "false/p=2/", "false/p=2/f"}, e.tree(e.scratch))
	})
}

func TestDropPartitionDeletesFilesOnlyIfManagedAndAsked(t *testing.T) {
	forPartitionCalls(t, partitionDroppers, func(e *env, drop partitionDropper) {
		e.createPartitioned("managed")
		e.createPartitioned("kept")
		e.create(e.newExternalTable("external", e.dbDir+"/external", "a string", "b string"))
		files := []string{"a=1/", awkwardPartitionName + "/", awkwardPartitionName + "/f"}
		for table, want := range map[string][]string{"managed": {}, "kept": files, "external": files} {
			e.addWithFile(table, awkwardPartitionValues...)
			e.NoError(partitionErr(drop(e, table, table != "kept")))
			e.Equal(want, e.tree(e.dbDir+"/"+table), table)
		}
	})
}

func TestDropPartitionsKeepsFilesByDefault(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		e.addWithFile("t", "1")
		e.NoError(partitionErr(e.DropPartitionsReq(e.ctx, e.dropPartitionsRequest("t", "p=1"))))
		e.Equal([]string{"p=1/", "p=1/f"}, e.tree(e.dbDir+"/t"))
	})
}

func TestDropPartitionRemovesParentsThatHoldNoFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "a string", "b string", "c string"))
		e.addPartitionRows("t", "1,1,1", "1,2,1", "2,1,1", "3,1,1")
		e.writeFile(e.dbDir, "t/a=3/stray")
		for _, a := range []string{"1", "2", "3"} {
			e.dropPartitionWithFiles("t", a, "1", "1")
		}
		e.Equal([]string{"a=1/", "a=1/b=2/", "a=1/b=2/c=1/", "a=3/", "a=3/stray"}, e.tree(e.dbDir+"/t"))
	})
}

func TestDropDatabaseCascadeDeletesManagedFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createWithFile(e.newTable("t"))
		e.createWithFile(e.newTableWithFilesAt("elsewhere", e.scratch+"/managed"))
		e.createWithFile(e.newExternalTable("external", e.scratch+"/external"))
		e.NoError(e.DropDatabase(e.ctx, e.db, true, true))
		e.Nil(e.tree(e.dbDir))
		e.Equal([]string{"external/", "external/f"}, e.tree(e.scratch))
	})
}

// Hive 2.3.10 forgets those of all tables but the last.
func TestDropDatabaseCascadeDeletesFilesOfPartitionsOutsideIt(t *testing.T) {
	each(t, func(e *env) {
		for _, table := range []string{"t", "u"} {
			e.create(e.newTable(table, "p string"))
			e.writeFileIn(e.addPartitionAt(e.scratch+"/"+table, table, "1").Sd)
		}
		e.NoError(e.DropDatabase(e.ctx, e.db, true, true))
		e.Equal([]string{}, e.tree(e.scratch))
	})
}

func TestDropDatabaseKeepsFilesUnlessAsked(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createWithFile(e.newTable("t"))
		e.NoError(e.DropDatabase(e.ctx, e.db, false, true))
		e.Equal([]string{"t/", "t/f"}, e.tree(e.dbDir))
	})
}

func TestDropDatabaseRemovesDirectoriesThatHoldNoFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.NoError(os.MkdirAll(e.dbDir+"/left/over", 0o755))
		e.NoError(e.DropDatabase(e.ctx, e.db, true, false))
		e.Nil(e.tree(e.dbDir))
	})
}

func TestRenameTableMovesItsFilesAndThePartitionsAmongThem(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		e.addWithFile("t", "default")
		for value, dir := range map[string]string{"inside": e.dbDir + "/t/custom", "outside": e.scratch + "/out"} {
			e.writeFileIn(e.addPartitionAt(dir, "t", value).Sd)
		}
		e.NoError(e.renameWithFiles("t", "u"))

		e.Equal([]string{"u/", "u/custom/", "u/custom/f", "u/p=default/", "u/p=default/f"}, e.tree(e.dbDir))
		e.Equal([]string{"out/", "out/f"}, e.tree(e.scratch))
		e.Equal("file:"+e.dbDir+"/u", e.table("u").Sd.GetLocation())
		for value, dir := range map[string]string{"default": e.dbDir + "/u/p=default", "inside": e.dbDir + "/u/custom", "outside": e.scratch + "/out"} {
			e.Equal("file:"+dir, e.partition("u", value).Sd.GetLocation())
		}
	})
}

func TestRenameTableLeavesFilesOfAPartitionWhosePathMerelyStartsAlike(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		e.writeFileIn(e.addPartitionAt(e.dbDir+"/t2", "t", "1").Sd)
		e.NoError(e.renameWithFiles("t", "u"))
		e.Equal("file:"+e.dbDir+"/t2", e.partition("u", "1").Sd.GetLocation())
		e.Equal([]string{"t2/", "t2/f", "u/"}, e.tree(e.dbDir))
	})
}

func TestRenameTableMovesItsFilesToTheNewDatabase(t *testing.T) {
	likeHive(t, func(e *env) {
		table := e.createWithFile(e.newTable("t"))
		table.DbName = uniqueName()
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: table.DbName, LocationUri: new(e.scratch + "/db")}))
		e.NoError(e.AlterTable(e.ctx, e.db, "t", table))
		e.Equal([]string{}, e.tree(e.dbDir))
		e.Equal([]string{"t/", "t/f"}, e.tree(e.scratch+"/db"))
		e.NoError(e.DropTable(e.ctx, table.DbName, "t", true))
		e.Equal([]string{}, e.tree(e.scratch+"/db"))
	})
}

// Spark names a managed table's directory in the SerDe property path as well, and updates it on a rename.
func TestTablesOwnPathPropertyDoesNotHoldBackItsFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		table := e.newTable("t")
		table.Sd.SerdeInfo.Parameters = map[string]string{"path": "file:" + e.dbDir + "/t"}
		table = e.createWithFile(table)
		table.TableName, table.Sd.SerdeInfo.Parameters["path"] = "u", "file:"+e.dbDir+"/u"
		e.NoError(e.AlterTable(e.ctx, e.db, "t", table))
		e.Equal([]string{"u/", "u/f"}, e.tree(e.dbDir))
		e.dropWithFiles("u")
		e.Equal([]string{}, e.tree(e.dbDir))
	})
}

func TestRenameLeavesTheFilesOfSomeTablesInPlace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		run        func(*testing.T, func(*env))
		dir        string
		parameters map[string]string
	}{
		"external":        {likeHive, "t", map[string]string{"EXTERNAL": "TRUE"}},
		"custom location": {likeHive, "custom", nil},
		"Iceberg":         {each, "t", map[string]string{"table_type": "ICEBERG"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.run(t, func(e *env) {
				table := e.newTableWithFilesAt("t", e.dbDir+"/"+c.dir)
				table.Parameters = c.parameters
				e.createWithFile(table)
				e.NoError(e.renameWithFiles("t", "u"))
				e.Equal("file:"+e.dbDir+"/"+c.dir, e.table("u").Sd.GetLocation())
				e.Equal([]string{c.dir + "/", c.dir + "/f"}, e.tree(e.dbDir))
			})
		})
	}
}

func TestChangingALocationMovesNoFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		table := e.create(e.newTable("t", "p string"))
		stays, repointed := e.addWithFile("t", "1"), e.addWithFile("t", "2")
		table.Sd.Location, repointed.Sd.Location = new("file:"+e.scratch+"/table"), new("file:"+e.scratch+"/partition")
		e.NoError(e.AlterTable(e.ctx, e.db, "t", table))
		e.NoError(e.AlterPartition(e.ctx, e.db, "t", repointed))
		e.Equal(stays, e.partition("t", "1"))
		e.Equal([]string{"p=1/", "p=1/f", "p=2/", "p=2/f"}, e.tree(e.dbDir+"/t"))
		e.Equal([]string{}, e.tree(e.scratch))
		e.Equal("file:"+e.scratch+"/table/p=3", e.add("t", "3").Sd.GetLocation())
	})
}

func TestMovesNeverLandOnExistingFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newTable("t", "a string"))
		e.create(e.newTable("target", "a string"))
		partition := e.addWithFile("t", "1")
		for _, dir := range []string{"u", "t/a=2", "target/a=1"} {
			e.writeFile(e.dbDir, dir, "other")
		}
		before := e.tree(e.dbDir)
		fails[*hms.InvalidOperationException](e, e.renameWithFiles("t", "u"))
		fails[*hms.InvalidOperationException](e, e.renamePartitionTo(partition, "2"))
		fails[*hms.MetaException](e, e.exchangePartitionsOf("1", "t", "target"))
		e.Equal(before, e.tree(e.dbDir))
		e.Equal(partition, e.partition("t", "1"))
	})
}

func TestRenamePartitionMovesManagedFilesToTheDefaultPath(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createPartitioned("t")
		custom := e.addPartitionAt(e.scratch+"/custom", "t", "2", "1")
		e.writeFileIn(custom.Sd)
		e.NoError(e.renamePartitionTo(e.addWithFile("t", "1", "1"), "3", "1"))
		e.NoError(e.renamePartitionTo(custom, "3", "2"))
		e.Equal([]string{"a=1/", "a=3/", "a=3/b=1/", "a=3/b=1/f", "a=3/b=2/", "a=3/b=2/f"}, e.tree(e.dbDir+"/t"))
		e.Equal([]string{}, e.tree(e.scratch))
	})
}

func TestRenamePartitionLeavesExternalFilesInPlace(t *testing.T) {
	likeHive(t, func(e *env) {
		e.create(e.newExternalTable("t", e.scratch, "p string"))
		e.NoError(e.renamePartitionTo(e.addWithFile("t", "1"), "2"))
		e.Equal("file:"+e.scratch+"/p=1", e.partition("t", "2").Sd.GetLocation())
		e.Equal([]string{"p=1/", "p=1/f"}, e.tree(e.scratch))
	})
}

func TestExchangePartitionsMovesTheirFiles(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createPartitioned("source", "1,2", "2,1")
		e.createPartitioned("target")
		e.addWithFile("source", "1", "1")
		e.NoError(e.exchangePartitionsOf("1", "source", "target"))
		e.Equal([]string{"a=2/", "a=2/b=1/"}, e.tree(e.dbDir+"/source"))
		e.dropWithFiles("source")
		e.Equal([]string{"a=1/", "a=1/b=1/", "a=1/b=1/f", "a=1/b=2/"}, e.tree(e.dbDir+"/target"))
	})
}

// Hive moves the directory of the prefix, and points the other partition at a path where its files are not.
func TestExchangeRefusesAPartitionWhoseFilesLieElsewhere(t *testing.T) {
	each(t, func(e *env) {
		e.createPartitioned("source", "1,1")
		e.createPartitioned("target")
		e.writeFileIn(e.addPartitionAt(e.dbDir+"/custom", "source", "1", "2").Sd)
		before := e.tree(e.dbDir)
		fails[*hms.MetaException](e, e.exchangePartitionsOf("1", "source", "target"))
		e.Equal(before, e.tree(e.dbDir))
		e.Empty(e.partitionNames("target"))
	})
}

func TestTruncateDeletesFilesAndZeroesTheStatistics(t *testing.T) {
	each(t, func(e *env) {
		table := e.newTable("t")
		table.Parameters = map[string]string{"numFiles": "2", "totalSize": "8", "numRows": "5", "k": "v", "COLUMN_STATS_ACCURATE": `{"COLUMN_STATS":{"id":"true"}}`}
		e.createWithFile(table)
		e.writeFile(e.dbDir, "t/sub/f")
		e.NoError(e.truncateFiles("t"))
		e.Equal([]string{"t/"}, e.tree(e.dbDir))
		got := e.table("t").Parameters
		delete(got, partitionDDLTime)
		e.Equal(map[string]string{"numFiles": "0", "totalSize": "0", "numRows": "0", "k": "v", "COLUMN_STATS_ACCURATE": partitionStatsAccurate}, got)
	})
}

func TestTruncateDeletesFilesOfTheNamedPartitionsOrOfAll(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		for _, value := range []string{"1", "2"} {
			e.writeFile(e.dbDir, "t", "p="+value, "f")
			e.add("t", value)
		}
		e.NoError(e.TruncateTable(e.ctx, e.db, "t", []string{}))
		e.NoError(e.TruncateTable(e.ctx, e.db, "t", []string{"p=1"}))
		e.Equal([]string{"p=1/", "p=2/", "p=2/f"}, e.tree(e.dbDir+"/t"))
		e.Equal([]string{"0", "4"}, []string{e.partition("t", "1").Parameters["totalSize"], e.partition("t", "2").Parameters["totalSize"]})
		e.NoError(e.truncateFiles("t"))
		e.Equal([]string{"p=1/", "p=2/"}, e.tree(e.dbDir+"/t"))
		e.Equal([]string{"p=1", "p=2"}, e.partitionNames("t"))
	})
}

func TestTruncateCanLeaveTheFilesToTheClient(t *testing.T) {
	each(t, func(e *env) {
		e.createWithFile(e.newTable("t"))
		e.NoError(partitionErr(e.TruncateTableReq(e.ctx, &hms.TruncateTableRequest{DbName: e.db, TableName: "t", EnvironmentContext: withContext("truncateSkipDataDeletion", "true")})))
		e.Equal([]string{"t/", "t/f"}, e.tree(e.dbDir))
	})
}

func TestTruncateDeletesExternalFilesOnlyWithPurge(t *testing.T) {
	each(t, func(e *env) {
		purged := e.newExternalTable("purged", e.dbDir+"/purged")
		purged.Parameters["external.table.purge"] = "true"
		e.createWithFile(purged)
		e.createWithFile(e.newExternalTable("kept", e.dbDir+"/kept"))
		e.NoError(e.truncateFiles("purged"))
		fails[*hms.MetaException](e, e.truncateFiles("kept"))
		fails[*hms.MetaException](e, e.truncateFiles("absent"), "absent")
		e.Equal([]string{"kept/", "kept/f", "purged/"}, e.tree(e.dbDir))
	})
}

func TestFailedAddRemovesNoFiles(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		e.addWithFile("t", "taken")
		e.writeFile(e.dbDir, "t/p=written/f")
		fails[*hms.AlreadyExistsException](e, partitionErr(e.AddPartitions(e.ctx, e.newPartitionRows("t", "new", "written", "taken"))))
		e.Equal([]string{"p=taken/", "p=taken/f", "p=written/", "p=written/f"}, e.tree(e.dbDir+"/t"))
	})
}

func TestLoserOfAnAddRaceLeavesTheWinnersFiles(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t", "p string"))
		clients := []*client.Client{e.connect(), e.connectToPeer()}
		var want []string
		for round := 10; round < 40; round++ {
			value := strconv.Itoa(round)
			dir := e.dbDir + "/t/p=" + value
			want = append(want, "p="+value+"/", "p="+value+"/f")
			errs := make([]error, len(clients))
			var racers sync.WaitGroup
			for i, c := range clients {
				racers.Go(func() {
					if _, errs[i] = c.AddPartitions(e.ctx, e.newPartitionRows("t", value)); errs[i] == nil {
						errs[i] = os.WriteFile(dir+"/f", []byte("data"), 0o644)
					}
				})
			}
			racers.Wait()
			e.Contains(errs, nil)
			fails[*hms.AlreadyExistsException](e, errors.Join(errs...))
		}
		e.Equal(want, e.tree(e.dbDir+"/t"))
	})
}

func TestFilesAreCountedUpToAThousandEntries(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newExternalTable("parts", e.dbDir+"/parts", "p string"))
		for i := range 1000 {
			e.writeFile(e.scratch, strconv.Itoa(i))
		}
		e.Subset(e.create(e.newExternalTable("within", e.scratch)).Parameters, map[string]string{"numFiles": "1000", "totalSize": "4000"})

		e.writeFile(e.scratch, "one more")
		created := e.create(e.newExternalTable("beyond", e.scratch))
		e.NoError(e.AlterTable(e.ctx, e.db, "beyond", created))
		for _, parameters := range []map[string]string{created.Parameters, e.table("beyond").Parameters, e.addPartitionAt(e.scratch, "parts", "1").Parameters} {
			e.NotContains(parameters, "numFiles")
			e.NotContains(parameters, "totalSize")
		}
	})
}

// sparkTableOfARelocatedDatabase makes "t" as CREATE TABLE AS does in scratch/old, then points its database at scratch/new.
func (e *env) sparkTableOfARelocatedDatabase() {
	e.writeFile(e.scratch, "old/t/data")
	e.NoError(e.AlterDatabase(e.ctx, e.db, &hms.Database{LocationUri: new(e.scratch + "/old")}))
	table := e.newTable("t")
	table.Sd.SerdeInfo.Parameters = map[string]string{"path": "file:" + e.scratch + "/old/t"}
	e.create(table)
	e.NoError(e.AlterDatabase(e.ctx, e.db, &hms.Database{LocationUri: new(e.scratch + "/new")}))
}

func TestRenameMovesFilesToWhereSparkWillLookAfterADatabaseIsRelocated(t *testing.T) {
	each(t, func(e *env) {
		e.sparkTableOfARelocatedDatabase()
		e.NoError(e.alterStored("t", func(t *hms.Table) {
			t.TableName, t.Sd.SerdeInfo.Parameters["path"] = "u", "file:"+e.scratch+"/new/u"
		}))
		e.Equal([]string{"new/", "new/u/", "new/u/data", "old/"}, e.tree(e.scratch))
	})
}

func TestATableKeepsItsFilesAsItsOwnAfterItsDatabaseIsRelocated(t *testing.T) {
	each(t, func(e *env) {
		e.sparkTableOfARelocatedDatabase()
		e.NoError(e.DropTable(e.ctx, e.db, "t", true))
		e.Equal([]string{"old/"}, e.tree(e.scratch))
	})
}
