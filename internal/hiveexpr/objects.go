package hiveexpr

import "strings"

// reader reads a graph of Java objects. A value is nil, a bool, an int64, a float32, a float64, a string,
// a []byte, a []any, or one of this package's types.
type reader struct {
	input
	names []*class // the classes that were written by name, in order
	// objects holds what a reference can point to. An object is nil until it is complete, so there are no cycles.
	objects []any
	depth   int
	counted int // towards MaxObjects
}

// class reads the fields of an object. Kryo writes them in the order of their names, with nothing between.
type class struct {
	read func(*reader) any
	// boxed values are never shared, so no reference precedes them.
	boxed bool
}

// class reads the class of the next object, or nil if that is null.
func (r *reader) class() *class {
	const null, byName = 0, 1
	switch id := r.natural(); id {
	case null:
		return nil
	case byName:
		return r.namedClass()
	default:
		found := registered(id-2, r.version)
		if found == nil {
			r.fail("it holds an object of the unknown class number %d", id-2)
		}
		return found
	}
}

func (r *reader) namedClass() *class {
	number := r.natural()
	if number < len(r.names) {
		return r.names[number]
	}
	name := r.text()
	found := named(name)
	if found == nil || number != len(r.names) {
		r.fail("it uses %.100q, which this server does not evaluate", name[strings.LastIndex(name, ".")+1:])
	}
	r.names = append(r.names, found)
	return found
}

// any reads an object that is preceded by its class.
func (r *reader) any() any { return r.object(r.class()) }

// object reads an object of a known class, or a reference to an earlier one.
func (r *reader) object(c *class) any {
	const null, first = 0, 1
	if c == nil || r.err != nil {
		return nil
	}
	if c.boxed {
		return c.read(r)
	}
	switch reference := r.natural(); {
	case reference == null:
		return nil
	case reference == first:
		return r.newObject(c)
	case reference-2 < len(r.objects) && r.objects[reference-2] != nil:
		return r.objects[reference-2]
	default:
		r.fail("it refers to an object that is missing or contains itself")
		return nil
	}
}

// nullable is object where null was possible, so that even a boxed value has a mark before it.
func (r *reader) nullable(c *class) any {
	if c != nil && c.boxed && !r.boolean() {
		return nil
	}
	return r.object(c)
}

func (r *reader) newObject(c *class) any {
	if r.depth++; r.depth > 2*MaxDepth { // A function and the list of its operands are an object each.
		r.fail("%w", errTooDeep)
		return nil
	}
	if !r.admits(1) {
		return nil
	}
	id := len(r.objects)
	r.objects = append(r.objects, nil)
	value := c.read(r)
	r.objects[id] = value
	r.depth--
	return value
}

// as returns a value that must have a certain type.
func as[T any](r *reader, value any) T {
	typed, ok := value.(T)
	if !ok {
		r.fail("it has an object of the wrong class, or lacks one")
	}
	return typed
}

// admits counts objects or items, which may take one byte here and a hundred in memory.
func (r *reader) admits(count int) bool {
	if r.counted += count; r.counted > MaxObjects {
		r.fail("it has more than %d objects and items of lists", MaxObjects)
	}
	return r.err == nil
}

func (r *reader) repeat(count int, read func() any) []any {
	if !r.holds(count) || !r.admits(count) {
		return nil
	}
	items := make([]any, count)
	for i := 0; i < count && r.err == nil; i++ {
		items[i] = read()
	}
	return items
}

// skip reads past fields.
func (r *reader) skip(count int, read func() any) {
	for range count {
		read()
	}
}

func (r *reader) array() any { return r.repeat(r.natural()-1, r.any) }

func (r *reader) list() any {
	if r.version < 5 {
		return r.repeat(r.natural(), r.any)
	}
	count, sameClass := r.flagged()
	if !sameClass {
		return r.repeat(count-1, r.any)
	}
	element, read := r.class(), r.object
	if element == nil {
		r.fail("it has a list of nulls")
	}
	if r.boolean() {
		read = r.nullable
	}
	return r.repeat(count-1, func() any { return read(element) })
}

// strings reads a field that is declared as a list of strings. Kryo 3 and 5 leave out their class.
func (r *reader) strings() any {
	var count int
	switch r.version {
	case 3:
		count = r.natural()
	case 4:
		return r.list()
	default:
		count, _ = r.flagged()
		count--
	}
	return r.repeat(count, r.string)
}

// string reads a field that is declared as a string, and so has no class before it.
func (r *reader) string() any { return r.object(stringClass) }
