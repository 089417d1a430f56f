package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	maxNameLength = 256
	// A reader starts with the first size, and lets go of a buffer that has grown past the second.
	initialBuffer, keptBuffer = 4 << 10, 1 << 20
)

// ErrMalformed marks bytes that are not a message, or a message past a limit.
var ErrMalformed = errors.New("malformed message")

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
	source io.Reader
	limit  int
	buffer []byte
	offset int
	err    error
}

// NewMessageReader returns a reader that refuses messages longer than limit bytes.
func NewMessageReader(source io.Reader, limit int) *MessageReader {
	return &MessageReader{source: source, limit: limit}
}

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
	start := r.offset
	r.skip(thrift.STRUCT, 0)
	message.Body = r.buffer[start:r.offset]
	return message, r.err
}

func (r *MessageReader) dropLastMessage() {
	rest := r.buffer[r.offset:]
	if r.buffer == nil || cap(r.buffer) > keptBuffer {
		r.buffer = make([]byte, 0, initialBuffer)
	}
	r.buffer, r.offset = append(r.buffer[:0], rest...), 0
}

func (r *MessageReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
	}
}

func (r *MessageReader) require(size int64) {
	if size > int64(r.limit-r.offset) {
		r.fail("it is larger than the limit of %d bytes", r.limit)
	}
}

// take returns the next size bytes, or nil after an error.
func (r *MessageReader) take(size int) []byte {
	r.require(int64(size))
	for r.err == nil && len(r.buffer) < r.offset+size {
		if len(r.buffer) == cap(r.buffer) {
			r.buffer = slices.Grow(r.buffer, min(len(r.buffer), r.limit-len(r.buffer)))
		}
		var read int
		read, r.err = io.ReadAtLeast(r.source, r.buffer[len(r.buffer):cap(r.buffer)], 1)
		r.buffer = r.buffer[:len(r.buffer)+read]
	}
	if r.err != nil {
		return nil
	}
	r.offset += size
	return r.buffer[r.offset-size : r.offset]
}

func (r *MessageReader) kind() thrift.TType {
	if data := r.take(1); data != nil {
		return thrift.TType(data[0])
	}
	return thrift.STOP
}

func (r *MessageReader) int32() int32 {
	if data := r.take(4); data != nil {
		return int32(binary.BigEndian.Uint32(data))
	}
	return 0
}

// length reads the count of items that take at least itemSize bytes each.
func (r *MessageReader) length(itemSize int64) int {
	length := r.int32()
	if length < 0 {
		r.fail("a length is negative")
	}
	if r.require(int64(length) * itemSize); r.err != nil {
		return 0
	}
	return int(length)
}

var fixedSizes = [256]int{thrift.BOOL: 1, thrift.BYTE: 1, thrift.I16: 2, thrift.I32: 4, thrift.I64: 8, thrift.DOUBLE: 8, thrift.UUID: 16}

func (r *MessageReader) skip(kind thrift.TType, depth int) {
	switch {
	case depth > MaxDepth:
		r.fail("%v", errTooDeep)
	case fixedSizes[kind] > 0:
		r.take(fixedSizes[kind])
	case kind == thrift.STRING:
		r.take(r.length(1))
	case kind == thrift.STRUCT:
		for field := r.kind(); field != thrift.STOP; field = r.kind() {
			r.take(2)
			r.skip(field, depth+1)
		}
	case kind == thrift.LIST || kind == thrift.SET:
		element := r.kind()
		for left := r.length(1); left > 0 && r.err == nil; left-- {
			r.skip(element, depth+1)
		}
	case kind == thrift.MAP:
		key, value := r.kind(), r.kind()
		for left := r.length(2); left > 0 && r.err == nil; left-- {
			r.skip(key, depth+1)
			r.skip(value, depth+1)
		}
	default:
		r.fail("%d is not a Thrift type", kind)
	}
}
