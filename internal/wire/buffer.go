package wire

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
)

// Buffer is a Thrift protocol that reads from and writes to memory.
//
// The library passes each value through several interfaces, which takes most of the time of decoding
// and encoding. The methods in read.go and write.go leave it only the rare ones.
type Buffer struct {
	*thrift.TBinaryProtocol
	memory memory
	depth  int
	items  int // how many more structs and elements may be read
	shared sharedValue
}

// What is in memory has passed our own limits already.
var unlimited = &thrift.TConfiguration{MaxMessageSize: math.MaxInt32}

// NewBuffer returns an empty buffer.
func NewBuffer() *Buffer {
	b := &Buffer{items: math.MaxInt}
	b.TBinaryProtocol = thrift.NewTBinaryProtocolConf(&b.memory, unlimited)
	return b
}

// Load makes data the buffer's content, without copying it.
func (b *Buffer) Load(data []byte) {
	b.memory, b.depth, b.items, b.shared = memory{data: data}, 0, math.MaxInt, sharedValue{}
}

// Bytes returns what was written and not yet read.
func (b *Buffer) Bytes() []byte { return b.memory.data[b.memory.offset:] }

var spareBuffers = sync.Pool{New: func() any { return NewBuffer() }}

// Borrow returns an empty buffer, which may have room from an earlier use.
func Borrow() *Buffer { return spareBuffers.Get().(*Buffer) }

// Return gives back a borrowed buffer, whose bytes must not be used again.
func (b *Buffer) Return() {
	if cap(b.memory.data) <= keptBuffer {
		b.Load(b.memory.data[:0])
		spareBuffers.Put(b)
	}
}

// memory is a buffer's content, and the library's transport.
type memory struct {
	data   []byte
	offset int // of the next value to read
}

func (m *memory) Read(p []byte) (int, error) {
	if m.offset == len(m.data) {
		return 0, io.EOF
	}
	read := copy(p, m.data[m.offset:])
	m.offset += read
	return read, nil
}

func (m *memory) Write(p []byte) (int, error) {
	m.data = append(m.data, p...)
	return len(p), nil
}

func (m *memory) RemainingBytes() uint64    { return uint64(len(m.data) - m.offset) }
func (*memory) IsOpen() bool                { return true }
func (*memory) Open() error                 { return nil }
func (*memory) Close() error                { return nil }
func (*memory) Flush(context.Context) error { return nil }
