package filter

import "strings"

// node is a bound condition.
type node interface {
	match(r *row) bool
	ranges(p probe) []Range
}

// row holds the values under test, and encodes each at most once.
type row struct {
	types   []Type
	values  []string
	encoded []string
	scratch []byte
	stop    stop
}

// stop is closed when the answer is no longer wanted. It may be nil.
type stop <-chan struct{}

func (s stop) happened() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

func (r *row) sortable(position int) string {
	if r.encoded[position] == "" {
		r.encoded[position] = r.types[position].sortable(r.values[position])
	}
	return r.encoded[position]
}

type comparison struct {
	position int
	op       Op
	value    string
}

func (c comparison) match(r *row) bool {
	value := r.sortable(c.position)
	return value != null && c.op.holds(strings.Compare(value, c.value))
}

type like struct {
	position        int
	pattern         *Pattern
	isText, negated bool
}

func (l like) match(r *row) bool {
	text := r.values[l.position]
	return text != Absent && !r.types[l.position].isNull(text) && l.pattern.match(text, r.stop) != l.negated
}

type spelled struct {
	key     Key
	text    string
	negated bool
}

func (s spelled) match(r *row) bool { return (r.values[s.key.Position] == s.text) != s.negated }

// group is an OR or an AND. One term decides it: an OR by being true, and an AND by being false.
type group struct {
	terms []node
	isOr  bool
}

func (g *group) match(r *row) bool {
	for _, term := range g.terms {
		if term.match(r) == g.isOr {
			return g.isOr
		}
	}
	return !g.isOr
}
