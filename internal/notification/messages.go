package notification

import (
	"maps"
	"slices"
	"strconv"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/partname"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// fields is a message, under the names that Hive's readers look for.
type fields map[string]any

// noFiles stands where Hive lists the directory of a new table or partition, for its replication to copy.
var noFiles = []string{}

// messages holds, for each type of event, the fields beyond those that all have.
var messages = map[string]func(*source) fields{
	"CREATE_CATALOG": catalogName,
	"ALTER_CATALOG":  alterCatalog,
	"DROP_CATALOG":   catalogName,

	"CREATE_DATABASE": createDatabase,
	"ALTER_DATABASE":  alterDatabase,
	"DROP_DATABASE":   dropDatabase,

	"CREATE_TABLE": createTable,
	"ALTER_TABLE":  alterTable,
	"DROP_TABLE":   dropTable,

	"ADD_PARTITION":   addPartitions,
	"ALTER_PARTITION": alterPartition,
	"DROP_PARTITION":  dropPartition,

	"INSERT":        insert,
	"RELOAD":        reload,
	store.AcidWrite: acidWrite,

	"CREATE_FUNCTION": createFunction,
	"DROP_FUNCTION":   dropFunction,

	"CREATE_INDEX": createIndex,
	"ALTER_INDEX":  alterIndex,
	"DROP_INDEX":   dropIndex,

	"ADD_PRIMARYKEY":        addConstraint("primaryKeyListJson", (*hms.SQLAllTableConstraints).GetPrimaryKeys),
	"ADD_FOREIGNKEY":        addConstraint("foreignKeyListJson", (*hms.SQLAllTableConstraints).GetForeignKeys),
	"ADD_UNIQUECONSTRAINT":  addConstraint("uniqueConstraintListJson", (*hms.SQLAllTableConstraints).GetUniqueConstraints),
	"ADD_NOTNULLCONSTRAINT": addConstraint("notNullConstraintListJson", (*hms.SQLAllTableConstraints).GetNotNullConstraints),
	"ADD_DEFAULTCONSTRAINT": addConstraint("defaultConstraintListJson", (*hms.SQLAllTableConstraints).GetDefaultConstraints),
	"ADD_CHECKCONSTRAINT":   addConstraint("checkConstraintListJson", (*hms.SQLAllTableConstraints).GetCheckConstraints),
	"DROP_CONSTRAINT":       dropConstraint,

	"UPDATE_TBL_COL_STAT_EVENT":  updateTableStatistics,
	"UPDATE_PART_COL_STAT_EVENT": updatePartitionStatistics,
	"DELETE_TBL_COL_STAT_EVENT":  deleteStatistics,
	"DELETE_PART_COL_STAT_EVENT": deleteStatistics,

	"OPEN_TXN":                openTxns,
	"COMMIT_TXN":              endTxn,
	"ABORT_TXN":               endTxn,
	"ALLOC_WRITE_ID_EVENT":    allocateWriteIDs,
	"COMMIT_COMPACTION_EVENT": commitCompaction,
}

// writeID returns Hive's mark for a missing id, as readers fail on null.
func writeID(id *int64) int64 {
	if id == nil {
		return -1
	}
	return *id
}

func catalogName(s *source) fields { return fields{"catalog": s.Name.Catalog} }

func alterCatalog(s *source) fields {
	return fields{"catObjBeforeJson": s.before(), "catObjAfterJson": s.after()}
}

func createDatabase(s *source) fields {
	return fields{"db": s.Name.Database, "dbJson": s.after()}
}

func alterDatabase(s *source) fields {
	return fields{"db": s.Name.Database, "dbObjBeforeJson": s.before(), "dbObjAfterJson": s.after()}
}

func dropDatabase(s *source) fields {
	return fields{"db": s.Name.Database, "dbJson": s.before()}
}

// withTable adds the fields that describe a table.
func withTable(s *source, encoded []byte, message fields) fields {
	t, object := s.table(encoded)
	maps.Copy(message, fields{"db": t.DbName, "table": t.TableName, "tableType": t.TableType, "tableObjJson": object})
	return message
}

func createTable(s *source) fields { return withTable(s, s.Change.After, fields{"files": noFiles}) }

// alterTable has the table's old name, where the event has the new one.
func alterTable(s *source) fields {
	old, oldObject := s.table(s.Change.Before)
	altered, object := s.table(s.Change.After)
	return fields{
		"db": old.DbName, "table": old.TableName, "tableType": old.TableType, "tableObjBeforeJson": oldObject, "tableObjAfterJson": object,
		"isTruncateOp": strconv.FormatBool(s.Change.Truncation), "writeId": writeID(altered.WriteId),
	}
}

func dropTable(s *source) fields { return withTable(s, s.Change.Before, fields{}) }

func addPartitions(s *source) fields {
	added := s.partitions(s.Change.PartitionsAfter)
	return withTable(s, s.Change.After, fields{"partitions": s.allKeyValues(added), "partitionListJson": embedAll(s, added), "partitionFiles": noFiles})
}

func alterPartition(s *source) fields {
	old, altered := s.partition(s.Change.PartitionsBefore), s.partition(s.Change.PartitionsAfter)
	return withTable(s, s.Change.After, fields{
		"keyValues": s.keyValues(old.Values), "partitionObjBeforeJson": s.embed(old), "partitionObjAfterJson": s.embed(altered),
		"isTruncateOp": strconv.FormatBool(s.Change.Truncation), "writeId": writeID(altered.WriteId),
	})
}

func dropPartition(s *source) fields {
	return withTable(s, s.Change.After, fields{"partitions": s.allKeyValues(s.partitions(s.Change.PartitionsBefore))})
}

func insert(s *source) fields {
	inserted := s.insertion()
	message := fields{"files": inserted.Files, "replace": strconv.FormatBool(inserted.Replace), "partKeyVals": fields{}}
	for _, p := range s.partitions(s.Change.PartitionsAfter) {
		message["partKeyVals"], message["ptnObjJson"] = s.keyValues(p.Values), s.embed(p)
	}
	return withTable(s, s.Change.After, message)
}

func reload(s *source) fields {
	message := fields{"refreshEvent": strconv.FormatBool(s.Change.GetRefresh())}
	partitions := embedAll(s, s.partitions(s.Change.PartitionsAfter))
	if s.Change.IsSetPartitionsAfter() {
		message["partitionListJson"] = partitions
	}
	if len(partitions) == 1 { // Readers from before batches look here, and otherwise reload the whole table.
		message["ptnObjJson"] = partitions[0]
	}
	return withTable(s, s.Change.After, message)
}

func acidWrite(s *source) fields {
	write := s.write()
	return fields{
		"txnid": s.txn(), "writeId": write.WriteId, "database": write.Database, "table": write.Table, "partition": write.Partition,
		"tableObjJson": write.TableObj, "partitionObjJson": write.PartitionObj, "files": s.insertion().Files,
	}
}

func createFunction(s *source) fields {
	return fields{"db": s.Name.Database, "functionObjJson": s.after()}
}

func dropFunction(s *source) fields {
	return fields{"db": s.Name.Database, "functionName": decode[hms.Function](s, s.Change.Before).FunctionName}
}

func createIndex(s *source) fields {
	return fields{"db": s.Name.Database, "indexObjJson": s.after()}
}

func alterIndex(s *source) fields {
	return fields{"db": s.Name.Database, "beforeIndexObjJson": s.before(), "afterIndexObjJson": s.after()}
}

func dropIndex(s *source) fields {
	index := decode[hms.Index](s, s.Change.Before)
	return fields{"db": s.Name.Database, "indexName": index.IndexName, "origTableName": index.OrigTableName, "indexTableName": index.IndexTableName}
}

func addConstraint[T thrift.TStruct](field string, columns func(*hms.SQLAllTableConstraints) []T) func(*source) fields {
	return func(s *source) fields {
		return fields{field: embedAll(s, columns(decode[hms.SQLAllTableConstraints](s, s.Change.After)))}
	}
}

func dropConstraint(s *source) fields {
	name := decode[hms.DropConstraintRequest](s, s.Change.Before).Constraintname
	return fields{"dbName": s.Name.Database, "tableName": s.Name.Table, "constraintName": name}
}

func updateTableStatistics(s *source) fields {
	t, object := s.table(s.Change.After)
	return fields{
		"database": t.DbName, "tableObjJson": object, "colStatsJson": s.embeddedStatistics(), "parameters": t.Parameters, "writeId": writeID(t.WriteId),
	}
}

// updatePartitionStatistics lacks the partition's parameters and write id, which are not recorded.
func updatePartitionStatistics(s *source) fields {
	t, object := s.table(s.Change.After)
	return fields{
		"database": t.DbName, "tableObjJson": object, "colStatsJson": s.embeddedStatistics(),
		"partVals": partname.AppendValues(nil, s.statistics().StatsDesc.GetPartName()), "writeId": writeID(nil),
	}
}

func deleteStatistics(s *source) fields {
	statistics := s.statistics()
	message := fields{"database": s.Name.Database, "colName": only(s, statistics.StatsObj, &hms.ColumnStatisticsObj{}).ColName}
	if name := statistics.StatsDesc.GetPartName(); name != "" {
		message["partName"], message["partValues"] = name, partname.AppendValues(nil, name)
	}
	return message
}

func openTxns(s *source) fields {
	message := fields{"txnIds": s.Change.TxnIds}
	if ids := s.Change.TxnIds; len(ids) > 0 {
		message["fromTxnId"], message["toTxnId"] = slices.Min(ids), slices.Max(ids)
	}
	return message
}

func endTxn(s *source) fields { return fields{"txnid": s.txn()} }

func allocateWriteIDs(s *source) fields {
	return fields{"dbName": s.Name.Database, "tableName": s.Name.Table, "txnIdList": s.Change.TxnIds, "writeIdList": s.Change.WriteIds}
}

func commitCompaction(s *source) fields {
	compaction := decode[hms.CompactionInfoStruct](s, s.Change.After)
	return fields{
		"txnid": s.txn(), "compactionId": compaction.ID, "type": compaction.Type.String(),
		"dbname": compaction.Dbname, "tableName": compaction.Tablename, "partName": compaction.Partitionname,
	}
}
