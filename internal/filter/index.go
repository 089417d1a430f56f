package filter

import (
	"slices"
	"strings"
)

// These keep the making of indexes linear in the size of a filter.
const (
	maxIndexes    = 3  // in one group
	indexableKeys = 8  // the first positions
	indexDepth    = 3  // levels of groups in a term
	sampleSize    = 16 // terms by which the key is chosen
)

// index is a group that tests only those of its terms that can decide it, going by the value of one key.
type index struct {
	group
	position int
	// entries are ordered by Low. They form a tree, in which the middle of a slice is the parent of its halves.
	entries []entry
}

type entry struct {
	Range
	term int32
	// furthest is where in its subtree the entry with the greatest High is.
	furthest int32
}

func (x *index) match(r *row) bool {
	value := r.sortable(x.position)
	if string(value) == null && !x.isOr {
		return x.group.match(r)
	}
	return x.decides(x.entries, value, r) == x.isOr
}

// decides reports whether a term in a subtree does.
func (x *index) decides(tree []entry, value []byte, r *row) bool {
	if len(tree) == 0 {
		return false
	}
	middle := len(tree) / 2
	switch root := tree[middle]; {
	case string(value) > tree[root.furthest].High:
		return false
	case string(value) < root.Low:
		return x.decides(tree[:middle], value, r)
	default:
		return string(value) <= root.High && x.terms[root.term].match(r) == x.isOr ||
			x.decides(tree[:middle], value, r) || x.decides(tree[middle+1:], value, r)
	}
}

// markFurthest sets that field in all of a tree, and returns the root's.
func markFurthest(tree []entry) int {
	middle := len(tree) / 2
	furthest := middle
	for _, half := range [][2]int{{0, middle}, {middle + 1, len(tree)}} {
		if start, end := half[0], half[1]; start < end {
			if i := start + markFurthest(tree[start:end]); tree[i].High > tree[furthest].High {
				furthest = i
			}
		}
	}
	tree[middle].furthest = int32(furthest)
	return furthest
}

// withIndexes gathers the terms of a group that can decide it only within ranges of a key.
func withIndexes(terms []node, isOr bool, keys int) []node {
	var indexes []node
	for len(terms) >= many && len(indexes) < maxIndexes {
		p, found := mostTelling(terms, isOr, keys)
		if !found {
			break
		}
		x, rest := newIndex(terms, p)
		indexes, terms = append(indexes, x), rest
	}
	return append(indexes, terms...)
}

// mostTelling returns the probe for the key at which a sample of the terms has the most different ranges.
func mostTelling(terms []node, isOr bool, keys int) (best probe, found bool) {
	most := 0
	for position := range min(keys, indexableKeys) {
		p, seen := probe{position, isOr, indexDepth}, map[Range]bool{}
		for i := range sampleSize {
			// The offset keeps the sample from falling in step with terms that take turns.
			if ranges := terms[(i*(len(terms)/sampleSize)+i*i/2)%len(terms)].ranges(p); len(ranges) > 0 && !isEverything(ranges) {
				seen[ranges[0]] = true
			}
		}
		if len(seen) > most {
			best, most = p, len(seen)
		}
	}
	return best, most > 0
}

// newIndex takes the terms that p narrows, of which there must be one with a range.
func newIndex(terms []node, p probe) (_ *index, rest []node) {
	x := &index{group{terms[:0], p.outcome}, p.position, make([]entry, 0, len(terms))}
	for _, term := range terms {
		ranges := term.ranges(p)
		if isEverything(ranges) {
			rest = append(rest, term)
			continue
		}
		for _, r := range ranges {
			x.entries = append(x.entries, entry{Range: r, term: int32(len(x.terms))})
		}
		x.terms = append(x.terms, term)
	}
	slices.SortFunc(x.entries, func(a, b entry) int { return strings.Compare(a.Low, b.Low) })
	markFurthest(x.entries)
	return x, rest
}
