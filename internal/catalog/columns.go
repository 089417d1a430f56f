package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"metastore/internal/store"
	"metastore/thrift/handwritten"
	"metastore/thrift/hms"
)

var (
	numberTypes  = []string{"tinyint", "smallint", "int", "bigint", "decimal", "float", "double"} // each widens to the next
	stringTypes  = []string{"string", "varchar", "char"}
	complexTypes = []string{"array", "map", "struct", "uniontype"}
	knownTypes   = setOf(slices.Concat(numberTypes, stringTypes, complexTypes, []string{
		"void", "boolean", "binary", "date", "datetime", "timestamp", "interval_year_month", "interval_day_time", "variant",
	}))
)

// Hive stores this for a type that is too long for its schema.
const typeFromDeserializer = "<derived from deserializer>"

// firstWord looks no further than the name of a type can go.
func firstWord(kind string) string {
	kind = kind[:min(len(kind), 64)]
	return kind[:len(kind)-len(strings.TrimLeftFunc(kind, isInWord))]
}

func checkTypes(fields []*hms.FieldSchema) error {
	for _, field := range fields {
		if field.Type == "" {
			return lacks(fmt.Sprintf("the type of column %.300s", field.Name))
		}
		if !knownTypes[field.Type] && !knownTypes[firstWord(field.Type)] && field.Type != typeFromDeserializer {
			return InvalidObject.Errorf("Invalid column type %.300q of column %.300s", field.Type, field.Name)
		}
	}
	return nil
}

func foldColumns(fields []*hms.FieldSchema) {
	for _, field := range fields {
		field.Name = strings.ToLower(field.Name)
	}
}

// normalizeStorage gives a storage descriptor the form in which Hive returns it.
func normalizeStorage(sd *hms.StorageDescriptor) error {
	if sd == nil {
		return lacks("a storage descriptor")
	}
	if sd.SerdeInfo == nil {
		return lacks("the SerDe information")
	}
	if sd.Cols == nil {
		sd.Cols = []*hms.FieldSchema{}
	}
	foldColumns(sd.Cols)
	for _, order := range sd.SortCols {
		order.Col = strings.ToLower(order.Col)
	}
	sd.SkewedInfo = cmp.Or(sd.SkewedInfo, &handwritten.SkewedInfo{})
	sd.StoredAsSubDirectories = cmp.Or(sd.StoredAsSubDirectories, new(false))
	return nil
}

func checkSkew(sd *hms.StorageDescriptor) error {
	if len(sd.SkewedInfo.SkewedColNames) == 0 {
		return nil
	}
	columns := setOf(store.ColumnNames(sd.Cols))
	for _, name := range sd.SkewedInfo.SkewedColNames {
		if !columns[strings.ToLower(name)] {
			return InvalidObject.Errorf("Invalid skew column %.300s: the table has no such column", name)
		}
	}
	return nil
}

// checkTypeChanges goes by position, as that is how most file formats find a column.
func checkTypeChanges(before, after []*hms.FieldSchema, generation Generation) error {
	var refused []string
	for i := range min(len(before), len(after)) {
		if !canChangeType(before[i].Type, after[i].Type, generation) {
			refused = append(refused, after[i].Name)
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return InvalidOperation.Errorf("The following columns have types incompatible with the existing columns in their respective positions :\n%s",
		strings.Join(refused, ","))
}

func canChangeType(from, to string, generation Generation) bool {
	if from == to {
		return true
	}
	from, to = comparedPart(from, generation), comparedPart(to, generation)
	fromRank, toRank := slices.Index(numberTypes, from), slices.Index(numberTypes, to)
	switch {
	case from == to:
		return true
	case from == "void":
		return !slices.Contains(complexTypes, firstWord(to))
	case slices.Contains(stringTypes, to):
		return slices.Contains(stringTypes, from) || fromRank >= 0 || from == "date" || from == "timestamp"
	case slices.Contains(stringTypes, from):
		return to == "double"
	default:
		return fromRank >= 0 && fromRank < toRank
	}
}

// comparedPart leaves out lengths and precisions, and for Hive 4 the insides of complex types.
func comparedPart(kind string, generation Generation) string {
	if kind = strings.ToLower(kind); generation == Hive4 {
		return firstWord(kind)
	}
	kind, _, _ = strings.Cut(kind, "(")
	return kind
}

func sameNameAndType(a, b *hms.FieldSchema) bool { return a.Name == b.Name && a.Type == b.Type }

// typesOf returns the types of fields by their names.
func typesOf(lists ...[]*hms.FieldSchema) map[string]string {
	types := map[string]string{}
	for _, field := range slices.Concat(lists...) {
		types[field.Name] = field.Type
	}
	return types
}

func columnTypes(t *store.Table) map[string]string { return typesOf(t.Sd.Cols, t.PartitionKeys) }

// forgetColumns takes the constraints and grants from the columns that an alter has removed, so that a later column
// of that name gets none. A request cannot tell a renamed column from a new one, so that loses them too.
func forgetColumns(tx *store.Tx, before, after *store.Table) error {
	if slices.EqualFunc(before.Sd.Cols, after.Sd.Cols, sameNameAndType) && slices.Equal(before.KeyNames(), after.KeyNames()) {
		return nil
	}
	gone := columnTypes(before)
	for name := range columnTypes(after) {
		delete(gone, name)
	}
	if len(gone) == 0 {
		return nil
	}
	isGone := func(name string) bool { _, found := gone[name]; return found }
	if _, err := dropConstraints(tx, after.Name(), func(c *constraint) bool { return slices.ContainsFunc(c.mentioned(), isGone) }); err != nil {
		return err
	}
	grants, err := tx.GrantsInTable(after.GetID())
	if err != nil {
		return err
	}
	return tx.DeleteGrants(slices.DeleteFunc(grants, func(g *store.Grant) bool { return g.HiveObject.ColumnName == nil || !isGone(*g.HiveObject.ColumnName) }))
}

// lostColumns returns the names of the columns that were dropped, renamed or given another type.
func lostColumns(before, after []*hms.FieldSchema) (lost []string) {
	if slices.EqualFunc(before, after, sameNameAndType) {
		return nil
	}
	types := typesOf(after)
	for _, field := range before {
		if !strings.EqualFold(types[field.Name], field.Type) {
			lost = append(lost, field.Name)
		}
	}
	return lost
}
