package filter

import "bytes"

// node is a bound condition.
type node interface {
	match(r *row) bool
	ranges(p probe) []Range
}

// row holds the values under test, and encodes each at most once.
type row struct {
	types   []Type
	values  []string
	number  int        // counts the rows
	latest  []encoding // by position
	scratch []byte
	stop    stop
}

// encoding is kept from row to row, as names in order repeat their first values.
type encoding struct {
	text, encoded []byte
	row           int // the last for which it is known to hold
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

// sortable returns bytes that are valid until the next row.
func (r *row) sortable(position int) []byte {
	e := &r.latest[position]
	if text := r.values[position]; e.row != r.number && (e.row == 0 || string(e.text) != text) {
		e.text, e.encoded = append(e.text[:0], text...), r.types[position].encodeOver(e.encoded, text)
	}
	e.row = r.number
	return e.encoded
}

type comparison struct {
	position int
	op       Op
	value    string
}

func (c comparison) match(r *row) bool {
	value := r.sortable(c.position)
	return string(value) != null && c.op.holds(bytes.Compare(value, []byte(c.value)))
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
