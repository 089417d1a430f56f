//go:build soak

package soak

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"metastore/thrift/hms"
)

// story is what one client does in a database of its own, step by step, and what it may expect in the end.
//
// It ends at the first step that fails or was sent twice: a copy of that request may take effect
// at any later time, and must find nothing that a later step has made.
type story struct {
	*caller
	db   string
	site site
	// alone says that no other story has a part in its directory.
	alone bool
	// predecessor has dropped a table at the path of this story's.
	predecessor *story

	acknowledged contents
	attempted    contents        // if the last step failed; it may have taken effect, but only as a whole
	written      map[string]bool // the files that it has put into its objects' directories
	ended        bool
	failure      error
	steps        []string
}

// step makes a call, which is to have an effect on the database's contents.
func (s *story) step(name string, effect func(contents), call func() error) {
	if s.ended {
		return
	}
	next := contents{}
	maps.Copy(next, s.acknowledged)
	effect(next)
	began := time.Now()
	if s.failure = call(); s.failure == nil {
		s.acknowledged = next
		s.done.add(name)
	} else {
		s.attempted = next
	}
	s.ended = s.failure != nil || s.resent
	s.steps = append(s.steps, fmt.Sprintf("%s %s: %v after %v, resent %t", began.Format("15:04:05.000"), name, s.failure, time.Since(began), s.resent))
}

func (s *story) String() string {
	return fmt.Sprintf("%s at %s\n  %s", s.db, s.site.location(""), strings.Join(s.steps, "\n  "))
}

// fileOf returns the name of the one file of the object with a mark. Its versions share it.
func fileOf(mark string) string { return strings.TrimRight(mark, "+") }

// write gives an object its file, in the directory at a path from the story's own.
func (s *story) write(mark, dir string) {
	if !s.ended {
		s.site.put(dir + "/" + fileOf(mark))
		s.written[fileOf(mark)] = true
	}
}

// maybeAge lets the files grow old in half of the stories. In the others, their times are too close to a drop's to tell.
func (s *story) maybeAge() {
	if !s.ended && s.random.IntN(2) == 0 {
		time.Sleep(s.site.clockTick)
	}
}

func (s *story) createDatabase() {
	s.step("create database", func(c contents) { c[""] = s.db }, func() error {
		return s.CreateDatabase(s.ctx, &hms.Database{Name: s.db, LocationUri: new(s.site.location(""))})
	})
}

func (s *story) dropDatabase() {
	s.step("drop database", func(c contents) { clear(c) }, func() error { return s.DropDatabase(s.ctx, s.db, true, true) })
}

func (s *story) newTable(name string) *hms.Table { return newTable(s.db, name, s.unique("f")) }

func (s *story) create(table *hms.Table) {
	s.step("create table", func(c contents) { c[table.TableName] = table.Parameters[markKey] }, func() error { return s.CreateTable(s.ctx, table) })
}

// createWithFile creates a table whose directory is at dir, and then writes to it.
func (s *story) createWithFile(table *hms.Table, dir string) {
	s.create(table)
	s.write(table.Parameters[markKey], dir)
}

func (s *story) renameTable(from, to string) {
	s.step("rename table", func(c contents) { c.rename(from, to) }, func() error {
		table, err := s.GetTable(s.ctx, s.db, from)
		if err != nil {
			return err
		}
		table.TableName = to
		return s.AlterTable(s.ctx, s.db, from, table)
	})
}

func (s *story) dropTable(name string) {
	s.step("drop table", func(c contents) { c.drop(name) }, func() error { return s.DropTable(s.ctx, s.db, name, true) })
}

// batch is step for a change to many partitions of a table. A reader beside it must see all of it or none.
func (s *story) batch(name, table string, effect func(contents), call func() error) {
	if s.ended {
		return
	}
	before, seen := s.acknowledged, []contents{}
	wait := s.beside(func(reader *caller) { seen = watch(reader, s.db, table, before) })
	s.step(name, effect, call)
	wait()
	for _, view := range seen {
		if !maps.Equal(view, before) && !maps.Equal(view, s.acknowledged) && !maps.Equal(view, s.attempted) {
			s.fail("whole batches", "a reader saw %v in %s", view, s)
		}
	}
}

// watch reads a table's partitions a few times, and returns each time's as a change to known.
func watch(c *caller, db, table string, known contents) (seen []contents) {
	for range 3 {
		time.Sleep(c.upTo(10 * time.Millisecond))
		partitions, err := c.GetPartitions(c.ctx, db, table, -1)
		if is[*hms.NoSuchObjectException](err) {
			c.fail("never not found", "get_partitions: %v", err)
		}
		if err != nil {
			continue
		}
		view := maps.Clone(known)
		view.drop(table)
		view[table] = known[table]
		for _, p := range partitions {
			view[partitionKey(table, p.Values[0])] = p.Parameters[markKey]
		}
		seen = append(seen, view)
	}
	return seen
}

func marksOf(table string, partitions []*hms.Partition) func(contents) {
	return func(c contents) {
		for _, p := range partitions {
			c[partitionKey(table, p.Values[0])] = p.Parameters[markKey]
		}
	}
}

// addPartitions adds k=0, k=1 and so on, and then writes to each.
func (s *story) addPartitions(table string, count int) {
	var partitions []*hms.Partition
	for i := range count {
		partitions = append(partitions, newPartition(s.db, table, strconv.Itoa(i), s.unique("f")))
	}
	s.batch("add partitions", table, marksOf(table, partitions), func() error {
		_, err := s.AddPartitions(s.ctx, partitions)
		return err
	})
	for _, p := range partitions {
		s.write(p.Parameters[markKey], partitionKey(table, p.Values[0]))
	}
}

func (s *story) alterPartitions(table string) {
	partitions, err := s.GetPartitions(s.ctx, s.db, table, -1)
	s.ended = s.ended || err != nil
	for _, p := range partitions {
		p.Parameters[markKey] += "+"
	}
	s.batch("alter partitions", table, marksOf(table, partitions), func() error { return s.AlterPartitions(s.ctx, s.db, table, partitions) })
}

func (s *story) dropPartitions(table string, values ...string) {
	request := &hms.DropPartitionsRequest{DbName: s.db, TblName: table, Parts: &hms.RequestPartsSpec{}, DeleteData: new(true), IfExists: true}
	for _, value := range values {
		request.Parts.Names = append(request.Parts.Names, "k="+value)
	}
	effect := func(c contents) {
		for _, value := range values {
			c.drop(partitionKey(table, value))
		}
	}
	s.batch("drop partitions", table, effect, func() error {
		_, err := s.DropPartitionsReq(s.ctx, request)
		return err
	})
}

func (s *story) renamePartition(table, from, to string) {
	s.step("rename partition", func(c contents) { c.rename(partitionKey(table, from), partitionKey(table, to)) }, func() error {
		p, err := s.GetPartition(s.ctx, s.db, table, []string{from})
		if err != nil {
			return err
		}
		p.Values = []string{to}
		return s.RenamePartition(s.ctx, s.db, table, []string{from}, p)
	})
}

func (s *story) exchangePartition(from, to, value string) {
	s.step("exchange partition", func(c contents) { c.rename(partitionKey(from, value), partitionKey(to, value)) }, func() error {
		_, err := s.ExchangePartition(s.ctx, map[string]string{"k": value}, s.db, from, s.db, to)
		return err
	})
}
