package filter

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"metastore/internal/partname"
)

// Absent is the value of a key that an object does not have. It is not UTF-8, so no text equals it.
const Absent = "\xff"

// An encoded value is null, or starts with the mark of a present one. None is empty or reaches beyond.
const null, present, beyond = "\x00", "\x01", "\x02"

// MaxIndexed is the length at which an encoded value is cut for the database.
const MaxIndexed = 128

// Type turns the text of a value into bytes that sort as the values do.
type Type struct {
	name   string
	isText bool
	isTime bool
	encode func(dst []byte, text string) (_ []byte, ok bool) // appends; nil if values have no order
}

// TypeOf returns the type for a Hive type name such as "int" or "varchar(8)".
func TypeOf(name string) Type {
	kind := Type{name: name}
	base, _, _ := strings.Cut(strings.ToLower(name), "(")
	switch strings.TrimSpace(base) {
	case "string", "varchar", "binary":
		kind.isText, kind.encode = true, encodeText
	case "char":
		kind.isText, kind.encode = true, func(dst []byte, text string) ([]byte, bool) { return encodeText(dst, strings.TrimRight(text, " ")) }
	case "tinyint", "smallint", "int", "integer", "bigint":
		kind.encode = encodeInteger
	case "date", "timestamp", "timestamp_ntz":
		kind.isTime, kind.encode = true, encodeTime
	case "decimal":
		kind.encode = encodeDecimal
	case "float":
		kind.encode = func(dst []byte, text string) ([]byte, bool) { return encodeFloat(dst, text, 32) }
	case "double":
		kind.encode = func(dst []byte, text string) ([]byte, bool) { return encodeFloat(dst, text, 64) }
	case "boolean":
		kind.encode = encodeBoolean
	}
	return kind
}

// encodeOver writes the encoding of text over a buffer. What is no value of the type is null, as is the default partition.
func (t Type) encodeOver(buffer []byte, text string) []byte {
	if t.encode != nil && text != Absent {
		if encoded, ok := t.encode(append(buffer[:0], present...), text); ok {
			return encoded
		}
	}
	return append(buffer[:0], null...)
}

// encoded makes room for any integer or time, so that only decimals and long texts need more.
func (t Type) encoded(text string) []byte { return t.encodeOver(make([]byte, 0, 24), text) }

func (t Type) sortable(text string) string { return string(t.encoded(text)) }

// Indexed returns what the database stores for a value, and what a Range is compared with.
func (t Type) Indexed(text string) []byte { return cut(t.encoded(text)) }

// SortKey returns text that sorts as the value does, with nulls last.
func (t Type) SortKey(text string) string {
	if encoded := t.sortable(text); encoded != null {
		return encoded
	}
	return beyond
}

func cut[T string | []byte](encoded T) T { return encoded[:min(len(encoded), MaxIndexed)] }

func (t Type) isNull(text string) bool { return !t.isText && text == partname.Default }

func appendInteger(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63)
}

func encodeText(dst []byte, text string) ([]byte, bool) { return append(dst, text...), true }

func encodeInteger(dst []byte, text string) ([]byte, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return appendInteger(dst, n), err == nil
}

func encodeBoolean(dst []byte, text string) ([]byte, bool) {
	text = strings.ToLower(text)
	return append(dst, text...), text == "false" || text == "true"
}

// encodeTime reads a wall-clock date or time; the server's time zone plays no part.
func encodeTime(dst []byte, text string) ([]byte, bool) {
	layout := "2006-1-2"
	if strings.ContainsAny(text, " T") {
		layout, text = "2006-1-2 15:4:5", strings.Replace(text, "T", " ", 1)
	}
	moment, err := time.Parse(layout, text)
	return appendInteger(appendInteger(dst, moment.Unix()), int64(moment.Nanosecond())), err == nil
}

func encodeFloat(dst []byte, text string, bits int) ([]byte, bool) {
	number, err := strconv.ParseFloat(text, bits)
	magnitude := int64(math.Float64bits(math.Abs(number)))
	if number < 0 {
		magnitude = -magnitude
	}
	return appendInteger(dst, magnitude), err == nil
}

// encodeDecimal writes the sign, the order of magnitude and the digits, the last two inverted if negative.
func encodeDecimal(dst []byte, text string) ([]byte, bool) {
	const maxLength = 256 // Hive's decimals have 38 digits, and parsing takes quadratic time.
	if len(text) > maxLength {
		return dst, false
	}
	number, err := decimal.NewFromString(text)
	if err != nil || number.IsZero() {
		return append(dst, '1'), err == nil
	}
	digits := number.Abs().Coefficient().String()
	magnitude := append(appendInteger(nil, int64(len(digits))+int64(number.Exponent())), strings.TrimRight(digits, "0")+"\x00"...)
	if number.IsPositive() {
		return append(append(dst, '2'), magnitude...), true
	}
	for i := range magnitude {
		magnitude[i] = ^magnitude[i]
	}
	return append(append(dst, '0'), magnitude...), true
}
