package config

const connections topic = "Connections"

// The limits on clients, and the timing of a stop.
var (
	MaxConnections = connections.declare(Setting{Name: "metastore.server.max.threads", Default: "10000", check: isPositiveNumber,
		Usage: "most connections to the Thrift port, for each of which Hive has a thread; fewer if the limit on open files is too low"})
	MaxMessageSize = connections.declare(Setting{Name: "metastore.server.max.message.size", Default: "256MB", check: isPositiveSize,
		Usage: "size of the largest call"})
	CallMemory = connections.declare(Setting{Name: "metastore.server.max.call.memory", Default: "2GB", check: isPositiveSize,
		Usage: "memory for one decoded call, and for all large ones together; unless it is given, at most half of a container's"})
	StallTimeout = connections.declare(Setting{Name: "metastore.server.stall.timeout", Default: "60s", check: isPositiveDuration,
		Usage: "how long a client may take over each MiB of a call or a reply; between calls it may be idle for ever"})
	StopDelay = connections.declare(Setting{Name: "metastore.server.stop.delay", Default: "0s", check: isDuration,
		Usage: "how long a stopping server goes on serving while /readyz fails, for a load balancer to notice"})
	StopTimeout = connections.declare(Setting{Name: "metastore.server.stop.timeout", Default: "30s", check: isPositiveDuration,
		Usage: "how long it then waits for running calls"})
)
