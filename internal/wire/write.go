package wire

import (
	"context"
	"math"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// WriteMessageBegin writes the header of a message.
func (b *Buffer) WriteMessageBegin(_ context.Context, name string, kind thrift.TMessageType, sequence int32) error {
	b.memory.data = AppendMessage(b.memory.data, name, kind, sequence)
	return nil
}

// WriteFieldBegin writes the header of a field.
func (b *Buffer) WriteFieldBegin(_ context.Context, _ string, kind thrift.TType, id int16) error {
	b.memory.data = append(b.memory.data, byte(kind), byte(id>>8), byte(id))
	return nil
}

// WriteFieldStop writes the end of a struct.
func (b *Buffer) WriteFieldStop(context.Context) error {
	b.writeByte(thrift.STOP)
	return nil
}

// WriteListBegin writes the header of a list.
func (b *Buffer) WriteListBegin(ctx context.Context, element thrift.TType, length int) error {
	b.writeByte(byte(element))
	return b.WriteI32(ctx, int32(length))
}

// WriteMapBegin writes the header of a map.
func (b *Buffer) WriteMapBegin(ctx context.Context, key, value thrift.TType, length int) error {
	b.writeByte(byte(key))
	return b.WriteListBegin(ctx, value, length)
}

// WriteBool writes a boolean.
func (b *Buffer) WriteBool(_ context.Context, value bool) error {
	if value {
		b.writeByte(1)
	} else {
		b.writeByte(0)
	}
	return nil
}

// WriteI32 writes a 32-bit integer.
func (b *Buffer) WriteI32(_ context.Context, value int32) error {
	b.writeUint32(uint32(value))
	return nil
}

// WriteI64 writes a 64-bit integer.
func (b *Buffer) WriteI64(_ context.Context, value int64) error {
	b.writeUint32(uint32(value >> 32))
	b.writeUint32(uint32(value))
	return nil
}

// WriteDouble writes a floating-point number.
func (b *Buffer) WriteDouble(ctx context.Context, value float64) error {
	return b.WriteI64(ctx, int64(math.Float64bits(value)))
}

// WriteString writes a string. It makes room by doubling, as append alone would copy a large reply five times over.
func (b *Buffer) WriteString(_ context.Context, text string) error {
	if data := b.memory.data; cap(data)-len(data) < 4+len(text) {
		b.memory.data = slices.Grow(data, max(4+len(text), len(data)))
	}
	b.writeUint32(uint32(len(text)))
	b.memory.data = append(b.memory.data, text...)
	return nil
}

func (b *Buffer) writeByte(value byte) { b.memory.data = append(b.memory.data, value) }

func (b *Buffer) writeUint32(value uint32) {
	b.memory.data = append(b.memory.data, byte(value>>24), byte(value>>16), byte(value>>8), byte(value))
}
