package config

const logging topic = "Logs"

// The settings of the log.
var (
	LogFormat = logging.declare(Setting{
		Name: "metastore.log.format", Default: "text", check: func(value string) error { return expect(value == "text" || value == "json", "text or json") },
		Usage: "text, or json for one object on each line",
	})
	AuditLog = logging.declare(Setting{
		Name: "metastore.log.audit", Default: "true", check: isBoolean,
		Usage: "log each change, and each attempt at one, with its user and address",
	})
	SlowCall = logging.declare(Setting{
		Name: "metastore.log.slow.call.threshold", Default: "5s", check: isDuration,
		Usage: "log calls that take at least this long; 0 turns that off",
	})
)
