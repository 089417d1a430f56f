package hiveexpr

import (
	"strings"

	"metastore/internal/filter"
)

// A function is written with whatever state it has built up. That does not change its meaning, but has to be
// read past, and a class whose fields are unknown ends the reading.

var comparisons = map[function]filter.Op{
	"OPEqual": filter.Equal, "OPNotEqual": filter.NotEqual,
	"OPLessThan": filter.Less, "OPEqualOrLessThan": filter.Less | filter.Equal,
	"OPGreaterThan": filter.Greater, "OPEqualOrGreaterThan": filter.Greater | filter.Equal,
}

func functionClass(f function) *class {
	var skip func(*reader)
	switch f {
	case "OPAnd", "OPOr", "OPNot", "OPNull", "OPNotNull":
		skip = func(r *reader) { r.any() } // result
	case "In":
		skip = func(r *reader) { r.any(); r.boolean() } // bw, isInSetConstant
	case "Between":
		skip = func(r *reader) { r.skip(4, r.any) } // argumentOIs, egt, elt, result
	case "Struct":
		skip = func(*reader) {}
	default:
		if comparisons[f] == 0 {
			return nil
		}
		skip = (*reader).skipComparison
	}
	return &class{read: func(r *reader) any { skip(r); return f }}
}

func (r *reader) skipComparison() {
	r.any() // compareOI
	// compareType is an enum, whose values Kryo 5 no longer shares.
	r.nullable(&class{read: func(r *reader) any { return r.natural() }, boxed: r.version >= 5})
	r.skip(2, r.string) // opDisplayName, opName
	r.any()             // result
}

// stateLayout has the classes of a function's state: object inspectors, and the constants in them.
func stateLayout(name string) func(*reader) any {
	inspector, isInspector := strings.CutPrefix(name, "hive.serde2.objectinspector.primitive.Writable")
	switch {
	case isInspector && strings.HasPrefix(inspector, "Constant"):
		return func(r *reader) any { return r.repeat(2, r.any) } // typeInfo, value
	case isInspector:
		return func(r *reader) any { return r.repeat(1, r.any) } // typeInfo
	}
	switch name {
	case "[Lhive.serde2.objectinspector.ObjectInspector;":
		return (*reader).array
	case "io.BooleanWritable":
		return func(r *reader) any { return r.boolean() }
	case "io.IntWritable", "io.LongWritable", "hive.serde2.io.DateWritable":
		return func(r *reader) any { return r.signed() }
	case "io.Text":
		return func(r *reader) any { r.object(named("[B")); return r.signed() } // bytes, length
	default:
		return nil
	}
}
