// Package filter parses and evaluates the conditions that select partitions and tables.
//
// A condition is evaluated here, by the type of each key, so that every database gives one
// answer. For SQL it offers ranges of encoded values, which only narrow the scan.
package filter

// Expr is a condition, not yet tied to the keys of a table.
type Expr interface{ isExpr() }

type (
	// And holds if all of its terms do.
	And []Expr
	// Or holds if any of its terms does.
	Or []Expr
	// Not holds if its term is false. As in SQL, a comparison with null is neither true nor false.
	Not struct{ Term Expr }
	// Compare compares a key with a literal, after converting the literal to the key's type.
	Compare struct {
		Key     string
		Op      Op
		Literal string
	}
	// Like matches a key's text against a pattern.
	Like struct {
		Key     string
		Pattern *Pattern
	}
	// Spelled holds if a key's text is exactly Text, whatever its type: "01" is not "1".
	Spelled struct{ Key, Text string }
)

func (And) isExpr()     {}
func (Or) isExpr()      {}
func (Not) isExpr()     {}
func (Compare) isExpr() {}
func (Like) isExpr()    {}
func (Spelled) isExpr() {}

// NegatedIf returns expr or its negation.
func NegatedIf(negated bool, expr Expr) Expr {
	if negated {
		return Not{expr}
	}
	return expr
}

// EachComparison visits those in a condition.
func EachComparison(expr Expr, visit func(Compare)) {
	if comparison, ok := expr.(Compare); ok {
		visit(comparison)
	}
	for _, term := range operands(expr) {
		EachComparison(term, visit)
	}
}

// Size returns the number of tests in a condition, and of the operators that join them.
func Size(expr Expr) int {
	size := 1
	for _, term := range operands(expr) {
		size += Size(term)
	}
	return size
}

func operands(expr Expr) []Expr {
	switch expr := expr.(type) {
	case Not:
		return []Expr{expr.Term}
	case And:
		return expr
	case Or:
		return expr
	}
	return nil
}

// Op is the set of orderings for which a comparison holds.
type Op uint8

// The operators.
const (
	Less Op = 1 << iota
	Equal
	Greater

	NotEqual = Less | Greater
)

func (op Op) negated() Op { return op ^ (Less | Equal | Greater) }

// Mirrored is the operator for swapped operands.
func (op Op) Mirrored() Op { return op&Equal | (op&Less)<<2 | (op&Greater)>>2 }

// holds takes the result of a three-way comparison.
func (op Op) holds(order int) bool { return op&(1<<(order+1)) != 0 }
