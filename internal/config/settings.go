package config

import "metastore/internal/partname"

const (
	listening topic = "Ports"
	database  topic = "Database"
	files     topic = "Files"
	behaviour topic = "Behaviour"
	clients   topic = "Read by clients only"
)

// The settings that the server acts on.
var (
	Host = listening.declare(Setting{Name: "metastore.thrift.bind.host", Default: "127.0.0.1", check: notEmpty,
		Usage: "address of both ports"})
	Port = listening.declare(Setting{Name: "metastore.thrift.port", OldName: "hive.metastore.port", Default: "9083", check: isPort,
		Usage: "port for Thrift; 0 takes a free one"})
	HTTPPort = listening.declare(Setting{Name: "metastore.http.port", Default: "9001", check: isPort,
		Usage: "port for health checks and metrics; 0 turns it off"})

	Database = database.declare(Setting{Name: "javax.jdo.option.ConnectionURL", Default: "./metastore.db",
		Usage: "SQLite file, or postgres://, mysql:// or JDBC URL"})
	DatabaseUser = database.declare(Setting{Name: "javax.jdo.option.ConnectionUserName",
		Usage: "user of the database, unless the URL names one"})
	DatabasePassword = database.declare(Setting{Name: "javax.jdo.option.ConnectionPassword", Secret: true,
		Usage: "password of that user, unless the URL holds one"})

	Warehouse = files.declare(Setting{Name: "metastore.warehouse.dir", Default: "./warehouse", check: notEmpty,
		Usage: "directory or URI for databases that name no location"})
	DefaultFS = files.declare(Setting{Name: "fs.defaultFS", OldName: "fs.default.name", Default: "file:///",
		Usage: "file system of locations that name none"})

	CountFiles = behaviour.declare(Setting{Name: "metastore.stats.autogather", OldName: "hive.stats.autogather", Default: "true", check: isBoolean,
		Usage: "count the files of tables and partitions"})
	CheckTypeChanges = behaviour.declare(Setting{Name: "metastore.disallow.incompatible.col.type.changes", Default: "true", PerConnection: true, check: isBoolean,
		Usage: "refuse a column type that the old data cannot be read as"})
	CheckCapabilities = behaviour.declare(Setting{Name: "metastore.client.capability.check", Default: "true", PerConnection: true, check: isBoolean,
		Usage: "refuse an insert-only table to a client that does not say it can read one"})
	ExpressionProxy = behaviour.declare(Setting{Name: "metastore.expression.proxy", PerConnection: true,
		Usage: "with Hive's class MsckPartitionExpressionProxy, the expressions of a drop are text; any other has no effect"})
	PartitionValues = behaviour.declare(Setting{Name: "metastore.partition.name.whitelist.pattern", PerConnection: true, check: isRegexp,
		Usage: "regular expression that new partition values must match"})
	PartitionLimit = behaviour.declare(Setting{Name: "metastore.limit.partition.request", Default: "-1", check: isInteger,
		Usage: "the most partitions that a call may fetch, other than by their names or values; -1 for any number"})

	Admins = behaviour.declare(Setting{Name: "metastore.users.in.admin.role", OldName: "hive.users.in.admin.role",
		Usage: "users, with commas between them, who are added to the role admin at the start; none is ever removed"})
	TxnTimeout = behaviour.declare(Setting{Name: "metastore.txn.timeout", OldName: "hive.txn.timeout", Default: "300s", check: isPositiveDuration,
		Usage: "how long a lock or transaction lives without a heartbeat"})

	FetchSketches = behaviour.declare(Setting{Name: "metastore.stats.fetch.bitvector", OldName: "hive.stats.fetch.bitvector", Default: "false", check: isBoolean,
		Usage: "return the sketches of column statistics; Hive 2.3's clients cannot read them"})
	DistinctTuner = behaviour.declare(Setting{Name: "metastore.stats.ndv.tuner", Default: "0.0", check: isFraction,
		Usage: "where an aggregate's distinct count lies between the largest partition's (0) and the sum (1)"})

	KeepEvents = behaviour.declare(Setting{Name: "metastore.event.db.listener.timetolive", Default: "86400s", check: isPositiveDuration,
		Usage: "how long events are kept; in a file or a Java option, a number below 100 needs a unit"})
	// EventFormat names a class of Hive's. One with "Gzip" in its name stands for compressed messages.
	EventFormat = behaviour.declare(Setting{Name: "metastore.event.message.factory", Default: "org.apache.hadoop.hive.metastore.messaging.json.JSONMessageEncoder", check: isEventFormat,
		Usage: "with Hive's class GzipJSONMessageEncoder, events are sent compressed"})
)

// Clients ask for these.
var (
	_ = fixed("metastore.catalog.default", "", "hive", "catalog of calls that name none")
	_ = fixed("metastore.default.partition.name", "hive.exec.default.partition.name", partname.Default, "name of the partition for null values")
	_ = clients.declare(Setting{Name: "metastore.dml.events", Default: "true", check: isBoolean,
		Usage: "Impala follows events only if this is true; the server records them either way"})
)

const noEffect = "has no effect on the server"

// Clients read and set these, but they steer parts of Hive that this server does not have.
var (
	_ = clients.declare(Setting{Name: "metastore.try.direct.sql", Default: "true", PerConnection: true, Usage: noEffect})
	_ = clients.declare(Setting{Name: "metastore.try.direct.sql.ddl", Default: "true", PerConnection: true, Usage: noEffect})
	_ = clients.declare(Setting{Name: "metastore.client.socket.timeout", Default: "600s", PerConnection: true, check: isDuration, Usage: noEffect})
	_ = clients.declare(Setting{Name: "metastore.partition.order.expr", PerConnection: true, Usage: noEffect})
)

// fixed declares a setting whose other values would have clients and the server disagree on where things are.
func fixed(name, oldName, value, usage string) *Setting {
	return clients.declare(Setting{Name: name, OldName: oldName, Default: value, Usage: usage + "; any other value stops the start",
		check: func(given string) error { return expect(given == value, value+", as no other is supported") }})
}
