package filter_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
	"metastore/internal/filter/filtertest"
)

func bind(t *testing.T, source filtertest.Source, text string) *filter.Filter {
	expr, err := filter.Parse(text, filter.DotStar)
	require.NoError(t, err, "%.200s", text)
	bound, err := filter.Bind(expr, source.Resolve)
	require.NoError(t, err, "%.200s", text)
	return bound
}

func covers(ranges []filter.Range, value []byte) bool {
	return slices.ContainsFunc(ranges, func(r filter.Range) bool { return r.Low <= string(value) && string(value) <= r.High })
}

// checkRows returns how many of some random rows match.
func checkRows(t *testing.T, source filtertest.Source, condition filtertest.Condition) (matches int) {
	bound := bind(t, source, condition.Text)
	for range 20 {
		row, texts := source.Row()
		require.Equal(t, condition.Holds(row), bound.Match(texts), "%s on %q", condition.Text, texts)
		if !condition.Holds(row) {
			continue
		}
		matches++
		for i, key := range source.Keys {
			ranges, _ := bound.Ranges(i)
			require.True(t, covers(ranges, filter.TypeOf(key.Type).Indexed(texts[i])), "%s on %q", condition.Text, texts)
		}
	}
	return matches
}

func TestFiltersMatchByTypeAndRangesCoverEveryMatch(t *testing.T) {
	for seed := range uint64(2000) {
		source := filtertest.New(seed)
		checkRows(t, source, source.Condition(3))
	}
}

func TestLookingUpTheTermsOfALongFilterChangesNoAnswer(t *testing.T) {
	matches := 0
	for seed := range uint64(100) {
		source := filtertest.New(seed)
		matches += checkRows(t, source, source.Chain(40))
	}
	assert.InDelta(t, 1000, matches, 500)
}

var numberAndText = filtertest.Source{Keys: []filtertest.Key{{Name: "n", Type: "int"}, {Name: "date", Type: "string"}}}

func TestRangesLeaveOutWhatCannotMatch(t *testing.T) {
	ranges, narrowed := bind(t, numberAndText, `(n > 1 and n < 5 or n = 20) and date != "x"`).Ranges(0)
	require.True(t, narrowed)
	for value, want := range map[string]bool{"0": false, "3": true, "10": false, "20": true, "21": false} {
		assert.Equal(t, want, covers(ranges, filter.TypeOf("int").Indexed(value)), value)
	}
}

func TestALongChainGivesFewRangesThatCoverIt(t *testing.T) {
	const terms = 50_000
	var chain strings.Builder
	chain.WriteString(strings.Repeat("(", terms) + "n = 0")
	for i := range terms {
		fmt.Fprintf(&chain, " or n = %d)", 2*i)
	}
	bound := bind(t, numberAndText, chain.String())
	ranges, _ := bound.Ranges(0)
	assert.LessOrEqual(t, len(ranges), 16)
	for i := 0; i < 2*terms; i += 999 {
		value := fmt.Sprint(i)
		require.Equal(t, i%2 == 0, bound.Match([]string{value, ""}))
		require.True(t, i%2 == 1 || covers(ranges, filter.TypeOf("int").Indexed(value)))
	}
}

func TestAKeyMayBeNamedDate(t *testing.T) {
	bound := bind(t, numberAndText, `date = DATE '2024-01-02' and 2024-01-01 < date and (date) in ("2024-01-02")`)
	assert.True(t, bound.Match([]string{"1", "2024-01-02"}))
	assert.False(t, bound.Match([]string{"1", "2024-01-03"}))
}

func TestSyntaxErrorsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		`a = `:                                  "expected a quoted string, an integer or a date but found the end at offset 4",
		`a = 1 b`:                               `expected AND, OR or the end but found "b" at offset 6`,
		`a = "x`:                                "the string is not closed at offset 4",
		`a <=> 1`:                               `found "<=>"`,
		`a = 2024-02-30`:                        "2024-02-30 is not a date",
		`(struct(a, b)) in (struct(1))`:         "a tuple has 1 values for 2 keys",
		strings.Repeat("(", filter.MaxDepth+2):  "parentheses nest more than",
		strings.Repeat(" ", filter.MaxLength+1): "the filter is longer than",
	} {
		_, err := filter.Parse(text, filter.DotStar)
		assert.ErrorContains(t, err, want)
	}
}

func TestEachDialectHasItsOwnWildcards(t *testing.T) {
	texts := []string{"abc", "a.c", "a%c", "a_c", "ac", `a\c`, "a+c", "a\nc", "b"}
	for _, c := range []struct {
		dialect filter.Dialect
		pattern string
		want    []string
	}{
		{filter.DotStar, `a.*c`, texts[:8]},
		{filter.DotStar, `a\.c`, []string{"a.c"}},
		{filter.DotStar, `a+c`, []string{"a+c"}},
		{filter.DotStar, `a%c`, []string{"a%c"}},
		{filter.DotStar, `(?i)AB.`, []string{"abc"}},
		{filter.SQL, `a%c`, texts[:8]},
		{filter.SQL, `a\_c`, []string{"a_c"}},
		{filter.SQL, `a\\c`, []string{`a\c`}},
		{filter.SQL, `_.c`, []string{"a.c"}},
		{filter.Names, `ab*|b`, []string{"abc", "b"}},
		{filter.Names, `a_c`, []string{"a_c"}},
	} {
		pattern, err := c.dialect.Compile(c.pattern)
		require.NoError(t, err)
		assert.Equal(t, c.want, slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !pattern.Match(text) }), c.pattern)
		for _, text := range c.want {
			assert.True(t, strings.HasPrefix(text, pattern.Prefix()), c.pattern)
		}
	}
}

func TestAValueFitsUnlessItsTypeWouldCutOrRoundIt(t *testing.T) {
	for kind, values := range map[string][2][]string{
		"tinyint":       {{"127", "-128", "01"}, {"128", "1.5", " 1"}},
		"bigint":        {{"3000000000"}, {"x"}},
		"date":          {{"2024-01-01"}, {"2024-01-01 10:00:00", "2024-02-30"}},
		"decimal(5, 1)": {{"1.60", "-9999.9", "0", "1E3"}, {"1.55", "10000", "0.01"}},
		"decimal":       {{"1234567890"}, {"0.5", "12345678901"}},
		"char(2)":       {{"é😀", "ab  "}, {"abc"}},
		"string":        {{"anything at all"}, nil},
	} {
		for i, group := range values {
			for _, value := range group {
				assert.Equal(t, i == 0, filter.TypeOf(kind).Fits(value), "%q as %s", value, kind)
			}
		}
	}
}
