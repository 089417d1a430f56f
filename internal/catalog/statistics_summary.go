package catalog

import (
	"math"

	"github.com/shopspring/decimal"

	"metastore/internal/sketch"
)

// summary combines the statistics of parts of a column, all of one kind, in memory that does not grow with them.
// A part is a partition, or the rows before or of an insert.
type summary struct {
	kind  statisticsKind
	parts int

	low, high, distinct, maxLength, averageLength trend
	nulls, trues, falses, distinctSum             int64
	sketches                                      sketch.Union
}

// add takes in the part that stands at a position in the row of all parts.
func (s *summary) add(f *figures, position int) {
	s.kind, s.parts = f.kind, s.parts+1
	switch f.kind {
	case booleanKind:
		s.trues, s.falses = addCounts(s.trues, f.trues), addCounts(s.falses, f.falses)
	case stringKind, binaryKind:
		s.maxLength.add(new(wholeNumber(f.maxLength)), position)
		s.averageLength.add(new(realNumber(f.averageLength)), position)
	default:
		s.low.add(&f.low, position)
		s.high.add(&f.high, position)
	}
	s.distinct.add(new(wholeNumber(f.distinct)), position)
	s.nulls, s.distinctSum = addCounts(s.nulls, f.nulls), addCounts(s.distinctSum, f.distinct)
	s.sketches.Add(f.sketch)
}

// merge takes in the summary of the parts from a position on, with the union of their sketches.
func (s *summary) merge(other *summary, united []byte, position int) {
	s.parts += other.parts
	s.low.merge(&other.low, position)
	s.high.merge(&other.high, position)
	s.distinct.merge(&other.distinct, position)
	s.maxLength.merge(&other.maxLength, position)
	s.averageLength.merge(&other.averageLength, position)
	s.nulls, s.distinctSum = addCounts(s.nulls, other.nulls), addCounts(s.distinctSum, other.distinctSum)
	s.trues, s.falses = addCounts(s.trues, other.trues), addCounts(s.falses, other.falses)
	s.sketches.Add(united)
}

// figures returns those of a row of this many parts, extrapolated if it is more than were added.
// The distinct count is that of the part with the most.
func (s *summary) figures(total int) figures {
	last := observedOnly
	if total > s.parts {
		last = total - 1
	}
	return figures{
		kind: s.kind, low: s.low.minimum(last), high: s.high.maximum(last),
		nulls: s.scaled(s.nulls, total), trues: s.scaled(s.trues, total), falses: s.scaled(s.falses, total),
		distinct: s.distinct.maximum(last).order, maxLength: s.maxLength.maximum(last).order, averageLength: s.averageLength.maximum(last).real(),
	}
}

func (s *summary) scaled(count int64, total int) int64 {
	if count <= 0 || total == s.parts {
		return count
	}
	return nearestInt64(proportion(decimal.NewFromInt(count), total, s.parts))
}

// addCounts keeps an unknown count unknown.
func addCounts(a, b int64) int64 {
	if a < 0 || b < 0 {
		return -1
	}
	return a + min(b, math.MaxInt64-a)
}

// trend holds the least and the greatest value of one figure. Hive extrapolates along the line through the two.
type trend struct {
	least, greatest point
}

type point struct {
	value    number
	position int
}

// add orders equal values by their positions.
func (t *trend) add(value *number, position int) {
	if value.form == absent {
		return
	}
	if t.least.value.form == absent {
		t.least, t.greatest = point{*value, position}, point{*value, position}
	} else if a, b := value.comparable(&t.greatest.value); a > b || a == b && position > t.greatest.position {
		t.greatest.value, t.greatest.position = *value, position
	} else if a, b := value.comparable(&t.least.value); a < b || a == b && position < t.least.position {
		t.least.value, t.least.position = *value, position
	}
}

func (t *trend) merge(other *trend, position int) {
	t.add(&other.least.value, position+other.least.position)
	t.add(&other.greatest.value, position+other.greatest.position)
}

// size returns the bytes that the trend refers to.
func (t *trend) size() int { return t.least.value.size() + t.greatest.value.size() }

// observedOnly is given for the last position to prevent extrapolation.
const observedOnly = -1

func (t *trend) minimum(last int) number { return t.extreme(t.greatest, t.least, last) }
func (t *trend) maximum(last int) number { return t.extreme(t.least, t.greatest, last) }

// extreme follows the line from one point through the other, to position 0 or last.
func (t *trend) extreme(from, through point, last int) number {
	switch {
	case last == observedOnly || from.position == through.position:
		return through.value
	case from.position < through.position:
		return extend(from.value, through.value, last-from.position, through.position-from.position)
	default:
		return extend(from.value, through.value, from.position, from.position-through.position)
	}
}

// extend returns from + (through - from) * length / step, or through if a client could not hold that.
func extend(from, through number, length, step int) number {
	const maxDigits = 38
	if from.form == realForm {
		if double := from.real() + (through.real()-from.real())*float64(length)/float64(step); !math.IsNaN(double) && !math.IsInf(double, 0) {
			return realNumber(double)
		}
		return through
	}
	switch exact := from.exact().Add(proportion(through.exact().Sub(from.exact()), length, step)); {
	case from.form == wholeForm:
		return wholeNumber(nearestInt64(exact))
	case exact.NumDigits() <= maxDigits:
		return exactNumber(exact)
	default:
		return through
	}
}

// proportion returns d * numerator / denominator, cut off at the scale of d.
func proportion(d decimal.Decimal, numerator, denominator int) decimal.Decimal {
	quotient, _ := d.Mul(decimal.NewFromInt(int64(numerator))).QuoRem(decimal.NewFromInt(int64(denominator)), -d.Exponent())
	return quotient
}

func nearestInt64(d decimal.Decimal) int64 {
	return decimal.Max(decimal.NewFromInt(math.MinInt64), decimal.Min(d, decimal.NewFromInt(math.MaxInt64))).IntPart()
}
