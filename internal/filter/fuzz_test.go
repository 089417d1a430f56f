package filter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
	"metastore/internal/filter/filtertest"
	"metastore/internal/partname"
)

var everyType = filtertest.Source{Keys: filtertest.Keys}

// holds evaluates a condition as it is written, with none of the sets, indexes and ranges of a bound one.
func holds(expr filter.Expr, row []string, negated bool) bool {
	all := func(terms []filter.Expr, want bool) bool {
		return !slices.ContainsFunc(terms, func(term filter.Expr) bool { return holds(term, row, negated) != want })
	}
	switch expr := expr.(type) {
	case filter.Not:
		return holds(expr.Term, row, !negated)
	case filter.And:
		return all(expr, !negated) != negated
	case filter.Or:
		return all(expr, negated) == negated
	case filter.Like:
		key, _ := everyType.Resolve(expr.Key)
		return !isNull(expr.Key, row[key.Position]) && expr.Pattern.Match(row[key.Position]) != negated
	}
	return compares(expr.(filter.Compare), row, negated)
}

func isNull(key, text string) bool {
	return text == filter.Absent || text == partname.Default && key != "s" && key != "c"
}

func compares(c filter.Compare, row []string, negated bool) bool {
	key, _ := everyType.Resolve(c.Key)
	if isNull(c.Key, c.Literal) {
		return (row[key.Position] == c.Literal) == (c.Op == filter.Equal) != negated
	}
	value := key.Type.SortKey(row[key.Position])
	order := []filter.Op{filter.Less, filter.Equal, filter.Greater}[1+strings.Compare(value, key.Type.SortKey(c.Literal))]
	return value != key.Type.SortKey(filter.Absent) && (c.Op&order != 0) != negated
}

// FuzzFilter holds a bound filter and its ranges against holds. The rows are random, and each has the given value at one key.
func FuzzFilter(f *testing.F) {
	for seed := range uint64(20) {
		source := filtertest.New(seed)
		f.Add(source.Condition(3).Text, "2", seed)
		f.Add(source.Chain(40).Text, "a", seed)
	}
	f.Add("(struct(n, `s`)) not in (const struct(2, 'a'), struct(-2, \"b\\\"\")) or t like '2024.*'", "-2", uint64(0))
	f.Add("d between 2024-1-1 and DATE '2024-10-01' and 2024-01-01 00:00:00.5 <> t or n == '"+partname.Default+"'", "2024-03-01", uint64(0))
	f.Fuzz(func(t *testing.T, text, value string, seed uint64) {
		expr, err := filter.Parse(text, filter.DotStar)
		var bound *filter.Filter
		if err == nil {
			bound, err = filter.Bind(expr, everyType.Resolve)
		}
		if err != nil {
			require.Less(t, len(err.Error()), 2*filter.MaxKeyLength)
			return
		}
		if strings.TrimSpace(text) != "" {
			twice, err := filter.Parse("(("+text+")) or ("+text+")", filter.DotStar)
			require.NoError(t, err)
			require.Equal(t, filter.Or{expr, expr}, twice)
		}
		source := filtertest.New(seed)
		source.Keys = filtertest.Keys
		for position := range source.Keys {
			_, row := source.Row()
			row[position] = value
			want := holds(expr, row, false)
			require.Equal(t, want, bound.Match(row), "%q", row)
			for i := 0; want && i < len(row); i++ {
				ranges, _ := bound.Ranges(i)
				require.True(t, covers(ranges, filter.TypeOf(source.Keys[i].Type).Indexed(row[i])), "key %d of %q", i, row)
			}
		}
	})
}
