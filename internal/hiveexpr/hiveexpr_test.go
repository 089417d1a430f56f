package hiveexpr

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
	"metastore/internal/hiveexpr/exprtest"
	"metastore/internal/partname"
)

// selected returns the numbers of the rows of the recorded table that any of the expressions selects.
func selected(expressions ...[]byte) (string, error) {
	trees := make([]*Tree, len(expressions))
	for i, data := range expressions {
		var err error
		if trees[i], err = Decode(data); err != nil {
			return "", err
		}
	}
	return selectedBy(trees...)
}

func selectedBy(trees ...*Tree) (string, error) {
	keys, rows := exprtest.Table()
	table, bound := Table{Types: map[string]string{}, Null: partname.Default}, map[string]filter.Key{}
	for position, key := range keys {
		name, kind, _ := strings.Cut(key, " ")
		table.Types[name], bound[name] = kind, filter.Key{Position: position, Type: filter.TypeOf(kind)}
	}
	var alternatives filter.Or
	for _, tree := range trees {
		expr, err := tree.Condition(table)
		if err != nil {
			return "", err
		}
		alternatives = append(alternatives, expr)
	}
	f, err := filter.Bind(alternatives, func(name string) (filter.Key, error) { return bound[name], nil })
	var numbers []int
	for i := 0; i < len(rows) && err == nil; i++ {
		if f.Match(rows[i]) {
			numbers = append(numbers, i)
		}
	}
	return fmt.Sprint(numbers), err
}

// refused holds the cause for each statement that is not decoded.
var refused = map[string]string{
	"WHERE s = 10":                      "key s of type string with a constant of type int",
	"WHERE s > DATE '2024-01-01'":       "key s of type string with a constant of type date",
	"WHERE n < 1.5":                     "key n of type int with a constant of type decimal",
	"WHERE d = '2024-1-1'":              "key d of type date with a constant of type string",
	"WHERE t <= '2024-01-01 09:30:00'":  "key t of type timestamp with a constant of type string",
	"WHERE CAST(n AS STRING) < '2'":     "GenericUDFBridge",
	"WHERE ABS(n) = 3":                  "GenericUDFAbs",
	"WHERE s LIKE 'a%'":                 "GenericUDFBridge",
	"WHERE s <=> 'a'":                   "GenericUDFOPEqualNS",
	"WHERE n = g":                       "more than a comparison of keys with constants",
	"WHERE n NOT IN (1, NULL)":          "key n with null",
	"WHERE NOT (n = CAST(NULL AS INT))": "key n with null",
	"WHERE NOT (STRUCT(s, n) IN (STRUCT('a', 2), STRUCT('b', 10)))": "NOT IN on a struct",
}

// instants holds the statements that cannot be decoded if they come from before Hive 3.1.
var instants = []string{
	"WHERE t > TIMESTAMP '2024-01-01 00:00:00.25'", "WHERE t = TIMESTAMP '1969-12-31 23:59:59.5'",
	"DROP PARTITION (t = '2024-01-01 09:30:00')", "WHERE d > DATE '0001-01-01'",
}

// corrected holds the right answer where Hive 2.3.10 has none.
var corrected = map[string]string{
	// It takes the value "false" for true.
	"WHERE b = true":                     "[1 3 4 6 7]",
	"WHERE b != true":                    "[0 2 5]",
	"WHERE n < 20 AND NOT b":             "[0 2]",
	"DROP PARTITION (b = 'true', n > 2)": "[3 6]",
	// It fails on more digits than a long has.
	"WHERE m < -1.25BD OR m = 12345678901234567890.12BD": "[0 5]",
	"WHERE m < 1234567890123456789012345678901234.5BD":   "[0 1 2 3 4 5 6 7]",
}

func TestRecordedExpressionsSelectWhatTheyDoInHive(t *testing.T) {
	fromCommandLine, writers := map[string]string{}, map[string]bool{}
	for _, c := range exprtest.Cases() {
		want, cause := cmp.Or(corrected[c.Statement], c.Answer), refused[c.Statement]
		if writers[c.Writer] = true; c.Writer == "cli" {
			fromCommandLine[c.Statement] = want
		} else if want == "fails" { // Hive fails on a BETWEEN that still holds its strings, which its own pruner never sends.
			want = fromCommandLine[c.Statement]
		}
		if slices.Contains(instants, c.Statement) && c.Writer != "hive3.1" && c.Writer != "hive4" {
			cause = "depends on the client's time zone"
		}
		got, err := selected(c.Expressions...)
		if cause != "" {
			assert.ErrorContains(t, err, cause, "%s: %s", c.Writer, c.Statement)
		} else if assert.NoError(t, err, "%s: %s", c.Writer, c.Statement) {
			assert.Equal(t, want, got, "%s: %s", c.Writer, c.Statement)
		}
	}
	assert.Len(t, writers, 5)
}

func TestAnExpressionMustEndWhereItsBytesDo(t *testing.T) {
	for _, writer := range []string{"cli", "hive3.1", "hive4"} {
		data := exprtest.Find(writer, "WHERE s = 'a' AND n = 2 AND d > DATE '2024-01-01'")[0]
		for size := range data {
			_, err := Decode(data[:size])
			require.Error(t, err, "%s, cut to %d bytes", writer, size)
		}
		_, err := Decode(append(data, 0))
		assert.ErrorContains(t, err, "more bytes follow")
	}
}

func TestADateIsTheSameFromAnyZoneOrIsRefused(t *testing.T) {
	midnight := func(hours float64) instant {
		return instant{time.Date(2024, 3, 1, 0, 0, 0, 0, time.FixedZone("", int(hours*3600)))}
	}
	for _, hours := range []float64{-9.5, -5, 0, 1, 5.75, 12} {
		date, known := midnight(hours).date(time.UTC)
		assert.True(t, known, hours)
		assert.Equal(t, "2024-03-01", date.Format(time.DateOnly), hours)
	}
	for _, hours := range []float64{-11, -10, 13, 14} {
		_, known := midnight(hours).date(time.UTC)
		assert.False(t, known, hours)
		date, known := midnight(hours).date(midnight(hours).Location())
		assert.True(t, known, hours)
		assert.Equal(t, "2024-03-01", date.Format(time.DateOnly), hours)
	}
}

func TestAStructIsRefusedUnlessItsTypesAreThoseOfTheKeys(t *testing.T) {
	tree, err := Decode(exprtest.Find("hive2.3", "WHERE STRUCT(s, n) IN (STRUCT('a', 2), STRUCT('b', 10), STRUCT('b', 1))")[0])
	require.NoError(t, err)
	_, err = tree.Condition(Table{Types: map[string]string{"s": "string", "n": "bigint"}, Null: partname.Default})
	assert.ErrorContains(t, err, "key n of type bigint with a constant of type int")
}

func TestDeepAndSharedTreesAreDecodedWithinTheLimits(t *testing.T) {
	for _, data := range [][]byte{exprtest.Forge(func(f *exprtest.Forger) { f.Nested(MaxDepth) }), exprtest.Forge(func(f *exprtest.Forger) { f.Doubled(4) })} {
		got, err := selected(data)
		require.NoError(t, err)
		assert.Equal(t, corrected["WHERE b = true"], got)
	}
}

func TestReadingStopsAtTheLimits(t *testing.T) {
	for cause, data := range map[string][]byte{
		"longer than":     make([]byte, filter.MaxLength+1),
		"nests more than": exprtest.Forge(func(f *exprtest.Forger) { f.Nested(MaxDepth + 1) }),
		"cut short":       exprtest.Forge(func(f *exprtest.Forger) { f.Call("OPOr", 1<<30, func(func()) { f.Flag() }) }),
		"objects and items": exprtest.Forge(func(f *exprtest.Forger) {
			f.Call("OPOr", MaxObjects, func(func()) { f.Data = append(f.Data, make([]byte, MaxObjects)...) })
		}),
		"contains itself": exprtest.Forge(func(f *exprtest.Forger) { f.Call("OPNot", 1, func(self func()) { self() }) }),
	} {
		_, err := Decode(data)
		assert.ErrorContains(t, err, cause)
	}
}

func TestReferencesCannotMakeATreeHugeOrDeep(t *testing.T) {
	_, err := selected(exprtest.Forge(func(f *exprtest.Forger) { f.Doubled(200) }))
	assert.ErrorContains(t, err, "repeats its parts too often")

	_, err = selected(exprtest.Forge(func(f *exprtest.Forger) {
		f.Call("OPOr", 2, func(func()) {
			deep := f.Nested(MaxDepth - 1)
			f.Call("OPNot", 1, func(func()) { deep() })
		})
	}))
	assert.ErrorContains(t, err, "nests more than")
}

func TestObjectsCountTowardsTheLimitAsItemsDo(t *testing.T) {
	const flags = MaxObjects / 3 // Each is an item, a column and its name.
	_, err := Decode(exprtest.Forge(func(f *exprtest.Forger) {
		f.Call("OPOr", flags, func(func()) {
			for range flags {
				f.Flag()
			}
		})
	}))
	assert.ErrorContains(t, err, "objects and items")
}

func TestALongExpressionCannotExpandPastTheLimitsOfAFilter(t *testing.T) {
	flag := &column{"b"}
	long := &call{[]any{&column{"s"}, &constant{dataType{name: "string"}, strings.Repeat("x", filter.MaxLength/2)}}, "OPEqual"}
	for cause, operands := range map[string][]any{
		"functions and constants":     slices.Repeat([]any{flag}, filter.MaxLiterals/2),
		"repeats its parts too often": {long, long},
	} {
		table := Table{Types: map[string]string{"b": "boolean", "s": "string"}, Null: partname.Default}
		_, err := (&Tree{&call{operands[1:], "OPOr"}, filter.MaxLength}).Condition(table)
		assert.NoError(t, err, cause)
		_, err = (&Tree{&call{operands, "OPOr"}, filter.MaxLength}).Condition(table)
		assert.ErrorContains(t, err, cause)
	}
}

func TestHalfASurrogatePairIsReplaced(t *testing.T) {
	const high, low = "\xed\xa0\xbd", "\xed\xb8\x80"
	in := input{data: []byte("\x87" + high + high + low + low + "a" + high)}
	assert.Equal(t, "\ufffd😀\ufffda\ufffd", in.text())
	assert.Equal(t, len(in.data), in.offset)
}

// checkDecoded reports whether the bytes are a condition. If so, they are a whole one, and no row is selected both by it and by its negation.
func checkDecoded(t *testing.T, data []byte) bool {
	tree, err := Decode(data)
	if err != nil {
		require.Less(t, len(err.Error()), 2000)
		return false
	}
	_, err = Decode(data[:len(data)-1])
	require.Error(t, err)
	if _, err = selectedBy(tree); err != nil {
		return false
	}
	negation := &call{[]any{tree.root}, "OPNot"}
	// Under NOT the default partition is null, so the condition itself gets two.
	both, err := selectedBy(&Tree{&call{[]any{negation, &call{[]any{negation}, "OPNot"}}, "OPAnd"}, 3 * tree.size})
	if err != nil {
		require.Regexp(t, "NOT IN on a struct|nests more than", err.Error())
	} else {
		require.Equal(t, "[]", both)
	}
	return true
}

func TestDamagedExpressionsAreRefusedOrStayConditions(t *testing.T) {
	random, decoded := rand.New(rand.NewPCG(1, 1)), 0
	for _, c := range exprtest.Cases() {
		for range 10 {
			damaged := slices.Clone(c.Expressions[0])
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			if checkDecoded(t, damaged) {
				decoded++
			}
		}
	}
	assert.Greater(t, decoded, 100)
}

func FuzzDecode(f *testing.F) {
	for _, c := range exprtest.Cases() {
		f.Add(c.Expressions[0])
	}
	f.Add(exprtest.Forge(func(f *exprtest.Forger) { f.Doubled(30) }))
	f.Add(exprtest.Forge(func(f *exprtest.Forger) { f.Call("OPOr", 1<<30, func(self func()) { self() }) }))
	f.Fuzz(func(t *testing.T, data []byte) { checkDecoded(t, data) })
}
