// The metastore's wire protocol: the union of what Hive 2.3, 3 and 4 clients send, as far as it is served.
//
// Ids and types are fixed by those clients, and a test holds them against testdata/. The rest is chosen
// for the Go generator:
//  - A field whose null a client can tell from "" is optional, whatever Hive declares.
//  - A field is required only if every version requires it.
//  - Stored objects declare no defaults, so an absent field stays absent.
//  - A pattern argument defaults to "*", because a null pattern matches everything and an empty one nothing.
//
// Run `make generate` after a change.

include "handwritten.thrift"

namespace go hms

// ---- Exceptions ----

exception MetaException { 1: string message }
exception ConfigValSecurityException { 1: string message }
exception AlreadyExistsException { 1: string message }
exception InvalidObjectException { 1: string message }
exception NoSuchObjectException { 1: string message }
exception InvalidOperationException { 1: string message }
exception UnknownDBException { 1: string message }
exception UnknownTableException { 1: string message }
exception InvalidInputException { 1: string message }
exception UnknownPartitionException { 1: string message }
exception InvalidPartitionException { 1: string message }
exception NoSuchTxnException { 1: string message }
exception TxnAbortedException { 1: string message }
exception NoSuchLockException { 1: string message }
exception TxnOpenException { 1: string message }

// ---- Shared by several subjects ----

struct EnvironmentContext {
  1: map<string, string> properties
}

enum PrincipalType {
  USER = 1
  ROLE = 2
  GROUP = 3
}

struct PrivilegeGrantInfo {
  1: string privilege
  2: i32 createTime
  3: optional string grantor
  4: optional PrincipalType grantorType
  5: bool grantOption
}

struct PrincipalPrivilegeSet {
  1: map<string, list<PrivilegeGrantInfo>> userPrivileges
  2: map<string, list<PrivilegeGrantInfo>> groupPrivileges
  3: map<string, list<PrivilegeGrantInfo>> rolePrivileges
}

enum ClientCapability {
  TEST_CAPABILITY = 1
  INSERT_ONLY_TABLES = 2
}

struct ClientCapabilities {
  1: required list<ClientCapability> values
}

struct GetProjectionsSpec {
  1: list<string> fieldList
  2: optional string includeParamKeyPattern
  3: optional string excludeParamKeyPattern
}

// Clients from before Hive 4.3 expect no result, and skip this one.
struct AsyncOperationResp {
  1: required string id
  2: optional string message
  3: optional bool finished
}

enum fb_status {
  DEAD = 0
  STARTING = 1
  ALIVE = 2
  STOPPING = 3
  STOPPED = 4
  WARNING = 5
}

// ---- Catalogs ----

struct Catalog {
  1: string name
  2: optional string description
  3: optional string locationUri
  4: optional i32 createTime
  5: optional map<string, string> parameters
}

struct CreateCatalogRequest {
  1: optional Catalog catalog
}

struct AlterCatalogRequest {
  1: string name
  2: optional Catalog newCat
}

struct GetCatalogRequest {
  1: string name
}

struct GetCatalogResponse {
  1: Catalog catalog
}

struct GetCatalogsResponse {
  1: list<string> names
}

struct DropCatalogRequest {
  1: string name
  2: optional bool ifExists // Hive 4.3 defaults to true, but older clients lack the field and expect an exception.
}

// ---- Databases ----

enum DatabaseType {
  NATIVE = 1
  REMOTE = 2
}

struct Database {
  1: string name
  2: optional string description
  3: optional string locationUri
  4: map<string, string> parameters
  5: optional PrincipalPrivilegeSet privileges
  6: optional string ownerName
  7: optional PrincipalType ownerType
  8: optional string catalogName
  9: optional i32 createTime
  10: optional string managedLocationUri
  11: optional DatabaseType type
  12: optional string connector_name
  13: optional string remote_dbname
}

struct CreateDatabaseRequest {
  1: required string databaseName
  2: optional string description
  3: optional string locationUri
  4: optional map<string, string> parameters
  5: optional PrincipalPrivilegeSet privileges
  6: optional string ownerName
  7: optional PrincipalType ownerType
  8: optional string catalogName
  9: optional i32 createTime
  10: optional string managedLocationUri
  11: optional DatabaseType type
  12: optional string dataConnectorName
  13: optional string remote_dbname
}

struct GetDatabaseRequest {
  1: optional string name
  2: optional string catalogName
  3: optional list<string> processorCapabilities
  4: optional string processorIdentifier
}

struct GetDatabaseObjectsRequest {
  1: optional string catalogName
  2: optional string pattern
}

struct GetDatabaseObjectsResponse {
  1: required list<Database> databases
}

struct AlterDatabaseRequest {
  1: required string oldDbName
  2: required Database newDb
}

struct DropDatabaseRequest {
  1: required string name
  2: optional string catalogName
  3: required bool ignoreUnknownDb
  4: required bool deleteData
  5: required bool cascade
  6: optional bool softDelete = false
  7: optional i64 txnId
  8: optional bool deleteManagedDir = true
  9: optional string id
  10: optional bool asyncDrop
  11: optional bool cancel
}

// ---- Columns and storage ----

struct FieldSchema {
  1: string name
  2: string type
  3: optional string comment
}

enum SerdeType {
  HIVE = 1
  SCHEMA_REGISTRY = 2
}

struct SerDeInfo {
  1: optional string name
  2: optional string serializationLib
  3: map<string, string> parameters
  4: optional string description
  5: optional string serializerClass
  6: optional string deserializerClass
  7: optional SerdeType serdeType
}

struct Order {
  1: string col
  2: i32 order
}

struct StorageDescriptor {
  1: optional list<FieldSchema> cols
  2: optional string location
  3: optional string inputFormat
  4: optional string outputFormat
  5: bool compressed
  6: i32 numBuckets
  7: optional SerDeInfo serdeInfo
  8: list<string> bucketCols
  9: list<Order> sortCols
  10: map<string, string> parameters
  11: optional handwritten.SkewedInfo skewedInfo
  12: optional bool storedAsSubDirectories
}

// ---- Column statistics ----

struct ColumnStatisticsDesc {
  1: required bool isTblLevel
  2: required string dbName
  3: required string tableName
  4: optional string partName
  5: optional i64 lastAnalyzed
  6: optional string catName
}

struct BooleanColumnStatsData {
  1: required i64 numTrues
  2: required i64 numFalses
  3: required i64 numNulls
  4: optional binary bitVectors
}

struct LongColumnStatsData {
  1: optional i64 lowValue
  2: optional i64 highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct DoubleColumnStatsData {
  1: optional double lowValue
  2: optional double highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct StringColumnStatsData {
  1: required i64 maxColLen
  2: required double avgColLen
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
}

struct BinaryColumnStatsData {
  1: required i64 maxColLen
  2: required double avgColLen
  3: required i64 numNulls
  4: optional binary bitVectors
}

struct Decimal {
  1: required binary unscaled
  3: required i16 scale
}

struct DecimalColumnStatsData {
  1: optional Decimal lowValue
  2: optional Decimal highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct Date {
  1: required i64 daysSinceEpoch
}

struct DateColumnStatsData {
  1: optional Date lowValue
  2: optional Date highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct Timestamp {
  1: required i64 secondsSinceEpoch
}

struct TimestampColumnStatsData {
  1: optional Timestamp lowValue
  2: optional Timestamp highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

union ColumnStatisticsData {
  1: BooleanColumnStatsData booleanStats
  2: LongColumnStatsData longStats
  3: DoubleColumnStatsData doubleStats
  4: StringColumnStatsData stringStats
  5: BinaryColumnStatsData binaryStats
  6: DecimalColumnStatsData decimalStats
  7: DateColumnStatsData dateStats
  8: TimestampColumnStatsData timestampStats
}

struct ColumnStatisticsObj {
  1: required string colName
  2: required string colType
  3: required ColumnStatisticsData statsData
}

struct ColumnStatistics {
  1: required ColumnStatisticsDesc statsDesc
  2: required list<ColumnStatisticsObj> statsObj
  3: optional bool isStatsCompliant
  4: optional string engine
}

struct SetPartitionsStatsRequest {
  1: required list<ColumnStatistics> colStats
  2: optional bool needMerge
  3: optional i64 writeId
  4: optional string validWriteIdList
  5: optional string engine
}

struct SetPartitionsStatsResponse {
  1: required bool result
}

struct TableStatsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<string> colNames
  4: optional string catName
  5: optional string validWriteIdList
  6: optional string engine
  7: optional i64 id
}

struct TableStatsResult {
  1: required list<ColumnStatisticsObj> tableStats
  2: optional bool isStatsCompliant
}

struct PartitionsStatsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<string> colNames
  4: required list<string> partNames
  5: optional string catName
  6: optional string validWriteIdList
  7: optional string engine
}

struct PartitionsStatsResult {
  1: required map<string, list<ColumnStatisticsObj>> partStats
  2: optional bool isStatsCompliant
}

struct DeleteColumnStatisticsRequest {
  1: optional string cat_name
  2: required string db_name
  3: required string tbl_name
  4: optional list<string> part_names
  5: optional list<string> col_names
  6: optional string engine
  7: optional bool tableLevel = false
}

struct AggrStats {
  1: required list<ColumnStatisticsObj> colStats
  2: required i64 partsFound
  3: optional bool isStatsCompliant
}

// ---- Constraints ----

struct SQLPrimaryKey {
  1: string table_db
  2: string table_name
  3: string column_name
  4: i32 key_seq
  5: string pk_name
  6: bool enable_cstr
  7: bool validate_cstr
  8: bool rely_cstr
  9: optional string catName
}

struct SQLForeignKey {
  1: string pktable_db
  2: string pktable_name
  3: string pkcolumn_name
  4: string fktable_db
  5: string fktable_name
  6: string fkcolumn_name
  7: i32 key_seq
  8: i32 update_rule
  9: i32 delete_rule
  10: string fk_name
  11: string pk_name
  12: bool enable_cstr
  13: bool validate_cstr
  14: bool rely_cstr
  15: optional string catName
}

struct SQLUniqueConstraint {
  1: string catName
  2: string table_db
  3: string table_name
  4: string column_name
  5: i32 key_seq
  6: string uk_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct SQLNotNullConstraint {
  1: string catName
  2: string table_db
  3: string table_name
  4: string column_name
  5: string nn_name
  6: bool enable_cstr
  7: bool validate_cstr
  8: bool rely_cstr
}

struct SQLDefaultConstraint {
  1: string catName
  2: string table_db
  3: string table_name
  4: string column_name
  5: string default_value
  6: string dc_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct SQLCheckConstraint {
  1: string catName
  2: string table_db
  3: string table_name
  4: string column_name
  5: string check_expression
  6: string dc_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct AddPrimaryKeyRequest {
  1: required list<SQLPrimaryKey> primaryKeyCols
}

struct AddForeignKeyRequest {
  1: required list<SQLForeignKey> foreignKeyCols
}

struct AddUniqueConstraintRequest {
  1: required list<SQLUniqueConstraint> uniqueConstraintCols
}

struct AddNotNullConstraintRequest {
  1: required list<SQLNotNullConstraint> notNullConstraintCols
}

struct AddDefaultConstraintRequest {
  1: required list<SQLDefaultConstraint> defaultConstraintCols
}

struct AddCheckConstraintRequest {
  1: required list<SQLCheckConstraint> checkConstraintCols
}

struct DropConstraintRequest {
  1: required string dbname
  2: required string tablename
  3: required string constraintname
  4: optional string catName
}

struct PrimaryKeysRequest {
  1: required string db_name
  2: required string tbl_name
  3: optional string catName
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct PrimaryKeysResponse {
  1: required list<SQLPrimaryKey> primaryKeys
}

struct ForeignKeysRequest {
  1: optional string parent_db_name
  2: optional string parent_tbl_name
  3: optional string foreign_db_name
  4: optional string foreign_tbl_name
  5: optional string catName
  6: optional string validWriteIdList
  7: optional i64 tableId
}

struct ForeignKeysResponse {
  1: required list<SQLForeignKey> foreignKeys
}

struct UniqueConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct UniqueConstraintsResponse {
  1: required list<SQLUniqueConstraint> uniqueConstraints
}

struct NotNullConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct NotNullConstraintsResponse {
  1: required list<SQLNotNullConstraint> notNullConstraints
}

struct DefaultConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct DefaultConstraintsResponse {
  1: required list<SQLDefaultConstraint> defaultConstraints
}

struct CheckConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct CheckConstraintsResponse {
  1: required list<SQLCheckConstraint> checkConstraints
}

struct AllTableConstraintsRequest {
  1: required string dbName
  2: required string tblName
  3: required string catName
  4: optional string validWriteIdList
  5: optional i64 tableId
}

struct SQLAllTableConstraints {
  1: optional list<SQLPrimaryKey> primaryKeys
  2: optional list<SQLForeignKey> foreignKeys
  3: optional list<SQLUniqueConstraint> uniqueConstraints
  4: optional list<SQLNotNullConstraint> notNullConstraints
  5: optional list<SQLDefaultConstraint> defaultConstraints
  6: optional list<SQLCheckConstraint> checkConstraints
}

struct AllTableConstraintsResponse {
  1: required SQLAllTableConstraints allTableConstraints
}

// ---- Tables ----

struct SourceTable {
  1: required Table table
  2: required i64 insertedCount
  3: required i64 updatedCount
  4: required i64 deletedCount
}

struct CreationMetadata {
  1: required string catName
  2: required string dbName
  3: required string tblName
  4: required set<string> tablesUsed
  5: optional string validTxnList
  6: optional i64 materializationTime
  7: optional list<SourceTable> sourceTables
}

// Hive 2.3.10 alone sends catName as field 16. Its wire type differs, so it is skipped.
struct Table {
  1: string tableName
  2: string dbName
  3: optional string owner
  4: i32 createTime
  5: i32 lastAccessTime
  6: i32 retention
  7: optional StorageDescriptor sd
  8: list<FieldSchema> partitionKeys
  9: map<string, string> parameters
  10: optional string viewOriginalText
  11: optional string viewExpandedText
  12: optional string tableType
  13: optional PrincipalPrivilegeSet privileges
  14: optional bool temporary
  15: optional bool rewriteEnabled
  16: optional CreationMetadata creationMetadata
  17: optional string catName
  18: optional PrincipalType ownerType
  19: optional i64 writeId
  20: optional bool isStatsCompliant
  21: optional ColumnStatistics colStats
  22: optional i8 accessType
  23: optional list<string> requiredReadCapabilities
  24: optional list<string> requiredWriteCapabilities
  25: optional i64 id
  28: optional i64 txnId
}

struct CreateTableRequest {
  1: required Table table
  2: optional EnvironmentContext envContext
  3: optional list<SQLPrimaryKey> primaryKeys
  4: optional list<SQLForeignKey> foreignKeys
  5: optional list<SQLUniqueConstraint> uniqueConstraints
  6: optional list<SQLNotNullConstraint> notNullConstraints
  7: optional list<SQLDefaultConstraint> defaultConstraints
  8: optional list<SQLCheckConstraint> checkConstraints
  9: optional list<string> processorCapabilities
  10: optional string processorIdentifier
}

struct GetTableRequest {
  1: required string dbName
  2: required string tblName
  3: optional ClientCapabilities capabilities
  4: optional string catName
  6: optional string validWriteIdList
  7: optional bool getColumnStats
  8: optional list<string> processorCapabilities
  9: optional string processorIdentifier
  10: optional string engine
  11: optional i64 id
}

struct GetTableResult {
  1: required Table table
  2: optional bool isStatsCompliant
}

struct GetTablesRequest {
  1: required string dbName
  2: optional list<string> tblNames
  3: optional ClientCapabilities capabilities
  4: optional string catName
  5: optional list<string> processorCapabilities
  6: optional string processorIdentifier
  7: optional GetProjectionsSpec projectionSpec
  8: optional string tablesPattern
}

struct GetTablesResult {
  1: required list<Table> tables
}

struct TableMeta {
  1: required string dbName
  2: required string tableName
  3: required string tableType
  4: optional string comments
  5: optional string catName
  6: optional string ownerName
  7: optional PrincipalType ownerType
}

struct GetFieldsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional EnvironmentContext envContext
  5: optional string validWriteIdList
  6: optional i64 id
}

struct GetFieldsResponse {
  1: required list<FieldSchema> fields
}

struct GetSchemaRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional EnvironmentContext envContext
  5: optional string validWriteIdList
  6: optional i64 id
}

struct GetSchemaResponse {
  1: required list<FieldSchema> fields
}

struct AlterTableRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required Table table
  5: optional EnvironmentContext environmentContext
  6: optional i64 writeId
  7: optional string validWriteIdList
  8: optional list<string> processorCapabilities
  9: optional string processorIdentifier
  10: optional string expectedParameterKey
  11: optional string expectedParameterValue
}

struct AlterTableResponse {
}

struct TruncateTableRequest {
  1: required string dbName
  2: required string tableName
  3: optional list<string> partNames
  4: optional i64 writeId
  5: optional string validWriteIdList
  6: optional EnvironmentContext environmentContext
}

struct TruncateTableResponse {
}

struct DropTableRequest {
  1: optional string catalogName
  2: required string dbName
  3: required string tableName
  4: optional bool deleteData
  5: optional EnvironmentContext envContext
  6: optional bool dropPartitions
  7: optional string id
  8: optional bool asyncDrop
  9: optional bool cancel
}

struct GetTablesExtRequest {
  1: required string catalog
  2: required string database
  3: required string tableNamePattern
  4: required i32 requestedFields
  5: optional i32 limit
  6: optional list<string> processorCapabilities
  7: optional string processorIdentifier
}

struct ExtendedTableInfo {
  1: required string tblName
  2: optional i32 accessType
  3: optional list<string> requiredReadCapabilities
  4: optional list<string> requiredWriteCapabilities
}

struct TableParamsUpdate {
  1: optional string cat_name
  2: required string db_name
  3: required string table_name
  4: required map<string, string> params
  5: optional string expected_param_key
  6: optional string expected_param_value
}

// ---- Partitions ----

// The names are optional so that a stored partition can leave them out.
struct Partition {
  1: list<string> values
  2: optional string dbName
  3: optional string tableName
  4: i32 createTime
  5: i32 lastAccessTime
  6: optional StorageDescriptor sd
  7: map<string, string> parameters
  8: optional PrincipalPrivilegeSet privileges
  9: optional string catName
  10: optional i64 writeId
  11: optional bool isStatsCompliant
  12: optional ColumnStatistics colStats
}

struct AddPartitionsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<Partition> parts
  4: required bool ifNotExists
  5: optional bool needResult = true
  6: optional string catName
  7: optional string validWriteIdList
  8: optional bool skipColumnSchemaForPartition
  9: optional list<FieldSchema> partitionColSchema
  10: optional EnvironmentContext environmentContext
}

struct AddPartitionsResult {
  1: optional list<Partition> partitions
  2: optional bool isStatsCompliant
  3: optional list<FieldSchema> partitionColSchema
}

struct AppendPartitionsRequest {
  1: optional string catalogName
  2: required string dbName
  3: required string tableName
  4: optional string name
  5: optional list<string> partVals
  6: optional EnvironmentContext environmentContext
}

struct GetPartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: required list<string> partVals
  5: optional string validWriteIdList
  6: optional i64 id
}

struct GetPartitionResponse {
  1: required Partition partition
}

struct PartitionsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional i16 maxParts = -1
  5: optional string validWriteIdList
  6: optional i64 id
  7: optional bool skipColumnSchemaForPartition
  8: optional string includeParamKeyPattern
  9: optional string excludeParamKeyPattern
}

struct PartitionsResponse {
  1: required list<Partition> partitions
}

struct GetPartitionsPsWithAuthRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional list<string> partVals
  5: optional i16 maxParts = -1
  6: optional string userName
  7: optional list<string> groupNames
  8: optional string validWriteIdList
  9: optional i64 id
  10: optional bool skipColumnSchemaForPartition
  11: optional string includeParamKeyPattern
  12: optional string excludeParamKeyPattern
  13: optional list<string> partNames
}

struct GetPartitionsPsWithAuthResponse {
  1: required list<Partition> partitions
}

struct GetPartitionsByFilterRequest {
  1: optional string catName
  2: string dbName
  3: string tblName
  4: string filter
  5: optional i16 maxParts = -1
  6: optional bool skipColumnSchemaForPartition
  7: optional string includeParamKeyPattern
  8: optional string excludeParamKeyPattern
}

struct GetPartitionsByNamesRequest {
  1: required string db_name
  2: required string tbl_name
  3: optional list<string> names
  4: optional bool get_col_stats
  5: optional list<string> processorCapabilities
  6: optional string processorIdentifier
  7: optional string engine
  8: optional string validWriteIdList
  9: optional bool getFileMetadata
  10: optional i64 id
  11: optional bool skipColumnSchemaForPartition
  12: optional string includeParamKeyPattern
  13: optional string excludeParamKeyPattern
}

struct GetPartitionsByNamesResult {
  1: required list<Partition> partitions
}

struct GetPartitionNamesPsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional list<string> partValues
  5: optional i16 maxParts = -1
  6: optional string validWriteIdList
  7: optional i64 id
}

struct GetPartitionNamesPsResponse {
  1: required list<string> names
}

struct AlterPartitionsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required list<Partition> partitions
  5: optional EnvironmentContext environmentContext
  6: optional i64 writeId
  7: optional string validWriteIdList
  8: optional bool skipColumnSchemaForPartition
  9: optional list<FieldSchema> partitionColSchema
}

struct AlterPartitionsResponse {
}

struct RenamePartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required list<string> partVals
  5: required Partition newPart
  6: optional string validWriteIdList
  7: optional i64 txnId
  8: optional bool clonePart
}

struct RenamePartitionResponse {
}

struct DropPartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional string partName
  5: optional list<string> partVals
  6: optional bool deleteData
  7: optional EnvironmentContext environmentContext
}

struct DropPartitionsExpr {
  1: required binary expr
  2: optional i32 partArchiveLevel
}

union RequestPartsSpec {
  1: list<string> names
  2: list<DropPartitionsExpr> exprs
}

struct DropPartitionsRequest {
  1: required string dbName
  2: required string tblName
  3: required RequestPartsSpec parts
  4: optional bool deleteData
  5: optional bool ifExists = true
  6: optional bool ignoreProtection
  7: optional EnvironmentContext environmentContext
  8: optional bool needResult = true
  9: optional string catName
  10: optional bool skipColumnSchemaForPartition
}

struct DropPartitionsResult {
  1: optional list<Partition> partitions
}

struct PartitionWithoutSD {
  1: list<string> values
  2: i32 createTime
  3: i32 lastAccessTime
  4: optional string relativePath
  5: map<string, string> parameters
  6: optional PrincipalPrivilegeSet privileges
}

struct PartitionSpecWithSharedSD {
  1: list<PartitionWithoutSD> partitions
  2: optional StorageDescriptor sd
}

struct PartitionListComposingSpec {
  1: list<Partition> partitions
}

struct PartitionSpec {
  1: string dbName
  2: string tableName
  3: optional string rootPath
  4: optional PartitionSpecWithSharedSD sharedSDPartitionSpec
  5: optional PartitionListComposingSpec partitionList
  6: optional string catName
  7: optional i64 writeId
  8: optional bool isStatsCompliant
}

enum PartitionFilterMode {
  BY_NAMES = 0
  BY_VALUES = 1
  BY_EXPR = 2
}

struct GetPartitionsFilterSpec {
  7: optional PartitionFilterMode filterMode
  8: optional list<string> filters
}

struct GetPartitionsRequest {
  1: optional string catName
  2: string dbName
  3: string tblName
  4: optional bool withAuth
  5: optional string user
  6: optional list<string> groupNames
  7: optional GetProjectionsSpec projectionSpec
  8: optional GetPartitionsFilterSpec filterSpec
  9: optional list<string> processorCapabilities
  10: optional string processorIdentifier
  11: optional string validWriteIdList
}

struct GetPartitionsResponse {
  1: list<PartitionSpec> partitionSpec
}

struct PartitionsByExprRequest {
  1: required string dbName
  2: required string tblName
  3: required binary expr
  4: optional string defaultPartitionName
  5: optional i16 maxParts = -1
  6: optional string catName
  7: optional string order
  8: optional string validWriteIdList
  9: optional i64 id
  10: optional bool skipColumnSchemaForPartition
  11: optional string includeParamKeyPattern
  12: optional string excludeParamKeyPattern
}

struct PartitionsByExprResult {
  1: required list<Partition> partitions
  2: required bool hasUnknownPartitions
}

struct PartitionsSpecByExprResult {
  1: required list<PartitionSpec> partitionsSpec
  2: required bool hasUnknownPartitions
}

struct PartitionValuesRequest {
  1: required string dbName
  2: required string tblName
  3: required list<FieldSchema> partitionKeys
  4: optional bool applyDistinct = true
  5: optional string filter
  6: optional list<FieldSchema> partitionOrder
  7: optional bool ascending = true
  8: optional i64 maxParts
  9: optional string catName
  10: optional string validWriteIdList
}

struct PartitionValuesRow {
  1: required list<string> row
}

struct PartitionValuesResponse {
  1: required list<PartitionValuesRow> partitionValues
}

enum PartitionEventType {
  LOAD_DONE = 1
}

// ---- Functions ----

enum FunctionType {
  JAVA = 1
}

enum ResourceType {
  JAR = 1
  FILE = 2
  ARCHIVE = 3
}

struct ResourceUri {
  1: ResourceType resourceType
  2: string uri
}

struct Function {
  1: string functionName
  2: string dbName
  3: optional string className
  4: optional string ownerName
  5: PrincipalType ownerType
  6: i32 createTime
  7: FunctionType functionType
  8: list<ResourceUri> resourceUris
  9: optional string catName
}

struct GetFunctionsRequest {
  1: required string dbName
  2: optional string catalogName
  3: optional string pattern
  4: optional bool returnNames = true
}

struct GetFunctionsResponse {
  1: optional list<string> function_names
  2: optional list<Function> functions
}

struct GetAllFunctionsResponse {
  1: optional list<Function> functions
}

// ---- Indexes ----

struct Index {
  1: string indexName
  2: optional string indexHandlerClass
  3: string dbName
  4: string origTableName
  5: i32 createTime
  6: i32 lastAccessTime
  7: optional string indexTableName
  8: optional StorageDescriptor sd
  9: map<string, string> parameters
  10: bool deferredRebuild
}

// ---- Roles and privileges ----

struct Role {
  1: string roleName
  2: i32 createTime
  3: optional string ownerName
}

enum GrantRevokeType {
  GRANT = 1
  REVOKE = 2
}

struct GrantRevokeRoleRequest {
  1: GrantRevokeType requestType
  2: string roleName
  3: string principalName
  4: PrincipalType principalType
  5: optional string grantor
  6: optional PrincipalType grantorType
  7: optional bool grantOption
}

struct GrantRevokeRoleResponse {
  1: optional bool success
}

struct GetPrincipalsInRoleRequest {
  1: required string roleName
}

struct RolePrincipalGrant {
  1: string roleName
  2: string principalName
  3: PrincipalType principalType
  4: bool grantOption
  5: i32 grantTime
  6: optional string grantorName
  7: optional PrincipalType grantorPrincipalType
}

struct GetPrincipalsInRoleResponse {
  1: required list<RolePrincipalGrant> principalGrants
}

struct GetRoleGrantsForPrincipalRequest {
  1: required string principal_name
  2: required PrincipalType principal_type
}

struct GetRoleGrantsForPrincipalResponse {
  1: required list<RolePrincipalGrant> principalGrants
}

enum HiveObjectType {
  GLOBAL = 1
  DATABASE = 2
  TABLE = 3
  PARTITION = 4
  COLUMN = 5
  DATACONNECTOR = 6
}

struct HiveObjectRef {
  1: HiveObjectType objectType
  2: optional string dbName
  3: optional string objectName
  4: optional list<string> partValues
  5: optional string columnName
  6: optional string catName
}

struct HiveObjectPrivilege {
  1: optional HiveObjectRef hiveObject
  2: string principalName
  3: PrincipalType principalType
  4: optional PrivilegeGrantInfo grantInfo
  5: optional string authorizer
}

struct PrivilegeBag {
  1: list<HiveObjectPrivilege> privileges
}

struct GrantRevokePrivilegeRequest {
  1: GrantRevokeType requestType
  2: optional PrivilegeBag privileges
  3: optional bool revokeGrantOption
}

struct GrantRevokePrivilegeResponse {
  1: optional bool success
}

// ---- Locks ----

enum LockType {
  SHARED_READ = 1
  SHARED_WRITE = 2
  EXCLUSIVE = 3
  EXCL_WRITE = 4
}

enum LockLevel {
  DB = 1
  TABLE = 2
  PARTITION = 3
}

enum DataOperationType {
  SELECT = 1
  INSERT = 2
  UPDATE = 3
  DELETE = 4
  UNSET = 5
  NO_TXN = 6
}

struct LockComponent {
  1: required LockType type
  2: required LockLevel level
  3: required string dbname
  4: optional string tablename
  5: optional string partitionname
  6: optional DataOperationType operationType
  7: optional bool isTransactional
  8: optional bool isDynamicPartitionWrite
  9: optional string catName
}

struct LockRequest {
  1: required list<LockComponent> component
  2: optional i64 txnid
  3: required string user
  4: required string hostname
  5: optional string agentInfo
  6: optional bool zeroWaitReadEnabled
  7: optional bool exclusiveCTAS
  8: optional bool locklessReadsEnabled
}

enum LockState {
  ACQUIRED = 1
  WAITING = 2
  ABORT = 3
  NOT_ACQUIRED = 4
}

struct LockResponse {
  1: required i64 lockid
  2: required LockState state
  3: optional string errorMessage
}

struct CheckLockRequest {
  1: required i64 lockid
  2: optional i64 txnid
  3: optional i64 elapsed_ms
}

struct UnlockRequest {
  1: required i64 lockid
}

struct ShowLocksRequest {
  1: optional string dbname
  2: optional string tablename
  3: optional string partname
  4: optional bool isExtended
  5: optional i64 txnid
  6: optional string catname
}

struct ShowLocksResponseElement {
  1: required i64 lockid
  2: required string dbname
  3: optional string tablename
  4: optional string partname
  5: required LockState state
  6: required LockType type
  7: optional i64 txnid
  8: required i64 lastheartbeat
  9: optional i64 acquiredat
  10: required string user
  11: required string hostname
  12: optional i32 heartbeatCount
  13: optional string agentInfo
  14: optional i64 blockedByExtId
  15: optional i64 blockedByIntId
  16: optional i64 lockIdInternal
  17: string catname
}

struct ShowLocksResponse {
  1: list<ShowLocksResponseElement> locks
}

struct HeartbeatRequest {
  1: optional i64 lockid
  2: optional i64 txnid
}

// ---- Transactions ----

enum TxnType {
  DEFAULT = 0
  REPL_CREATED = 1
  READ_ONLY = 2
  COMPACTION = 3
  MATER_VIEW_REBUILD = 4
  SOFT_DELETE = 5
  REBALANCE_COMPACTION = 6
}

struct OpenTxnRequest {
  1: required i32 num_txns
  2: required string user
  3: required string hostname
  4: optional string agentInfo
  5: optional string replPolicy
  6: optional list<i64> replSrcTxnIds
  7: optional TxnType txn_type
}

struct OpenTxnsResponse {
  1: required list<i64> txn_ids
}

struct WriteEventInfo {
  1: required i64 writeId
  2: required string database
  3: required string table
  4: required string files
  5: optional string partition
  6: optional string tableObj
  7: optional string partitionObj
}

struct ReplLastIdInfo {
  1: required string database
  2: required i64 lastReplId
  3: optional string table
  4: optional string catalog
  5: optional list<string> partitionList
}

struct CommitTxnKeyValue {
  1: required i64 tableId
  2: required string key
  3: required string value
}

struct CommitTxnRequest {
  1: required i64 txnid
  2: optional string replPolicy
  3: optional list<WriteEventInfo> writeEventInfos
  4: optional ReplLastIdInfo replLastIdInfo
  5: optional CommitTxnKeyValue keyValue
  6: optional bool exclWriteEnabled // Hive 4 defaults to true, but older clients lack the field and count on the check that it waives.
  7: optional TxnType txn_type
}

struct AbortTxnRequest {
  1: required i64 txnid
  2: optional string replPolicy
  3: optional TxnType txn_type
  4: optional i64 errorCode
}

struct AbortTxnsRequest {
  1: required list<i64> txn_ids
  2: optional i64 errorCode
}

struct HeartbeatTxnRangeRequest {
  1: required i64 min
  2: required i64 max
}

struct HeartbeatTxnRangeResponse {
  1: required set<i64> aborted
  2: required set<i64> nosuch
}

// Hive 2.3 requires field 2 as a set, so package rpc writes it once as each.
struct GetOpenTxnsResponse {
  1: required i64 txn_high_water_mark
  2: list<i64> open_txns
  3: optional i64 min_open_txn
  4: binary abortedBits
}

struct GetOpenTxnsRequest {
  1: optional list<TxnType> excludeTxnTypes
}

enum TxnState {
  COMMITTED = 1
  ABORTED = 2
  OPEN = 3
}

struct TxnInfo {
  1: required i64 id
  2: required TxnState state
  3: required string user
  4: required string hostname
  5: optional string agentInfo
  6: optional i32 heartbeatCount
  7: optional string metaInfo
  8: optional i64 startedTime
  9: optional i64 lastHeartbeatTime
}

struct GetOpenTxnsInfoResponse {
  1: required i64 txn_high_water_mark
  2: required list<TxnInfo> open_txns
}

// Hive 2.3 lacks writeid, and numbers the fields after it one lower. Package rpc renumbers them.
struct AddDynamicPartitions {
  1: required i64 txnid
  2: optional i64 writeid
  3: string dbname
  4: string tablename
  5: list<string> partitionnames
  6: optional DataOperationType operationType
}

struct SeedTxnIdRequest {
  1: required i64 seedTxnId
}

struct TxnToWriteId {
  1: required i64 txnId
  2: required i64 writeId
}

struct AllocateTableWriteIdsRequest {
  1: required string dbName
  2: required string tableName
  3: optional list<i64> txnIds
  4: optional string replPolicy
  5: optional list<TxnToWriteId> srcTxnToWriteIdList
  6: optional bool reallocate
}

struct AllocateTableWriteIdsResponse {
  1: required list<TxnToWriteId> txnToWriteIds
}

struct GetValidWriteIdsRequest {
  1: required list<string> fullTableNames
  2: optional string validTxnList
  3: optional i64 writeId
}

struct TableValidWriteIds {
  1: required string fullTableName
  2: required i64 writeIdHighWaterMark
  3: required list<i64> invalidWriteIds
  4: optional i64 minOpenWriteId
  5: required binary abortedBits
}

struct GetValidWriteIdsResponse {
  1: required list<TableValidWriteIds> tblValidWriteIds
}

struct MaxAllocatedTableWriteIdRequest {
  1: required string dbName
  2: required string tableName
}

struct MaxAllocatedTableWriteIdResponse {
  1: required i64 maxWriteId
}

struct SeedTableWriteIdsRequest {
  1: required string dbName
  2: required string tableName
  3: required i64 seedWriteId
}

// ---- Compaction ----

enum CompactionType {
  MINOR = 1
  MAJOR = 2
  REBALANCE = 3
  ABORT_TXN_CLEANUP = 4
  SMART_OPTIMIZE = 5
  DEFERRED_CLEANUP = 6
}

struct CompactionRequest {
  1: required string dbname
  2: required string tablename
  3: optional string partitionname
  4: required CompactionType type
  5: optional string runas
  6: optional map<string, string> properties
  7: optional string initiatorId
  8: optional string initiatorVersion
  9: optional string poolName
  10: optional i32 numberOfBuckets
  11: optional string orderByClause
}

struct CompactionResponse {
  1: required i64 id
  2: required string state
  3: required bool accepted
  4: optional string errormessage
}

struct ShowCompactRequest {
  1: optional i64 id
  2: optional string poolName
  3: optional string dbName
  4: optional string tbName
  5: optional string partName
  6: optional CompactionType type
  7: optional string state
  8: optional i64 limit
  9: optional string order
}

struct ShowCompactResponseElement {
  1: required string dbname
  2: required string tablename
  3: optional string partitionname
  4: required CompactionType type
  5: required string state
  6: optional string workerid
  7: optional i64 start
  8: optional string runAs
  9: optional i64 hightestTxnId
  10: optional string metaInfo
  11: optional i64 endTime
  12: optional string hadoopJobId
  13: optional i64 id
  14: optional string errorMessage
  15: optional i64 enqueueTime
  16: optional string workerVersion
  17: optional string initiatorId
  18: optional string initiatorVersion
  19: optional i64 cleanerStart
  20: optional string poolName
  21: optional i64 nextTxnId
  22: optional i64 txnId
  23: optional i64 commitTime
  24: optional i64 hightestWriteId
}

struct ShowCompactResponse {
  1: required list<ShowCompactResponseElement> compacts
}

struct AbortCompactionRequest {
  1: required list<i64> compactionIds
  2: optional string type
  3: optional string poolName
}

struct AbortCompactionResponseElement {
  1: required i64 compactionId
  2: optional string status
  3: optional string message
}

struct AbortCompactResponse {
  1: required map<i64, AbortCompactionResponseElement> abortedcompacts
}

struct CompactionInfoStruct {
  1: required i64 id
  2: required string dbname
  3: required string tablename
  4: optional string partitionname
  5: required CompactionType type
  6: optional string runas
  7: optional string properties
  8: optional bool toomanyaborts
  9: optional string state
  10: optional string workerId
  11: optional i64 start
  12: optional i64 highestWriteId
  13: optional string errorMessage
  14: optional bool hasoldabort
  15: optional i64 enqueueTime
  16: optional i64 retryRetention
  17: optional string poolname
  18: optional i32 numberOfBuckets
  19: optional string orderByClause
}

struct OptionalCompactionInfoStruct {
  1: optional CompactionInfoStruct ci
}

struct FindNextCompactRequest {
  1: optional string workerId
  2: optional string workerVersion
  3: optional string poolName
}

struct GetLatestCommittedCompactionInfoRequest {
  1: required string dbname
  2: required string tablename
  3: optional list<string> partitionnames
  4: optional i64 lastCompactionId
}

struct GetLatestCommittedCompactionInfoResponse {
  1: required list<CompactionInfoStruct> compactions
}

enum CompactionMetricsMetricType {
  NUM_OBSOLETE_DELTAS = 0
  NUM_DELTAS = 1
  NUM_SMALL_DELTAS = 2
}

struct CompactionMetricsDataStruct {
  1: required string dbname
  2: required string tblname
  3: optional string partitionname
  4: required CompactionMetricsMetricType type
  5: required i32 metricvalue
  6: required i32 version
  7: required i32 threshold
}

struct CompactionMetricsDataRequest {
  1: required string dbName
  2: required string tblName
  3: optional string partitionName
  4: required CompactionMetricsMetricType type
}

// ---- Materialized views ----

// As from Hive 3.1.
struct Materialization {
  1: bool sourceTablesUpdateDeleteModified
  2: bool sourceTablesCompacted
}

struct LockMaterializationRebuildRequest {
  1: required string catName
  2: required string dbName
  3: required string tableName
  4: required i64 txnId
}

struct UpdateTransactionalStatsRequest {
  1: required i64 tableId
  2: required i64 insertCount
  3: required i64 updatedCount
  4: required i64 deletedCount
}

// ---- Notifications ----

struct CurrentNotificationEventId {
  1: required i64 eventId
}

struct NotificationEventRequest {
  1: required i64 lastEvent
  2: optional i32 maxEvents
  3: optional list<string> eventTypeSkipList
  4: optional string catName
  5: optional string dbName
  6: optional list<string> tableNames
  7: optional list<string> eventTypeList
}

struct NotificationEvent {
  1: required i64 eventId
  2: required i32 eventTime
  3: required string eventType
  4: optional string dbName
  5: optional string tableName
  6: required string message
  7: optional string messageFormat
  8: optional string catName
}

struct NotificationEventResponse {
  1: required list<NotificationEvent> events
}

struct NotificationEventsCountRequest {
  1: required i64 fromEventId
  2: required string dbName
  3: optional string catName
  4: optional i64 toEventId
  5: optional i64 limit
  6: optional list<string> tableNames
}

struct NotificationEventsCountResponse {
  1: required i64 eventsCount
}

// Hive 2.3 lacks replace, and numbers the fields after it one lower. Package rpc renumbers them.
struct InsertEventRequestData {
  1: optional bool replace
  2: list<string> filesAdded
  3: optional list<string> filesAddedChecksum
  4: optional list<string> subDirectoryList
  5: optional list<string> partitionVal
}

union FireEventRequestData {
  1: InsertEventRequestData insertData
  2: list<InsertEventRequestData> insertDatas
  3: bool refreshEvent
}

struct FireEventRequest {
  1: required bool successful
  2: required FireEventRequestData data
  3: optional string dbName
  4: optional string tableName
  5: optional list<string> partitionVals
  6: optional string catName
  7: optional map<string, string> tblParams
  8: optional list<list<string>> batchPartitionValsForRefresh
}

struct FireEventResponse {
  1: optional list<i64> eventIds
}

struct WriteNotificationLogRequest {
  1: required i64 txnId
  2: required i64 writeId
  3: required string db
  4: required string table
  5: required InsertEventRequestData fileInfo
  6: optional list<string> partitionVals
}

struct WriteNotificationLogResponse {
}

struct WriteNotificationLogBatchRequest {
  1: required string catalog
  2: required string db
  3: required string table
  4: required list<WriteNotificationLogRequest> requestList
}

struct WriteNotificationLogBatchResponse {
}

struct GetAllWriteEventInfoRequest {
  1: required i64 txnId
  2: optional string dbName
  3: optional string tableName
}

// The calls that go through the generated processor. Service names are not on the wire.
service Calls {
  // ---- Status ----

  string getName()
  string getVersion()
  fb_status getStatus()
  string getStatusDetails()
  map<string, i64> getCounters()
  i64 getCounter(1: string key)
  i64 aliveSince()
  string getCpuProfile(1: i32 profileDurationInSec)
  oneway void reinitialize()

  // ---- Session and configuration ----

  list<string> set_ugi(1: string user_name, 2: list<string> group_names)
    throws (1: MetaException meta)
  string getMetaConf(1: string key)
    throws (1: MetaException meta)
  void setMetaConf(1: string key, 2: string value)
    throws (1: MetaException meta)
  string get_config_value(1: string name, 2: string defaultValue)
    throws (1: ConfigValSecurityException denied)
  string get_metastore_db_uuid()
    throws (1: MetaException meta)
  void flushCache()

  // ---- Catalogs ----

  void create_catalog(1: CreateCatalogRequest catalog)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta)
  void alter_catalog(1: AlterCatalogRequest rqst)
    throws (1: NoSuchObjectException missing, 2: InvalidOperationException badOperation, 3: MetaException meta)
  GetCatalogResponse get_catalog(1: GetCatalogRequest catName)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  GetCatalogsResponse get_catalogs()
    throws (1: MetaException meta)
  void drop_catalog(1: DropCatalogRequest catName)
    throws (1: NoSuchObjectException missing, 2: InvalidOperationException badOperation, 3: MetaException meta)

  // ---- Databases ----

  void create_database(1: Database database)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta)
  void create_database_req(1: CreateDatabaseRequest createDatabaseRequest)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta)
  Database get_database(1: string name)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  Database get_database_req(1: GetDatabaseRequest request)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<string> get_databases(1: string pattern = "*")
    throws (1: MetaException meta)
  GetDatabaseObjectsResponse get_databases_req(1: GetDatabaseObjectsRequest request)
    throws (1: MetaException meta)
  list<string> get_all_databases()
    throws (1: MetaException meta)
  void alter_database(1: string dbname, 2: Database db)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  void alter_database_req(1: AlterDatabaseRequest alterDbReq)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  void drop_database(1: string name, 2: bool deleteData, 3: bool cascade)
    throws (1: NoSuchObjectException missing, 2: InvalidOperationException badOperation, 3: MetaException meta)
  AsyncOperationResp drop_database_req(1: DropDatabaseRequest req)
    throws (1: NoSuchObjectException missing, 2: InvalidOperationException badOperation, 3: MetaException meta)

  // ---- Tables ----

  void create_table(1: Table tbl)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  void create_table_with_environment_context(1: Table tbl, 2: EnvironmentContext environment_context)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  void create_table_req(1: CreateTableRequest request)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  list<string> get_tables(1: string db_name, 2: string pattern = "*")
    throws (1: MetaException meta)
  list<string> get_all_tables(1: string db_name)
    throws (1: MetaException meta)
  list<string> get_tables_by_type(1: string db_name, 2: string pattern = "*", 3: string tableType)
    throws (1: MetaException meta)
  list<TableMeta> get_table_meta(1: string db_patterns = "*", 2: string tbl_patterns = "*",
      3: list<string> tbl_types)
    throws (1: MetaException meta)
  list<string> get_table_names_by_filter(1: string dbname, 2: string filter, 3: i16 max_tables = -1)
    throws (1: MetaException meta, 2: InvalidOperationException badOperation, 3: UnknownDBException unknownDb)
  list<string> get_materialized_views_for_rewriting(1: string db_name)
    throws (1: MetaException meta)
  list<Table> get_all_materialized_view_objects_for_rewriting()
    throws (1: MetaException meta)
  list<FieldSchema> get_fields(1: string db_name, 2: string table_name)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  list<FieldSchema> get_fields_with_environment_context(1: string db_name, 2: string table_name,
      3: EnvironmentContext environment_context)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  GetFieldsResponse get_fields_req(1: GetFieldsRequest req)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  list<FieldSchema> get_schema(1: string db_name, 2: string table_name)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  list<FieldSchema> get_schema_with_environment_context(1: string db_name, 2: string table_name,
      3: EnvironmentContext environment_context)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  GetSchemaResponse get_schema_req(1: GetSchemaRequest req)
    throws (1: MetaException meta, 2: UnknownTableException unknownTable, 3: UnknownDBException unknownDb)
  void alter_table(1: string dbname, 2: string tbl_name, 3: Table new_tbl)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void alter_table_with_environment_context(1: string dbname, 2: string tbl_name, 3: Table new_tbl,
      4: EnvironmentContext environment_context)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void alter_table_with_cascade(1: string dbname, 2: string tbl_name, 3: Table new_tbl, 4: bool cascade)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  AlterTableResponse alter_table_req(1: AlterTableRequest req)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void truncate_table(1: string dbName, 2: string tableName, 3: list<string> partNames)
    throws (1: MetaException meta)
  TruncateTableResponse truncate_table_req(1: TruncateTableRequest req)
    throws (1: MetaException meta)
  void drop_table(1: string dbname, 2: string name, 3: bool deleteData)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void drop_table_with_environment_context(1: string dbname, 2: string name, 3: bool deleteData,
      4: EnvironmentContext environment_context)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  AsyncOperationResp drop_table_req(1: DropTableRequest dropTableReq)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void create_table_with_constraints(1: Table tbl, 2: list<SQLPrimaryKey> primaryKeys,
      3: list<SQLForeignKey> foreignKeys, 4: list<SQLUniqueConstraint> uniqueConstraints,
      5: list<SQLNotNullConstraint> notNullConstraints, 6: list<SQLDefaultConstraint> defaultConstraints,
      7: list<SQLCheckConstraint> checkConstraints)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  Table translate_table_dryrun(1: CreateTableRequest request)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  list<ExtendedTableInfo> get_tables_ext(1: GetTablesExtRequest req)
    throws (1: MetaException meta)
  void update_table_params(1: list<TableParamsUpdate> updates)
    throws (1: MetaException meta)

  // ---- Partitions: adding ----

  Partition add_partition(1: Partition new_part)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition add_partition_with_environment_context(1: Partition new_part,
      2: EnvironmentContext environment_context)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  i32 add_partitions(1: list<Partition> new_parts)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  AddPartitionsResult add_partitions_req(1: AddPartitionsRequest request)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition append_partition(1: string db_name, 2: string tbl_name, 3: list<string> part_vals)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition append_partition_with_environment_context(1: string db_name, 2: string tbl_name,
      3: list<string> part_vals, 4: EnvironmentContext environment_context)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition append_partition_by_name(1: string db_name, 2: string tbl_name, 3: string part_name)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition append_partition_by_name_with_environment_context(1: string db_name, 2: string tbl_name,
      3: string part_name, 4: EnvironmentContext environment_context)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  Partition append_partition_req(1: AppendPartitionsRequest appendPartitionsReq)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)

  // ---- Partitions: reading ----

  Partition get_partition(1: string db_name, 2: string tbl_name, 3: list<string> part_vals)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  GetPartitionResponse get_partition_req(1: GetPartitionRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  Partition get_partition_with_auth(1: string db_name, 2: string tbl_name, 3: list<string> part_vals,
      4: string user_name, 5: list<string> group_names)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  Partition get_partition_by_name(1: string db_name, 2: string tbl_name, 3: string part_name)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  i32 get_num_partitions_by_filter(1: string db_name, 2: string tbl_name, 3: string filter)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<string> partition_name_to_vals(1: string part_name)
    throws (1: MetaException meta)
  map<string, string> partition_name_to_spec(1: string part_name)
    throws (1: MetaException meta)
  bool partition_name_has_valid_characters(1: list<string> part_vals, 2: bool throw_exception)
    throws (1: MetaException meta)

  // ---- Partitions: changing ----

  void alter_partition(1: string db_name, 2: string tbl_name, 3: Partition new_part)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void alter_partition_with_environment_context(1: string db_name, 2: string tbl_name, 3: Partition new_part,
      4: EnvironmentContext environment_context)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void alter_partitions(1: string db_name, 2: string tbl_name, 3: list<Partition> new_parts)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void alter_partitions_with_environment_context(1: string db_name, 2: string tbl_name,
      3: list<Partition> new_parts, 4: EnvironmentContext environment_context)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  AlterPartitionsResponse alter_partitions_req(1: AlterPartitionsRequest req)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void rename_partition(1: string db_name, 2: string tbl_name, 3: list<string> part_vals, 4: Partition new_part)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  RenamePartitionResponse rename_partition_req(1: RenamePartitionRequest req)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  Partition exchange_partition(1: map<string, string> partitionSpecs, 2: string source_db,
      3: string source_table_name, 4: string dest_db, 5: string dest_table_name)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: InvalidObjectException badObject,
      4: InvalidInputException badInput)
  list<Partition> exchange_partitions(1: map<string, string> partitionSpecs, 2: string source_db,
      3: string source_table_name, 4: string dest_db, 5: string dest_table_name)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: InvalidObjectException badObject,
      4: InvalidInputException badInput)
  bool drop_partition(1: string db_name, 2: string tbl_name, 3: list<string> part_vals, 4: bool deleteData)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  bool drop_partition_with_environment_context(1: string db_name, 2: string tbl_name, 3: list<string> part_vals,
      4: bool deleteData, 5: EnvironmentContext environment_context)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  bool drop_partition_by_name(1: string db_name, 2: string tbl_name, 3: string part_name, 4: bool deleteData)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  bool drop_partition_by_name_with_environment_context(1: string db_name, 2: string tbl_name,
      3: string part_name, 4: bool deleteData, 5: EnvironmentContext environment_context)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  bool drop_partition_req(1: DropPartitionRequest dropPartitionReq)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  DropPartitionsResult drop_partitions_req(1: DropPartitionsRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)

  // ---- Partitions: specs, expressions and marks ----

  i32 add_partitions_pspec(1: list<PartitionSpec> new_parts)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  list<PartitionSpec> get_partitions_pspec(1: string db_name, 2: string tbl_name, 3: i32 max_parts = -1)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<PartitionSpec> get_part_specs_by_filter(1: string db_name, 2: string tbl_name, 3: string filter,
      4: i32 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  GetPartitionsResponse get_partitions_with_specs(1: GetPartitionsRequest request)
    throws (1: MetaException meta)
  PartitionsSpecByExprResult get_partitions_spec_by_expr(1: PartitionsByExprRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<string> get_partition_names_req(1: PartitionsByExprRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  PartitionValuesResponse get_partition_values(1: PartitionValuesRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  void markPartitionForEvent(1: string db_name, 2: string tbl_name, 3: map<string, string> part_vals,
      4: PartitionEventType eventType)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: UnknownDBException unknownDb,
      4: UnknownTableException unknownTable, 5: UnknownPartitionException unknownPartition,
      6: InvalidPartitionException badPartition)
  bool isPartitionMarkedForEvent(1: string db_name, 2: string tbl_name, 3: map<string, string> part_vals,
      4: PartitionEventType eventType)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: UnknownDBException unknownDb,
      4: UnknownTableException unknownTable, 5: UnknownPartitionException unknownPartition,
      6: InvalidPartitionException badPartition)

  // ---- Column statistics ----

  bool update_table_column_statistics(1: ColumnStatistics stats_obj)
    throws (1: NoSuchObjectException missing, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: InvalidInputException badInput)
  SetPartitionsStatsResponse update_table_column_statistics_req(1: SetPartitionsStatsRequest req)
    throws (1: NoSuchObjectException missing, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: InvalidInputException badInput)
  bool update_partition_column_statistics(1: ColumnStatistics stats_obj)
    throws (1: NoSuchObjectException missing, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: InvalidInputException badInput)
  SetPartitionsStatsResponse update_partition_column_statistics_req(1: SetPartitionsStatsRequest req)
    throws (1: NoSuchObjectException missing, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: InvalidInputException badInput)
  bool set_aggr_stats_for(1: SetPartitionsStatsRequest request)
    throws (1: NoSuchObjectException missing, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: InvalidInputException badInput)
  ColumnStatistics get_table_column_statistics(1: string db_name, 2: string tbl_name, 3: string col_name)
    throws (1: NoSuchObjectException missing, 2: MetaException meta, 3: InvalidInputException badInput,
      4: InvalidObjectException badObject)
  ColumnStatistics get_partition_column_statistics(1: string db_name, 2: string tbl_name, 3: string part_name,
      4: string col_name)
    throws (1: NoSuchObjectException missing, 2: MetaException meta, 3: InvalidInputException badInput,
      4: InvalidObjectException badObject)
  bool delete_table_column_statistics(1: string db_name, 2: string tbl_name, 3: string col_name,
      4: string engine)
    throws (1: NoSuchObjectException missing, 2: MetaException meta, 3: InvalidObjectException badObject,
      4: InvalidInputException badInput)
  bool delete_partition_column_statistics(1: string db_name, 2: string tbl_name, 3: string part_name,
      4: string col_name, 5: string engine)
    throws (1: NoSuchObjectException missing, 2: MetaException meta, 3: InvalidObjectException badObject,
      4: InvalidInputException badInput)
  bool delete_column_statistics_req(1: DeleteColumnStatisticsRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta, 3: InvalidObjectException badObject,
      4: InvalidInputException badInput)
  AggrStats get_aggr_stats_for(1: PartitionsStatsRequest request)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)

  // ---- Functions ----

  void create_function(1: Function func)
    throws (1: AlreadyExistsException exists, 2: InvalidObjectException badObject, 3: MetaException meta,
      4: NoSuchObjectException missing)
  Function get_function(1: string dbName, 2: string funcName)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<string> get_functions(1: string dbName, 2: string pattern = "*")
    throws (1: MetaException meta)
  GetFunctionsResponse get_functions_req(1: GetFunctionsRequest request)
    throws (1: MetaException meta)
  GetAllFunctionsResponse get_all_functions()
    throws (1: MetaException meta)
  void alter_function(1: string dbName, 2: string funcName, 3: Function newFunc)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  void drop_function(1: string dbName, 2: string funcName)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)

  // ---- Constraints ----

  void add_primary_key(1: AddPrimaryKeyRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void add_foreign_key(1: AddForeignKeyRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void add_unique_constraint(1: AddUniqueConstraintRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void add_not_null_constraint(1: AddNotNullConstraintRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void add_default_constraint(1: AddDefaultConstraintRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void add_check_constraint(1: AddCheckConstraintRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  void drop_constraint(1: DropConstraintRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  PrimaryKeysResponse get_primary_keys(1: PrimaryKeysRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  ForeignKeysResponse get_foreign_keys(1: ForeignKeysRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  UniqueConstraintsResponse get_unique_constraints(1: UniqueConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  NotNullConstraintsResponse get_not_null_constraints(1: NotNullConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  DefaultConstraintsResponse get_default_constraints(1: DefaultConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  CheckConstraintsResponse get_check_constraints(1: CheckConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  AllTableConstraintsResponse get_all_table_constraints(1: AllTableConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)

  // ---- Indexes ----

  Index add_index(1: Index new_index, 2: Table index_table)
    throws (1: InvalidObjectException badObject, 2: AlreadyExistsException exists, 3: MetaException meta)
  void alter_index(1: string dbname, 2: string base_tbl_name, 3: string idx_name, 4: Index new_idx)
    throws (1: InvalidOperationException badOperation, 2: MetaException meta)
  bool drop_index_by_name(1: string db_name, 2: string tbl_name, 3: string index_name, 4: bool deleteData)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  Index get_index_by_name(1: string db_name, 2: string tbl_name, 3: string index_name)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Index> get_indexes(1: string db_name, 2: string tbl_name, 3: i16 max_indexes = -1)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<string> get_index_names(1: string db_name, 2: string tbl_name, 3: i16 max_indexes = -1)
    throws (1: MetaException meta)

  // ---- Roles and privileges ----

  bool create_role(1: Role role)
    throws (1: MetaException meta)
  bool drop_role(1: string role_name)
    throws (1: MetaException meta)
  list<string> get_role_names()
    throws (1: MetaException meta)
  bool grant_role(1: string role_name, 2: string principal_name, 3: PrincipalType principal_type,
      4: string grantor, 5: PrincipalType grantorType, 6: bool grant_option)
    throws (1: MetaException meta)
  bool revoke_role(1: string role_name, 2: string principal_name, 3: PrincipalType principal_type)
    throws (1: MetaException meta)
  GrantRevokeRoleResponse grant_revoke_role(1: GrantRevokeRoleRequest request)
    throws (1: MetaException meta)
  list<Role> list_roles(1: string principal_name, 2: PrincipalType principal_type)
    throws (1: MetaException meta)
  GetPrincipalsInRoleResponse get_principals_in_role(1: GetPrincipalsInRoleRequest request)
    throws (1: MetaException meta)
  GetRoleGrantsForPrincipalResponse get_role_grants_for_principal(1: GetRoleGrantsForPrincipalRequest request)
    throws (1: MetaException meta)
  PrincipalPrivilegeSet get_privilege_set(1: HiveObjectRef hiveObject, 2: string user_name,
      3: list<string> group_names)
    throws (1: MetaException meta)
  list<HiveObjectPrivilege> list_privileges(1: string principal_name, 2: PrincipalType principal_type,
      3: HiveObjectRef hiveObject)
    throws (1: MetaException meta)
  bool grant_privileges(1: PrivilegeBag privileges)
    throws (1: MetaException meta)
  bool revoke_privileges(1: PrivilegeBag privileges)
    throws (1: MetaException meta)
  GrantRevokePrivilegeResponse grant_revoke_privileges(1: GrantRevokePrivilegeRequest request)
    throws (1: MetaException meta)
  GrantRevokePrivilegeResponse refresh_privileges(1: HiveObjectRef objToRefresh, 2: string authorizer,
      3: GrantRevokePrivilegeRequest grantRequest)
    throws (1: MetaException meta)

  // ---- Locks ----

  LockResponse lock(1: LockRequest rqst)
    throws (1: NoSuchTxnException noTxn, 2: TxnAbortedException aborted)
  LockResponse check_lock(1: CheckLockRequest rqst)
    throws (1: NoSuchTxnException noTxn, 2: TxnAbortedException aborted, 3: NoSuchLockException noLock)
  void unlock(1: UnlockRequest rqst)
    throws (1: NoSuchLockException noLock, 2: TxnOpenException open)
  ShowLocksResponse show_locks(1: ShowLocksRequest rqst)
  void heartbeat(1: HeartbeatRequest ids)
    throws (1: NoSuchLockException noLock, 2: NoSuchTxnException noTxn, 3: TxnAbortedException aborted)

  // ---- Transactions ----

  OpenTxnsResponse open_txns(1: OpenTxnRequest rqst)
  void commit_txn(1: CommitTxnRequest rqst)
    throws (1: NoSuchTxnException noTxn, 2: TxnAbortedException aborted)
  void abort_txn(1: AbortTxnRequest rqst)
    throws (1: NoSuchTxnException noTxn)
  void abort_txns(1: AbortTxnsRequest rqst)
    throws (1: NoSuchTxnException noTxn)
  HeartbeatTxnRangeResponse heartbeat_txn_range(1: HeartbeatTxnRangeRequest txns)
  GetOpenTxnsInfoResponse get_open_txns_info()
  void add_dynamic_partitions(1: AddDynamicPartitions rqst)
    throws (1: NoSuchTxnException noTxn, 2: TxnAbortedException aborted)
  i64 get_latest_txnid_in_conflict(1: i64 txnId)
    throws (1: MetaException meta)
  void seed_txn_id(1: SeedTxnIdRequest rqst)
    throws (1: MetaException meta)
  AllocateTableWriteIdsResponse allocate_table_write_ids(1: AllocateTableWriteIdsRequest rqst)
    throws (1: NoSuchTxnException noTxn, 2: TxnAbortedException aborted, 3: MetaException meta)
  GetValidWriteIdsResponse get_valid_write_ids(1: GetValidWriteIdsRequest rqst)
    throws (1: NoSuchTxnException noTxn, 2: MetaException meta)
  MaxAllocatedTableWriteIdResponse get_max_allocated_table_write_id(1: MaxAllocatedTableWriteIdRequest rqst)
    throws (1: MetaException meta)
  void seed_write_id(1: SeedTableWriteIdsRequest rqst)
    throws (1: MetaException meta)
  void add_write_ids_to_min_history(1: i64 txnId, 2: map<string, i64> writeIds)
    throws (1: MetaException meta)

  // ---- Compaction ----

  void compact(1: CompactionRequest rqst)
  CompactionResponse compact2(1: CompactionRequest rqst)
  ShowCompactResponse show_compact(1: ShowCompactRequest rqst)
  AbortCompactResponse abort_Compactions(1: AbortCompactionRequest rqst)
  bool submit_for_cleanup(1: CompactionRequest o1, 2: i64 o2, 3: i64 o3)
    throws (1: MetaException meta)
  OptionalCompactionInfoStruct find_next_compact(1: string workerId)
    throws (1: MetaException meta)
  OptionalCompactionInfoStruct find_next_compact2(1: FindNextCompactRequest rqst)
    throws (1: MetaException meta)
  void update_compactor_state(1: CompactionInfoStruct cr, 2: i64 txn_id)
  void set_hadoop_jobid(1: string jobId, 2: i64 cq_id)
  void mark_compacted(1: CompactionInfoStruct cr)
    throws (1: MetaException meta)
  void mark_cleaned(1: CompactionInfoStruct cr)
    throws (1: MetaException meta)
  void mark_failed(1: CompactionInfoStruct cr)
    throws (1: MetaException meta)
  void mark_refused(1: CompactionInfoStruct cr)
    throws (1: MetaException meta)
  GetLatestCommittedCompactionInfoResponse get_latest_committed_compaction_info(
      1: GetLatestCommittedCompactionInfoRequest rqst)
  bool update_compaction_metrics_data(1: CompactionMetricsDataStruct data)
    throws (1: MetaException meta)
  void remove_compaction_metrics_data(1: CompactionMetricsDataRequest request)
    throws (1: MetaException meta)
  list<string> find_columns_with_stats(1: CompactionInfoStruct cr)

  // ---- Materialized views ----

  void update_creation_metadata(1: string catName, 2: string dbname, 3: string tbl_name,
      4: CreationMetadata creation_metadata)
    throws (1: MetaException meta, 2: InvalidOperationException badOperation, 3: UnknownDBException unknownDb)
  Materialization get_materialization_invalidation_info(1: CreationMetadata creation_metadata,
      2: string validTxnList)
    throws (1: MetaException meta, 2: InvalidOperationException badOperation, 3: UnknownDBException unknownDb)
  LockResponse get_lock_materialization_rebuild(1: string dbName, 2: string tableName, 3: i64 txnId)
  LockResponse get_lock_materialization_rebuild_req(1: LockMaterializationRebuildRequest req)
  bool heartbeat_lock_materialization_rebuild(1: string dbName, 2: string tableName, 3: i64 txnId)
  bool heartbeat_lock_materialization_rebuild_req(1: LockMaterializationRebuildRequest req)
  void update_transaction_statistics(1: UpdateTransactionalStatsRequest req)
    throws (1: MetaException meta)

  // ---- Notifications ----

  CurrentNotificationEventId get_current_notificationEventId()
  NotificationEventsCountResponse get_notification_events_count(1: NotificationEventsCountRequest rqst)
  FireEventResponse fire_listener_event(1: FireEventRequest rqst)
  WriteNotificationLogResponse add_write_notification_log(1: WriteNotificationLogRequest rqst)
  WriteNotificationLogBatchResponse add_write_notification_log_in_batch(1: WriteNotificationLogBatchRequest rqst)
  list<WriteEventInfo> get_all_write_event_info(1: GetAllWriteEventInfoRequest request)
    throws (1: MetaException meta)
}

// The whole service, as a client sees it. The reads that it adds are answered with stored bytes,
// which the generated processor cannot send, so each has a processor function of its own.
service ThriftHiveMetastore extends Calls {
  // ---- Tables ----

  Table get_table(1: string dbname, 2: string tbl_name)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  GetTableResult get_table_req(1: GetTableRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Table> get_table_objects_by_name(1: string dbname, 2: list<string> tbl_names)
    throws (1: MetaException meta, 2: InvalidOperationException badOperation, 3: UnknownDBException unknownDb)
  GetTablesResult get_table_objects_by_name_req(1: GetTablesRequest req)
    throws (1: MetaException meta, 2: InvalidOperationException badOperation, 3: UnknownDBException unknownDb)

  // ---- Partitions ----

  list<Partition> get_partitions(1: string db_name, 2: string tbl_name, 3: i16 max_parts = -1)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  PartitionsResponse get_partitions_req(1: PartitionsRequest req)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<Partition> get_partitions_with_auth(1: string db_name, 2: string tbl_name, 3: i16 max_parts = -1,
      4: string user_name, 5: list<string> group_names)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<Partition> get_partitions_ps(1: string db_name, 2: string tbl_name, 3: list<string> part_vals,
      4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Partition> get_partitions_ps_with_auth(1: string db_name, 2: string tbl_name, 3: list<string> part_vals,
      4: i16 max_parts = -1, 5: string user_name, 6: list<string> group_names)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  GetPartitionsPsWithAuthResponse get_partitions_ps_with_auth_req(1: GetPartitionsPsWithAuthRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Partition> get_partitions_by_filter(1: string db_name, 2: string tbl_name, 3: string filter,
      4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Partition> get_partitions_by_filter_req(1: GetPartitionsByFilterRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<Partition> get_partitions_by_names(1: string db_name, 2: string tbl_name, 3: list<string> names)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: InvalidObjectException badObject)
  GetPartitionsByNamesResult get_partitions_by_names_req(1: GetPartitionsByNamesRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing, 3: InvalidObjectException badObject)
  PartitionsByExprResult get_partitions_by_expr(1: PartitionsByExprRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  list<string> get_partition_names(1: string db_name, 2: string tbl_name, 3: i16 max_parts = -1)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<string> fetch_partition_names_req(1: PartitionsRequest partitionReq)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  list<string> get_partition_names_ps(1: string db_name, 2: string tbl_name, 3: list<string> part_vals,
      4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)
  GetPartitionNamesPsResponse get_partition_names_ps_req(1: GetPartitionNamesPsRequest req)
    throws (1: MetaException meta, 2: NoSuchObjectException missing)

  // ---- Column statistics ----

  TableStatsResult get_table_statistics_req(1: TableStatsRequest request)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)
  PartitionsStatsResult get_partitions_statistics_req(1: PartitionsStatsRequest request)
    throws (1: NoSuchObjectException missing, 2: MetaException meta)

  // ---- Notifications ----

  NotificationEventResponse get_next_notification(1: NotificationEventRequest rqst)

  // ---- Transactions ----

  GetOpenTxnsResponse get_open_txns()
  GetOpenTxnsResponse get_open_txns_req(1: GetOpenTxnsRequest getOpenTxnsRequest)
}
