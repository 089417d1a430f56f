package wire

import (
	"context"
	"encoding/binary"
	"io"
	"math"

	"github.com/apache/thrift/lib/go/thrift"
)

// zeros stands in for a value that is cut short.
var zeros [8]byte

func (b *Buffer) next(size int) ([]byte, error) {
	m := &b.memory
	if size < 0 || size > len(m.data)-m.offset {
		return zeros[:], io.ErrUnexpectedEOF
	}
	m.offset += size
	return m.data[m.offset-size : m.offset], nil
}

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

// ReadFieldBegin reads the header of a field, or the end of a struct.
func (b *Buffer) ReadFieldBegin(context.Context) (_ string, _ thrift.TType, id int16, _ error) {
	kind, err := b.next(1)
	if kind[0] == thrift.STOP {
		return "", thrift.STOP, 0, err
	}
	data, err := b.next(2)
	return "", thrift.TType(kind[0]), int16(binary.BigEndian.Uint16(data)), err
}

// ReadListBegin reads the header of a list. Generated readers allocate by its length, so that must fit the bytes that are left.
func (b *Buffer) ReadListBegin(context.Context) (element thrift.TType, length int, _ error) {
	data, err := b.next(5)
	if length = int(int32(binary.BigEndian.Uint32(data[1:]))); length < 0 || length > len(b.Bytes()) {
		return thrift.STOP, 0, io.ErrUnexpectedEOF
	}
	return thrift.TType(data[0]), length, b.count(length, err)
}

// ReadSetBegin reads the header of a set, which is that of a list.
func (b *Buffer) ReadSetBegin(ctx context.Context) (thrift.TType, int, error) {
	return b.ReadListBegin(ctx)
}

// ReadMapBegin reads the header of a map, which is the type of its keys and then that of a list.
func (b *Buffer) ReadMapBegin(ctx context.Context) (key, value thrift.TType, length int, err error) {
	data, _ := b.next(1) // If it is missing, so is the rest.
	value, length, err = b.ReadListBegin(ctx)
	return thrift.TType(data[0]), value, length, err
}

// ReadBool reads a boolean.
func (b *Buffer) ReadBool(context.Context) (bool, error) {
	data, err := b.next(1)
	return data[0] == 1, err
}

// ReadI32 reads a 32-bit integer.
func (b *Buffer) ReadI32(context.Context) (int32, error) {
	data, err := b.next(4)
	return int32(binary.BigEndian.Uint32(data)), err
}

// ReadI64 reads a 64-bit integer.
func (b *Buffer) ReadI64(context.Context) (int64, error) {
	data, err := b.next(8)
	return int64(binary.BigEndian.Uint64(data)), err
}

// ReadDouble reads a floating-point number.
func (b *Buffer) ReadDouble(ctx context.Context) (float64, error) {
	bits, err := b.ReadI64(ctx)
	return math.Float64frombits(uint64(bits)), err
}

func (b *Buffer) sized(ctx context.Context) ([]byte, error) {
	size, err := b.ReadI32(ctx)
	if err != nil {
		return nil, err
	}
	return b.next(int(size))
}

// ReadString reads a string.
func (b *Buffer) ReadString(ctx context.Context) (string, error) {
	data, err := b.sized(ctx)
	return string(data), err
}

// ReadBinary reads a copy of some bytes.
func (b *Buffer) ReadBinary(ctx context.Context) ([]byte, error) {
	data, err := b.sized(ctx)
	return append([]byte{}, data...), err
}
