package filter

import (
	"fmt"
	"strings"
)

const (
	// MaxLength limits the bytes in a filter.
	MaxLength = 16 << 20
	// MaxDepth limits how deeply parentheses nest. Spark opens one for each OR of a chain.
	MaxDepth = 100_000
	// MaxLiterals limits the values that a filter compares keys with. One may take two bytes as text, and 300 in memory.
	MaxLiterals = 250_000
	// MaxKeys limits the different keys in a filter, and those in a struct.
	MaxKeys = 1000
	// MaxKeyLength limits the bytes in a key's name, which is looked up for each item of a list.
	MaxKeyLength = 1000
)

var operators = map[string]Op{
	"=": Equal, "==": Equal, "!=": NotEqual, "<>": NotEqual,
	"<": Less, "<=": Less | Equal, ">": Greater, ">=": Greater | Equal,
}

// Parse reads Hive's filter language, in the union of its versions. A blank filter matches everything.
func Parse(source string, like Dialect) (Expr, error) {
	all, err := ParseAll([]string{source}, like)
	return joined(all), err
}

// ParseAll reads filters that must all hold. The limits apply to them together.
func ParseAll(sources []string, like Dialect) (all And, _ error) {
	p, length := &parser{like: like}, 0
	for _, source := range sources {
		if length += len(source); length > MaxLength {
			return nil, fmt.Errorf("the filter is longer than %d bytes", MaxLength)
		}
		p.source, p.next = source, 0
		if p.advance(); p.token.kind != end {
			all = append(all, p.condition())
		}
		if p.token.kind != end {
			p.expected("AND, OR or the end")
		}
		if p.err != nil {
			return nil, p.err
		}
	}
	return all, nil
}

// parser keeps its first error, and from then on sees only the end of the input.
type parser struct {
	source   string
	like     Dialect
	token    token
	next     int
	literals int
	err      error
}

func (p *parser) advance() {
	if p.token, p.next = scan(p.source, p.next); p.token.kind == invalid {
		p.fail(p.token.text)
	}
}

func (p *parser) fail(reason string) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at offset %d", reason, p.token.offset)
	}
	p.token, p.next = token{kind: end}, len(p.source)
}

func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	found := "the end"
	if p.token.kind != end {
		found = fmt.Sprintf("%.40q", p.token.text)
	}
	p.fail("expected " + what + " but found " + found)
}

func (t token) is(text string) bool {
	return (t.kind == word || t.kind == symbol) && strings.EqualFold(t.text, text)
}

func (p *parser) peek(ahead int) (t token) {
	for next := p.next; ahead > 0; ahead-- {
		t, next = scan(p.source, next)
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	defer p.expect(")")
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func joined[Joined interface {
	And | Or
	Expr
}](terms Joined) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return terms
}

// level is what has been read inside a parenthesis: its whole alternatives, and the terms of the next.
type level struct {
	alternatives Or
	terms        And
}

// condition keeps its own stack of open parentheses. That of Go would take ten times the memory.
func (p *parser) condition() Expr {
	open := []level{{}}
	for {
		for p.acceptOpening() {
			if open = append(open, level{}); len(open)-1 > MaxDepth {
				p.fail(fmt.Sprintf("parentheses nest more than %d deep", MaxDepth))
			}
		}
		for term := p.term(); p.closes(&open[len(open)-1], term); {
			term, open = joined(open[len(open)-1].alternatives), open[:len(open)-1]
			if len(open) == 0 {
				return term
			}
			p.expect(")")
		}
	}
}

// acceptOpening leaves the parentheses of "(key) IN" and "(struct(a, b)) IN" to term.
func (p *parser) acceptOpening() bool {
	if !p.token.is("(") {
		return false
	}
	next := p.peek(2)
	return !next.is(")") && (!next.is("(") || !p.peek(1).is("struct")) && p.accept("(")
}

// closes adds a term to a level, and reports whether it is the last.
func (p *parser) closes(l *level, term Expr) bool {
	if l.terms = append(l.terms, term); p.accept("AND") {
		return false
	}
	l.alternatives, l.terms = append(l.alternatives, joined(l.terms)), nil
	return !p.accept("OR")
}

func (p *parser) term() Expr {
	switch {
	case p.atLiteral():
		return p.mirroredComparison()
	case !p.accept("("):
		return p.predicate(p.key())
	case p.peek(1).is("("):
		return p.structIn()
	}
	key := p.key()
	p.advance()
	return p.predicate(key)
}

func (p *parser) key() string {
	if p.token.kind != word && p.token.kind != quotedKey {
		p.expected("a key")
	}
	if len(p.token.text) > MaxKeyLength {
		p.fail(fmt.Sprintf("a key is longer than %d bytes", MaxKeyLength))
	}
	defer p.advance()
	return p.token.text
}

// atTypedLiteral tells DATE '...' from a key that is named date.
func (p *parser) atTypedLiteral() bool {
	return (p.token.is("DATE") || p.token.is("TIMESTAMP")) && p.peek(1).kind == literal
}

func (p *parser) atLiteral() bool { return p.token.kind == literal || p.atTypedLiteral() }

func (p *parser) literal() string {
	if p.atTypedLiteral() {
		p.advance()
		if _, ok := encodeTime(nil, p.token.text); !ok {
			p.expected("a date")
		}
	}
	if p.token.kind != literal {
		p.expected("a quoted string, an integer or a date")
	}
	if p.literals++; p.literals > MaxLiterals {
		p.fail(fmt.Sprintf("the filter has more than %d literals", MaxLiterals))
	}
	defer p.advance()
	return p.token.text
}

func (p *parser) operator() Op {
	op, found := operators[p.token.text]
	if !found || p.token.kind != symbol {
		p.expected("a comparison, LIKE, BETWEEN or IN")
	}
	p.advance()
	return op
}

func (p *parser) mirroredComparison() Expr {
	value := p.literal()
	op := p.operator()
	return Compare{p.key(), op.Mirrored(), value}
}

func (p *parser) predicate(key string) Expr {
	negated := p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		low := p.literal()
		p.expect("AND")
		return NegatedIf(negated, And{Compare{key, Greater | Equal, low}, Compare{key, Less | Equal, p.literal()}})
	case p.accept("IN"):
		return NegatedIf(negated, Or(parenthesized(p, func() Expr { return Compare{key, Equal, p.literal()} })))
	case negated:
		p.expected("BETWEEN or IN")
		return nil
	case p.accept("LIKE"):
		return p.newLike(key, p.literal())
	default:
		return Compare{key, p.operator(), p.literal()}
	}
}

func (p *parser) newLike(key, text string) Expr {
	pattern, err := p.like.Compile(text)
	if err != nil {
		p.fail(err.Error())
	}
	return Like{key, pattern}
}

// structIn reads "struct(a, b)) [NOT] IN ([const] struct(1, 2), ...)".
func (p *parser) structIn() Expr {
	p.advance()
	count := 0
	keys := parenthesized(p, func() string {
		if count++; count > MaxKeys {
			p.fail(fmt.Sprintf("a struct has more than %d keys", MaxKeys))
		}
		return p.key()
	})
	p.expect(")")
	negated := p.accept("NOT")
	p.expect("IN")
	return NegatedIf(negated, Or(parenthesized(p, func() Expr { return p.tuple(keys) })))
}

func (p *parser) tuple(keys []string) Expr {
	p.accept("const")
	p.expect("struct")
	values := parenthesized(p, p.literal)
	if len(values) != len(keys) {
		p.fail(fmt.Sprintf("a tuple has %d values for %d keys", len(values), len(keys)))
		return nil
	}
	tuple := make(And, len(keys))
	for i, key := range keys {
		tuple[i] = Compare{key, Equal, values[i]}
	}
	return tuple
}
