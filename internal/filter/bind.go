package filter

import (
	"context"
	"fmt"
	"slices"
)

// Key is where a filter finds a key's value, and how it compares it.
type Key struct {
	Position int
	Type     Type
	// Unordered keys can be tested for equality and by LIKE only.
	Unordered bool
}

// Filter is a condition tied to keys. It serves one goroutine at a time.
type Filter struct {
	root node
	row  row
}

// Bind ties expr to the keys that resolve returns for its names, and converts its literals.
func Bind(expr Expr, resolve func(name string) (Key, error)) (*Filter, error) {
	b := &binder{resolve: resolve, keys: map[string]Key{}}
	root := b.join(b.appendBound(nil, expr, false, false), false)
	if b.err != nil {
		return nil, b.err
	}
	return &Filter{root, row{types: b.types, latest: make([]encoding, len(b.types))}}, nil
}

// StopWith ends the work of Match when ctx ends. From then on nothing matches, so the caller must check ctx
// before it uses its result. The filter may be nil.
func (f *Filter) StopWith(ctx context.Context) {
	if f != nil {
		f.row.stop = ctx.Done()
	}
}

// Match reports whether the condition holds for values, which are in the order of the keys' positions.
func (f *Filter) Match(values []string) bool {
	f.row.values = values
	f.row.number++
	return !f.row.stop.happened() && f.root.match(&f.row) && !f.row.stop.happened()
}

// binder keeps its first error.
type binder struct {
	resolve func(string) (Key, error)
	keys    map[string]Key
	types   []Type // by position
	err     error
}

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *binder) key(name string) Key {
	key, known := b.keys[name]
	if known {
		return key
	}
	key, err := b.resolve(name)
	b.fail(err)
	if len(b.keys) == MaxKeys {
		b.fail(fmt.Errorf("it has more than %d keys", MaxKeys))
	}
	for len(b.types) <= key.Position {
		b.types = append(b.types, Type{})
	}
	b.keys[name], b.types[key.Position] = key, key.Type
	return key
}

// appendBound adds expr to the terms of an OR, or else of an AND. Nested terms that are joined in the same way
// become its own. Negations go down to the comparisons, where a null then simply fails to match.
func (b *binder) appendBound(nodes []node, expr Expr, negated, inOr bool) []node {
	var terms []Expr
	var isOr bool
	switch expr := expr.(type) {
	case Not:
		return b.appendBound(nodes, expr.Term, !negated, inOr)
	case And:
		terms, isOr = expr, negated
	case Or:
		terms, isOr = expr, !negated
	default:
		return append(nodes, b.test(expr, negated))
	}
	inner := nodes
	if isOr != inOr {
		inner = nil
	}
	inner = slices.Grow(inner, len(terms))
	for i := 0; i < len(terms) && b.err == nil; i++ {
		inner = b.appendBound(inner, terms[i], negated, isOr)
	}
	if isOr != inOr {
		return append(nodes, b.join(inner, isOr))
	}
	return inner
}

// join sees to it that a row is not tested against each of many terms.
func (b *binder) join(terms []node, isOr bool) node {
	if len(terms) == 1 {
		return terms[0]
	}
	if len(terms) < many || b.err != nil {
		return &group{terms, isOr}
	}
	if isOr {
		terms = withSets(terms)
	}
	return &group{withIndexes(terms, isOr, len(b.types)), isOr}
}

func (b *binder) test(expr Expr, negated bool) node {
	switch expr := expr.(type) {
	case Like:
		key := b.key(expr.Key)
		if !key.Type.isText && !key.Type.isTime {
			b.fail(fmt.Errorf("LIKE does not apply to key %s of type %s", expr.Key, key.Type.name))
		}
		return like{key.Position, expr.Pattern, key.Type.isText, negated}
	case Spelled:
		return spelled{b.key(expr.Key), expr.Text, negated}
	default:
		return b.compare(expr.(Compare), negated)
	}
}

func (b *binder) compare(expr Compare, negated bool) node {
	key, op := b.key(expr.Key), expr.Op
	if negated {
		op = op.negated()
	}
	if key.Type.isNull(expr.Literal) && (op == Equal || op == NotEqual) {
		return spelled{key, expr.Literal, op == NotEqual}
	}
	value := key.Type.sortable(expr.Literal)
	if key.Type.encode == nil || key.Unordered && op != Equal && op != NotEqual {
		b.fail(fmt.Errorf("key %s of type %s cannot be compared in this way", expr.Key, key.Type.name))
	} else if value == null {
		b.fail(fmt.Errorf("%.100q is not a value for key %s of type %s", expr.Literal, expr.Key, key.Type.name))
	}
	return comparison{key.Position, op, value}
}
