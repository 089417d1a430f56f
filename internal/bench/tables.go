package bench

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"metastore/thrift/hms"
)

// scratchTable comes and goes. Its directory stays: without its native library, Hive starts a process for each new one.
const scratchTable = "scratch"

func (s *server) emptyCall() error {
	status, err := s.GetStatus(uncancelled)
	return cmp.Or(err, expect("the status", status, hms.FbStatus_ALIVE))
}

func (s *server) readDatabase() error {
	database, err := s.GetDatabase(uncancelled, s.db)
	if err != nil {
		return err
	}
	return expect("the name", database.Name, s.db)
}

func (s *server) anyTable() string { return tableName(s.random.IntN(s.tableCount())) }

// table uses get_table_req, as Hive 4.0.1 has no get_table.
func (s *server) table(name string) (*hms.Table, error) {
	reply, err := s.GetTableReq(uncancelled, &hms.GetTableRequest{DbName: s.db, TblName: name})
	if err != nil {
		return nil, err
	}
	return reply.Table, s.checkTables([]*hms.Table{reply.Table}, name)
}

func (s *server) readTable() error {
	_, err := s.table(s.anyTable())
	return err
}

// visit makes a call as Trino does: on a connection of its own, with no set_ugi.
func (s *server) visit() error {
	s.close()
	if err := s.dial(s.uri); err != nil {
		return err
	}
	return s.readTable()
}

func (s *server) readTables() error {
	names := each(s.pick(several, s.tableCount()), tableName)
	reply, err := s.GetTableObjectsByNameReq(uncancelled, &hms.GetTablesRequest{DbName: s.db, TblNames: names})
	if err != nil {
		return err
	}
	return s.checkTables(reply.Tables, names...)
}

func (s *server) listTables() error {
	names, err := s.GetAllTables(uncancelled, s.db)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "table_") })
	return expectNames(names, each(span(0, s.tableCount(), 1), tableName))
}

// Each of these two fails unless the other did its work.
func (s *server) createScratch() error { return s.CreateTable(uncancelled, s.newTable(scratchTable)) }
func (s *server) dropScratch() error   { return s.DropTable(uncancelled, s.db, scratchTable, false) }

func (s *server) timeCreateTable() error { return inOrder(s.createScratch, s.untimed(s.dropScratch)) }
func (s *server) timeDropTable() error   { return inOrder(s.untimed(s.createScratch), s.dropScratch) }
func (s *server) timeAlterTable() error  { return s.alterTable(s.anyTable()) }

// fetch reads a table off the clock.
func (s *server) fetch(name string) (*hms.Table, error) {
	defer s.pause()()
	return s.table(name)
}

// alterTable changes a property.
func (s *server) alterTable(name string) error {
	table, err := s.fetch(name)
	if err != nil {
		return err
	}
	table.Parameters = with(table.Parameters, "change", s.change())
	if err := s.AlterTable(uncancelled, s.db, name, table); err != nil {
		return err
	}
	return s.checkProperty(name, "change", table.Parameters["change"])
}

func (s *server) checkProperty(name, key, want string) error {
	table, err := s.fetch(name)
	if err != nil {
		return err
	}
	return expect("the property "+key, table.Parameters[key], want)
}

// renameLargeTable goes back and forth between two names. The table is managed, so its directory and partitions move.
func (s *server) renameLargeTable() error {
	table, err := s.fetch(s.large)
	if err != nil {
		return err
	}
	if table.TableName = largeTable; s.large == largeTable {
		table.TableName = "renamed"
	}
	if err := s.AlterTable(uncancelled, s.db, s.large, table); err != nil {
		return err
	}
	s.large = table.TableName
	defer s.pause()()
	return s.readPartition()
}

// dropLargeTable keeps the directories, for the next load.
func (s *server) dropLargeTable() error {
	if err := s.DropTable(uncancelled, s.db, s.large, false); err != nil {
		return err
	}
	s.dropped = true
	_, err := s.fetch(s.large)
	_, gone := errors.AsType[*hms.NoSuchObjectException](err)
	return expect("the table's being gone", gone, true)
}
