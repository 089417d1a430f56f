// Package wire is Thrift's binary protocol on bytes in memory.
//
// Stored objects and replies share this encoding, so a reply can be put together from stored
// bytes without decoding them.
package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
)

// MaxDepth limits how deeply structs and containers nest.
const MaxDepth = 64

var errTooDeep = errors.New("values are nested more than 64 deep")

// Append appends the encoding of value to dst.
func Append(dst []byte, value thrift.TStruct) ([]byte, error) {
	trial := &measuring{Buffer: Borrow()}
	defer trial.Return()
	err := value.Write(context.Background(), trial)
	if trial.leftOut == 0 || err != nil {
		return append(dst, trial.Bytes()...), err
	}
	whole := NewBuffer()
	whole.Load(append(make([]byte, 0, len(dst)+len(trial.Bytes())+trial.leftOut), dst...))
	err = value.Write(context.Background(), whole)
	return whole.Bytes(), err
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
	if m.leftOut == 0 && len(m.memory.data)+size <= large {
		return size
	}
	m.leftOut += size
	return 0
}

// Encode returns the encoding of value.
func Encode(value thrift.TStruct) ([]byte, error) { return Append(nil, value) }

var decoders = sync.Pool{New: func() any { return NewBuffer() }}

// DecodeInto fills value from its encoding. The result does not refer to data.
func DecodeInto(data []byte, value thrift.TStruct) error {
	buffer := decoders.Get().(*Buffer)
	buffer.Load(data)
	err := value.Read(context.Background(), buffer)
	buffer.Load(nil)
	decoders.Put(buffer)
	return err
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
