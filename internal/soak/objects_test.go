//go:build soak

package soak

import (
	"maps"
	"strings"

	"metastore/thrift/hms"
)

// markKey is a parameter of every table and partition. It tells each, and each of its versions, from all others.
const markKey = "mark"

// contents is what a database holds: the marks of "table" and "table/k=value", and "" for the database itself.
type contents map[string]string

// rename gives an object and its partitions a new name.
func (c contents) rename(from, to string) {
	for key, mark := range maps.Clone(c) {
		if key == from || strings.HasPrefix(key, from+"/") {
			delete(c, key)
			c[to+key[len(from):]] = mark
		}
	}
}

// drop removes an object and its partitions.
func (c contents) drop(name string) {
	maps.DeleteFunc(c, func(key, _ string) bool { return key == name || strings.HasPrefix(key, name+"/") })
}

func partitionKey(table, value string) string { return table + "/k=" + value }

// readDatabase returns what the catalog has in a database, and the location of each object.
func readDatabase(c *caller, db string) (found contents, locations map[string]string) {
	found, locations = contents{"": db}, map[string]string{}
	for _, name := range insist(c, func() ([]string, error) { return c.GetAllTables(c.ctx, db) }) {
		table := insist(c, func() (*hms.Table, error) { return c.GetTable(c.ctx, db, name) })
		found[name], locations[name] = table.Parameters[markKey], table.Sd.GetLocation()
		for _, p := range insist(c, func() ([]*hms.Partition, error) { return c.GetPartitions(c.ctx, db, name, -1) }) {
			key := partitionKey(name, p.Values[0])
			found[key], locations[key] = p.Parameters[markKey], p.Sd.GetLocation()
		}
	}
	return found, locations
}

// snapshot is the whole catalog, by database.
type snapshot struct {
	contents  map[string]contents
	locations map[string]map[string]string
}

func readCatalog(c *caller) snapshot {
	s := snapshot{map[string]contents{}, map[string]map[string]string{}}
	for _, db := range insist(c, func() ([]string, error) { return c.GetAllDatabases(c.ctx) }) {
		if db != "default" {
			s.contents[db], s.locations[db] = readDatabase(c, db)
		}
	}
	return s
}

func orcStorage() *hms.StorageDescriptor {
	return &hms.StorageDescriptor{
		Cols: []*hms.FieldSchema{{Name: "id", Type: "int"}}, NumBuckets: 2, BucketCols: []string{"id"},
		InputFormat:  new("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"),
		OutputFormat: new("org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat"),
		SerdeInfo:    &hms.SerDeInfo{SerializationLib: new("org.apache.hadoop.hive.ql.io.orc.OrcSerde")},
	}
}

func newTable(db, name, mark string) *hms.Table {
	return &hms.Table{DbName: db, TableName: name, TableType: new("MANAGED_TABLE"), Sd: orcStorage(), Parameters: map[string]string{markKey: mark}}
}

func external(table *hms.Table, location string) *hms.Table {
	table.TableType, table.Parameters["EXTERNAL"], table.Sd.Location = new("EXTERNAL_TABLE"), "TRUE", &location
	return table
}

func partitioned(table *hms.Table) *hms.Table {
	table.PartitionKeys = []*hms.FieldSchema{{Name: "k", Type: "string"}}
	return table
}

func newPartition(db, table, value, mark string) *hms.Partition {
	return &hms.Partition{DbName: &db, TableName: &table, Values: []string{value}, Sd: orcStorage(), Parameters: map[string]string{markKey: mark}}
}
