package hiveexpr

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// input reads Kryo's primitive values. It keeps its first error, and from then on returns zeros.
type input struct {
	data   []byte
	offset int
	// version is that of Kryo: 3, 4 or 5.
	version int
	err     error
}

func (in *input) fail(format string, args ...any) {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

// holds checks a declared count against the bytes that are left, as each item takes at least one.
func (in *input) holds(count int) bool {
	if count < 0 || count > len(in.data)-in.offset {
		in.fail("it is cut short, or is not Kryo's encoding")
	}
	return in.err == nil
}

func (in *input) bytes(count int) []byte {
	if !in.holds(count) {
		return nil
	}
	in.offset += count
	return in.data[in.offset-count : in.offset]
}

func (in *input) byte() byte {
	if b := in.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (in *input) boolean() bool { return in.byte() == 1 }

// fixed reads an unsigned number of a fixed size. Kryo 5 changed the order of its bytes.
func (in *input) fixed(size int) uint64 {
	var padded [8]byte
	if in.version >= 5 {
		copy(padded[:], in.bytes(size))
		return binary.LittleEndian.Uint64(padded[:])
	}
	copy(padded[8-size:], in.bytes(size))
	return binary.BigEndian.Uint64(padded[:])
}

// varint is not that of encoding/binary: a ninth byte is the last, and all of its bits count.
func (in *input) varint() (value uint64) {
	for shift := 0; shift < 56; shift += 7 {
		b := in.byte()
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
	return value | uint64(in.byte())<<56
}

func (in *input) natural() int { return int(min(in.varint(), math.MaxInt32)) }

func (in *input) signed() int64 {
	zigzag := in.varint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// flagged reads a number whose first byte also holds a flag.
func (in *input) flagged() (value int, flag bool) {
	first := in.byte()
	value = int(first & 0x3f)
	if first&0x40 != 0 {
		value |= min(in.natural(), math.MaxInt32>>6) << 6
	}
	return value, first&0x80 != 0
}

// text reads a string: ASCII whose last byte is marked, or a count and that many UTF-16 units.
func (in *input) text() string {
	if in.holds(1) && in.data[in.offset] < 0x80 {
		return in.ascii()
	}
	count, _ := in.flagged()
	if !in.holds(count - 1) {
		return ""
	}
	var text strings.Builder
	text.Grow(count - 1)
	for left := count - 1; left > 0 && in.err == nil; left-- {
		c := rune(in.unit())
		if utf16.IsSurrogate(c) && left > 1 {
			ahead := *in
			if pair := utf16.DecodeRune(c, rune(ahead.unit())); pair != unicode.ReplacementChar {
				*in, c, left = ahead, pair, left-1
			}
		}
		text.WriteRune(c)
	}
	return text.String()
}

func (in *input) ascii() string {
	last := slices.IndexFunc(in.data[in.offset:], func(b byte) bool { return b >= 0x80 })
	if !in.holds(last) {
		return ""
	}
	return string(in.bytes(last)) + string(rune(in.byte()&0x7f))
}

// unit reads what UTF-8 would be if each half of a surrogate pair were a character.
func (in *input) unit() uint16 {
	next := func() uint16 { return uint16(in.byte() & 0x3f) }
	switch first := uint16(in.byte()); {
	case first < 0x80:
		return first
	case first < 0xe0:
		return first&0x1f<<6 | next()
	default:
		return first&0x0f<<12 | next()<<6 | next()
	}
}
