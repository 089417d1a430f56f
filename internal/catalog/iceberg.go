package catalog

import (
	"maps"
	"path"
	"strings"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

const (
	currentMetadata  = "metadata_location"
	previousMetadata = "previous_metadata_location"
)

// Expectation is the value that a table's parameter must have for an alter to go ahead.
type Expectation struct{ Key, Value string }

// checkCommit refuses an alter that would undo a change which its sender has not seen.
// It reports the replay of a conditional alter that has succeeded, which then changes nothing.
func checkCommit(before, after *store.Table, expected *Expectation) (replayed bool, _ error) {
	if expected == nil {
		return false, checkIcebergCommit(before, after)
	}
	if !parameters(after.Parameters).has(expected.Key) {
		return false, Refused.Errorf("the new table lacks the expected parameter %s", expected.Key)
	}
	switch stored, found := before.Parameters[expected.Key]; {
	case found && stored == expected.Value:
		return false, nil
	case isReplay(before, after):
		return true, nil
	default:
		return false, expected.unmet(before, after)
	}
}

// unmet returns the refusal of an alter whose expectation does not hold.
func (e *Expectation) unmet(before, after *store.Table) error {
	if e.Key == currentMetadata {
		return commitConflict(before, after, e.Value)
	}
	return conflict(e.Key, before.Parameters[e.Key], e.Value)
}

// conflict has Hive's words, by which Iceberg knows that the commit failed and may be tried again.
func conflict(key, stored, expected string) error {
	return Refused.Errorf("The table has been modified. The parameter value for key '%s' is '%s'. The expected was value was '%s'",
		key, warehouse.Redact(stored), warehouse.Redact(expected))
}

// isReplay reports whether the stored table is what the request makes, apart from what the server fills in.
func isReplay(stored, requested *store.Table) bool {
	a, b := copyOf(stored.Table), copyOf(requested.Table)
	for _, key := range []string{ddlTime, fileCount, totalSize, accuracyKey} {
		delete(a.Parameters, key)
		delete(b.Parameters, key)
	}
	return maps.Equal(a.Parameters, b.Parameters) && a.Equals(b.Table)
}

// checkIcebergCommit guards writers who rely on a lock, which may have expired.
func checkIcebergCommit(before, after *store.Table) error {
	current, next := before.Parameters[currentMetadata], after.Parameters[currentMetadata]
	if !isIceberg(before) || next == current {
		return nil
	}
	previous := after.Parameters[previousMetadata]
	isCommit := previous == current
	// The same number would be a rival's commit from the same base.
	isRepointing := previous == before.Parameters[previousMetadata] && metadataNumber(next) != metadataNumber(current)
	if isCommit || isRepointing {
		return nil
	}
	return commitConflict(before, after, previous)
}

// metadataNumber returns "00007" for ".../00007-<uuid>.metadata.json".
func metadataNumber(location string) string {
	number, _, _ := strings.Cut(path.Base(location), "-")
	return number
}
