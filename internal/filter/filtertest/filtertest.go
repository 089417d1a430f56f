// Package filtertest makes random filters together with their right answers, for property tests.
package filtertest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/partname"
)

// Key is a partition key with values in ascending order. Those that are equal share a slice.
type Key struct {
	Name, Type string
	Ascending  [][]string
	// Nulls are texts that are no value of the type.
	Nulls []string
}

var long = strings.Repeat("x", 2*filter.MaxIndexed)

// Keys covers every type that has an order.
var Keys = []Key{
	{"s", "string", [][]string{{"10"}, {"2"}, {"A"}, {partname.Default}, {"a"}, {"a b"}, {"a/b"}, {"a0"}, {long + "1"}, {long + "2"}, {"é"}}, nil},
	{"c", "char(3)", [][]string{{"a", "a "}, {"a b"}, {"ab"}}, nil},
	{"n", "bigint", [][]string{{"-9223372036854775808"}, {"-10"}, {"-2"}, {"0", "-0"}, {"2", "02"}, {"10"}, {"9223372036854775807"}}, []string{partname.Default, "x"}},
	{"d", "date", [][]string{{"0001-01-01"}, {"1969-12-31"}, {"2024-02-01", "2024-2-1"}, {"2024-10-01"}}, []string{partname.Default, "2024-02-30"}},
	{"t", "timestamp", [][]string{{"2024-01-01", "2024-01-01 00:00:00.0"}, {"2024-01-01 00:00:00.5"}, {"2024-01-01 09:00:00"}}, []string{partname.Default}},
	{"m", "decimal(9,3)", [][]string{{"-10"}, {"-1.55"}, {"-1.5", "-1.50"}, {"-0.001"}, {"0", "0.00"}, {"0.01"}, {"1.5"}, {"1.55"}, {"10", "1E1"}}, []string{"x"}},
	{"f", "double", [][]string{{"-Infinity"}, {"-1.5"}, {"0", "-0.0"}, {"1e-3"}, {"2"}, {"10"}}, []string{partname.Default}},
	{"b", "boolean", [][]string{{"false"}, {"true", "TRUE"}}, []string{partname.Default}},
}

// Value is a text with its position among a key's values, or -1 if it is null.
type Value struct {
	Text string
	rank int
}

// Condition is the text of a filter, and whether it holds for one value of each key.
type Condition struct {
	Text  string
	Holds func(row []Value) bool
}

// Source makes rows and conditions for some keys.
type Source struct {
	*rand.Rand
	Keys []Key
}

// New picks three keys by a seed.
func New(seed uint64) Source {
	s := Source{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, i := range s.Perm(len(Keys))[:3] {
		s.Keys = append(s.Keys, Keys[i])
	}
	return s
}

// Resolve is for filter.Bind.
func (s Source) Resolve(name string) (filter.Key, error) {
	for i, key := range s.Keys {
		if key.Name == name {
			return filter.Key{Position: i, Type: filter.TypeOf(key.Type)}, nil
		}
	}
	return filter.Key{}, fmt.Errorf("no key %s", name)
}

func (s Source) value(key Key) Value {
	rank := s.IntN(len(key.Ascending))
	return Value{key.Ascending[rank][s.IntN(len(key.Ascending[rank]))], rank}
}

// Row returns one value of each key, and their texts.
func (s Source) Row() (row []Value, texts []string) {
	for _, key := range s.Keys {
		value := s.value(key)
		if len(key.Nulls) > 0 && s.IntN(8) == 0 {
			value = Value{key.Nulls[s.IntN(len(key.Nulls))], -1}
		}
		row, texts = append(row, value), append(texts, value.Text)
	}
	return row, texts
}

// Condition returns a condition that nests to this depth at most.
func (s Source) Condition(depth int) Condition {
	if depth == 0 || s.IntN(4) == 0 {
		return s.predicate()
	}
	a, b := s.Condition(depth-1), s.Condition(depth-1)
	if s.IntN(2) == 0 {
		return Condition{"(" + a.Text + " and " + b.Text + ")", func(row []Value) bool { return a.Holds(row) && b.Holds(row) }}
	}
	return Condition{"(" + a.Text + " or " + b.Text + ")", func(row []Value) bool { return a.Holds(row) || b.Holds(row) }}
}

// Chain joins many conditions by one operator. They are such that each decides few rows, so that all of them matter.
func (s Source) Chain(length int) Condition {
	isOr := s.IntN(2) == 0
	var terms []Condition
	var texts []string
	for len(terms) < length {
		term, decided := s.Condition(s.IntN(3)), 0
		for range 30 {
			if row, _ := s.Row(); term.Holds(row) == isOr {
				decided++
			}
		}
		if decided <= 1 {
			terms, texts = append(terms, term), append(texts, term.Text)
		}
	}
	return Condition{strings.Join(texts, map[bool]string{true: " or ", false: " and "}[isOr]), func(row []Value) bool {
		return slices.ContainsFunc(terms, func(term Condition) bool { return term.Holds(row) == isOr }) == isOr
	}}
}

func (s Source) predicate() Condition {
	position := s.IntN(len(s.Keys))
	key := s.Keys[position]
	x, y := s.value(key), s.value(key)
	forms := []struct {
		text  string
		holds func(toX, toY int) bool
	}{
		{`K = "X"`, func(x, _ int) bool { return x == 0 }},
		{`K != "X"`, func(x, _ int) bool { return x != 0 }},
		{`K < "X"`, func(x, _ int) bool { return x < 0 }},
		{`K >= "X"`, func(x, _ int) bool { return x >= 0 }},
		{`"X" < K`, func(x, _ int) bool { return x > 0 }},
		{`"X" >= K`, func(x, _ int) bool { return x <= 0 }},
		{`K between "X" and "Y"`, func(x, y int) bool { return x >= 0 && y <= 0 }},
		{`K not between "X" and "Y"`, func(x, y int) bool { return x < 0 || y > 0 }},
		{`(K) in ("X", "Y")`, func(x, y int) bool { return x == 0 || y == 0 }},
		{`(K) not in ("X", "Y")`, func(x, y int) bool { return x != 0 && y != 0 }},
	}
	if key.Nulls == nil && s.IntN(6) == 0 {
		return Condition{key.Name + ` like "` + x.Text + `.*"`, func(row []Value) bool { return strings.HasPrefix(row[position].Text, x.Text) }}
	}
	form := forms[s.IntN(len(forms))]
	return Condition{strings.NewReplacer("K", key.Name, "X", x.Text, "Y", y.Text).Replace(form.text), func(row []Value) bool {
		rank := row[position].rank
		return rank >= 0 && form.holds(cmp.Compare(rank, x.rank), cmp.Compare(rank, y.rank))
	}}
}
