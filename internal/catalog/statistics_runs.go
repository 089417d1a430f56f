package catalog

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"strings"

	"metastore/internal/sketch"
	"metastore/internal/store"
)

// Planners ask for aggregates of ranges that overlap, such as the last 90 days. So a list of partitions is cut into
// runs, whose totals are remembered. The names decide where a run ends, so two lists have the same runs where they overlap.
const shortestRun, usualRun, longestRun = 16, 80, 1024

// runLength returns that of the first run.
func runLength(names []string) int {
	hash, longest := fnv.New32a(), min(len(names), longestRun)
	for length := shortestRun; length < longest; length++ {
		hash.Reset()
		if _, _ = hash.Write([]byte(names[length])); hash.Sum32()>>8%usualRun == 0 {
			return length
		}
	}
	return longest
}

// runTotals has positions that count from the start of its run.
type runTotals struct {
	summaries []*typedSummary
	sketches  [][]byte // of the summaries
	complete  int
}

// runKey holds hashes, as names may be long and many.
type runKey struct{ question, partitions [sha256.Size]byte }

// runReader serves one aggregate.
type runReader struct {
	r        *store.Reader
	t        *store.Table
	engine   string
	columns  []string // in order
	question [sha256.Size]byte
	totals   *totals // empty between runs
}

func newRunReader(r *store.Reader, t *store.Table, engine string, columns []string) *runReader {
	return &runReader{r, t, engine, columns, sha256.Sum256(fmt.Appendf(nil, "%q%q", engine, columns)), newTotals(len(columns))}
}

func (rr *runReader) read(names []string) (*runTotals, error) {
	key := runKey{rr.question, sha256.Sum256([]byte(strings.Join(names, "\n")))} // A name has its line breaks escaped.
	return store.Remember(rr.r, rr.t, key, func() (*runTotals, int, error) {
		positions := make(map[string]int, len(names))
		for i, name := range names {
			positions[name] = i
		}
		err := rr.r.EachStatistics(rr.t, names, rr.engine, func(s *store.Statistics) { rr.totals.add(s, rr.columns, positions[s.Partition]) })
		run, size := rr.totals.take()
		return run, size, err
	})
}

// take empties the totals. It returns what they held, and roughly the bytes of that.
func (t *totals) take() (run *runTotals, size int) {
	const summarySize = 512
	run = &runTotals{summaries: t.list, complete: t.complete}
	for _, s := range t.list {
		united := s.sketches.Bytes()
		run.sketches, s.sketches, t.byColumn[s.column] = append(run.sketches, united), sketch.Union{}, nil
		size += summarySize + len(s.colType) + cap(united) + s.low.size() + s.high.size()
	}
	t.list, t.complete = nil, 0
	return run, size
}
