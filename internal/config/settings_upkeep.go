package config

import "time"

const upkeep topic = "Background work"

// DiscoveryTask is the name of Hive's class for partition discovery and retention.
const DiscoveryTask = "PartitionManagementTask"

// The settings of partition discovery and retention. All other background work needs none.
var (
	Housekeeping = upkeep.declare(Setting{
		Name: "metastore.housekeeping.threads.on", Default: "true", check: isBoolean,
		Usage: "let this server do partition discovery and retention; locks and events expire either way",
	})
	HousekeepingTasks = upkeep.declare(Setting{
		Name: "metastore.task.threads.remote", Default: DiscoveryTask,
		Usage: "a list of Hive's classes; without " + DiscoveryTask + ", this server does no discovery or retention",
	})
	DiscoveryInterval = upkeep.declare(Setting{
		Name: "metastore.partition.management.task.frequency", Default: "6h", Unit: "h", check: isDuration,
		Usage: "the pause between runs of discovery and retention; 0 turns them off on this server",
	})
	DiscoveryCatalog = upkeep.declare(Setting{
		Name: "metastore.partition.management.catalog.name", Default: "hive",
		Usage: "the catalog whose tables may ask for discovery and retention",
	})
	DiscoveryDatabases = upkeep.declare(Setting{
		Name: "metastore.partition.management.database.pattern", Default: "*",
		Usage: "the databases whose tables may ask for discovery and retention",
	})
	DiscoveryTables = upkeep.declare(Setting{
		Name: "metastore.partition.management.table.pattern", Default: "*",
		Usage: "the tables that may ask for discovery and retention",
	})
	DiscoveryTypes = upkeep.declare(Setting{
		Name: "metastore.partition.management.table.types", Default: "MANAGED_TABLE,EXTERNAL_TABLE",
		Usage: "the types of table that may ask for discovery and retention",
	})
)

// Hive needs these to keep background work to one server.
var (
	_ = upkeep.declare(Setting{Name: "metastore.housekeeping.leader.election", Usage: "no effect: a lease in the database picks the server"})
	_ = upkeep.declare(Setting{Name: "metastore.housekeeping.leader.hostname", Usage: "no effect: a lease in the database picks the server"})
)

// ParsePeriod reads a length of time that is spelled as in a setting, such as that of a table's property.
func ParsePeriod(text string) (_ time.Duration, ok bool) { return parseDuration(text) }
