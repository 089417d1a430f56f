// Package wire is Thrift's binary protocol on bytes in memory.
//
// Stored objects and replies share this encoding, so a reply can be put together from stored
// bytes without decoding them.
package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
)

// MaxDepth limits how deeply structs and containers nest.
const MaxDepth = 64

var errTooDeep = errors.New("values are nested more than 64 deep")

// Buffer is a Thrift protocol that reads from and writes to memory.
type Buffer struct {
	*thrift.TBinaryProtocol
	memory *thrift.TMemoryBuffer
	depth  int
	items  int // how many more structs and elements may be read
}

// NewBuffer returns an empty buffer.
func NewBuffer() *Buffer {
	memory := thrift.NewTMemoryBuffer()
	// What is in memory has passed our own limits already.
	unlimited := &thrift.TConfiguration{MaxMessageSize: math.MaxInt32}
	return &Buffer{TBinaryProtocol: thrift.NewTBinaryProtocolConf(memory, unlimited), memory: memory, items: math.MaxInt}
}

// Load makes data the buffer's content, without copying it.
func (b *Buffer) Load(data []byte) {
	*b.memory.Buffer = *bytes.NewBuffer(data)
	b.depth, b.items = 0, math.MaxInt
}

// Bytes returns what was written and not yet read.
func (b *Buffer) Bytes() []byte { return b.memory.Bytes() }

// ReadStructBegin bounds recursion: a table can hold tables, and generated readers have no limit.
func (b *Buffer) ReadStructBegin(context.Context) (string, error) {
	if b.depth++; b.depth > MaxDepth {
		return "", errTooDeep
	}
	return "", b.count(1, nil)
}

// ReadStructEnd leaves a struct.
func (b *Buffer) ReadStructEnd(context.Context) error {
	b.depth--
	return nil
}

var buffers = sync.Pool{New: func() any { return NewBuffer() }}

func withBuffer(data []byte, use func(*Buffer) error) error {
	buffer := buffers.Get().(*Buffer)
	buffer.Load(data)
	err := use(buffer)
	buffer.Load(nil)
	buffers.Put(buffer)
	return err
}

// Append appends the encoding of value to dst.
func Append(dst []byte, value thrift.TStruct) ([]byte, error) {
	err := withBuffer(dst, func(buffer *Buffer) error {
		trial := &measuring{Buffer: buffer}
		err := value.Write(context.Background(), trial)
		if trial.leftOut > 0 && err == nil {
			buffer.Load(append(make([]byte, 0, buffer.memory.Len()+trial.leftOut), dst...))
			err = value.Write(context.Background(), buffer)
		}
		dst = buffer.Bytes()
		return err
	})
	return dst, err
}

// measuring only counts the strings of a large value, which can then be encoded into
// a buffer of the right size. One that grew by doubling would take up to three times as much.
type measuring struct {
	*Buffer
	leftOut int
}

func (m *measuring) WriteString(ctx context.Context, text string) error {
	return m.Buffer.WriteString(ctx, text[:m.kept(len(text))])
}

func (m *measuring) WriteBinary(ctx context.Context, data []byte) error {
	return m.Buffer.WriteBinary(ctx, data[:m.kept(len(data))])
}

func (m *measuring) kept(size int) int {
	const large = 4 << 20
	if m.leftOut == 0 && m.memory.Len()+size <= large {
		return size
	}
	m.leftOut += size
	return 0
}

// Encode returns the encoding of value.
func Encode(value thrift.TStruct) ([]byte, error) { return Append(make([]byte, 0, 256), value) }

// DecodeInto fills value from its encoding. The result does not refer to data.
func DecodeInto(data []byte, value thrift.TStruct) error {
	return withBuffer(data, func(buffer *Buffer) error { return value.Read(context.Background(), buffer) })
}

// Struct is a pointer to the generated struct T.
type Struct[T any] interface {
	*T
	thrift.TStruct
}

// Decode returns the T that data encodes.
func Decode[T any, P Struct[T]](data []byte) (*T, error) {
	value := new(T)
	return value, DecodeInto(data, P(value))
}

// Fields returns an encoded struct without its end mark, so that more fields can follow.
func Fields(encoded []byte) []byte { return encoded[: len(encoded)-1 : len(encoded)-1] }

// AppendField appends the header of a field.
func AppendField(dst []byte, kind thrift.TType, id int16) []byte {
	return binary.BigEndian.AppendUint16(append(dst, byte(kind)), uint16(id))
}

// AppendStringField appends a string field.
func AppendStringField(dst []byte, id int16, value string) []byte {
	return appendString(AppendField(dst, thrift.STRING, id), value)
}

func appendString(dst []byte, value string) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(value))), value...)
}

// AppendListField appends the headers of a field that is a list of size elements.
func AppendListField(dst []byte, id int16, element thrift.TType, size int) []byte {
	return binary.BigEndian.AppendUint32(append(AppendField(dst, thrift.LIST, id), byte(element)), uint32(size))
}

// AppendMessage appends the header of a message.
func AppendMessage(dst []byte, name string, kind thrift.TMessageType, sequence int32) []byte {
	dst = binary.BigEndian.AppendUint32(dst, thrift.VERSION_1|uint32(kind))
	return binary.BigEndian.AppendUint32(appendString(dst, name), uint32(sequence))
}

// UnlessZero returns a value as an optional field, which is unset for the zero value.
func UnlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
