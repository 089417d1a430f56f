package bench

import (
	"cmp"
	"fmt"
	"net"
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
	for i, m := range s.crowd {
		group.Go(func() (err error) {
			replies[i], err = m.repeat(method, requests[i*count:][:count])
			return err
		})
	}
	err = group.Wait()
	s.waited += time.Since(start)
	return replies, err
}

// member is one client of a crowd. It has no clock, and does not decode.
type member struct {
	net.Conn
	replies *wire.MessageReader
}

// gather opens the connections of the crowd, once.
func (s *server) gather() error {
	for len(s.crowd) < s.Clients {
		c, err := connect(s.uri)
		if err != nil {
			return err
		}
		s.crowd = append(s.crowd, member{c.socket, wire.NewMessageReader(c.socket, mostInbox)})
	}
	return nil
}

// repeat makes the calls one after another, and returns the body of the last reply.
func (m member) repeat(method string, requests [][]byte) (last []byte, _ error) {
	for _, request := range requests {
		if _, err := m.Write(request); err != nil {
			return nil, err
		}
		reply, err := m.replies.Next()
		if err != nil {
			return nil, fmt.Errorf("no reply to %s: %w", method, err)
		}
		if !succeeded(reply) || last != nil && max(len(last), len(reply.Body)) > 2*min(len(last), len(reply.Body)) {
			return nil, fmt.Errorf("wrong answer to %s: %.300q", method, reply.Body)
		}
		last = reply.Body
	}
	return last, nil
}

// succeeded tells whether a result is empty or has field 0. The other fields are exceptions.
func succeeded(reply wire.Message) bool {
	return reply.Kind == thrift.REPLY && (len(reply.Body) < 3 || reply.Body[1]|reply.Body[2] == 0)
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
