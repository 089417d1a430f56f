package filter

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bindText takes the key s for a string, and any other for one integer.
func bindText(texts ...string) (*Filter, error) {
	expr, err := ParseAll(texts, DotStar)
	if err != nil {
		return nil, err
	}
	return Bind(expr, func(name string) (Key, error) {
		if name == "s" {
			return Key{Position: 1, Type: TypeOf("string")}, nil
		}
		return Key{Type: TypeOf("int")}, nil
	})
}

// chain joins count terms, in which # is their number.
func chain(count int, term, separator string) string {
	terms := make([]string, count)
	for i := range terms {
		terms[i] = strings.ReplaceAll(term, "#", strconv.Itoa(i))
	}
	return strings.Join(terms, separator)
}

func TestFiltersAreAcceptedUpToEachLimit(t *testing.T) {
	for cause, text := range map[string]func(over int) string{
		"filter is longer than": func(over int) string { return "s = '" + strings.Repeat("a", MaxLength-6+over) + "'" },
		"nest more than":        func(over int) string { return chain(MaxDepth+over, "(", "") + "n = 1" + chain(MaxDepth+over, ")", "") },
		"literals":              func(over int) string { return "n in (" + chain(MaxLiterals+over, "1", ",") + ")" },
		"key is longer than":    func(over int) string { return chain(MaxKeyLength+over, "n", "") + " = 1" },
		"it has more than":      func(over int) string { return chain(MaxKeys+over, "n# = 1", " or ") },
		"struct has more than": func(over int) string {
			return fmt.Sprintf("(struct(%s)) in (struct(%s))", chain(MaxKeys+over, "n", ","), chain(MaxKeys+over, "1", ","))
		},
	} {
		_, err := bindText(text(0))
		assert.NoError(t, err, cause)
		_, err = bindText(text(1))
		assert.ErrorContains(t, err, cause)
	}
}

func TestSeveralFiltersShareTheLimits(t *testing.T) {
	for cause, half := range map[string]string{
		"filter is longer than": "s = '" + strings.Repeat("a", MaxLength/2) + "'",
		"literals":              "n in (" + chain(MaxLiterals/2+1, "1", ",") + ")",
	} {
		_, err := ParseAll([]string{half, half}, SQL)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnErrorQuotesLittleOfALongTimestamp(t *testing.T) {
	_, err := Parse("t = 2024-02-30 00:00:00."+strings.Repeat("0", 1000), SQL)
	assert.EqualError(t, err, "2024-02-30 00:00:00.00000000000000000000 is not a date at offset 4")
}

func TestRangesLookNoDeeperThanTheyAreAsked(t *testing.T) {
	for depth, want := range map[int]bool{rangesDepth/2 - 1: true, rangesDepth/2 + 1: false} {
		f, err := bindText(chain(depth, "n = 1 or s = 'a' and (", "") + "n = 1" + chain(depth, ")", ""))
		require.NoError(t, err)
		_, narrowed := f.Ranges(0)
		assert.Equal(t, want, narrowed, depth)
	}
}

// counted is a term that counts how often it is tested.
type counted struct {
	node
	tests *int
}

func (c counted) match(r *row) bool { *c.tests++; return c.node.match(r) }

// countTests has the terms of the sets, indexes and groups at and under n counted.
func countTests(n node, tests *int) node {
	var terms []node
	switch n := n.(type) {
	case *group:
		terms = n.terms
	case *index:
		terms = n.terms
	case *set:
		terms = n.terms
	}
	for i, term := range terms {
		terms[i] = countTests(term, tests)
	}
	return counted{n, tests}
}

func TestARowIsTestedAgainstFewOfManyTerms(t *testing.T) {
	const terms, rows = 2000, 100
	for _, c := range []struct {
		text    string
		matches int
	}{
		{"n in (" + chain(terms, "#0", ",") + ")", 10},
		{chain(terms, "n != #0", " and "), 90},
		{chain(terms, "n > -#", " and "), 99},
		{chain(terms, "n between #0 and #2", " or "), 30},
		{chain(terms, "n not between #0 and #2", " and "), 70},
		{chain(terms, "s like 'v#-.*'", " or "), 100},
		{chain(terms, "n >= 0 and s = 'v#0-'", " or "), 9},
		{chain(terms, "n between #0 and #0 or s like 'v#1-.*'", " or "), 19},
		{"(struct(s, n)) in (" + chain(terms, "struct('v#0-', #0)", ",") + ")", 9},
		{"(struct(s, n)) not in (" + chain(terms, "struct('v0-', #0)", ",") + ")", 99},
	} {
		f, err := bindText(c.text)
		require.NoError(t, err)
		tests, matches := 0, 0
		f.root = countTests(f.root, &tests)
		for i := range rows {
			if f.Match([]string{strconv.Itoa(i), fmt.Sprintf("v%d-", i)}) {
				matches++
			}
		}
		assert.Equal(t, c.matches, matches, "%.50s", c.text)
		assert.Less(t, tests, 10*rows, "%.50s", c.text)
	}
}

// The pattern would take minutes on this text.
func TestAMatchStopsWithItsContext(t *testing.T) {
	f, err := bindText("s like '.*" + strings.Repeat("a.", MaxWildcards-2) + "b.*' or n = 1")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	f.StopWith(ctx)
	require.True(t, f.Match([]string{"1", "a"}))

	matched := make(chan bool, 1)
	go func() { matched <- f.Match([]string{"1", strings.Repeat("a", 30<<20)}) }()
	time.AfterFunc(100*time.Millisecond, cancel)
	select {
	case got := <-matched:
		assert.False(t, got)
	case <-time.After(time.Minute):
		t.Fatal("it goes on")
	}
}
