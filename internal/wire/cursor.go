package wire

import (
	"encoding/binary"

	"github.com/apache/thrift/lib/go/thrift"
)

// Cursor steps through the body of a message without decoding it. Past the end, it reads zero values.
type Cursor struct{ r *MessageReader }

// NewCursor returns a cursor before the first field.
func NewCursor(body []byte) *Cursor { return &Cursor{over(body)} }

// Field reads the header of a field. Its type is STOP at the end of a struct.
func (c *Cursor) Field() (kind thrift.TType, id int16) {
	if kind = c.r.kind(); kind == thrift.STOP {
		return kind, 0
	}
	if data := c.r.take(2); data != nil {
		id = int16(binary.BigEndian.Uint16(data))
	}
	return kind, id
}

// List reads the header of a list.
func (c *Cursor) List() (element thrift.TType, size int) { return c.r.kind(), c.r.length(1) }

// Bytes reads a string, without copying it.
func (c *Cursor) Bytes() []byte { return c.r.take(c.r.length(1)) }

// Number reads a boolean or an integer. Only a 64-bit one keeps its sign.
func (c *Cursor) Number(kind thrift.TType) (number int64) {
	for _, b := range c.r.take(fixedSizes[kind]) {
		number = number<<8 | int64(b)
	}
	return number
}

// Skip passes over a value.
func (c *Cursor) Skip(kind thrift.TType) { c.r.skip(kind, 0) }
