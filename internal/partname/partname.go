// Package partname converts between a partition's values and its name, such as "day=1/page=%2Fa".
package partname

import (
	"encoding/hex"
	"strings"
)

// Default stands in a name for a value that is null or empty.
const Default = "__HIVE_DEFAULT_PARTITION__"

// Make returns the name for the values of the first keys.
func Make(keys, values []string) string {
	name := make([]byte, 0, 64)
	for i, value := range values {
		if i > 0 {
			name = append(name, '/')
		}
		if value == "" {
			value = Default
		}
		name = appendEscaped(append(appendEscaped(name, keys[i]), '='), value)
	}
	return string(name)
}

// isEscaped has the bytes that are, apart from those below a space.
var isEscaped = [256]bool{
	'"': true, '#': true, '%': true, '\'': true, '*': true, '/': true, ':': true, '=': true,
	'?': true, '\\': true, '{': true, '[': true, ']': true, '^': true, 0x7f: true,
}

func appendEscaped(dst []byte, text string) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(text) {
		if c := text[i]; c < ' ' || isEscaped[c] {
			dst = append(dst, '%', digits[c>>4], digits[c&0xf])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// unescape leaves a malformed % sequence as it is, which no URL decoder does.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(plain, []byte(text[i+1:i+3])); err == nil {
				plain, i = decoded, i+2
				continue
			}
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// AppendValues appends the values of a name that Make returned.
func AppendValues(values []string, name string) []string {
	hasEscapes := strings.IndexByte(name, '%') >= 0
	for more := true; more; {
		part := name
		end := strings.IndexByte(name, '/') // Filters call this for each name, and Cut is much slower.
		if more = end >= 0; more {
			part, name = name[:end], name[end+1:]
		}
		value := ""
		if equals := strings.IndexByte(part, '='); equals >= 0 {
			value = part[equals+1:]
		}
		if hasEscapes {
			value = unescape(value)
		}
		values = append(values, value)
	}
	return values
}

// Parse returns the keys and values of a client's name. Parts that are not key=value are passed over.
func Parse(name string) (keys, values []string) {
	values = []string{}
	for part := range strings.SplitSeq(name, "/") {
		if key, value, _ := strings.Cut(part, "="); key != "" && value != "" {
			keys, values = append(keys, unescape(key)), append(values, unescape(value))
		}
	}
	return keys, values
}
