package filter

import (
	"slices"
	"strings"
)

// maxRanges keeps the SQL for a long filter short.
const maxRanges = 16

// rangesDepth is how many levels of AND and OR can narrow a scan.
const rangesDepth = 100

// Range is the byte strings from Low to High, both included.
type Range struct{ Low, High string }

var everything = []Range{{null, beyond}}

func isEverything(ranges []Range) bool { return len(ranges) == 1 && ranges[0] == everything[0] }

// probe asks a node for ranges that cover the encoded values at a position for which it can have an outcome.
// Those for false need not cover null.
type probe struct {
	position int
	outcome  bool
	depth    int // how many levels of groups to look into
}

// Ranges covers the Indexed values that a match can have at a position. It may cover more.
// If narrowed is false, any value can match.
func (f *Filter) Ranges(position int) (ranges []Range, narrowed bool) {
	// Bounds are always included: values that are cut keep their order, but may become equal.
	for _, r := range f.root.ranges(probe{position, true, rangesDepth}) {
		ranges = append(ranges, Range{cut(r.Low), cut(r.High)})
	}
	ranges = Cover(ranges)
	return ranges, !isEverything(ranges)
}

// Cover returns a few ordered, disjoint ranges that together hold all of the given ones, which it overwrites.
func Cover(ranges []Range) []Range {
	slices.SortFunc(ranges, func(a, b Range) int { return strings.Compare(a.Low, b.Low) })
	merged := ranges[:0]
	for _, next := range ranges {
		if last := len(merged) - 1; last >= 0 && next.Low <= merged[last].High {
			merged[last].High = max(merged[last].High, next.High)
		} else {
			merged = append(merged, next)
		}
	}
	if len(merged) <= maxRanges {
		return merged
	}
	var hulls []Range
	for group := range slices.Chunk(merged, (len(merged)+maxRanges-1)/maxRanges) {
		hulls = append(hulls, Range{group[0].Low, group[len(group)-1].High})
	}
	return hulls
}

func intersect(left, right []Range) []Range {
	if isEverything(left) {
		return right
	}
	if isEverything(right) {
		return left
	}
	var common []Range
	for len(left) > 0 && len(right) > 0 {
		if both := (Range{max(left[0].Low, right[0].Low), min(left[0].High, right[0].High)}); both.Low <= both.High {
			common = append(common, both)
		}
		if left[0].High < right[0].High {
			left = left[1:]
		} else {
			right = right[1:]
		}
	}
	return Cover(common)
}

func (c comparison) ranges(p probe) []Range {
	op := c.op
	if !p.outcome {
		op = op.negated()
	}
	if p.position != c.position || op == NotEqual {
		return everything
	}
	bounds := Range{c.value, c.value}
	if op&Less != 0 {
		bounds.Low = null
	}
	if op&Greater != 0 {
		bounds.High = beyond
	}
	return []Range{bounds}
}

func (l like) ranges(p probe) []Range {
	if p.position != l.position || p.outcome == l.negated || !l.isText {
		return everything
	}
	low := present + strings.TrimRight(cut(l.pattern.Prefix()), " ") // A char key is encoded without its padding.
	if low == present {
		return everything
	}
	high := []byte(low)
	high[len(high)-1]++ // No byte of UTF-8 is the highest.
	return []Range{{low, string(high)}}
}

func (s spelled) ranges(p probe) []Range {
	if p.position != s.key.Position || p.outcome == s.negated {
		return everything
	}
	value := s.key.Type.sortable(s.text)
	return []Range{{value, value}}
}

func (g *group) ranges(p probe) []Range {
	switch p.depth--; {
	case p.depth < 0:
		return everything
	case p.outcome == g.isOr:
		return g.union(p)
	}
	common := everything
	for _, term := range g.terms {
		common = intersect(common, term.ranges(p))
	}
	return common
}

func (g *group) union(p probe) []Range {
	var union []Range
	for _, term := range g.terms {
		ranges := term.ranges(p)
		if isEverything(ranges) {
			return everything
		}
		if union == nil {
			union = make([]Range, 0, len(g.terms))
		}
		union = append(union, ranges...)
	}
	return Cover(union)
}
