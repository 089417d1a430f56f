package catalog

import (
	"context"
	"slices"
	"strings"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// AggregateStatistics combines those of the scope's partitions, for each column that has any.
// Partitions without statistics are extrapolated from the others, by their place in the scope.
func (c *Catalog) AggregateStatistics(ctx context.Context, scope StatisticsScope) (*hms.AggrStats, error) {
	return readTable(ctx, c, scope.Table, func(r *store.Reader, t *store.Table) (*hms.AggrStats, error) {
		row, err := scope.row(r, t)
		if len(scope.Columns) == 0 || err != nil {
			return &hms.AggrStats{}, err
		}
		columns := askedColumns(scope.Columns)
		runs, all := newRunReader(r, t, engineName(scope.Engine), columns), newTotals(len(columns))
		for start, end := 0, 0; start < len(row); start = end {
			end = start + runLength(row[start:])
			run, err := runs.read(row[start:end])
			if err != nil {
				return nil, err
			}
			all.merge(run, start)
		}
		return all.result(t, scope.Columns, columns, len(row), SessionOf(ctx).Settings.Fraction(config.DistinctTuner)), nil
	})
}

// noPartition holds the place of a name that none can have, or of statistics that the client does not see.
// To Hive, that is one more partition without statistics.
const noPartition = "?"

// row returns the stored names of the scope's partitions in their order, each once.
func (s StatisticsScope) row(r *store.Reader, t *store.Table) ([]string, error) {
	row, named := make([]string, 0, len(s.Partitions)), make(map[string]bool, len(s.Partitions))
	for _, given := range s.Partitions {
		if name, err := (PartitionRef{Name: given}).name(t); err != nil {
			row = append(row, noPartition)
		} else if !named[name] {
			row, named[name] = append(row, name), true
		}
	}
	seen, err := s.Writes.seenOwners(r, t, row)
	for i, name := range row {
		if len(seen) > 0 && seen[0] == name {
			seen = seen[1:]
		} else {
			row[i] = noPartition
		}
	}
	return row, err
}

// typedSummary is that of one column. A column has more than one if its type has changed without a cascade.
type typedSummary struct {
	summary
	column  int // its position among the names
	colType string
}

// totals are the summaries of some partitions.
type totals struct {
	list     []*typedSummary
	byColumn [][]*typedSummary
	complete int // partitions with all the columns
}

func newTotals(columns int) *totals { return &totals{byColumn: make([][]*typedSummary, columns)} }

func (t *totals) of(column int, kind statisticsKind) *typedSummary {
	for _, s := range t.byColumn[column] {
		if s.kind == kind {
			return s
		}
	}
	s := &typedSummary{summary: summary{kind: kind}, column: column}
	t.list, t.byColumn[column] = append(t.list, s), append(t.byColumn[column], s)
	return s
}

func (t *totals) add(s *store.Statistics, columns []string, position int) {
	found := 0
	var f storedFigures
	for i, column := range s.Among(columns) {
		f.read(column)
		typed := t.of(i, f.kind)
		if typed.add(&f.figures, position); typed.colType != string(f.colType) {
			typed.colType = string(f.colType)
		}
		found++
	}
	if found == len(columns) {
		t.complete++
	}
}

func (t *totals) merge(run *runTotals, position int) {
	for i, added := range run.summaries {
		typed := t.of(added.column, added.kind)
		typed.merge(&added.summary, run.sketches[i], position)
		typed.colType = added.colType
	}
	t.complete += run.complete
}

// result has the columns in the order in which they were asked for, each once.
func (t *totals) result(table *store.Table, asked, columns []string, partitions int, tuner float64) *hms.AggrStats {
	types := typesOf(table.Sd.Cols)
	result := &hms.AggrStats{PartsFound: int64(t.complete)}
	for _, given := range asked {
		name := strings.ToLower(given)
		i, _ := slices.BinarySearch(columns, name)
		if summaries := t.byColumn[i]; len(summaries) > 0 {
			s := summaries[max(0, slices.IndexFunc(summaries, func(s *typedSummary) bool { return strings.EqualFold(s.colType, types[name]) }))]
			result.ColStats = append(result.ColStats, &hms.ColumnStatisticsObj{ColName: name, ColType: s.colType, StatsData: s.aggregated(partitions, tuner).data()})
			result.PartsFound, t.byColumn[i] = min(result.PartsFound, int64(s.parts)), nil
		}
	}
	return result
}

// aggregated returns the figures of total partitions. From a single one Hive does not extrapolate.
func (s *summary) aggregated(total int, tuner float64) figures {
	if s.parts == 1 {
		total = 1
	}
	f := s.figures(total)
	f.distinct = guessDistinct(f, s.scaled(s.distinctSum, total), tuner)
	if united, ok := s.sketches.Estimate(); ok && s.parts > 1 && (s.parts == total || united > f.distinct) {
		f.distinct = united
	}
	return f
}

// guessDistinct returns a count between that of the largest part and the sum of all.
// Like Hive, it does not tune that of strings, and finds no more whole numbers than fit their range.
func guessDistinct(f figures, sum int64, tuner float64) int64 {
	guess := f.distinct
	if f.kind != stringKind && sum >= 0 && tuner > 0 {
		guess = int64(min(float64(guess)+(float64(sum)-float64(guess))*tuner, 1<<62))
	}
	if (f.kind == longKind || f.kind == dateKind) && f.low.form != absent && f.high.form != absent {
		if room := f.high.order - f.low.order + 1; f.low.order <= f.high.order && room > 0 { // Unless it overflows.
			guess = min(guess, room)
		}
	}
	return guess
}
