package wire

import "errors"

// Footprint is what a message takes once it is decoded. Its size says little of that: an empty struct is one byte.
type Footprint struct {
	// Memory is an estimate, in bytes, that includes the encoding. The message does not say which structs it holds.
	Memory int
	size   int
	items  int // structs, and elements of containers
}

// Size returns the length of the encoding.
func (f Footprint) Size() int { return f.size }

// withBytes counts the encoding, and the strings that are copied from it.
func (f Footprint) withBytes(size int) Footprint { return Footprint{f.Memory + 2*size, size, f.items} }

// addStruct takes a nearly empty struct for a large one whose fields are unset. Most others are columns.
func (f *Footprint) addStruct(encodedSize int) {
	const nearlyEmpty, large, column = 16, 192, 48
	if f.items++; encodedSize < nearlyEmpty {
		f.Memory += large
	} else {
		f.Memory += column
	}
}

func (f *Footprint) addList(length int) {
	const element = 16
	f.Memory, f.items = f.Memory+length*element, f.items+length
}

func (f *Footprint) addMap(length int) {
	const header, firstGroup, entry = 48, 256, 80
	f.Memory, f.items = f.Memory+header+min(length, 1)*firstGroup+length*entry, f.items+length
}

var errMislabelled = errors.New("a list or map does not hold the type that it declares")

// Expect holds the decoding of what was loaded to its footprint. Generated readers ignore the type
// that a container declares, so they can find structs and lists in what a MessageReader took for text.
func (b *Buffer) Expect(f Footprint) { b.items = f.items }

func (b *Buffer) count(items int, err error) error {
	if b.items -= items; b.items < 0 && err == nil {
		return errMislabelled
	}
	return err
}
