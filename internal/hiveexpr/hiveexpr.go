// Package hiveexpr decodes the conditions on partitions that Hive's compiler sends as Java objects, in
// Kryo's encoding.
//
// It knows comparisons of a key with a constant, AND, OR, NOT, IN, BETWEEN and IS NULL. Anything else is an
// error, as is any condition whose meaning is not certain: partitions are dropped by these.
package hiveexpr

import (
	"fmt"

	"metastore/internal/filter"
)

const (
	// MaxDepth limits how deeply functions nest.
	MaxDepth = 10_000
	// MaxObjects limits the objects and the items of lists, together. A comparison takes about 15, and a constant of a list two or three.
	MaxObjects = 1_500_000
)

var errTooDeep = fmt.Errorf("it nests more than %d deep", MaxDepth)

// Tree is an expression that is not yet tied to the keys of a table.
type Tree struct {
	root any
	size int
}

// IsKryo tells a serialized expression from text. Both of its forms start with a 1.
func IsKryo(data []byte) bool { return len(data) > 0 && data[0] == 1 }

// IsOfHive4 goes by the class of the root, which Hive 4 writes by name and as the first. Before, the root was always a function.
func IsOfHive4(data []byte) bool { return len(data) > 1 && data[1] == 0 }

// Decode reads the bytes of any generation of Hive.
func Decode(data []byte) (*Tree, error) {
	if len(data) > filter.MaxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", filter.MaxLength)
	}
	hasClass := IsOfHive4(data)
	// Nothing says which Kryo wrote the bytes. Where versions differ, the wrong one loses its place.
	versions := []int{3, 4}
	if hasClass {
		versions = []int{5, 4}
	}
	furthest := input{offset: -1}
	for _, version := range versions {
		r := &reader{input: input{data: data, version: version}}
		root := r.root(hasClass)
		if r.err == nil {
			return &Tree{root, len(data)}, nil
		}
		if r.offset > furthest.offset {
			furthest = r.input
		}
	}
	return nil, furthest.err
}

func (r *reader) root(hasClass bool) any {
	rootClass := &class{read: (*reader).call}
	if hasClass {
		rootClass = r.class()
	}
	root := r.object(rootClass)
	if r.offset < len(r.data) {
		r.fail("more bytes follow its end")
	}
	return root
}
