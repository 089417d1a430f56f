package store

import (
	"database/sql"

	"github.com/glebarez/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
)

// dialect holds all that differs between the databases once they are connected.
type dialect struct {
	folder string // of the migrations
	goose  goose.Dialect
	gorm   func(*sql.DB) gorm.Dialector

	maxArguments int  // in one statement
	hasArrays    bool // a list can be one argument
	hasPipelines bool // statements can be sent without waiting for the last one's result
	send         sender
	together     func([]statement) int // how many of the first can share a round trip
	// refusesClearly says that the error of a statement cannot be taken for that of a commit, so the two can travel together.
	refusesClearly bool
	beginRead      []string
	beginWrite     string
	forUpdate      string
	now            string // in milliseconds
	// unindexedName equals the column name, but keeps the planner from scanning in the primary key's order.
	unindexedName string
	// narrowIndexes does the same by a hint, for a scan that the first or second key narrows.
	narrowIndexes string

	// limitWrite is an expression that sets up a write's transaction. evictStalled is a statement. Each takes stalledAfter, in milliseconds.
	limitWrite, evictStalled string
	unsafeSettings           string

	listTables string
	// lockSchema selects whether it has taken a lock, which ends with unlockSchema or with its connection.
	lockSchema, unlockSchema string
}

var sqliteDialect = &dialect{
	folder: "sqlite",
	goose:  goose.DialectSQLite3,
	gorm:   func(pool *sql.DB) gorm.Dialector { return &sqlite.Dialector{Conn: pool} },

	maxArguments:  400, // The driver binds them in quadratic time.
	send:          sendJoined,
	together:      oneAtATime,
	beginRead:     []string{"BEGIN"},
	beginWrite:    "BEGIN IMMEDIATE",
	unindexedName: "+name",
	now:           "CAST(unixepoch('subsec') * 1000 AS INTEGER)",

	listTables: "SELECT name FROM sqlite_master WHERE type = 'table'",
}

var postgresDialect = &dialect{
	folder: "postgres",
	goose:  goose.DialectPostgres,
	gorm:   func(pool *sql.DB) gorm.Dialector { return postgres.New(postgres.Config{Conn: pool}) },

	maxArguments:   3072,
	hasArrays:      true,
	hasPipelines:   true,
	send:           sendPipelined,
	together:       allTogether,
	refusesClearly: true,
	beginRead:      []string{"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"},
	beginWrite:     "BEGIN ISOLATION LEVEL READ COMMITTED", // A stricter level would take its snapshot before it waits for the lock.
	forUpdate:      " FOR UPDATE",
	unindexedName:  "name || ''",
	now:            "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",

	// Behind PgBouncer, what was set for the session does not reach the transaction.
	limitWrite: "set_config('idle_in_transaction_session_timeout', '%[1]d', true) || set_config('lock_timeout', '%[1]d', true) || " +
		"CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END",
	// A transaction does not count as idle while a batch of statements or a result is half sent.
	evictStalled: "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_xid = (SELECT xmax FROM ms_state WHERE id = 1) " +
		"AND wait_event_type = 'Client' AND state_change < now() - interval '%d milliseconds'",
	unsafeSettings: "SELECT 'fsync' WHERE current_setting('fsync') = 'off'",

	// Hive's tables count in any schema: a URL that lacks their schema must not pass for an empty database.
	listTables:   "SELECT relname FROM pg_class WHERE relkind = 'r' AND (pg_table_is_visible(oid) OR relname NOT LIKE 'ms%')",
	lockSchema:   "SELECT pg_try_advisory_lock(hashtext('ms_migrations'))",
	unlockSchema: "SELECT pg_advisory_unlock(hashtext('ms_migrations'))",
}

var mysqlDialect = &dialect{
	folder: "mysql",
	goose:  goose.DialectMySQL,
	gorm: func(pool *sql.DB) gorm.Dialector {
		return mysql.New(mysql.Config{Conn: pool, SkipInitializeWithVersion: true})
	},

	maxArguments:  3072,
	send:          sendJoined,
	together:      smallOnesTogether,
	hasPipelines:  true,
	narrowIndexes: " FORCE INDEX (ms_partitions_key0, ms_partitions_key1)",
	beginRead:     []string{"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"},
	beginWrite:    "START TRANSACTION",
	forUpdate:     " FOR UPDATE",
	now:           "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000",
	unindexedName: "name", // Its own sort would look at the first 1,024 bytes of an expression only.

	unsafeSettings: "SELECT 'innodb_flush_log_at_trx_commit' FROM DUAL WHERE @@innodb_flush_log_at_trx_commit IN (0, 2) " +
		"UNION ALL SELECT 'sync_binlog' FROM DUAL WHERE @@log_bin AND @@sync_binlog <> 1",

	listTables:   "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()",
	lockSchema:   "SELECT GET_LOCK(LEFT(CONCAT('ms_', DATABASE()), 64), 0)",
	unlockSchema: "SELECT RELEASE_LOCK(LEFT(CONCAT('ms_', DATABASE()), 64))",
}
