package filter

import (
	"encoding/binary"
	"slices"
)

// many is the number of terms from which a look-up pays.
const many = 32

// set stands for alternatives that each fix the same keys, so that a long list costs one look-up.
type set struct {
	group
	positions []int
	tuples    map[string]struct{}
}

func (s *set) match(r *row) bool {
	r.scratch = r.scratch[:0]
	for _, position := range s.positions {
		r.scratch = appendToTuple(r.scratch, r.sortable(position))
	}
	_, found := s.tuples[string(r.scratch)]
	return found
}

func appendToTuple[T string | []byte](tuple []byte, value T) []byte {
	return append(binary.AppendUvarint(tuple, uint64(len(value))), value...)
}

// withSets gathers the alternatives that only fix keys. It makes few sets, as a small one costs more than it saves.
func withSets(alternatives []node) (gathered []node) {
	var sets []*set
	var positions []int
	var tuple []byte
	for _, term := range alternatives {
		var onlyFixes bool
		positions, tuple, onlyFixes = appendEqualities(positions[:0], tuple[:0], term)
		i := slices.IndexFunc(sets, func(s *set) bool { return slices.Equal(s.positions, positions) })
		if !onlyFixes || i < 0 && len(sets) >= min(len(alternatives)/many, many) {
			gathered = append(gathered, term)
			continue
		}
		if i < 0 {
			i, sets = len(sets), append(sets, &set{group{isOr: true}, slices.Clone(positions), map[string]struct{}{}})
			gathered = append(gathered, sets[i])
		}
		sets[i].terms, sets[i].tuples[string(tuple)] = append(sets[i].terms, term), struct{}{}
	}
	return gathered
}

// appendEqualities appends the keys and values that term fixes, and reports whether it does nothing else.
func appendEqualities(positions []int, tuple []byte, term node) ([]int, []byte, bool) {
	parts := []node{term}
	if g, ok := term.(*group); ok && !g.isOr {
		parts = g.terms
	}
	for _, part := range parts {
		c, ok := part.(comparison)
		if !ok || c.op != Equal {
			return positions, tuple, false
		}
		positions, tuple = append(positions, c.position), appendToTuple(tuple, c.value)
	}
	return positions, tuple, true
}
