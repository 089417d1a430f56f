package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse/warehousetest"
	"metastore/thrift/hms"
)

// serveOn starts a server on SQLite whose warehouse is the storage. The test works in the database "default".
func serveOn(t *testing.T, storage *warehousetest.Storage) *env {
	settings := storetest.Settings(filepath.Join(t.TempDir(), "metastore.db"), append(storage.Settings, config.Warehouse.Name, storage.Root)...)
	e := &env{Assertions: require.New(t), t: t, ctx: t.Context(), target: &target{uri: serve(t, server.Options{Settings: settings})}, db: "default"}
	e.Client = e.connect()
	return e
}

// onEachStorage runs a test with a warehouse on each kind of file system.
func onEachStorage(t *testing.T, test func(e *env, storage *warehousetest.Storage)) {
	t.Parallel()
	warehousetest.Each(t, func(t *testing.T, storage *warehousetest.Storage) { test(serveOn(t, storage), storage) })
}

func onS3(t *testing.T) (*env, *warehousetest.S3Mock) {
	t.Parallel()
	s3 := warehousetest.NewS3Mock(t)
	return serveOn(t, s3.Storage), s3
}

func (e *env) newTableAt(name, location string) *hms.Table {
	table := e.newExternalTable(name, "")
	table.Sd.Location = &location
	return table
}

func TestAManagedTableTakesItsFilesAlongOnEachStorage(t *testing.T) {
	onEachStorage(t, func(e *env, storage *warehousetest.Storage) {
		e.create(e.newTable("t", "p string", "q string"))
		storage.Put("t2/a", "data")
		for _, p := range []string{"1", "10", "2"} {
			storage.Put("t/p="+p+"/q=1/a", "data")
			e.Equal("4", e.add("t", p, "1").Parameters["totalSize"])
		}
		e.NoError(e.renameTo("t", "u"))
		e.Equal(storage.Root+"/u/p=1/q=1", e.partition("u", "1", "1").Sd.GetLocation())

		renamed := e.partition("u", "2", "1")
		renamed.Values[1] = "2"
		e.NoError(e.RenamePartition(e.ctx, e.db, "u", []string{"2", "1"}, renamed))
		_, err := e.DropPartition(e.ctx, e.db, "u", []string{"1", "1"}, true)
		e.NoError(err)
		e.NoError(e.TruncateTable(e.ctx, e.db, "u", []string{"p=10/q=1"}))
		e.ElementsMatch([]string{"t2/", "t2/a", "u/", "u/p=10/", "u/p=10/q=1/", "u/p=2/", "u/p=2/q=2/", "u/p=2/q=2/a"}, storage.Tree())

		e.NoError(e.DropTable(e.ctx, e.db, "u", true))
		e.ElementsMatch([]string{"t2/", "t2/a"}, storage.Tree())
	})
}

func TestManyPartitionsComeAndGoOnEachStorage(t *testing.T) {
	onEachStorage(t, func(e *env, storage *warehousetest.Storage) {
		e.create(e.newTable("t", "p string", "q string"))
		var partitions []*hms.Partition
		for i := range 40 {
			partitions = append(partitions, e.newPartition("t", fmt.Sprint(i/4), fmt.Sprint(i%4)))
		}
		_, err := e.AddPartitions(e.ctx, partitions)
		e.NoError(err)
		e.Len(storage.Tree(), 1+10+40)
		_, err = e.DropPartitionsReq(e.ctx, &hms.DropPartitionsRequest{DbName: e.db, TblName: "t", DeleteData: new(true), Parts: &hms.RequestPartsSpec{Names: e.partitionNames("t")}})
		e.NoError(err)
		e.Equal([]string{"t/"}, storage.Tree())
	})
}

func TestAnExternalTableKeepsItsFilesOnEachStorage(t *testing.T) {
	onEachStorage(t, func(e *env, storage *warehousetest.Storage) {
		e.db = "d"
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: e.db}))
		e.create(e.newTable("managed"))
		e.create(e.newTableAt("t", storage.Root+"/d.db/t"))
		storage.Put("d.db/managed/a", "data")
		storage.Put("d.db/t/a", "data")
		e.NoError(e.renameTo("t", "u"))
		e.NoError(e.DropDatabase(e.ctx, e.db, true, true))
		e.ElementsMatch([]string{"d.db/", "d.db/t/", "d.db/t/a"}, storage.Tree())
	})
}

func TestAnAvroSchemaIsReadFromEachStorage(t *testing.T) {
	onEachStorage(t, func(e *env, storage *warehousetest.Storage) {
		storage.Put("t.avsc", `{"type": "record", "name": "r", "fields": [{"name": "n", "type": "long"}]}`)
		table := e.newTable("t")
		table.Sd.SerdeInfo.SerializationLib = new("org.apache.hadoop.hive.serde2.avro.AvroSerDe")
		table.Parameters["avro.schema.url"] = storage.Root + "/t.avsc"
		e.create(table)
		fields, err := e.GetFields(e.ctx, e.db, "t")
		e.NoError(err)
		e.Len(fields, 1)
		e.Equal("n bigint", fields[0].Name+" "+fields[0].Type)
	})
}

func TestEachSchemeOfS3WorksAndIsKept(t *testing.T) {
	e, s3 := onS3(t)
	for _, scheme := range []string{"s3", "s3a", "s3n"} {
		location := strings.Replace(s3.Root, "s3a", scheme, 1) + "/" + scheme
		e.db = scheme
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: e.db, LocationUri: &location}))
		e.Equal(location+"/t", e.create(e.newTable("t")).Sd.GetLocation())
		e.Empty(s3.Object(warehousetest.MockRoot + scheme + "/t/").Contents)
	}
}

func TestATableUnderAnotherSchemeOfS3ProtectsItsFiles(t *testing.T) {
	e, s3 := onS3(t)
	e.create(e.newTable("t"))
	e.create(e.newTableAt("twin", strings.Replace(s3.Root, "s3a", "s3", 1)+"/t/"))
	s3.Put("t/a", "data")
	e.NoError(e.DropTable(e.ctx, e.db, "t", true))
	e.Equal([]string{"t/", "t/a"}, s3.Tree())
}

func TestADatabaseAtABucketsRootWritesNothing(t *testing.T) {
	e, s3 := onS3(t)
	s3.Deny("Put")
	e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "d", LocationUri: new("s3://" + warehousetest.S3Bucket)}))
	e.NoError(e.DropDatabase(e.ctx, "d", true, false))
	e.Equal([]string{warehousetest.MockRoot}, s3.Keys(""))
}

func TestADropSparesTheRootOfABucketAndOfTheWarehouse(t *testing.T) {
	e, s3 := onS3(t)
	s3.Put("a", "data")
	s3.PutObject("b", "data", nil)
	want := s3.Keys("")
	for _, root := range []string{s3.Root, "s3://" + warehousetest.S3Bucket} {
		e.db = uniqueName()
		e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: e.db, LocationUri: &root}))
		table := e.newTable("t")
		table.Sd.Location = &root
		e.create(table)
		e.NoError(e.DropDatabase(e.ctx, e.db, true, true))
		e.Equal(want, s3.Keys(""))
	}
}

func TestOnlyAnIcebergTableNeedsNoMarker(t *testing.T) {
	e, s3 := onS3(t)
	s3.Deny("Put")
	table := e.newTableAt("t", s3.Root+"/t")
	fails[*hms.MetaException](e, e.CreateTable(e.ctx, table), "cannot make the directory", "AccessDenied")
	table.Parameters["table_type"] = "ICEBERG"
	e.create(table)
}

func TestATableOverManyObjectsListsFewOfThem(t *testing.T) {
	e, s3 := onS3(t)
	for i := range 100_000 {
		s3.Put(fmt.Sprint("t/", i), "")
	}
	listings := func(call func()) int {
		before := len(s3.Requests("ListObjectsV2"))
		call()
		return len(s3.Requests("ListObjectsV2")) - before
	}
	for name, hint := range map[string]string{"counted": "false", "uncounted": "true"} {
		table := e.newTableAt(name, s3.Root+"/t")
		table.Parameters["DO_NOT_UPDATE_STATS"] = hint
		e.LessOrEqual(listings(func() { e.NotContains(e.create(table).Parameters, "numFiles") }), 4)
		e.LessOrEqual(listings(func() { e.NoError(e.AlterTable(e.ctx, e.db, name, table)) }), 4)
		e.LessOrEqual(listings(func() { e.NoError(e.alterStored(name, func(*hms.Table) {}, "DO_NOT_UPDATE_STATS", "true")) }), 1)
	}
}

func TestATableDoesNotMoveBetweenBuckets(t *testing.T) {
	e, s3 := onS3(t)
	e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: "d"}))
	e.NoError(e.AlterDatabase(e.ctx, "d", &hms.Database{Name: "d", LocationUri: new("s3a://other/d")}))
	table := e.create(e.newTable("t"))
	table.DbName = "d"
	fails[*hms.InvalidOperationException](e, e.AlterTable(e.ctx, e.db, "t", table), "different file systems")
	e.Equal([]string{"d.db/", "t/"}, s3.Tree())
}

func TestAFirstStartDoesNotNeedTheStore(t *testing.T) {
	s3 := warehousetest.NewS3Mock(t)
	s3.Deny("")
	e := serveOn(t, s3.Storage)
	s3.Deny()
	e.create(e.newTable("t"))
	e.Equal([]string{"t/"}, s3.Tree())
}

func TestDropsOnHDFSGoToTheCallersTrashUnlessPurged(t *testing.T) {
	storage := warehousetest.HDFS(t)
	if storage == nil {
		t.Skip("METASTORE_TEST_HDFS names no server")
	}
	storage.Settings = append(storage.Settings, config.TrashInterval.Name, "60")
	e, user := serveOn(t, storage), uniqueName()
	_, err := e.SetUgi(e.ctx, user, nil)
	e.NoError(err)
	for name, parameter := range map[string]string{"kept": "none", "asked": "none", "auto": "auto.purge", "skip": "skip.trash"} {
		table := e.newTable(name, "p string")
		table.Parameters[parameter] = "true"
		e.create(table)
		e.add(name, "1")
		asks := withContext("ifPurge", fmt.Sprint(name == "asked"))
		_, err := e.DropPartitionWithEnvironmentContext(e.ctx, e.db, name, []string{"1"}, true, asks)
		e.NoError(err)
		e.NoError(e.DropTableWithEnvironmentContext(e.ctx, e.db, name, true, asks))
	}
	e.Empty(storage.Tree())
	trash := warehousetest.HDFSTree(t, warehousetest.HDFSClient(t), "/user/"+user+"/.Trash/Current"+storage.Root[strings.Index(storage.Root, "/tests"):])
	e.Regexp(`^kept/ kept/p=1/ kept\d+/$`, strings.Join(trash, " "))
}
