package bench

import (
	"cmp"
	"fmt"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"golang.org/x/sync/errgroup"

	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// together has every client make count calls, and times the whole batch: the median of single calls would
// flatter a server that lets some clients starve. It returns each client's last reply; the others must be successes of a like size.
func (s *server) together(method string, count int, arguments func(client int) thrift.TStruct) ([][]byte, error) {
	err := s.gather()
	requests := make([][]byte, s.Clients*count)
	for i := 0; err == nil && i < len(requests); i++ {
		requests[i], err = encode(nil, method, arguments(i/count))
	}
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	replies := make([][]byte, s.Clients)
	start := time.Now()
	for i, c := range s.crowd {
		group.Go(func() (err error) {
			replies[i], err = c.repeat(method, requests[i*count:][:count])
			return err
		})
	}
	err = group.Wait()
	s.waited += time.Since(start)
	return replies, err
}

func (c *connection) repeat(method string, requests [][]byte) (reply []byte, err error) {
	for _, request := range requests {
		previous := len(reply)
		if reply, err = c.exchange(method, request); err != nil {
			return nil, err
		}
		if !succeeded(reply) || previous > 2*len(reply) || previous > 0 && len(reply) > 2*previous {
			return nil, fmt.Errorf("wrong answer to %s: %.300q", method, reply)
		}
	}
	return reply, nil
}

func (s *server) readTogether() error {
	last := make([]string, s.Clients)
	replies, err := s.together("get_table_req", readsEach, func(client int) thrift.TStruct {
		last[client] = s.anyTable()
		return &hms.ThriftHiveMetastoreGetTableReqArgs{Req: &hms.GetTableRequest{DbName: s.db, TblName: last[client]}}
	})
	for i := 0; err == nil && i < len(replies); i++ {
		reply := hms.ThriftHiveMetastoreGetTableReqResult{Success: &hms.GetTableResult_{Table: &hms.Table{}}}
		if err = wire.DecodeInto(replies[i], &reply); err == nil {
			err = s.checkTables([]*hms.Table{reply.Success.Table}, last[i])
		}
	}
	return err
}

// writeTogether gives each client a table of its own to alter.
func (s *server) writeTogether() (err error) {
	own := make([]*hms.Table, s.Clients)
	for i, n := range s.pick(s.Clients, s.tableCount()) {
		if own[i], err = s.fetch(tableName(n)); err != nil {
			return err
		}
	}
	_, err = s.together("alter_table", writesEach, func(client int) thrift.TStruct {
		table := own[client]
		table.Parameters = with(table.Parameters, "change", s.change())
		return &hms.CallsAlterTableArgs{Dbname: s.db, TblName: table.TableName, NewTbl_: table}
	})
	for _, table := range own {
		err = cmp.Or(err, s.checkProperty(table.TableName, "change", table.Parameters["change"]))
	}
	return err
}
