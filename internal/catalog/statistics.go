package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// engineName fills in the engine of clients that know of none.
func engineName(engine string) string { return cmp.Or(store.AsText(engine), "hive") }

func statisticsColumns(columns []store.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = string(column.Name())
	}
	return names
}

// askedColumns returns the column names of a request in order, each once.
func askedColumns(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = strings.ToLower(name)
	}
	slices.Sort(folded)
	return slices.Compact(folded)
}

// keepColumns returns the statistics of the columns for which membership in names is as wanted.
func keepColumns(s *store.Statistics, names map[string]bool, wanted bool) []store.Column {
	return slices.DeleteFunc(slices.Clone(s.Columns), func(column store.Column) bool { return names[string(column.Name())] != wanted })
}

// encodeStatistics returns an encoded ColumnStatistics.
func encodeStatistics(t *store.Table, s *store.Statistics) ([]byte, error) {
	const descField, columnsField, engineField = 1, 2, 4
	desc := &hms.ColumnStatisticsDesc{
		IsTblLevel: s.Partition == "", CatName: t.CatName, DbName: t.DbName, TableName: t.TableName,
		PartName: wire.UnlessZero(s.Partition), LastAnalyzed: &s.LastAnalyzed,
	}
	const usualRest = 256
	encoded, err := wire.Append(wire.AppendField(make([]byte, 0, s.Size()+usualRest), thrift.STRUCT, descField), desc)
	encoded = wire.AppendListField(encoded, columnsField, thrift.STRUCT, len(s.Columns))
	for _, column := range s.Columns {
		encoded = append(encoded, column...)
	}
	return append(wire.AppendStringField(encoded, engineField, s.Engine), thrift.STOP), err
}

func describe(t *store.Table, s *store.Statistics) (*hms.ColumnStatistics, error) {
	encoded, err := encodeStatistics(t, s)
	if err != nil {
		return nil, err
	}
	return wire.Decode[hms.ColumnStatistics](encoded)
}

// statisticsToSend returns some columns, named in order, with their sketches only if the session's settings ask for those.
// They are large, and of no use to a planner.
func statisticsToSend(s *store.Statistics, columns []string, sketches bool) *store.Statistics {
	kept := make([]store.Column, 0, min(len(columns), len(s.Columns)))
	for _, column := range s.Among(columns) {
		if !sketches {
			column = withoutSketch(column)
		}
		kept = append(kept, column)
	}
	return withColumns(s, kept)
}

func sendsSketches(ctx context.Context) bool { return SessionOf(ctx).Settings.On(config.FetchSketches) }

// accurateStatistics returns, by owner, one engine's statistics that the parameters of the table or partitions vouch for.
// The table's own are under "".
func accurateStatistics(ctx context.Context, r *store.Reader, t *store.Table, owners map[string]parameters, engine string) (map[string]*hms.ColumnStatistics, error) {
	var accurate []*store.Statistics
	err := r.EachStatistics(t, slices.Collect(maps.Keys(owners)), engineName(engine), func(stored *store.Statistics) {
		listed := owners[stored.Partition].accurateColumns()
		maps.DeleteFunc(listed, func(_ string, accurate bool) bool { return !accurate })
		if s := statisticsToSend(stored, slices.Sorted(maps.Keys(listed)), sendsSketches(ctx)); len(s.Columns) > 0 {
			accurate = append(accurate, s)
		}
	})
	found := map[string]*hms.ColumnStatistics{}
	for i := 0; i < len(accurate) && err == nil; i++ {
		found[accurate[i].Partition], err = describe(t, accurate[i])
	}
	return found, err
}

func attachTableStatistics(ctx context.Context, r *store.Reader, t *store.Table, engine string) error {
	found, err := accurateStatistics(ctx, r, t, map[string]parameters{"": t.Parameters}, engine)
	t.ColStats = found[""]
	return err
}

func attachStatistics(ctx context.Context, r *store.Reader, t *store.Table, partitions []*store.Partition, engine string) error {
	owners := make(map[string]parameters, len(partitions))
	for _, p := range partitions {
		owners[p.Name] = p.Parameters
	}
	found, err := accurateStatistics(ctx, r, t, owners, engine)
	for _, p := range partitions {
		p.ColStats = found[p.Name]
	}
	return err
}

// StatisticsScope names column statistics of one table.
type StatisticsScope struct {
	Table TableName
	// Partitions holds their names, or is nil for the table's own statistics.
	Partitions []string
	Columns    []string
	Engine     string
	Writes     Writes
}

// owners returns the stored names of the scope's partitions, or "" for the table.
func (s StatisticsScope) owners(t *store.Table) ([]string, error) {
	if s.Partitions == nil {
		return []string{""}, nil
	}
	names := make([]string, len(s.Partitions))
	for i, name := range s.Partitions {
		var err error
		if names[i], err = (PartitionRef{Name: name}).name(t); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// ColumnStatistics are those of a table or a partition. Nobody may change them.
type ColumnStatistics = store.Statistics

// Statistics returns those that exist in the scope, ordered by partition. Columns and partitions without any are left out.
func (c *Catalog) Statistics(ctx context.Context, scope StatisticsScope) ([]*ColumnStatistics, error) {
	return readTable(ctx, c, scope.Table, func(r *store.Reader, t *store.Table) ([]*ColumnStatistics, error) { return scope.read(ctx, r, t) })
}

// DescribedStatistics returns the first of Statistics, if there is one, with the names of its owner.
func (c *Catalog) DescribedStatistics(ctx context.Context, scope StatisticsScope) (*hms.ColumnStatistics, error) {
	return readTable(ctx, c, scope.Table, func(r *store.Reader, t *store.Table) (*hms.ColumnStatistics, error) {
		found, err := scope.read(ctx, r, t)
		if len(found) == 0 || err != nil {
			return nil, err
		}
		return describe(t, found[0])
	})
}

func (s StatisticsScope) read(ctx context.Context, r *store.Reader, t *store.Table) (found []*store.Statistics, _ error) {
	var owners []string
	if s.Partitions == nil {
		owners = []string{""}
	}
	for _, given := range s.Partitions {
		if name, err := (PartitionRef{Name: given}).name(t); err == nil { // Otherwise no partition has such a name.
			owners = append(owners, name)
		}
	}
	owners, err := s.Writes.seenOwners(r, t, owners)
	if err != nil {
		return nil, err
	}
	columns, sketches := askedColumns(s.Columns), sendsSketches(ctx)
	err = r.EachStatistics(t, owners, engineName(s.Engine), func(stored *store.Statistics) {
		if sent := statisticsToSend(stored, columns, sketches); len(sent.Columns) > 0 {
			found = append(found, sent)
		}
	})
	return found, err
}

// dropColumnStatistics removes what every engine knows about columns that are gone. The table's own are under "".
// Partitions also stop listing the columns as accurate; for the table, that is part of its alter.
func dropColumnStatistics(tx *store.Tx, t *store.Table, owners, columns []string) error {
	if len(columns) == 0 {
		return nil
	}
	lost := setOf(columns)
	if err := dropStatistics(tx, t, owners, func(string) map[string]bool { return lost }); err != nil || slices.Contains(owners, "") {
		return err
	}
	partitions, err := findPartitions(&tx.Reader, t, owners)
	if err == nil {
		_, err = changeParameters(tx, t, partitions, func(p *store.Partition) { parameters(p.Parameters).markInaccurate(columns) })
	}
	return err
}

// dropChangedStatistics is dropColumnStatistics for partitions whose own columns change.
func dropChangedStatistics(tx *store.Tx, t *store.Table, before, after []*store.Partition) error {
	var owners []string
	lost := map[string]map[string]bool{}
	for i, p := range after {
		if p.Sd == nil || before[i].Sd == nil {
			continue
		}
		if columns := lostColumns(before[i].Sd.Cols, p.Sd.Cols); len(columns) > 0 {
			owners, lost[p.Name] = append(owners, p.Name), setOf(columns)
			parameters(p.Parameters).markInaccurate(columns)
		}
	}
	return dropStatistics(tx, t, owners, func(owner string) map[string]bool { return lost[owner] })
}

func dropStatistics(tx *store.Tx, t *store.Table, owners []string, lost func(owner string) map[string]bool) error {
	all, err := tx.Statistics(t, owners)
	if err != nil {
		return err
	}
	for _, s := range all {
		s.Columns = keepColumns(s, lost(s.Partition), false)
	}
	return tx.PutStatistics(t, all)
}
