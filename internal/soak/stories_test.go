//go:build soak

package soak

import (
	"maps"
	"sync"
	"time"

	"metastore/thrift/hms"
)

// library holds the stories that have been begun.
type library struct {
	mu      sync.Mutex
	stories []*story
}

// stories has clients create, rename and drop objects that hold files, on the local disk and on S3.
func stories() workload {
	l := &library{}
	plots := []func(*story){tablePlot, partitionsPlot, l.racePlot, l.racePlot, l.successorPlot}
	turn := func(c *caller) { oneOf(c.random, plots...)(l.begin(c, c.newSite())) }
	return workload{clients: 12, pause: 100 * time.Millisecond, turn: turn, check: l.check}
}

func (l *library) begin(c *caller, at site) *story {
	s := &story{caller: c, db: c.unique("s"), site: at, alone: true, written: map[string]bool{}}
	l.mu.Lock()
	l.stories = append(l.stories, s)
	l.mu.Unlock()
	s.createDatabase()
	return s
}

// maybeDrop ends a story with a drop, or leaves its objects to be checked.
func maybeDrop(s *story, table string) {
	if drop := oneOf(s.random, nil, func() { s.dropTable(table) }, s.dropDatabase); drop != nil {
		s.maybeAge()
		drop()
	}
}

func tablePlot(s *story) {
	s.createWithFile(s.newTable("t"), "t")
	s.renameTable("t", "u")
	s.renameTable("u", "v")
	maybeDrop(s, "v")
}

func partitionsPlot(s *story) {
	s.create(partitioned(s.newTable("t")))
	s.create(partitioned(s.newTable("other")))
	s.addPartitions("t", 8)
	s.alterPartitions("t")
	s.renamePartition("t", "0", "renamed")
	s.exchangePartition("t", "other", "1")
	s.maybeAge()
	s.dropPartitions("t", "2", "3", "4")
	s.renameTable("t", "u")
	maybeDrop(s, "u")
}

// racePlot has a rival create a table at or inside a path while that is being dropped, left or moved to.
func (l *library) racePlot(s *story) {
	s.alone = false
	s.create(partitioned(s.newTable("t")))
	s.addPartitions("t", 2)
	wait := s.beside(func(c *caller) {
		rival, dir := l.begin(c, s.site), oneOf(c.random, "t", "t", "u", "t/k=0", "t/k=new", "t/inside")
		table := rival.newTable("rival")
		rival.alone, table.Sd.Location = false, new(s.site.location(dir))
		if c.random.IntN(2) == 0 {
			external(table, s.site.location(dir))
		}
		time.Sleep(c.upTo(20 * time.Millisecond))
		rival.createWithFile(table, dir)
	})
	time.Sleep(s.upTo(40 * time.Millisecond))
	oneOf(s.random,
		func() { s.dropTable("t") },
		func() { s.renameTable("t", "u") },
		func() { s.dropPartitions("t", "0") },
		func() { s.renamePartition("t", "0", "new") },
		s.dropDatabase,
	)()
	wait()
}

// successorPlot is Spark replacing a table: once it is told that the old one is gone, it writes to the path, and creates the new one last.
// It hears so from the drop's reply, or by asking while another client drops the table.
func (l *library) successorPlot(s *story) {
	s.alone = false
	s.createWithFile(s.newTable("t"), "t")
	if s.maybeAge(); s.ended {
		return
	}
	successor := l.begin(s.newCaller(fork(s.random)), s.site)
	defer successor.hangUp()
	successor.alone, successor.predecessor = false, s
	replace := func() {
		table := successor.newTable("t")
		successor.write(table.Parameters[markKey], "t")
		successor.create(table)
	}
	if s.random.IntN(2) == 0 {
		defer s.beside(func(*caller) { s.dropTable("t") })()
		if awaitAbsence(successor.caller, s.db, "t") {
			replace()
		}
	} else if s.dropTable("t"); s.failure == nil || is[*hms.NoSuchObjectException](s.failure) {
		replace()
	}
}

// awaitAbsence reports false if the table is still there after many looks.
func awaitAbsence(c *caller, db, table string) bool {
	isGone := oneOf(c.random,
		func() bool { _, err := c.GetTable(c.ctx, db, table); return is[*hms.NoSuchObjectException](err) },
		func() bool { names, err := c.GetAllTables(c.ctx, db); return err == nil && len(names) == 0 },
	)
	for range 100 {
		if isGone() {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}

func (l *library) check(c *caller) {
	c.requireWork("rename table", "drop table", "add partitions", "drop partitions")
	catalog, files := c.final, c.listFiles()
	for _, s := range l.stories {
		found := catalog.contents[s.db]
		switch {
		case maps.Equal(found, s.acknowledged) || s.attempted != nil && maps.Equal(found, s.attempted):
			s.checkFiles(found, catalog.locations[s.db], files[s.site.location("")])
		case s.attempted != nil:
			c.fail("whole batches", "found %v, and not %v or %v, in %s", found, s.acknowledged, s.attempted, s)
		default:
			c.fail("acknowledged", "found %v, and not %v, in %s", found, s.acknowledged, s)
		}
	}
}
