package exprtest

import (
	"encoding/binary"
	"slices"
)

// Forger writes, as Kryo 3 would, graphs that no compiler makes.
type Forger struct {
	Data    []byte
	names   []string
	objects int
}

func (f *Forger) number(n int) { f.Data = binary.AppendUvarint(f.Data, uint64(n)) }

func (f *Forger) class(name string) {
	f.number(1)
	if i := slices.Index(f.names, name); i >= 0 {
		f.number(i)
		return
	}
	f.number(len(f.names))
	f.names, f.Data = append(f.names, name), append(f.Data, name...)
	f.Data[len(f.Data)-1] |= 0x80
}

// begin starts an object, and returns what writes a reference to it. The root has no class.
func (f *Forger) begin(class string) (again func()) {
	if len(f.Data) > 0 {
		f.class(class)
	}
	f.number(1)
	f.objects++
	reference := f.objects + 1
	return func() { f.class(class); f.number(reference) }
}

// Call writes a function without state or type, whose count of operands is as declared.
func (f *Forger) Call(function string, count int, operands func(self func())) (again func()) {
	again = f.begin("org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc")
	f.begin("java.util.ArrayList")
	f.number(count)
	operands(again)
	f.begin("org.apache.hadoop.hive.ql.udf.generic.GenericUDF" + function)
	f.Data = append(f.Data, 0, 0, 0)
	return again
}

// Flag writes the boolean key b.
func (f *Forger) Flag() (again func()) {
	again = f.begin("org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc")
	f.objects++
	f.Data = append(f.Data, 1, 0x82, 'b', 1, 0, 0, 0)
	return again
}

// Nested writes the key b inside functions.
func (f *Forger) Nested(depth int) (again func()) {
	if depth == 1 {
		return f.Flag()
	}
	return f.Call("OPAnd", 1, func(func()) { f.Nested(depth - 1) })
}

// Doubled writes a tree in which each level uses the one below twice.
func (f *Forger) Doubled(depth int) (again func()) {
	if depth == 1 {
		return f.Flag()
	}
	return f.Call("OPOr", 2, func(func()) { f.Doubled(depth - 1)() })
}

// Forge returns the bytes that write has written.
func Forge(write func(*Forger)) []byte {
	f := &Forger{}
	write(f)
	return f.Data
}
