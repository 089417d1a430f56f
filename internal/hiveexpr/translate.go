package hiveexpr

import (
	"errors"
	"fmt"
	"strings"

	"metastore/internal/filter"
)

// Table is what an expression's meaning depends on.
type Table struct {
	// Types holds the type of each partition key, by its name.
	Types map[string]string
	// Null is the value that stands for null: the name of the default partition.
	Null string
}

// Condition returns the condition that selects what Hive would.
//
// Hive has two ways to do that. What it can spell as a filter it gives to its database, where the default
// partition of a string key is text like any other. The rest it evaluates itself, and there it is null.
func (tree *Tree) Condition(table Table) (filter.Expr, error) {
	t := &translator{Table: table}
	expr := t.translate(tree)
	if t.beyondFilters && t.err == nil {
		t.nullsInText = true
		expr = t.translate(tree)
	}
	return expr, t.err
}

// translator keeps its first error.
type translator struct {
	Table
	beyondFilters bool
	nullsInText   bool
	// budget bounds the result, as shared objects let a few bytes stand for a huge tree.
	budget int
	terms  int
	depth  int
	err    error
}

// nodeCost is about the fewest bytes that a node takes if it is not shared.
const nodeCost = 8

func (t *translator) translate(tree *Tree) filter.Expr {
	t.budget, t.terms = min(4*tree.size, filter.MaxLength), 0
	return t.condition(tree.root, false)
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) spend(cost int) bool {
	if t.budget -= cost; t.budget < 0 {
		t.fail(errRepeats)
	}
	return t.err == nil
}

// addTerm counts a function or a constant, each time that it is used.
func (t *translator) addTerm() bool {
	if t.terms++; t.terms > filter.MaxLiterals {
		t.fail(errTooManyTerms)
	}
	return t.spend(nodeCost)
}

var (
	errTooManyTerms = fmt.Errorf("it has more than %d functions and constants", filter.MaxLiterals)
	errRepeats      = errors.New("it repeats its parts too often")
	errShape        = errors.New("it is more than a comparison of keys with constants")
)

// condition takes negations down to the keys, because a null fails both a comparison and its opposite.
func (t *translator) condition(node any, negated bool) filter.Expr {
	if t.depth++; t.depth > MaxDepth {
		t.fail(errTooDeep)
	}
	defer func() { t.depth-- }()
	if !t.addTerm() {
		return nil
	}
	switch node := node.(type) {
	case *call:
		return t.call(node.function, node.operands, negated)
	case *column:
		return t.compare(node, filter.Equal, &constant{value: true}, negated)
	case *constant:
		if holds, isBoolean := node.value.(bool); isBoolean {
			t.beyondFilters = true
			return join(nil, holds != negated)
		}
	}
	t.fail(errShape)
	return nil
}

func (t *translator) call(f function, operands []any, negated bool) filter.Expr {
	switch count := len(operands); {
	case (f == "OPAnd" || f == "OPOr") && count > 0:
		return join(t.each(operands, func(term any) filter.Expr { return t.condition(term, negated) }), (f == "OPAnd") != negated)
	case f == "OPNot" && count == 1:
		t.beyondFilters = true
		return t.condition(operands[0], !negated)
	case (f == "OPNull" || f == "OPNotNull") && count == 1:
		t.beyondFilters = true
		return t.isNull(t.key(operands[0]), (f == "OPNotNull") != negated)
	case comparisons[f] != 0 && count == 2:
		if _, mirrored := operands[0].(*constant); mirrored {
			return t.compare(operands[1], comparisons[f].Mirrored(), operands[0], negated)
		}
		return t.compare(operands[0], comparisons[f], operands[1], negated)
	case f == "Between" && count == 4:
		return t.between(operands[0], operands[1], operands[2], operands[3], negated)
	case f == "In" && count > 1:
		return t.in(operands[0], operands[1:], negated)
	}
	t.fail(errShape)
	return nil
}

func (t *translator) each(nodes []any, translate func(any) filter.Expr) []filter.Expr {
	terms := make([]filter.Expr, len(nodes))
	for i := 0; i < len(nodes) && t.err == nil; i++ {
		terms[i] = translate(nodes[i])
	}
	return terms
}

func join(terms []filter.Expr, all bool) filter.Expr {
	if all {
		return filter.And(terms)
	}
	return filter.Or(terms)
}

// key is a partition key, and its type without parameters.
type key struct{ name, kind string }

func (t *translator) key(node any) key {
	c, isColumn := node.(*column)
	if !isColumn {
		t.fail(errShape)
	}
	if !isColumn || !t.spend(len(c.name)) {
		return key{}
	}
	name := strings.ToLower(c.name)
	kind, found := t.Types[name]
	if !found {
		t.fail(fmt.Errorf("%.300s is not a partitioning key for the table", name))
	}
	kind, _, _ = strings.Cut(strings.ToLower(kind), "(")
	return key{name, kind}
}

func (t *translator) literal(k key, node any) string {
	c, isConstant := node.(*constant)
	if !isConstant {
		t.fail(errShape)
	}
	if !t.addTerm() {
		return ""
	}
	text, ok := literal(k.kind, c)
	if !ok {
		t.fail(mismatch(k, c))
	}
	t.spend(len(text))
	t.beyondFilters = t.beyondFilters || !fitsFilter(k.kind, text)
	return text
}

func mismatch(k key, c *constant) error {
	if _, isInstant := c.value.(instant); isInstant && k.kind == c.kind.name {
		return fmt.Errorf("its %s for key %s depends on the client's time zone or calendar", k.kind, k.name)
	}
	if c.value == nil {
		return fmt.Errorf("it compares key %s with null", k.name)
	}
	return fmt.Errorf("it compares key %s of type %s with a constant of type %.100s", k.name, k.kind, c.kind.name)
}

func (t *translator) isNull(k key, negated bool) filter.Expr {
	return filter.NegatedIf(negated, filter.Spelled{Key: k.name, Text: t.Null})
}

// unlessNull is a test of one key, which fails where the key is null. Other keys than text see to that themselves.
func (t *translator) unlessNull(k key, test filter.Expr, negated bool) filter.Expr {
	if test = filter.NegatedIf(negated, test); t.nullsInText && isText(k.kind) {
		return filter.And{test, t.isNull(k, true)}
	}
	return test
}

func (t *translator) compare(keyNode any, op filter.Op, value any, negated bool) filter.Expr {
	k := t.key(keyNode)
	if c, ok := value.(*constant); ok && c.value == t.Null && (op == filter.Equal || op == filter.NotEqual) {
		t.beyondFilters = t.beyondFilters || k.kind != "string"
		return t.isNull(k, (op == filter.NotEqual) != negated)
	}
	test := filter.Compare{Key: k.name, Op: op, Literal: t.literal(k, value)}
	if op == filter.Equal && !negated { // Bare equalities are looked up in a set.
		return test
	}
	return t.unlessNull(k, test, negated)
}

func (t *translator) between(invert, keyNode, low, high any, negated bool) filter.Expr {
	flag, isConstant := invert.(*constant)
	if !isConstant || flag.value != true && flag.value != false {
		t.fail(errShape)
		return nil
	}
	k := t.key(keyNode)
	return t.unlessNull(k, filter.And{
		filter.Compare{Key: k.name, Op: filter.Greater | filter.Equal, Literal: t.literal(k, low)},
		filter.Compare{Key: k.name, Op: filter.Less | filter.Equal, Literal: t.literal(k, high)},
	}, negated != (flag.value == true))
}

func (t *translator) in(left any, values []any, negated bool) filter.Expr {
	if tuple, isCall := left.(*call); isCall && tuple.function == "Struct" {
		if negated { // Hive holds a struct with a null in it to be unequal to all, which SQL does not.
			t.fail(errors.New("it has NOT IN on a struct"))
		}
		return filter.Or(t.each(values, func(value any) filter.Expr { return t.tuple(tuple.operands, value) }))
	}
	k := t.key(left)
	return t.unlessNull(k, filter.Or(t.each(values, func(value any) filter.Expr {
		return filter.Compare{Key: k.name, Op: filter.Equal, Literal: t.literal(k, value)}
	})), negated)
}

func (t *translator) tuple(keys []any, value any) filter.Expr {
	if !t.spend(nodeCost) {
		return nil
	}
	fields := fieldsOf(value)
	if len(fields) != len(keys) || len(keys) == 0 {
		t.fail(errShape)
		return nil
	}
	all := make(filter.And, len(keys))
	for i := 0; i < len(fields) && t.err == nil; i++ {
		k, field := t.key(keys[i]), fields[i]
		all[i] = filter.Compare{Key: k.name, Op: filter.Equal, Literal: t.literal(k, field)}
		// Whether Hive converts the fields of a struct depends on which way it takes.
		if c, ok := field.(*constant); ok && (c.kind.name != k.kind || c.value == t.Null) {
			t.fail(mismatch(k, c))
		}
	}
	return all
}

// fieldsOf returns the nodes in a struct, which the compiler may have folded into one constant.
func fieldsOf(node any) (fields []any) {
	switch node := node.(type) {
	case *call:
		if node.function == "Struct" {
			return node.operands
		}
	case *constant:
		values, _ := node.value.([]any)
		for i := 0; i < len(values) && len(values) == len(node.kind.fields); i++ {
			kind, _ := node.kind.fields[i].(dataType)
			fields = append(fields, &constant{kind, values[i]})
		}
	}
	return fields
}
