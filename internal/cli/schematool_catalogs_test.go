package cli

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"

	"metastore/thrift/hms"
)

// served is a tool beside a running server. Its catalog has the table sales.orders, with one partition.
type served struct {
	tool
	*process
	ctx context.Context
	dir string
}

func (s tool) serveSales() served {
	dir := s.t.TempDir()
	e := served{s, startIn(s.t, dir, "--database", s.url), s.t.Context(), dir}
	e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "sales"}))
	orders := storedAsORC("sales", "orders")
	orders.PartitionKeys = []*hms.FieldSchema{{Name: "day", Type: "int"}}
	e.NoError(e.CreateTable(e.ctx, orders))
	must(e.AppendPartition(e.ctx, "sales", "orders", []string{"1"}))(e)
	return e
}

// fillWithSales leaves no server running.
func (s tool) fillWithSales() {
	_, err := s.serveSales().stop(s.t, syscall.SIGTERM)
	s.NoError(err)
}

// eachServed adds the catalog lake, with a database archive.
func eachServed(t *testing.T, test func(e served)) {
	eachTool(t, func(s tool) {
		e := s.serveSales()
		e.succeeds("-createCatalog lake -catalogLocation " + e.dir + "/lake")
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "archive", CatalogName: new("lake")}))
		test(e)
	})
}

func must[T any](value T, err error) func(served) T {
	return func(e served) T {
		e.t.Helper()
		e.NoError(err)
		return value
	}
}

func storedAsORC(database, name string) *hms.Table {
	return &hms.Table{DbName: database, TableName: name, Parameters: map[string]string{"transactional": "true"}, Sd: &hms.StorageDescriptor{
		Cols: []*hms.FieldSchema{{Name: "id", Type: "int"}}, SerdeInfo: &hms.SerDeInfo{},
		InputFormat: new("io.OrcInputFormat"), OutputFormat: new("io.OrcOutputFormat"),
	}}
}

func (e served) createView(database string) {
	view := storedAsORC(database, "totals")
	view.TableType, view.CreationMetadata = new("MATERIALIZED_VIEW"), &hms.CreationMetadata{
		CatName: "hive", DbName: database, TblName: "totals", TablesUsed: []string{"sales.orders"},
	}
	e.NoError(e.CreateTable(e.ctx, view))
}

func (e served) addPrimaryKey() {
	key := &hms.SQLPrimaryKey{TableDb: "sales", TableName: "orders", ColumnName: "id", KeySeq: 1, PkName: "pk"}
	e.NoError(e.AddPrimaryKey(e.ctx, &hms.AddPrimaryKeyRequest{PrimaryKeyCols: []*hms.SQLPrimaryKey{key}}))
}

func (e served) grant(object *hms.HiveObjectRef) {
	must(e.GrantPrivileges(e.ctx, &hms.PrivilegeBag{Privileges: []*hms.HiveObjectPrivilege{{
		HiveObject: object, PrincipalName: "ann", PrincipalType: hms.PrincipalType_USER,
		GrantInfo: &hms.PrivilegeGrantInfo{Privilege: "SELECT", Grantor: new("boss"), GrantorType: new(hms.PrincipalType_USER)},
	}}}))(e)
}

// furnishOrders gives the table a file, a key, a grant, statistics and a write id. It returns the file.
func (e served) furnishOrders() string {
	e.addPrimaryKey()
	e.grant(&hms.HiveObjectRef{ObjectType: hms.HiveObjectType_TABLE, DbName: new("sales"), ObjectName: new("orders")})
	must(e.UpdatePartitionColumnStatistics(e.ctx, &hms.ColumnStatistics{
		StatsDesc: &hms.ColumnStatisticsDesc{DbName: "sales", TableName: "orders", PartName: new("day=1")},
		StatsObj:  []*hms.ColumnStatisticsObj{{ColName: "id", ColType: "int", StatsData: &hms.ColumnStatisticsData{LongStats: &hms.LongColumnStatsData{NumDVs: 7}}}},
	}))(e)
	e.NoError(e.SeedWriteID(e.ctx, &hms.SeedTableWriteIdsRequest{DbName: "sales", TableName: "orders", SeedWriteId: 41}))
	file := e.dir + "/warehouse/sales.db/orders/day=1/data"
	e.NoError(os.WriteFile(file, nil, 0o644))
	return file
}

// requireOrdersIn ends with a drop, which deletes the file only if the table still owns its directory.
func (e served) requireOrdersIn(database, file string) {
	full := "@lake#" + database
	e.Empty(must(e.GetAllTables(e.ctx, "sales"))(e))
	partition := must(e.GetPartition(e.ctx, full, "orders", []string{"1"}))(e)
	e.Equal([]string{"lake", database, "file:" + file}, []string{partition.GetCatName(), partition.GetDbName(), partition.Sd.GetLocation() + "/data"})
	statistics := must(e.GetPartitionColumnStatistics(e.ctx, full, "orders", "day=1", "id"))(e)
	e.Equal(int64(7), statistics.StatsObj[0].StatsData.LongStats.NumDVs)
	keys := must(e.GetPrimaryKeys(e.ctx, &hms.PrimaryKeysRequest{CatName: new("lake"), DbName: database, TblName: "orders"}))(e)
	e.Len(keys.PrimaryKeys, 1)
	table := &hms.HiveObjectRef{ObjectType: hms.HiveObjectType_TABLE, CatName: new("lake"), DbName: &database, ObjectName: new("orders")}
	e.Len(must(e.ListPrivileges(e.ctx, "ann", hms.PrincipalType_USER, table))(e), 1)
	e.Equal(int64(41), must(e.GetMaxAllocatedTableWriteID(e.ctx, &hms.MaxAllocatedTableWriteIdRequest{DbName: database, TableName: "orders"}))(e).MaxWriteId)
	e.succeeds("-validate")
	e.FileExists(file)
	e.NoError(e.DropTable(e.ctx, full, "orders", true))
	e.NoFileExists(file)
}

// eventsOf returns the type and place of each event that a command adds.
func (e served) eventsOf(line string) (events []string) {
	last := must(e.GetCurrentNotificationEventId(e.ctx))(e).EventId
	e.succeeds(line)
	for _, event := range must(e.GetNextNotification(e.ctx, &hms.NotificationEventRequest{LastEvent: last}))(e).Events {
		events = append(events, event.EventType+" "+event.GetCatName()+"."+event.GetDbName())
	}
	return events
}

const (
	moveOrders = "-moveTable Orders -fromCatalog hive -fromDatabase sales -toCatalog lake -toDatabase archive"
	moveSales  = "-moveDatabase Sales -fromCatalog hive -toCatalog Lake"
	mergeHive  = "-mergeCatalog hive -toCatalog lake"
)

func TestCatalogsAreCreatedAndAltered(t *testing.T) {
	eachServed(t, func(e served) {
		e.fails("-createCatalog lake -catalogLocation "+e.dir+"/other", "Catalog lake already exists")
		e.Contains(e.succeeds("-createCatalog lake -ifNotExists -catalogLocation "+e.dir+"/other"), "Catalog lake already exists\n")
		e.fails("-alterCatalog absent -catalogDescription new", "does not exist")
		e.succeeds("-alterCatalog lake -catalogDescription new")
		lake := must(e.GetCatalog(e.ctx, &hms.GetCatalogRequest{Name: "lake"}))(e).Catalog
		e.Equal([]string{"new", "file:" + e.dir + "/lake"}, []string{lake.GetDescription(), lake.GetLocationUri()})
	})
}

func TestACatalogActionLeavesTheDefaultWarehouseToTheServer(t *testing.T) {
	eachTool(t, func(s tool) {
		s.succeeds("-initSchema")
		s.succeeds("-createCatalog lake -catalogLocation " + s.t.TempDir())
		s.Equal(1, s.count("ms_catalogs"))
		s.NoDirExists("warehouse")
	})
}

func TestAMovedTableKeepsAllThatItHas(t *testing.T) {
	eachServed(t, func(e served) {
		file := e.furnishOrders()
		e.Equal([]string{"ALTER_TABLE lake.archive"}, e.eventsOf(moveOrders))
		e.requireOrdersIn("archive", file)
	})
}

func TestAMovedDatabaseKeepsAllThatItHas(t *testing.T) {
	for _, line := range []string{moveSales, mergeHive} {
		eachServed(t, func(e served) {
			file := e.furnishOrders()
			e.grant(&hms.HiveObjectRef{ObjectType: hms.HiveObjectType_DATABASE, DbName: new("sales")})
			e.NoError(e.CreateFunction(e.ctx, &hms.Function{
				DbName: "sales", FunctionName: "f", ClassName: new("F"), FunctionType: hms.FunctionType_JAVA, OwnerType: hms.PrincipalType_USER,
			}))
			e.Equal([]string{"ALTER_DATABASE lake.sales", "DROP_FUNCTION hive.sales", "CREATE_FUNCTION lake.sales", "ALTER_TABLE lake.sales"}, e.eventsOf(line))
			e.requireOrdersIn("sales", file)

			e.Equal([]string{"default"}, must(e.GetAllDatabases(e.ctx))(e))
			e.Equal("lake", must(e.GetFunction(e.ctx, "@lake#sales", "f"))(e).GetCatName())
			grants := must(e.ListPrivileges(e.ctx, "ann", hms.PrincipalType_USER, &hms.HiveObjectRef{
				ObjectType: hms.HiveObjectType_DATABASE, CatName: new("lake"), DbName: new("sales"),
			}))(e)
			e.Len(grants, 1)
			e.Equal("lake", grants[0].HiveObject.GetCatName())
			e.NoError(e.DropDatabase(e.ctx, "@lake#sales", true, true))
			e.NoDirExists(e.dir + "/warehouse/sales.db")
		})
	}
}

func TestAViewFollowsItsMovedSource(t *testing.T) {
	eachServed(t, func(e served) {
		e.createView("sales")
		e.succeeds(moveSales)
		e.succeeds("-moveTable orders -fromCatalog lake -fromDatabase sales -toCatalog lake -toDatabase archive")
		view := must(e.GetTableReq(e.ctx, &hms.GetTableRequest{CatName: new("lake"), DbName: "sales", TblName: "totals"}))(e).Table.CreationMetadata
		e.Equal([]string{"lake", "archive.orders"}, append([]string{view.CatName}, view.TablesUsed...))
	})
}

func TestAMoveThatWouldBreakSomethingChangesNothing(t *testing.T) {
	for cause, prepare := range map[string]func(e served){
		"a materialized view links": func(e served) { e.createView("default") },
		"a foreign key links": func(e served) {
			e.addPrimaryKey()
			e.NoError(e.CreateTable(e.ctx, storedAsORC("default", "items")))
			e.NoError(e.AddForeignKey(e.ctx, &hms.AddForeignKeyRequest{ForeignKeyCols: []*hms.SQLForeignKey{{
				FktableDb: "default", FktableName: "items", FkcolumnName: "id", PktableDb: "sales", PktableName: "orders", PkcolumnName: "id", KeySeq: 1,
			}}}))
		},
		"an index links": func(e served) {
			data := storedAsORC("default", "data")
			must(e.AddIndex(e.ctx, &hms.Index{IndexName: "i", DbName: "sales", OrigTableName: "orders", IndexTableName: new("default.data"), Sd: data.Sd}, data))(e)
		},
		"is held in the database sales": func(e served) {
			must(e.Lock(e.ctx, &hms.LockRequest{Component: []*hms.LockComponent{
				{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_TABLE, Dbname: "sales", Tablename: new("orders")},
			}}))(e)
		},
		"already": func(e served) {
			e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "sales", CatalogName: new("lake")}))
			namesake := storedAsORC("archive", "orders")
			namesake.CatName = new("lake")
			e.NoError(e.CreateTable(e.ctx, namesake))
		},
	} {
		eachServed(t, func(e served) {
			prepare(e)
			e.fails(moveOrders, cause)
			e.fails(moveSales+" -dryRun", cause)
			e.fails(moveSales, cause)
			e.Equal([]string{"orders"}, must(e.GetAllTables(e.ctx, "sales"))(e))
		})
	}
}

func TestAMoveNeedsBothEndsAndLeavesHiveItsDefaultDatabase(t *testing.T) {
	eachServed(t, func(e served) {
		for _, line := range []string{moveOrders, moveSales, mergeHive} {
			e.fails(strings.Replace(line, " hive", " absent", 1), "absent")
			e.fails(line+" -toCatalog absent", "absent")
		}
		e.fails("-mergeCatalog lake -toCatalog Lake", "into itself")
		e.NoError(e.CreateTable(e.ctx, storedAsORC("default", "t")))
		e.fails(mergeHive, "default cannot leave")
	})
}

func TestADryRunOfACatalogActionChangesNothing(t *testing.T) {
	eachServed(t, func(e served) {
		for _, line := range []string{moveOrders, moveSales, mergeHive, "-alterCatalog lake -catalogDescription new", "-createCatalog c -catalogLocation " + e.dir + "/c"} {
			e.Empty(e.eventsOf(line + " -dryRun"))
		}
		e.Equal([]string{"orders"}, must(e.GetAllTables(e.ctx, "sales"))(e))
		e.NoDirExists(e.dir + "/c")
	})
}
