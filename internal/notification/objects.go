package notification

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/wire"
)

// The binary protocol does not tell text from bytes, which JSON has in base64. Of the objects in events, only
// column statistics hold bytes: every string that lies this deep in them, in the figures of a column.
const (
	figuresDepth = 5
	onlyText     = math.MaxInt
)

var errMalformed = errors.New("an object in its record is malformed")

var typeNames = [256]string{
	thrift.BOOL: `"tf"`, thrift.BYTE: `"i8"`, thrift.I16: `"i16"`, thrift.I32: `"i32"`, thrift.I64: `"i64"`, thrift.DOUBLE: `"dbl"`,
	thrift.STRING: `"str"`, thrift.STRUCT: `"rec"`, thrift.MAP: `"map"`, thrift.SET: `"set"`, thrift.LIST: `"lst"`,
}

// translation turns Thrift's binary protocol into its JSON protocol, as Java writes that. The Java library in Hive 2 and 3
// misreads what Go's would write: the padding of base64, and escapes of characters above U+00FF.
type translation struct {
	rest       []byte
	bytesDepth int
	malformed  bool
}

// appendObject appends an encoded struct as JSON. Its strings from bytesDepth on are bytes.
func appendObject(dst, encoded []byte, bytesDepth int) ([]byte, error) {
	t := translation{rest: encoded, bytesDepth: bytesDepth}
	if dst = t.appendStruct(dst, 0); t.malformed {
		return dst, errMalformed
	}
	return dst, nil
}

var zeros [8]byte

// take returns zeros past the end, which end every struct and list.
func (t *translation) take(size int) []byte {
	if size > len(t.rest) {
		t.rest, t.malformed = nil, true
		return zeros[:]
	}
	taken := t.rest[:size]
	t.rest = t.rest[size:]
	return taken
}

func (t *translation) kind() thrift.TType { return thrift.TType(t.take(1)[0]) }

func (t *translation) size() int { return int(binary.BigEndian.Uint32(t.take(4))) }

func (t *translation) appendValue(dst []byte, kind thrift.TType, depth int) []byte {
	switch kind {
	case thrift.STRING:
		if depth >= t.bytesDepth {
			return append(base64.RawStdEncoding.AppendEncode(append(dst, '"'), t.take(t.size())), '"')
		}
		return appendQuoted(dst, t.take(t.size()))
	case thrift.BOOL, thrift.BYTE:
		return strconv.AppendInt(dst, int64(int8(t.take(1)[0])), 10)
	case thrift.I16:
		return strconv.AppendInt(dst, int64(int16(binary.BigEndian.Uint16(t.take(2)))), 10)
	case thrift.I32:
		return strconv.AppendInt(dst, int64(int32(binary.BigEndian.Uint32(t.take(4)))), 10)
	case thrift.I64:
		return strconv.AppendInt(dst, int64(binary.BigEndian.Uint64(t.take(8))), 10)
	case thrift.DOUBLE:
		return appendDouble(dst, math.Float64frombits(binary.BigEndian.Uint64(t.take(8))))
	}
	switch {
	case depth > wire.MaxDepth:
	case kind == thrift.STRUCT:
		return t.appendStruct(dst, depth)
	case kind == thrift.LIST || kind == thrift.SET:
		return t.appendList(dst, depth)
	case kind == thrift.MAP:
		return t.appendMap(dst, depth)
	}
	t.rest, t.malformed = nil, true
	return dst
}

// appendStruct writes {"1":{"str":"a"},"2":{"i32":7}}.
func (t *translation) appendStruct(dst []byte, depth int) []byte {
	dst = append(dst, '{')
	for kind := t.kind(); kind != thrift.STOP; kind = t.kind() {
		dst = append(t.appendValue(append(separated(dst), '"'), thrift.I16, depth), `":{`...)
		dst = append(append(dst, typeNames[kind]...), ':')
		dst = append(t.appendValue(dst, kind, depth+1), '}')
	}
	return append(dst, '}')
}

// appendList writes ["str",2,"a","b"].
func (t *translation) appendList(dst []byte, depth int) []byte {
	element, size := t.kind(), t.size()
	dst = strconv.AppendInt(append(append(append(dst, '['), typeNames[element]...), ','), int64(size), 10)
	for ; size > 0 && !t.malformed; size-- {
		dst = t.appendValue(append(dst, ','), element, depth+1)
	}
	return append(dst, ']')
}

// appendMap writes ["str","i32",1,{"a":7}]. No object in an event has numbers as keys, which would need quotes.
func (t *translation) appendMap(dst []byte, depth int) []byte {
	key, value, size := t.kind(), t.kind(), t.size()
	dst = append(append(append(append(dst, '['), typeNames[key]...), ','), typeNames[value]...)
	dst = append(strconv.AppendInt(append(dst, ','), int64(size), 10), ",{"...)
	for ; size > 0 && !t.malformed; size-- {
		dst = append(t.appendValue(separated(dst), key, depth+1), ':')
		dst = t.appendValue(dst, value, depth+1)
	}
	return append(dst, "}]"...)
}

// separated appends a comma, unless an object or array has just begun.
func separated(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

func appendDouble(dst []byte, value float64) []byte {
	switch {
	case math.IsNaN(value):
		return append(dst, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	default:
		return strconv.AppendFloat(dst, value, 'g', -1, 64)
	}
}

// appendQuoted appends a JSON string with only the escapes that JSON requires.
func appendQuoted[T ~string | ~[]byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
