package avroschema

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests of what Hive shares are in package e2e.

func TestColumnsOfSchemasThatOtherReleasesOfHiveRead(t *testing.T) {
	for kind, want := range map[string]string{
		`{"type":"enum","name":"e","namespace":"my-server.db","symbols":["a b"]}`: "string",
		`{"type":"bytes","logicalType":"decimal","precision":"5","scale":"2"}`:    "decimal(5,2)",
	} {
		columns, err := Columns([]byte(`{"type":"record","name":"r","fields":[{"name":"a","type":` + kind + `}]}`))
		require.NoError(t, err)
		require.Equal(t, want, columns[0].Type)
	}
}

// The names are those that could be taken for a kind of type, or be looked up in the wrong namespace.
func TestTangledSchemasGiveHivesTypesOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string { return pick("", "", ".", "a.") + pick("x", "map", "array", "record", "union", "enum") }
	var kind func(depth int) string
	record := func(depth int) string {
		return fmt.Sprintf(`{"type":"record","name":%q,%s"fields":[{"name":"f","type":%s},{"name":"g","type":%s}]}`,
			name(), pick("", `"namespace":"",`, `"namespace":"a",`), kind(depth+1), kind(depth+1))
	}
	kind = func(depth int) string {
		switch choice := random.IntN(7); {
		case choice == 0 && depth < 3:
			return record(depth)
		case choice == 1:
			return fmt.Sprintf(`{"type":%q,%q:%s}`, pick("map", "array", "int", name()), pick("items", "values"), kind(depth+1))
		case choice == 2:
			return fmt.Sprintf(`["null",%s]`, kind(depth+1))
		case choice == 3:
			return fmt.Sprintf("%q", name())
		default:
			return fmt.Sprintf(`{"type":"fixed","name":%q,"size":1}`, name())
		}
	}
	accepted := 0
	for range 5000 {
		schema := record(0)
		columns, _ := Columns([]byte(schema))
		for _, column := range columns {
			require.Regexp(t, `^(binary|int|struct<|array<|map<string,|[fg]:|[,>])+$`, column.Type, schema)
			accepted++
		}
	}
	require.Greater(t, accepted, 1000)
}

func recordOf(name string, types ...string) string {
	fields := make([]string, len(types))
	for i, kind := range types {
		fields[i] = fmt.Sprintf(`{"name":"f%d","type":%s}`, i, kind)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

// chained returns records of which each holds the one before, so many times.
func chained(length, times int) string {
	records := []string{recordOf("t0")}
	for i := range length {
		records = append(records, recordOf(fmt.Sprint("t", i+1), slices.Repeat([]string{fmt.Sprintf(`"t%d"`, i)}, times)...))
	}
	return recordOf("r", records...)
}

func TestSchemasAreAcceptedUpToEachLimit(t *testing.T) {
	for cause, schema := range map[string]func(over int) string{
		"larger than":       func(over int) string { return recordOf("r") + strings.Repeat(" ", MaxSize-len(recordOf("r"))+over) },
		"name of more than": func(over int) string { return recordOf(strings.Repeat("n", maxNameLength+over)) },
		"nested more than":  func(over int) string { return chained(maxDepth-1+over, 1) },
		"written out":       func(over int) string { return chained(16+over, 2) },
		"JSON values": func(over int) string {
			return recordOf("r", `"int","doc":"\",[{","default":[0`+strings.Repeat(",0", maxValues-9+over)+"]")
		},
	} {
		_, err := Columns([]byte(schema(0)))
		assert.NoError(t, err, cause)
		_, err = Columns([]byte(schema(1)))
		assert.ErrorContains(t, err, cause)
	}
}

func TestDeepTextIsRefusedBeforeItIsParsed(t *testing.T) {
	_, err := parse([]byte(recordOf("r", strings.Repeat(`{"type":"array","items":`, 4*maxDepth)+`"int"`+strings.Repeat("}", 4*maxDepth))))
	assert.ErrorIs(t, err, errTooDeep)
}

// innermost matches a type of Hive's in which any other has been replaced by "T".
var innermost = regexp.MustCompile(`array<T>|map<T,T>|uniontype<(T(,T)*)?>|struct<([^:,<>]+:T(,[^:,<>]+:T)*)?>`)

var simple = regexp.MustCompile(`(^|[:,<])(void|boolean|int|bigint|float|double|binary|string|date|timestamp|(var)?char\(\d+\)|decimal\(\d+,\d+\))([,>]|$)`)

func isHiveType(kind string) bool {
	for before := ""; kind != before; {
		before = kind
		kind = simple.ReplaceAllString(kind, "${1}T$4")
		kind = innermost.ReplaceAllString(kind, "T")
	}
	return kind == "T"
}

func FuzzColumns(f *testing.F) {
	f.Add(chained(3, 2))
	f.Add("\ufeff/* x */" + recordOf("a.r", `["null",{"type":"enum","name":"e","symbols":["a"]},"int"]`, `{"type":"map","values":"a.e"}`))
	f.Add(recordOf("r", `{"type":"array","items":{"type":"bytes","logicalType":"decimal","precision":5,"scale":"2"}}`, `{"type":"fixed","name":"x","size":1}`))
	f.Add(recordOf("r", `{"type":"string","logicalType":"char","maxLength":5},"doc":"é"`, `{"type":{"type":"long"}}`, `[]`))
	f.Fuzz(func(t *testing.T, text string) {
		columns, err := Columns([]byte(text))
		if err != nil {
			require.Less(t, len(err.Error()), 4000)
		}
		for _, column := range columns {
			require.Regexp(t, `^[^\s:,<>]+$`, column.Name)
			require.True(t, len(column.Type) > 10_000 || isHiveType(column.Type), column.Type)
		}
	})
}
