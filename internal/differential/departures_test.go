//go:build hive

package differential

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

// A departure is a difference that is meant. After one in a change or in the state, the seed starts afresh.
type departure struct {
	// row is the first cell of its row in docs/compatibility.md.
	row string
	// It has one of these: a test for the difference, or for a call that is not to be made.
	explains func(s *step, d difference) bool
	avoids   func(s *step) bool
	// harmless says that later calls will not differ because of it, so that the sequence goes on.
	harmless bool
}

var departures = []departure{
	// Databases and functions.
	{row: "`alter_database`", explains: func(s *step, d difference) bool {
		return s.is("AlterDatabase") && (d.at("GetDatabase", ".Description", ".LocationUri") || s.ends("", noSuchObject) && s.Databases[s.lower(0)] == nil)
	}},
	{row: "a missing field or database that Hive does not check", explains: func(s *step, _ difference) bool {
		return s.is("DropDatabase") && s.crashed() && s.ends(meta, noSuchObject)
	}},
	{row: "files in a dropped database that no managed table owns", explains: func(s *step, d difference) bool {
		return s.is("DropDatabase") && d.in.is("Tree") && d.hive == absent && s.holdsUnownedFile(s.lower(0), d.path[1:])
	}},
	{row: "a dropped database's directory that another table points into", explains: func(s *step, d difference) bool {
		if !s.is("DropDatabase") {
			return false
		}
		db := s.Databases[s.lower(0)]
		return db != nil && d.in.is("Tree") && d.hive == absent && within(d.path[1:], *db.LocationUri) &&
			slices.ContainsFunc(s.Tables, func(t *hms.Table) bool { return t.DbName != db.Name && within(t.Sd.GetLocation(), *db.LocationUri) })
	}},
	{row: "partitions outside their table, in a dropped database", explains: func(s *step, d difference) bool {
		return s.is("DropDatabase") && d.in.is("Tree") && d.ours == absent && slices.ContainsFunc(s.Tables, func(t *hms.Table) bool {
			return t.DbName == s.lower(0) && !isExternal(t) && !isView(t) && slices.ContainsFunc(s.Partitions[nameOf(t)], func(p *hms.Partition) bool {
				return !within(*p.Sd.Location, *t.Sd.Location) && within(d.path[1:], *p.Sd.Location)
			})
		})
	}},
	{row: "a function's name and resources", explains: func(s *step, d difference) bool {
		return d.at("GetAllFunctions", ".FunctionName") && strings.ToLower(d.hive) == d.ours ||
			s.is("AlterFunction") && d.at("GetAllFunctions", ".ResourceUris", ".URI")
	}},
	{row: "a refusal that Hive fails to send", explains: func(s *step, _ difference) bool {
		return s.ends(internalError, meta) && s.is("AlterFunction", "ExchangePartition", "ExchangePartitions", "UpdateTableColumnStatistics", "UpdatePartitionColumnStatistics", "SetAggrStatsFor") ||
			s.ends(internalError, meta) && s.is("CreateRole", "GrantRole", "RevokeRole", "GrantRevokeRole", "GrantPrivileges", "RevokePrivileges", "GrantRevokePrivileges") ||
			s.ends(internalError, meta) && s.is("AddPrimaryKey", "AddForeignKey") ||
			s.ends(internalError, noSuchObject) && s.is("GetPartitionNames", "AddPrimaryKey", "AddForeignKey", "DropConstraint")
	}},

	// Tables.
	{row: "`EXTERNAL_TABLE` without `EXTERNAL=TRUE`", avoids: func(s *step) bool {
		t := arg[*hms.Table](s)
		return t != nil && t.GetTableType() == "EXTERNAL_TABLE" && t.Parameters["EXTERNAL"] == ""
	}},
	{row: "a table without a type", avoids: func(s *step) bool {
		t := arg[*hms.Table](s)
		return t != nil && t.TableType == nil
	}},
	{row: "changing the keys of a view, or with `allow_partition_key_change`", explains: func(s *step, _ difference) bool {
		return s.altersTable() && s.ends("", invalidOperation) && isView(s.table()) && len(s.Partitions[nameOf(s.table())]) > 0 &&
			!slices.Equal(keyNames(s.table()), keyNames(arg[*hms.Table](s)))
	}},
	{row: "a view with a location", avoids: func(s *step) bool {
		t := arg[*hms.Table](s)
		return t != nil && t.ViewOriginalText != nil && t.Sd.Location != nil
	}},
	{row: "`DO_NOT_UPDATE_STATS` in the context of a create or add", explains: func(s *step, d difference) bool {
		return s.is("CreateTable", "AddPartition", "AppendPartition", "AppendPartitionByName") && s.property("DO_NOT_UPDATE_STATS") == "true" && d.inFileStatistics()
	}},
	{row: "a skewed column in another letter case", avoids: func(s *step) bool {
		t := arg[*hms.Table](s)
		return t != nil && t.Sd.SkewedInfo != nil && t.Sd.Cols[0].Name == "ID"
	}},
	{row: "`or` in a table filter, beside a parameter that a table lacks", explains: func(s *step, _ difference) bool {
		return s.is("GetTableNamesByFilter") && strings.Contains(s.lower(1), " or ") && strings.Contains(s.lower(1), "params__k") &&
			s.ends("", "") && s.hive.length() < s.ours.length()
	}},
	{row: "a request with two faults", explains: func(s *step, d difference) bool {
		return d.path == "" && s.hive.failed() && s.ours.failed() && s.malformed()
	}},

	// Partitions.
	{row: "renaming a view's partition, cascading to it or giving it statistics", explains: func(s *step, _ difference) bool {
		return s.is("RenamePartition", "AlterTable", "AlterTableWithCascade", "UpdatePartitionColumnStatistics", "SetAggrStatsFor") && s.crashed() &&
			s.names(func(t *hms.Table) bool { return isView(t) && len(s.Partitions[nameOf(t)]) > 0 })
	}},
	{row: "adding a view's partitions as specs", explains: func(s *step, _ difference) bool {
		return s.is("AddPartitionsPspec") && s.crashed() && s.names(isView)
	}},
	{row: "names in the reply to an add, an exchange or `list_privileges`", harmless: true, explains: func(_ *step, d difference) bool {
		return d.in.is("AddPartition", "AddPartitionsReq", "AppendPartition", "AppendPartitionByName", "ExchangePartitions", "ListPrivileges") &&
			d.at(d.in.method, ".DbName", ".TableName", ".ObjectName") && strings.ToLower(d.hive) == d.ours
	}},
	{row: "the directories of a create, add or exchange that is refused", explains: func(s *step, d difference) bool {
		return s.is("CreateTable", "CreateTableWithConstraints", "AddPartitions", "AddPartitionsReq", "AddPartitionsPspec", "ExchangePartition", "ExchangePartitions") && s.hive.failed() && d.isLeftDirectory()
	}},
	{row: "a key in capitals in a partition's name", explains: func(s *step, d difference) bool {
		return s.is("AppendPartitionByName", "DropPartitionByName", "GetPartitionByName") && strings.HasPrefix(s.args[2].(string), "P=") && d.path == "" && s.hive.failed()
	}},
	{row: "the file statistics of a renamed partition", explains: func(s *step, d difference) bool {
		return s.is("RenamePartition") && d.at("GetPartitions", ".numFiles", ".totalSize") && d.hive == `"0"` && d.ours != absent
	}},
	{row: "exchanging a partition that is not at its default location", explains: func(s *step, _ difference) bool {
		t, values := s.partialSpec()
		return s.is("ExchangePartition", "ExchangePartitions") && s.ends("", meta) && slices.ContainsFunc(s.Partitions[nameOf(t)], func(p *hms.Partition) bool {
			return slices.Equal(p.Values[:len(values)], values) && p.Sd.GetLocation() != t.Sd.GetLocation()+"/"+partitionName(t, p.Values)
		})
	}},
	{row: "exchanging out of an external table", explains: func(s *step, _ difference) bool {
		t, _ := s.partialSpec()
		return s.is("ExchangePartition", "ExchangePartitions") && s.ends("", meta) && isExternal(t)
	}},
	{row: "a mark after its table has gone", explains: func(s *step, d difference) bool {
		marked := slices.ContainsFunc(s.earlier, func(c call) bool { return c.is("MarkPartitionForEvent") && reflect.DeepEqual(c.args, s.args) })
		return s.is("IsPartitionMarkedForEvent") && d.hive == "true" && d.ours == "false" && marked &&
			s.follows("DropDatabase", "DropTable", "AlterTable")
	}},
	{row: "the spelling of a location in an alter", explains: func(s *step, d difference) bool {
		path := func(location string) string { return strings.Trim(strings.Replace(location, "file:", "", 1), `"/`) }
		return s.is("AlterPartition", "AlterPartitions") && d.at("GetPartitions", ".Sd.Location") && path(d.hive) == path(d.ours)
	}},
	{row: "a partition named twice in a drop", explains: func(s *step, _ difference) bool {
		request := arg[*hms.DropPartitionsRequest](s)
		return request != nil && s.ends(noSuchObject, "") && repeats(request.Parts.Names)
	}},
	{row: "`drop_partitions_req` without `ifExists`", explains: func(s *step, _ difference) bool {
		request := arg[*hms.DropPartitionsRequest](s)
		return request != nil && !request.IsSetIfExists() && s.ends(noSuchObject, "") && strings.Contains(s.hive.message, "missing")
	}},
	{row: "a filter with another type of literal, or on other key types", explains: func(s *step, _ difference) bool {
		text := s.String()
		return s.ends(meta, "") && strings.Contains(s.hive.message, "only on partition keys of type string") &&
			(strings.Contains(text, `"p = 1"`) || strings.Contains(strings.ToLower(text), " like ") || s.names(hasTypedKey))
	}},
	{row: "a limit on a partial spec", explains: func(s *step, _ difference) bool {
		t, _ := s.partialSpec()
		limit := arg[int](s)
		return t != nil && s.ends("", "") && 0 < limit && limit < len(s.Partitions[nameOf(t)]) && s.ours.length() == limit && s.hive.length() >= limit
	}},
	{row: "the empty parents of a dropped partition", explains: func(s *step, d difference) bool {
		return strings.HasPrefix(s.method, "DropPartition") && d.at("Tree", own+"other") && d.hive == absent
	}},
	{row: "a limit of 0", explains: func(s *step, d difference) bool {
		return strings.HasPrefix(s.method, "GetPart") && slices.Contains(s.args, 0) && d.ours == "[]"
	}},
	{row: "a partial spec", avoids: func(s *step) bool {
		t, values := s.partialSpec()
		return t != nil && len(values) < len(t.PartitionKeys) && slices.ContainsFunc(s.Partitions[nameOf(t)], func(p *hms.Partition) bool {
			last := len(values) - 1
			return last >= 0 && values[last] != "" && p.Values[last] != values[last] && strings.HasPrefix(p.Values[last], values[last])
		})
	}},
	{row: "listing the partitions of a missing or unpartitioned table", explains: func(s *step, d difference) bool {
		return s.is("GetPartitionsWithAuth", "GetPartitionsPs", "GetPartitionsPsWithAuth") && d.hive == "[]" &&
			(s.ends("", noSuchObject) && s.table() == nil || s.ends("", meta) && s.table() != nil && !isPartitioned(s.table()))
	}},
	{row: "the times of partitions added as specs", explains: func(s *step, d difference) bool {
		return s.is("AddPartitionsPspec") && (d.at("GetPartitions", ".CreateTime") && d.hive == "0" || d.at("GetPartitions", ddlTime) && d.hive == absent)
	}},
	{row: "names in a listing of specs", harmless: true, explains: func(_ *step, d difference) bool {
		return d.in.is("GetPartitionsPspec", "GetPartSpecsByFilter") && d.at(d.in.method, ".DbName", ".TableName") && strings.ToLower(d.hive) == d.ours
	}},
	{row: "`get_partition_values`", explains: func(s *step, d difference) bool {
		request := arg[*hms.PartitionValuesRequest](s)
		if request == nil || s.ours.failed() {
			return request != nil && (s.crashed() || d.hive == "{}" || !s.hive.failed() && strings.Contains(s.ours.message, "z is not a partitioning key"))
		}
		t, rows := s.stored(request.DbName, request.TblName), s.ours.result.(*hms.PartitionValuesResponse).PartitionValues
		isCut := request.GetMaxParts() > 0 && int64(len(rows)) == request.GetMaxParts() || request.MaxParts != nil && *request.MaxParts == 0
		if request.Filter == nil {
			return isCut || strings.Contains(show(s.hive.result), "%")
		}
		return isCut || d.hive == "{}" || show(request.PartitionKeys) != show(t.PartitionKeys)
	}},

	// Constraints and indexes.
	{row: "a foreign key that matches no key of its parent", avoids: func(s *step) bool {
		return slices.ContainsFunc(each[*hms.SQLForeignKey](s.call), func(c *hms.SQLForeignKey) bool {
			parent, child := s.stored(c.PktableDb, c.PktableName), cmp.Or(arg[*hms.Table](s), s.stored(c.FktableDb, c.FktableName))
			return parent != nil && child != nil && (!s.hasPrimaryKey(parent) || typeOf(parent, c.PkcolumnName) != typeOf(child, c.FkcolumnName))
		})
	}},
	{row: "a foreign key that refers to its own columns", avoids: func(s *step) bool {
		return slices.ContainsFunc(each[*hms.SQLForeignKey](s.call), func(c *hms.SQLForeignKey) bool {
			return named(c.PktableDb, c.PktableName) == named(c.FktableDb, c.FktableName)
		})
	}},
	{row: "a table's name in capitals, in a mark or in reading or dropping constraints", avoids: func(s *step) bool {
		dropsKeys := s.is("DropTable", "DropDatabase") && len(s.PrimaryKeys)+len(s.ForeignKeys) > 0
		return (dropsKeys || s.is("GetPrimaryKeys", "GetForeignKeys", "DropConstraint", "MarkPartitionForEvent", "IsPartitionMarkedForEvent")) &&
			s.hasNameInCapitals()
	}},
	{row: "dropping a primary key that a foreign key refers to", avoids: func(s *step) bool {
		request := arg[*hms.DropConstraintRequest](s)
		return request != nil && s.anyForeignKey(func(c *hms.SQLForeignKey) bool { return c.PkName == request.Constraintname })
	}},
	{row: "changing the columns of a table that has keys", avoids: func(s *step) bool {
		return s.altersTable() && show(arg[*hms.Table](s).Sd.Cols) != show(s.table().Sd.Cols) &&
			(s.hasPrimaryKey(s.table()) || len(s.ForeignKeys[nameOf(s.table())]) > 0)
	}},
	{row: "`alter_index` that names a missing index table", explains: func(s *step, _ difference) bool {
		return s.is("AlterIndex") && s.ends(invalidOperation, "") && s.stored(s.lower(0), arg[*hms.Index](s).GetIndexTableName()) == nil
	}},
	{row: "dropping a table or database that has indexes", explains: func(s *step, d difference) bool {
		return s.is("DropTable") && !arg[bool](s) && d.in.is("Tree") && strings.Contains(d.path, "_table") && d.hive == absent ||
			s.is("DropDatabase") && s.ends(noSuchObject, "") && slices.ContainsFunc(s.Tables, func(t *hms.Table) bool {
				return isIndexTable(t) && strings.Contains(s.hive.message, "."+t.GetTableName()+" table not found")
			})
	}},
	{row: "dropping an index whose table was made external", explains: func(s *step, d difference) bool {
		return s.is("DropIndexByName") && d.in.is("Tree") && d.hive == absent && slices.ContainsFunc(s.Tables, func(t *hms.Table) bool {
			return t.Parameters["EXTERNAL"] == "TRUE" && strings.HasSuffix(t.GetTableName(), "_table") && strings.Contains(d.path, "/"+t.GetTableName())
		})
	}},
	{row: "dropping an index without `deleteData`", explains: func(s *step, d difference) bool {
		return s.is("DropIndexByName") && !arg[bool](s) && d.in.is("Tree") && strings.Contains(d.path, "_table") && d.hive == absent
	}},
	{row: "an index on an index table", avoids: func(s *step) bool {
		return s.is("AddIndex") && s.names(isIndexTable)
	}},
	{row: "`get_foreign_keys` of a parent alone", explains: func(s *step, _ difference) bool {
		return s.is("GetForeignKeys") && s.crashed() && arg[*hms.ForeignKeysRequest](s).ForeignDbName == nil
	}},
	{row: "the reply to `add_index`", harmless: true, explains: func(_ *step, d difference) bool {
		return d.at("AddIndex", "Name", ".Col") && strings.ToLower(d.hive) == d.ours || d.at("AddIndex", ".SkewedInfo", ".StoredAsSubDirectories") && d.hive == absent
	}},

	// Roles and privileges.
	{row: "a grant on a missing object", explains: func(s *step, _ difference) bool {
		return s.is("GrantPrivileges", "GrantRevokePrivileges") && s.ends("", meta) && !s.exists(each[*hms.HiveObjectRef](s.call)[0])
	}},
	{row: "grants on a dropped or renamed column", explains: func(s *step, d difference) bool {
		return s.altersTable() && show(arg[*hms.Table](s).Sd.Cols) != show(s.table().Sd.Cols) && d.in.is("ListPrivileges", "GetPrivilegeSet")
	}},
	{row: "the privileges on a partition of a missing table", explains: func(s *step, d difference) bool {
		asked := each[*hms.HiveObjectRef](d.in)
		return d.in.is("GetPrivilegeSet", "ListPrivileges") && asked[0].ObjectType == hms.HiveObjectType_PARTITION && (d.ours == "{}" || d.ours == "[]") &&
			(strings.HasPrefix(d.hive, meta) || strings.HasPrefix(d.hive, internalError))
	}},

	// Locks and transactions.
	{row: "a transaction's `agentInfo`", harmless: true, explains: func(_ *step, d difference) bool {
		return d.at("GetOpenTxnsInfo", ".AgentInfo") && d.hive == `"Unknown"` && d.ours == `"agent"`
	}},
	{row: "repeating a commit", harmless: true, explains: func(s *step, _ difference) bool {
		return s.is("CommitTxn") && s.ends("NoSuchTxnException", "") && s.hasCommitted(arg[*hms.CommitTxnRequest](s).Txnid)
	}},
	{row: "the lock that `show_locks` names as a blocker", harmless: true, explains: func(_ *step, d difference) bool {
		return d.at("ShowLocks", ".BlockedByExtId", ".BlockedByIntId")
	}},
	{row: "a heartbeat of a live lock and an ended transaction", explains: func(s *step, d difference) bool {
		return s.is("Heartbeat") && s.hive.failed() && d.at("ShowLocks", ".Lastheartbeat")
	}},
	{row: "a quote in the properties of a compaction", avoids: func(s *step) bool {
		return s.is("Compact", "Compact2") && strings.Contains(s.String(), "'")
	}},
	{row: "a lock that conflicts with one of several earlier ones", explains: func(s *step, d difference) bool {
		return s.is("Lock", "CheckLock") && d.path == ".State" && d.hive == "ACQUIRED" && d.ours == "WAITING" && s.hasHiddenRival()
	}},

	// Statistics.
	{row: "aggregating a column again, or a partition twice", avoids: func(s *step) bool {
		request := arg[*hms.PartitionsStatsRequest](s)
		return s.is("GetAggrStatsFor") && (repeats(request.PartNames) || slices.ContainsFunc(s.earlier, func(c call) bool {
			before := arg[*hms.PartitionsStatsRequest](&step{call: c})
			return c.is("GetAggrStatsFor") && named(before.DbName, before.TblName) == named(request.DbName, request.TblName) &&
				repeats(slices.Concat(before.ColNames, request.ColNames))
		}))
	}},
	{row: "a batch of statistics that is refused", explains: func(s *step, d difference) bool {
		return s.is("SetAggrStatsFor") && s.hive.failed() && len(arg[*hms.SetPartitionsStatsRequest](s).ColStats) > 1 && d.inColumnStatistics()
	}},
	{row: "merging a column that is in capitals, or that the first partition of the request lacks", avoids: func(s *step) bool {
		request := arg[*hms.SetPartitionsStatsRequest](s)
		return request != nil && request.GetNeedMerge() && slices.ContainsFunc(each[*hms.ColumnStatisticsObj](s.call), func(c *hms.ColumnStatisticsObj) bool {
			return !slices.ContainsFunc(request.ColStats[0].StatsObj, func(first *hms.ColumnStatisticsObj) bool { return first.ColName == strings.ToLower(c.ColName) }) ||
				c.ColName != strings.ToLower(c.ColName)
		})
	}},
	{row: "merging into a column that is not listed as accurate", explains: func(s *step, d difference) bool {
		return s.is("SetAggrStatsFor") && arg[*hms.SetPartitionsStatsRequest](s).GetNeedMerge() && s.mergesIntoUnlisted() && d.listsFewerColumns()
	}},
	{row: "a column whose statistics are deleted", explains: func(s *step, d difference) bool {
		return (s.is("DeleteTableColumnStatistics", "DeletePartitionColumnStatistics") || s.altersTable() && d.in.is("GetPartitions")) && d.listsFewerColumns()
	}},
	{row: "partition statistics on a rename", explains: func(s *step, d difference) bool {
		return (s.is("RenamePartition", "ExchangePartition", "ExchangePartitions") || s.renamesTable()) && d.in.is("GetPartitionsStatisticsReq") && d.hive == absent
	}},
	{row: "stale column statistics of a renamed table", explains: func(s *step, d difference) bool {
		return s.renamesTable() && d.at("GetTableObjectsByName", accuracy) && strings.Contains(d.hive, "COLUMN_STATS")
	}},
}

func avoided(s *step) bool {
	return slices.ContainsFunc(departures, func(x departure) bool { return x.avoids != nil && x.avoids(s) })
}

// explanation returns the departure that a difference is, or nil.
func explanation(s *step, d difference) *departure {
	for _, x := range departures {
		if x.explains != nil && x.explains(s, d) {
			return &x
		}
	}
	return nil
}

func TestEachDepartureIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/compatibility.md")
	require.NoError(t, err)
	for _, x := range departures {
		assert.True(t, strings.Contains(string(page), "\n| "+x.row+" |"), "docs/compatibility.md lacks the row %q", x.row)
	}
}

// hasTypedKey reports a table whose filters Hive answers only if PostgreSQL's plan suits it. Its SQL casts the
// values of any table that the plan meets first, and after a failed cast it takes only keys of type string.
func hasTypedKey(t *hms.Table) bool {
	return slices.ContainsFunc(t.PartitionKeys, func(key *hms.FieldSchema) bool { return key.Type != "string" })
}
