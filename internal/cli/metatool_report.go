package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"metastore/internal/catalog"
	"metastore/internal/warehouse"
)

// hiveColumns holds where Hive's schema has each kind of location, as scripts search the report for those names.
var hiveColumns = map[catalog.Holder]struct{ table, column string }{
	catalog.InDatabase:        {"DBS", "LOCATION_URI"},
	catalog.InStorage:         {"SDS", "LOCATION"},
	catalog.InCatalog:         {"CTLGS", "LOCATION_URI"},
	catalog.InSkew:            {"SKEWED_COL_VALUE_LOC_MAP", "LOCATION"},
	catalog.InTableProperty:   {table: "TABLE_PARAMS"},
	catalog.InStorageProperty: {table: "SD_PARAMS"},
	catalog.InSerdeProperty:   {table: "SERDE_PARAMS"},
}

// reportedFields returns those that Hive would report on, and then the others that have changed.
func reportedFields(request catalog.Relocation, done catalog.Relocated) []catalog.Field {
	fields := []catalog.Field{{Holder: catalog.InDatabase}, {Holder: catalog.InStorage}}
	if key := request.TableKey; key != "" {
		fields = append(fields, catalog.Field{Holder: catalog.InTableProperty, Key: key}, catalog.Field{Holder: catalog.InStorageProperty, Key: key})
	}
	if key := request.SerdeKey; key != "" {
		fields = append(fields, catalog.Field{Holder: catalog.InSerdeProperty, Key: key})
	}
	inOrder := func(a, b catalog.Field) int {
		return cmp.Or(cmp.Compare(a.Holder, b.Holder), cmp.Compare(a.Key, b.Key))
	}
	for _, field := range slices.SortedFunc(maps.Keys(done.Locations), inOrder) {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

func printRelocated(to io.Writer, request catalog.Relocation, done catalog.Relocated) error {
	out := bufio.NewWriter(to)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) } // Flush reports a failure.
	for _, field := range reportedFields(request, done) {
		hive, locations := hiveColumns[field.Holder], done.Locations[field]
		subject, opening, closing := hive.column+" field", "Successfully updated the following locations..", "Updated %d records in %s table"
		if field.Key != "" {
			subject = "value of " + field.Key + " key"
		}
		if request.DryRun {
			opening, closing = "Dry Run of updateLocation on table "+hive.table+"..", "Found %d records in %s table to update"
		}
		say("Looking for %s in %s table to update..\n%s", subject, hive.table, opening)
		for _, old := range slices.Sorted(maps.Keys(locations)) {
			say("old location: %s new location: %s", warehouse.Redact(old), warehouse.Redact(locations[old]))
		}
		say(closing, len(locations), hive.table)
	}
	return out.Flush()
}
