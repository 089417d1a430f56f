// Package snapshot reads the lists by which Hive's clients say which transactions, or which
// writes to a table, they may see.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxItems limits the ids and runs in a list. Hive opens no more than 100,000 transactions.
const MaxItems = 1_000_000

// Snapshot sees the ids up to Mark, except those that were open or aborted when it was taken.
type Snapshot struct {
	Mark          int64
	open, aborted []run
}

// run is the ids from low to high. Runs are ordered and do not overlap.
type run struct{ low, high int64 }

// Hide adds an open or aborted id, which must be above those added before.
func (s *Snapshot) Hide(id int64, aborted bool) {
	if aborted {
		s.aborted = append(s.aborted, run{id, id})
	} else {
		s.open = append(s.open, run{id, id})
	}
}

func holds(runs []run, id int64) bool {
	i, _ := slices.BinarySearchFunc(runs, id, func(r run, id int64) int { return cmp.Compare(r.high, id) })
	return i < len(runs) && runs[i].low <= id
}

// Sees reports whether id had committed.
func (s Snapshot) Sees(id int64) bool { return id <= s.Mark && !holds(s.open, id) && !s.IsAborted(id) }

// IsAborted reports whether id had been aborted.
func (s Snapshot) IsAborted(id int64) bool { return holds(s.aborted, id) }

// FirstOpen returns the lowest open id, or 0.
func (s Snapshot) FirstOpen() int64 {
	if len(s.open) == 0 {
		return 0
	}
	return s.open[0].low
}

// Of returns a snapshot that Hide has built as one of its open ids has it, which sees itself and nothing later.
func (s Snapshot) Of(id int64) Snapshot {
	s.Mark, s.open = id, slices.DeleteFunc(slices.Clone(s.open), func(r run) bool { return r.low == id })
	return s
}

// Hidden returns the ids that Hide has added, in order, and a Java BitSet of the positions of the aborted ones.
func (s Snapshot) Hidden() (ids []int64, abortedBits []byte) {
	ids, abortedBits = []int64{}, []byte{}
	for _, r := range slices.Concat(s.open, s.aborted) {
		ids = append(ids, r.low)
	}
	slices.Sort(ids)
	for i, id := range ids {
		if s.IsAborted(id) {
			abortedBits = append(abortedBits, make([]byte, i/8+1-len(abortedBits))...)
			abortedBits[i/8] |= 1 << (i % 8)
		}
	}
	return ids, abortedBits
}

// Parse reads "mark:firstOpen:open,ids:aborted,ids", where an id may be a run "low-high".
func Parse(text string) (s Snapshot, err error) {
	if strings.Count(text, ",") >= MaxItems {
		return s, errTooLong
	}
	parts := strings.SplitN(text, ":", 5)
	if len(parts) < 2 || len(parts) > 4 {
		return s, malformed(text)
	}
	parts = append(parts, "", "")
	mark, markErr := strconv.ParseInt(parts[0], 10, 64)
	open, openErr := parseRuns(parts[2])
	aborted, abortedErr := parseRuns(parts[3])
	if cmp.Or(markErr, openErr, abortedErr) != nil {
		return s, malformed(text)
	}
	return Snapshot{mark, open, aborted}, nil
}

// ParseWrites reads the snapshot of one table's write ids, which has "database.table:" in front.
func ParseWrites(text string) (table string, s Snapshot, err error) {
	table, rest, _ := strings.Cut(text, ":")
	if s, err = Parse(rest); err != nil && !errors.Is(err, errTooLong) {
		err = malformed(text)
	}
	return table, s, err
}

var errTooLong = fmt.Errorf("a list of valid transactions or write ids has more than %d items", MaxItems)

func malformed(text string) error {
	return fmt.Errorf("%.200q is not a list of valid transactions or write ids", text)
}

func parseRuns(text string) ([]run, error) {
	runs := make([]run, 0, strings.Count(text, ",")+1)
	for item := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ',' }) {
		first, last, _ := strings.Cut(item, "-")
		low, lowErr := strconv.ParseInt(first, 10, 64)
		high, highErr := strconv.ParseInt(cmp.Or(last, first), 10, 64)
		if err := cmp.Or(lowErr, highErr); err != nil || high < low {
			return nil, strconv.ErrSyntax
		}
		runs = append(runs, run{low, high})
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.low, b.low) })
	merged := runs[:0]
	for _, next := range runs {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged, nil
}
