package wire

import "bytes"

// sharedValue is the last value that ReadShared decoded.
type sharedValue struct {
	encoded []byte
	value   any
}

// ReadShared returns what decode reads, or the value of its last call if the same bytes come again.
// All its callers must decode the same type.
func (b *Buffer) ReadShared(decode func() (any, error)) (any, error) {
	rest := b.Bytes()
	if last := b.shared; last.value != nil && bytes.HasPrefix(rest, last.encoded) {
		b.memory.offset += len(last.encoded)
		return last.value, nil
	}
	value, err := decode()
	if err == nil {
		b.shared = sharedValue{rest[:len(rest)-len(b.Bytes())], value}
	}
	return value, err
}
