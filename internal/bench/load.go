package bench

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	largeTable, analyzedTable, icebergTable, eventsTable = "large", "analyzed", "iceberg", "events"

	loaders = 4
)

// fixture is something in the database that operations need.
type fixture struct {
	name string
	load func(*server, context.Context) error
}

var (
	tables     = &fixture{"tables", (*server).loadTables}
	partitions = &fixture{"partitions", (*server).loadPartitions}
	statistics = &fixture{"statistics", (*server).loadStatistics}
	iceberg    = &fixture{"an Iceberg table", (*server).loadIceberg}
	events     = &fixture{"events", (*server).loadEvents}
)

// load makes the database, with what these operations need.
func (s *server) load(ctx context.Context, selected []operation) error {
	if err := cmp.Or(context.Cause(ctx), s.reconnect()); err != nil {
		return err
	}
	if err := s.createDatabase(); err != nil {
		return err
	}
	for _, needed := range []*fixture{tables, partitions, statistics, iceberg, events} {
		if slices.ContainsFunc(selected, func(op operation) bool { return op.needs == needed }) {
			start := time.Now()
			if err := needed.load(s, ctx); err != nil {
				return fmt.Errorf("%s: %w", needed.name, err)
			}
			s.logf("loaded %s in %.1f s", needed.name, time.Since(start).Seconds())
		}
	}
	return s.analyze(ctx)
}

// analyze runs the user's command. Without fresh statistics, PostgreSQL plans Hive's joins badly.
func (s *server) analyze(ctx context.Context) error {
	if s.Analyze == "" {
		return nil
	}
	if output, err := exec.CommandContext(ctx, "sh", "-c", s.Analyze).CombinedOutput(); err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("the command of --analyze failed: %w: %s", err, output))
	}
	return nil
}

// fill calls add with the numbers below count, batch by batch, and analyzes after the first tenth.
func (s *server) fill(ctx context.Context, count, batch int, add func(*connection, []int) error) error {
	early := min(count/10, 2000)
	if err := s.inParallel(ctx, 0, early, batch, add); err != nil {
		return err
	}
	if err := s.analyze(ctx); err != nil {
		return err
	}
	return s.inParallel(ctx, early, count, batch, add)
}

func (s *server) inParallel(ctx context.Context, from, to, batch int, add func(*connection, []int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range loaders {
		group.Go(func() error {
			c, err := connect(s.uri)
			defer c.close()
			for err == nil {
				next := from + (int(taken.Add(1))-1)*batch
				if next >= to {
					break
				}
				err = cmp.Or(add(c, span(next, min(next+batch, to), 1)), context.Cause(ctx))
			}
			return err
		})
	}
	return group.Wait()
}

// loadTables makes at least one for each client that writes.
func (s *server) loadTables(ctx context.Context) error {
	return s.fill(ctx, s.tableCount(), 1, func(c *connection, numbers []int) error {
		return c.CreateTable(uncancelled, s.newTable(tableName(numbers[0])))
	})
}

func (o Options) tableCount() int { return max(o.Tables, o.Clients) }

func (s *server) createPartitioned(ctx context.Context, table string, count int) error {
	if err := s.CreateTable(uncancelled, s.newTable(table)); err != nil {
		return err
	}
	return s.fill(ctx, count, 500, func(c *connection, numbers []int) error {
		_, err := c.AddPartitions(uncancelled, s.newPartitions(table, numbers))
		return err
	})
}

func (s *server) loadPartitions(ctx context.Context) error {
	s.large, s.dropped = cmp.Or(s.large, largeTable), false
	return s.createPartitioned(ctx, s.large, s.Partitions)
}

func (s *server) reload(ctx context.Context) error {
	if err := s.loadPartitions(ctx); err != nil {
		return err
	}
	return s.analyze(ctx)
}

func (s *server) loadStatistics(ctx context.Context) error {
	if err := s.createPartitioned(ctx, analyzedTable, s.Statistics); err != nil {
		return err
	}
	if _, err := s.UpdateTableColumnStatistics(uncancelled, s.newStatistics(analyzedTable, 0)); err != nil {
		return err
	}
	return s.fill(ctx, s.Statistics, 20, func(c *connection, numbers []int) error {
		_, err := c.SetAggrStatsFor(uncancelled, s.newPartitionStatistics(numbers, 0))
		return err
	})
}

func (s *server) loadIceberg(context.Context) error {
	table := s.newTable(icebergTable)
	table.TableType, table.PartitionKeys = new("EXTERNAL_TABLE"), nil
	table.Parameters = map[string]string{"EXTERNAL": "TRUE", "table_type": "ICEBERG"}
	return s.CreateTable(uncancelled, table)
}

// loadEvents alters a table often enough for a choice of events to fetch. A server that logs none is found out when they are read.
func (s *server) loadEvents(ctx context.Context) error {
	if err := s.CreateTable(uncancelled, s.newTable(eventsTable)); err != nil {
		return err
	}
	if current, err := s.GetCurrentNotificationEventId(uncancelled); err == nil {
		s.firstEvent = current.EventId
	} else if !refused(err) {
		return err
	}
	for range 2 * several {
		if err := cmp.Or(s.alterTable(eventsTable), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}
