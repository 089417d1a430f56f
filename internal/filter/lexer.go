package filter

import (
	"fmt"
	"regexp"
	"strings"
)

type tokenKind int

const (
	end     tokenKind = iota
	invalid           // text says what is wrong
	word              // a key or a keyword
	quotedKey
	literal
	symbol
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// bareTime stops at the first digit of a fraction. A regular expression is slow on megabytes.
var bareTime = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?( \d\d?:\d\d:\d\d(\.\d)?)?`)

// scan returns the token at or after offset, and the offset behind it.
func scan(source string, offset int) (token, int) {
	rest := strings.TrimLeft(source[offset:], " \t\r\n")
	offset = len(source) - len(rest)
	kind, text, length := end, "", 0
	switch {
	case rest == "":
	case rest[0] == '"' || rest[0] == '\'':
		kind, text, length = scanString(rest)
	case rest[0] == '`':
		kind, text, length = scanQuotedKey(rest)
	case rest[0] == '-' || isWordCharacter(rune(rest[0])):
		kind, text, length = scanBare(rest)
	case strings.IndexByte("(),", rest[0]) >= 0:
		kind, text, length = symbol, rest[:1], 1
	default:
		length = max(1, len(rest)-len(strings.TrimLeft(rest, "<>=!")))
		kind, text = symbol, rest[:length]
	}
	return token{kind, text, offset}, offset + length
}

// scanString keeps backslashes, as Hive does: one only stops the next character from ending the string.
func scanString(rest string) (tokenKind, string, int) {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return literal, rest[1:i], i + 1
		}
	}
	return invalid, "the string is not closed", len(rest)
}

func scanQuotedKey(rest string) (tokenKind, string, int) {
	for i := 1; i < len(rest); i++ {
		if strings.HasPrefix(rest[i:], "``") {
			i++
		} else if rest[i] == '`' {
			return quotedKey, strings.ReplaceAll(rest[1:i], "``", "`"), i + 1
		}
	}
	return invalid, "the backtick is not closed", len(rest)
}

// scanBare reads a word, an integer, a date or a timestamp.
func scanBare(rest string) (tokenKind, string, int) {
	text := rest[:len(rest)-len(strings.TrimLeftFunc(rest[1:], isWordCharacter))]
	digits := strings.TrimPrefix(text, "-")
	switch {
	case len(text) == 4 && bareTime.MatchString(rest):
		if text = bareTime.FindString(rest); strings.Contains(text, ".") {
			text = rest[:len(rest)-len(strings.TrimLeft(rest[len(text):], "0123456789"))]
		}
		if _, ok := encodeTime(nil, text); !ok {
			return invalid, fmt.Sprintf("%.40s is not a date", text), len(text)
		}
		return literal, text, len(text)
	case digits != "" && strings.Trim(digits, "0123456789") == "":
		return literal, text, len(text)
	case digits != text:
		return symbol, "-", 1
	default:
		return word, text, len(text)
	}
}

func isWordCharacter(c rune) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
