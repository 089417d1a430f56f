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
	Host     = listening.declare(Setting{Name: "metastore.thrift.bind.host", Default: "127.0.0.1", check: notEmpty})
	Port     = listening.declare(Setting{Name: "metastore.thrift.port", OldName: "hive.metastore.port", Default: "9083", check: isPort})
	HTTPPort = listening.declare(Setting{Name: "metastore.http.port", Default: "9001", check: isPort})

	Database         = database.declare(Setting{Name: "javax.jdo.option.ConnectionURL", Default: "./metastore.db"})
	DatabaseUser     = database.declare(Setting{Name: "javax.jdo.option.ConnectionUserName"})
	DatabasePassword = database.declare(Setting{Name: "javax.jdo.option.ConnectionPassword", Secret: true})

	Warehouse = files.declare(Setting{Name: "metastore.warehouse.dir", Default: "./warehouse", check: notEmpty})
	DefaultFS = files.declare(Setting{Name: "fs.defaultFS", OldName: "fs.default.name", Default: "file:///"})

	CountFiles        = behaviour.declare(Setting{Name: "metastore.stats.autogather", OldName: "hive.stats.autogather", Default: "true", check: isBoolean})
	CheckTypeChanges  = behaviour.declare(Setting{Name: "metastore.disallow.incompatible.col.type.changes", Default: "true", PerConnection: true, check: isBoolean})
	CheckCapabilities = behaviour.declare(Setting{Name: "metastore.client.capability.check", Default: "true", PerConnection: true, check: isBoolean})
	ExpressionProxy   = behaviour.declare(Setting{Name: "metastore.expression.proxy", PerConnection: true})
	PartitionValues   = behaviour.declare(Setting{Name: "metastore.partition.name.whitelist.pattern", PerConnection: true, check: isRegexp})

	Admins     = behaviour.declare(Setting{Name: "hive.users.in.admin.role"})
	TxnTimeout = behaviour.declare(Setting{Name: "metastore.txn.timeout", OldName: "hive.txn.timeout", Default: "300s", check: isPositiveDuration})

	FetchSketches = behaviour.declare(Setting{Name: "metastore.stats.fetch.bitvector", OldName: "hive.stats.fetch.bitvector", Default: "false", check: isBoolean})
	DistinctTuner = behaviour.declare(Setting{Name: "metastore.stats.ndv.tuner", Default: "0.0", check: isFraction})

	KeepEvents = behaviour.declare(Setting{Name: "metastore.event.db.listener.timetolive", Default: "86400s", check: isPositiveDuration})
	// EventFormat names a class of Hive's. One with "Gzip" in its name stands for compressed messages.
	EventFormat = behaviour.declare(Setting{Name: "metastore.event.message.factory", Default: "org.apache.hadoop.hive.metastore.messaging.json.JSONMessageEncoder", check: isEventFormat})
)

// Clients ask for these.
var (
	_ = fixed("metastore.catalog.default", "", "hive")
	_ = fixed("metastore.dml.events", "", "true")
	_ = fixed("metastore.default.partition.name", "hive.exec.default.partition.name", partname.Default)
)

// Clients read and set these, but they steer parts of Hive that this server does not have.
var (
	_ = clients.declare(Setting{Name: "metastore.try.direct.sql", Default: "true", PerConnection: true})
	_ = clients.declare(Setting{Name: "metastore.try.direct.sql.ddl", Default: "true", PerConnection: true})
	_ = clients.declare(Setting{Name: "metastore.client.socket.timeout", Default: "600s", PerConnection: true, check: isDuration})
	_ = clients.declare(Setting{Name: "metastore.partition.order.expr", PerConnection: true})
)

func fixed(name, oldName, value string) *Setting {
	return clients.declare(Setting{Name: name, OldName: oldName, Default: value, check: func(given string) error {
		return expect(given == value, value)
	}})
}
