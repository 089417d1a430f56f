package config

// These steer the connections to PostgreSQL, MySQL and MariaDB.
var (
	DatabaseDriver = database.declare(Setting{
		Name:  "javax.jdo.option.ConnectionDriverName",
		Usage: "the Java driver that the URL was written for, which decides what useSSL=true verifies",
	})
	DatabaseConnections = database.declare(Setting{
		Name: "datanucleus.connectionPool.maxPoolSize", Default: "16", check: isPositiveNumber,
		Usage: "the most connections that one server opens to the database; less than 4 counts as 4",
	})
	DatabaseTimeout = database.declare(Setting{
		Name: "metastore.database.ping.timeout", Default: "5s", check: isPositiveDuration,
		Usage: "how long the database may leave a ping unanswered before the calls that wait for it fail; it does not limit a statement",
	})
	DatabaseRetries = database.declare(Setting{
		Name: "metastore.hmshandler.retry.attempts", OldName: "hive.hmshandler.retry.attempts", Default: "10", check: isCount,
		Usage: "how often a starting server tries again to reach a database that is not up",
	})
	DatabaseRetryInterval = database.declare(Setting{
		Name: "metastore.hmshandler.retry.interval", OldName: "hive.hmshandler.retry.interval", Default: "2000ms", Unit: "ms", check: isDuration,
		Usage: "the pause between those tries",
	})
	DatabaseTrustStore = database.declare(Setting{
		Name: "metastore.dbaccess.ssl.use.SSL", Default: "false", check: isBoolean,
		Usage: "true stops the start, as it stands for a Java trust store; ask for TLS in the database's URL",
	})
	DatabaseTLSProperties = database.declare(Setting{
		Name: "metastore.dbaccess.ssl.properties", Secret: true,
		Usage: "any value stops the start, as it names a Java trust store; ask for TLS in the database's URL",
	})
)
