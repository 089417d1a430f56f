package bench

import (
	"strconv"
	"strings"
)

const (
	several = 100 // objects in a read of many
	week    = 7   // days that the narrow filter asks for
	few     = 10  // whose statistics one call writes
	// Calls that each client of a crowd makes in one sample.
	readsEach, writesEach = 20, 10
)

// operation is one row of the table.
type operation struct {
	name  string
	needs *fixture
	// run takes one sample: the time that the server's main connection waits.
	run      func(*server) error
	skim     bool // it is one read, so most replies need no decoding
	optional bool // a server may lack it
	slow     bool // it gets fewer rounds and no warm-up
	floor    bool // it is not in the mean
	most     int  // samples in a round, if they are limited
}

// Reads come first, so that they find the objects as they were loaded.
var operations = []operation{
	{name: "empty call", run: (*server).emptyCall, skim: true, floor: true},
	{name: "get_database", run: (*server).readDatabase, skim: true},
	{name: "get_table", needs: tables, run: (*server).readTable, skim: true},
	{name: "connect, get_table, close", needs: tables, run: (*server).visit, skim: true, most: 200}, // Each ties up a port for a minute.,
	{name: "{tables} table objects", needs: tables, run: (*server).readTables, skim: true},
	{name: "list tables", needs: tables, run: (*server).listTables, skim: true},
	{name: "{clients} clients reading", needs: tables, run: (*server).readTogether},
	{name: "all partition names", needs: partitions, run: (*server).readAllNames, skim: true},
	{name: "all partitions", needs: partitions, run: (*server).readAllPartitions, skim: true},
	{name: "filter on the first key", needs: partitions, run: (*server).filterByDay, skim: true},
	{name: "filter on the second key", needs: partitions, run: (*server).filterByHour, skim: true},
	{name: "one partition", needs: partitions, run: (*server).readPartition, skim: true},
	{name: "{partitions} partitions by name", needs: partitions, run: (*server).readByNames, skim: true},
	{name: "partial spec, partitions", needs: partitions, run: (*server).readBySpec, skim: true},
	{name: "partial spec, names", needs: partitions, run: (*server).readNamesBySpec, skim: true},
	{name: "read statistics of a table", needs: statistics, run: (*server).readTableStatistics, skim: true},
	{name: "read statistics of {analyzed} partitions", needs: statistics, run: (*server).readPartitionStatistics, skim: true},
	{name: "aggregate statistics", needs: statistics, run: (*server).aggregateStatistics, skim: true},
	{name: "poll events, none new", needs: events, run: (*server).pollEvents, optional: true},
	{name: "fetch 100 events", needs: events, run: (*server).fetchEvents, skim: true, optional: true},

	{name: "create a table", needs: tables, run: (*server).timeCreateTable},
	{name: "alter a table", needs: tables, run: (*server).timeAlterTable},
	{name: "drop a table", needs: tables, run: (*server).timeDropTable},
	{name: "{clients} clients writing", needs: tables, run: (*server).writeTogether},
	{name: "add one partition", needs: partitions, run: (*server).timeAddPartition},
	{name: "add {batch} partitions", needs: partitions, run: (*server).timeAddPartitions},
	{name: "alter {batch} partitions", needs: partitions, run: (*server).timeAlterPartitions},
	{name: "drop {batch} partitions", needs: partitions, run: (*server).timeDropPartitions},
	{name: "write statistics of a table", needs: statistics, run: (*server).writeTableStatistics},
	{name: "write statistics of {few} partitions", needs: statistics, run: (*server).writePartitionStatistics},
	{name: "Iceberg commit under a lock", needs: iceberg, run: (*server).commitToIceberg, optional: true},
	{name: "transaction", needs: tables, run: (*server).transact, optional: true},
	{name: "rename a large table", needs: partitions, run: (*server).renameLargeTable, slow: true},
	{name: "drop a large table", needs: partitions, run: (*server).dropLargeTable, slow: true, most: 1},
}

// title is the operation's name with the sizes filled in.
func (o Options) title(op operation) string {
	return strings.NewReplacer(
		"{tables}", strconv.Itoa(min(several, o.tableCount())), "{partitions}", strconv.Itoa(min(several, o.Partitions)),
		"{analyzed}", strconv.Itoa(min(several, o.Statistics)), "{few}", strconv.Itoa(min(few, o.Statistics)),
		"{batch}", strconv.Itoa(o.Batch), "{clients}", strconv.Itoa(o.Clients),
	).Replace(op.name)
}
