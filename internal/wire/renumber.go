package wire

import (
	"encoding/binary"

	"github.com/apache/thrift/lib/go/thrift"
)

// Insertion describes a field that a later version put into the middle of a struct, moving the rest up by one.
type Insertion struct {
	// Path holds the ids that lead to the struct.
	Path []int16
	ID   int16
	// Displaced is the type that has the id in the older version. The inserted field has another.
	Displaced thrift.TType
}

// Apply gives a struct of the older version the later one's ids, in place. It leaves any other alone.
func (i Insertion) Apply(encoded []byte) {
	fields := fieldsOf(encoded)
	for _, id := range i.Path {
		fields = fields.inside(id)
	}
	if fields.find(i.ID, i.Displaced) == nil {
		return
	}
	for _, f := range fields {
		if f.id() >= i.ID {
			binary.BigEndian.PutUint16(f[1:], uint16(f.id()+1))
		}
	}
}

// field is a header of three bytes and a value.
type field []byte

func (f field) id() int16 { return int16(binary.BigEndian.Uint16(f[1:])) }

type fields []field

// fieldsOf cuts up a struct that a MessageReader has found to be whole.
func fieldsOf(encoded []byte) (all fields) {
	r := over(encoded)
	for kind := r.kind(); kind != thrift.STOP; kind = r.kind() {
		start := r.offset - 1
		r.take(2)
		r.skip(kind, 0)
		all = append(all, encoded[start:r.offset])
	}
	return all
}

func (all fields) find(id int16, kind thrift.TType) field {
	for _, f := range all {
		if f.id() == id && thrift.TType(f[0]) == kind {
			return f
		}
	}
	return nil
}

func (all fields) inside(id int16) fields {
	if f := all.find(id, thrift.STRUCT); f != nil {
		return fieldsOf(f[3:])
	}
	return nil
}
