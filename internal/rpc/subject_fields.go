package rpc

import (
	"slices"
	"strings"
	"sync"

	idl "metastore/thrift"
)

// role is what a field of a request means to the log.
type role int

const (
	// The parts of an object's name. A leaf is a table or function.
	roleCatalog role = iota
	roleDatabase
	roleToDatabase
	roleToLeaf
	roleLeaf

	roleOtherObject
	roleAction
	rolePartition
	rolePartitionValues
	roleColumn
	roleConstraint
	roleIndex
	roleRole
	rolePrivilege
	rolePrincipal
	roleOption
	roleID
	roleCount
)

var roleKeys = [roleCount]string{
	roleOtherObject: "other_objects", roleAction: "actions", rolePartition: "partitions", roleColumn: "columns",
	roleConstraint: "constraints", roleIndex: "indexes", roleRole: "roles", rolePrivilege: "privileges",
	rolePrincipal: "principals", roleOption: "options", roleID: "ids",
}

// fieldsByRole lists all that the log takes from a request. A field is spelled in lower case without
// underscores, and after its struct or method where it means different things in different places.
var fieldsByRole = map[role]string{
	roleCatalog: "catname catalogname catalog Catalog.name AlterCatalogRequest.name GetCatalogRequest.name DropCatalogRequest.name",
	roleDatabase: `db dbname database databasename olddbname tabledb fktabledb sourcedb Database.name GetDatabaseRequest.name
		DropDatabaseRequest.name get_database.name drop_database.name`,
	roleLeaf: `table tablename tblname tbname fktablename sourcetablename basetblname origtablename objectname funcname functionname
		drop_table.name drop_table_with_environment_context.name`,
	roleToDatabase:      "destdb",
	roleToLeaf:          "desttablename",
	roleAction:          "requesttype",
	rolePartition:       "partname partnames partitionname partitionnames names AppendPartitionsRequest.name",
	rolePartitionValues: "partvals partvalues partitionvals Partition.values PartitionWithoutSD.values",
	roleColumn:          "colname colnames HiveObjectRef.columnname",
	roleConstraint:      "constraintname SQLPrimaryKey.pkname fkname ukname nnname dcname",
	roleIndex:           "indexname idxname",
	roleRole:            "rolename",
	rolePrivilege:       "privilege",
	rolePrincipal:       "principalname",
	roleOption:          "deletedata cascade grantoption revokegrantoption",
	roleID:              "txnids seedtxnid seedwriteid compactionids lockid CommitTxnRequest.txnid AbortTxnRequest.txnid CompactionInfoStruct.id",
}

// unread holds the structs that are large, or that name objects which the call leaves alone.
var unread = []string{"StorageDescriptor", "FieldSchema", "CreationMetadata", "ColumnStatisticsData"}

// loggedField is a field that has a role, or a struct that may hold some.
type loggedField struct {
	idl.Field
	role role
}

var loggedByOwner sync.Map

// loggedFields returns those of a struct or method, by their ids.
func loggedFields(owner string) map[int16]loggedField {
	if known, found := loggedByOwner.Load(owner); found {
		return known.(map[int16]loggedField)
	}
	logged := map[int16]loggedField{}
	for id, field := range idl.Fields(owner) {
		if idl.Fields(field.Type) != nil && !slices.Contains(unread, field.Type) {
			logged[id] = loggedField{Field: field}
		} else if role, found := roleOf(owner, field); found {
			logged[id] = loggedField{field, role}
		}
	}
	loggedByOwner.Store(owner, logged)
	return logged
}

func spelling(field idl.Field) string {
	return strings.ToLower(strings.ReplaceAll(field.Name, "_", ""))
}

func roleOf(owner string, field idl.Field) (role, bool) {
	name := spelling(field)
	for role, list := range fieldsByRole {
		if names := strings.Fields(list); slices.Contains(names, name) || slices.Contains(names, owner+"."+name) {
			return role, field.Type == "string" || role > roleLeaf && wireTypes[field.Type] != 0
		}
	}
	return 0, false
}
