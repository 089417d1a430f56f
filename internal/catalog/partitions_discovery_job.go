package catalog

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"metastore/internal/config"
	"metastore/internal/panics"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// The properties by which a table asks for discovery and retention. The migrations spell the first too.
const discoverKey, retentionKey = "discover.partitions", "partition.retention.period"

const (
	parallelTables = 3
	// tableTimeout keeps a file system that does not answer from holding up the next run. Finished batches stay.
	tableTimeout = time.Hour
)

var (
	errTableChanged = errors.New("the table has changed since it was listed")
	errTableLocked  = errors.New("the table is transactional, and locked")
)

// managePartitions does discovery and retention for every table that asks for them.
func (c *Catalog) managePartitions(ctx context.Context) error {
	names, err := c.tablesToManage(ctx)
	// In a fixed order, runs that keep being cut short would never reach the last.
	rand.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	var tables errgroup.Group
	tables.SetLimit(parallelTables)
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		tables.Go(func() error {
			if err := c.manageTable(ctx, names[i]); err != nil && ctx.Err() == nil {
				c.log.Warn("partition discovery and retention are put off to the next run", loggedTable(names[i]), zap.Error(err))
			}
			return nil
		})
	}
	return cmp.Or(tables.Wait(), err)
}

func loggedTable(name TableName) zap.Field { return zap.String("table", displayTable(name)) }

// tablesToManage returns the tables that the settings admit by name, and that may ask.
func (c *Catalog) tablesToManage(ctx context.Context) ([]TableName, error) {
	databases, databasesErr := namePattern(cmp.Or(c.settings.Get(config.DiscoveryDatabases), "*"))
	tables, tablesErr := namePattern(cmp.Or(c.settings.Get(config.DiscoveryTables), "*"))
	names, err := c.store.Latest(ctx).TablesThatMayDiscover()
	if err := cmp.Or(databasesErr, tablesErr, err); err != nil {
		return nil, err
	}
	catalog := NameDatabase(c.settings.Get(config.DiscoveryCatalog), "").Catalog
	return slices.DeleteFunc(names, func(name TableName) bool {
		return name.Catalog != catalog || databases != nil && !databases.Match(name.Database) || tables != nil && !tables.Match(name.Table)
	}), nil
}

func (c *Catalog) asksForDiscovery(t *store.Table) bool {
	return parameters(t.Parameters).isTrue(discoverKey) && len(t.PartitionKeys) > 0 && t.Location() != "" &&
		slices.ContainsFunc(strings.Split(c.settings.Get(config.DiscoveryTypes), ","), func(kind string) bool {
			return strings.EqualFold(strings.TrimSpace(kind), t.GetTableType())
		})
}

// tableRun is one run of discovery and retention on one table.
type tableRun struct {
	*operation
	table   *store.Table
	started time.Time
	// known is read before the directories are listed, so what is added or dropped during the run is left alone.
	known []store.PartitionOutline

	added, dropped, expired int
}

func (c *Catalog) manageTable(ctx context.Context, name TableName) (err error) {
	defer panics.AsError(&err) // A panic would end each server in turn, as the next repeats the run.
	ctx, cancel := context.WithTimeout(ctx, tableTimeout)
	defer cancel()
	run := &tableRun{started: time.Now()}
	err = c.store.Read(ctx, func(r *store.Reader) error {
		t, err := r.Table(name)
		if t != nil && err == nil && c.asksForDiscovery(t) {
			run.table = t
			run.known, err = r.PartitionOutlines(t)
		}
		return err
	})
	if run.table == nil || err != nil {
		return err
	}
	run.operation = c.begin(WithSession(ctx, &Session{User: actingOwner(run.table), Settings: c.settings}))
	defer run.report()
	return inOrder(run.discover, run.expire)
}

// actingOwner returns the user in whose name the work is done, so that a table's properties get nobody more
// rights on the file system than they have. A role or group cannot act, and leaves it to the server.
func actingOwner(t *store.Table) string {
	if t.IsSetOwnerType() && t.GetOwnerType() != hms.PrincipalType_USER {
		return ""
	}
	return t.GetOwner()
}

func (run *tableRun) report() {
	if run.added+run.dropped+run.expired > 0 {
		run.Audit(run.ctx, "manage_partitions", displayTable(run.table.Name()), nil,
			zap.Int("added", run.added), zap.Int("dropped", run.dropped), zap.Int("expired", run.expired))
	}
}

// current reads the table again. It fails unless that is still the one that was listed, and still asks.
func (run *tableRun) current(r *store.Reader) (*store.Table, error) {
	t, err := stillAs(r, run.table)
	switch {
	case errors.Is(err, errAgain) || err == nil && (!run.asksForDiscovery(t) || isTransactional(t) != isTransactional(run.table)):
		return nil, errTableChanged
	case err != nil || !isTransactional(t):
		return t, err
	}
	locks, err := r.LiveLocks(t.DbName) // Hive takes an exclusive lock. Here no other write runs until the commit.
	if slices.ContainsFunc(locks, func(l *store.Lock) bool { return l.Table == t.TableName }) {
		return nil, errTableLocked
	}
	return t, err
}

type partitionTest func(*store.Partition) bool

// drop drops those of the named partitions that pass a last test, inside the transaction, and counts them.
func (run *tableRun) drop(names []string, options DropPartitionOptions, test func(*store.Reader, *store.Table) (partitionTest, error)) (int, error) {
	if len(names) == 0 {
		return 0, nil
	}
	dropped, err := run.dropPartitions(run.ctx, run.table.Name(), options, func(r *store.Reader, _ *store.Table) ([]*store.Partition, error) {
		t, err := run.current(r)
		if err != nil {
			return nil, err
		}
		passes, err := test(r, t)
		if err != nil {
			return nil, err
		}
		found, err := findNamed(r, t, names, true)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(found, func(p *store.Partition) bool { return !passes(p) }), nil
	})
	return len(dropped), err
}
