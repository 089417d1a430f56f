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
		a := newAggregation(t, scope)
		seen, err := scope.Writes.seenOwners(r, t, a.partitions)
		if err == nil && len(a.columns) > 0 {
			err = r.EachStatistics(t, seen, engineName(scope.Engine), a.add)
		}
		return a.result(t, SessionOf(ctx).Settings.Fraction(config.DistinctTuner)), err
	})
}

type aggregation struct {
	partitions []string
	positions  map[string]int // of the partitions, by name
	total      int
	asked      []string // the columns as the call has them
	columns    []string // in order
	// summaries has more than one for a column whose type has changed without a cascade.
	summaries [][]*typedSummary
	complete  int // partitions with all the columns
}

type typedSummary struct {
	summary
	colType string
}

func newAggregation(t *store.Table, scope StatisticsScope) *aggregation {
	a := &aggregation{positions: make(map[string]int, len(scope.Partitions)), asked: scope.Columns, columns: askedColumns(scope.Columns)}
	a.summaries = make([][]*typedSummary, len(a.columns))
	for _, given := range scope.Partitions {
		name, err := PartitionRef{Name: given}.name(t)
		if err != nil { // To Hive it is one more partition without statistics.
			a.total++
		} else if _, repeated := a.positions[name]; !repeated {
			a.partitions, a.positions[name], a.total = append(a.partitions, name), a.total, a.total+1
		}
	}
	return a
}

func (a *aggregation) add(s *store.Statistics) {
	found, position := 0, a.positions[s.Partition]
	var f storedFigures
	for i, column := range s.Among(a.columns) {
		f.read(column)
		typed := a.summaryOf(i, f.kind)
		if typed.add(&f.figures, position); typed.colType != string(f.colType) {
			typed.colType = string(f.colType)
		}
		found++
	}
	if found == len(a.columns) {
		a.complete++
	}
}

func (a *aggregation) summaryOf(column int, kind statisticsKind) *typedSummary {
	for _, s := range a.summaries[column] {
		if s.kind == kind {
			return s
		}
	}
	s := &typedSummary{}
	a.summaries[column] = append(a.summaries[column], s)
	return s
}

// result has the columns in the order of the call, each once.
func (a *aggregation) result(t *store.Table, tuner float64) *hms.AggrStats {
	types := typesOf(t.Sd.Cols)
	result := &hms.AggrStats{PartsFound: int64(a.complete)}
	for _, given := range a.asked {
		name := strings.ToLower(given)
		i, _ := slices.BinarySearch(a.columns, name)
		if summaries := a.summaries[i]; len(summaries) > 0 {
			s := summaries[max(0, slices.IndexFunc(summaries, func(s *typedSummary) bool { return strings.EqualFold(s.colType, types[name]) }))]
			result.ColStats = append(result.ColStats, &hms.ColumnStatisticsObj{ColName: name, ColType: s.colType, StatsData: s.aggregated(a.total, tuner).data()})
			result.PartsFound, a.summaries[i] = min(result.PartsFound, int64(s.parts)), nil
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
