package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	maxNameLength = 256
	// MaxHeader is the most that comes before a message's body.
	MaxHeader = 12 + maxNameLength
	// A reader starts with the first size, and lets go of a buffer that has grown past the second.
	initialBuffer, keptBuffer = 4 << 10, 1 << 20
	// window is how much of a call a reader with an overflow holds.
	window = 64 << 10
)

// ErrMalformed marks bytes that are not a message, or a message past a limit.
var ErrMalformed = errors.New("the message is refused")

// Message is one call or reply.
type Message struct {
	Name     string
	Kind     thrift.TMessageType
	Sequence int32
	Body     []byte // the encoded arguments or result; valid until the next message is read
}

// MessageReader cuts a stream into whole messages.
//
// The unframed protocol does not state a message's length, so the reader walks its values. Memory
// grows only as bytes arrive, whatever lengths they declare, and a message that later fails to
// decode does not disturb the next one.
type MessageReader struct {
	source   io.Reader
	limits   Limits
	overflow io.Writer // or nil

	buffer        []byte
	start, offset int // of the body, and of the next value
	passed        int // bytes of the message that have left the buffer
	footprint     Footprint
	err           error
}

// Limits bounds one message.
type Limits struct {
	Size     int // in bytes
	Elements int // of one list, set or map
	Memory   int // of its Footprint
	// SizeAdvice and MemoryAdvice end the errors for those limits.
	SizeAdvice, MemoryAdvice string
}

func sizeOnly(size int) Limits { return Limits{Size: size, Elements: math.MaxInt, Memory: math.MaxInt} }

// NewMessageReader returns a reader that refuses messages longer than limit bytes.
func NewMessageReader(source io.Reader, limit int) *MessageReader {
	return &MessageReader{source: source, limits: sizeOnly(limit)}
}

// NewCallReader returns a reader that holds little memory. It writes the beginning of a long body
// to overflow as it arrives, and the message's Body is then only the rest.
func NewCallReader(source io.Reader, limits Limits, overflow io.Writer) *MessageReader {
	return &MessageReader{source: source, limits: limits, overflow: overflow}
}

// over returns a reader of bytes that are all there.
func over(encoded []byte) *MessageReader {
	return &MessageReader{limits: sizeOnly(len(encoded)), buffer: encoded}
}

// Begun tells the source, while it is being read, whether any of the next message has arrived.
func (r *MessageReader) Begun() bool { return r.passed+len(r.buffer) > 0 }

// Footprint returns that of the last message.
func (r *MessageReader) Footprint() Footprint { return r.footprint.withBytes(r.position()) }

func (r *MessageReader) position() int { return r.passed + r.offset }

// Next reads a message. After an error the stream is unusable; the message then has its name
// if the header was whole, so that the caller can still be answered.
func (r *MessageReader) Next() (Message, error) {
	r.dropLastMessage()
	version := uint32(r.int32())
	if r.err == nil && version&thrift.VERSION_MASK != thrift.VERSION_1 {
		r.err = ForeignError(version)
	}
	length := r.length(1)
	if length > maxNameLength {
		r.fail("the method name is longer than %d bytes", maxNameLength)
	}
	message := Message{Name: string(r.take(length)), Kind: thrift.TMessageType(version & 0xff), Sequence: r.int32()}
	if r.err != nil {
		return Message{}, r.err
	}
	r.start = r.offset
	r.skip(thrift.STRUCT, 0)
	r.require(0)
	message.Body = r.buffer[r.start:r.offset]
	return message, r.err
}

func (r *MessageReader) dropLastMessage() {
	rest, kept := r.buffer[r.offset:], keptBuffer
	if r.overflow != nil { // A server has thousands of idle connections.
		kept = initialBuffer
	}
	if r.buffer == nil || cap(r.buffer) > kept {
		r.buffer = make([]byte, 0, initialBuffer)
	}
	r.buffer, r.offset, r.passed, r.footprint = append(r.buffer[:0], rest...), 0, 0, Footprint{}
}

func (r *MessageReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
	}
	r.offset = len(r.buffer) // Nothing more is read.
}

// require checks the limits as if size more bytes had come.
func (r *MessageReader) require(size int) {
	if total := r.position() + size; total > r.limits.Size {
		r.fail("it is larger than the limit of %d bytes%s", r.limits.Size, r.limits.SizeAdvice)
	} else if r.footprint.withBytes(total).Memory > r.limits.Memory {
		r.fail("decoding it would take more than the limit of %d bytes of memory%s", r.limits.Memory, r.limits.MemoryAdvice)
	}
}

// fill reads at least one more byte.
func (r *MessageReader) fill() {
	switch {
	case len(r.buffer) < cap(r.buffer):
	case r.overflow == nil || len(r.buffer) < window:
		r.buffer = append(make([]byte, 0, min(2*len(r.buffer), r.limits.Size)), r.buffer...)
	default:
		if _, r.err = r.overflow.Write(r.buffer[r.start:r.offset]); r.err != nil {
			return
		}
		r.buffer, r.passed = append(r.buffer[:0], r.buffer[r.offset:]...), r.position()
		r.start, r.offset = 0, 0
	}
	var read int
	read, r.err = io.ReadAtLeast(r.source, r.buffer[len(r.buffer):cap(r.buffer)], 1)
	r.buffer = r.buffer[:len(r.buffer)+read]
}

// has reports whether the next size bytes are there, and waits for them. With an overflow, they must fit the window.
func (r *MessageReader) has(size int) bool { return size <= len(r.buffer)-r.offset || r.await(size) }

// await checks the limits. What is in the buffer already costs nothing more, and is checked at the end of the message.
func (r *MessageReader) await(size int) bool {
	for r.require(size); r.err == nil && len(r.buffer) < r.offset+size; {
		r.fill()
	}
	if r.err != nil {
		r.offset = len(r.buffer)
	}
	return r.err == nil
}

// take returns the next size bytes, or nil after an error.
func (r *MessageReader) take(size int) []byte {
	if !r.has(size) {
		return nil
	}
	r.offset += size
	return r.buffer[r.offset-size : r.offset]
}

// pass is take for any number of bytes that nobody looks at.
func (r *MessageReader) pass(size int) {
	if size < 0 {
		r.fail("a length is negative")
	}
	for r.require(size); size > 0 && r.err == nil; size -= window / 2 {
		r.take(min(size, window/2))
	}
}

func (r *MessageReader) kind() thrift.TType {
	if !r.has(1) {
		return thrift.STOP
	}
	r.offset++
	return thrift.TType(r.buffer[r.offset-1])
}

func (r *MessageReader) int32() int32 {
	if data := r.take(4); data != nil {
		return int32(binary.BigEndian.Uint32(data))
	}
	return 0
}

// length reads the count of items that take at least itemSize bytes each.
func (r *MessageReader) length(itemSize int) int {
	length := int(r.int32())
	if length < 0 {
		r.fail("a length is negative")
	}
	if r.require(length * itemSize); r.err != nil {
		return 0
	}
	return length
}

// elements is length for a list, set or map.
func (r *MessageReader) elements(itemSize int) int {
	length := r.length(itemSize)
	if length > r.limits.Elements {
		r.fail("a list or map of %d elements is longer than the limit of %d", length, r.limits.Elements)
	}
	return length
}

var fixedSizes = [256]int{thrift.BOOL: 1, thrift.BYTE: 1, thrift.I16: 2, thrift.I32: 4, thrift.I64: 8, thrift.DOUBLE: 8, thrift.UUID: 16}

func (r *MessageReader) skip(kind thrift.TType, depth int) {
	switch {
	case depth > MaxDepth:
		r.fail("%v", errTooDeep)
	case kind == thrift.STRING:
		r.skipString()
	case kind == thrift.STRUCT:
		r.skipStruct(depth)
	case fixedSizes[kind] > 0:
		r.take(fixedSizes[kind])
	case kind == thrift.LIST || kind == thrift.SET:
		element, left := r.kind(), r.elements(1)
		for r.footprint.addList(left); left > 0 && r.err == nil; left-- {
			r.skip(element, depth+1)
		}
	case kind == thrift.MAP:
		key, value, left := r.kind(), r.kind(), r.elements(2)
		for r.footprint.addMap(left); left > 0 && r.err == nil; left-- {
			r.skip(key, depth+1)
			r.skip(value, depth+1)
		}
	default:
		r.fail("%d is not a Thrift type", kind)
	}
}

// Most of a large message is structs of strings, so these two read the buffer themselves.

func (r *MessageReader) skipStruct(depth int) {
	start := r.position()
	for r.has(1) {
		field := thrift.TType(r.buffer[r.offset])
		if r.offset++; field == thrift.STOP || !r.has(2) {
			break
		}
		r.offset += 2
		r.skip(field, depth+1)
	}
	r.footprint.addStruct(r.position() - start)
}

func (r *MessageReader) skipString() {
	if !r.has(4) {
		return
	}
	size := int(int32(binary.BigEndian.Uint32(r.buffer[r.offset:])))
	if r.offset += 4; size >= 0 && size <= len(r.buffer)-r.offset {
		r.offset += size
	} else {
		r.pass(size)
	}
}
