package filter

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxPatternLength limits the bytes in a pattern.
	MaxPatternLength = 4 << 20
	// MaxWildcards limits those in a pattern. At worst, each is tried at each character of a text.
	MaxWildcards = 1000
)

// A glob is a pattern with these bytes for what is special in it. UTF-8 has no use for them.
const anyRun, anyCharacter, alternative = "\xff", "\xfe", "\xfd"

// Dialect is a spelling of wildcards. Every other character stands for itself.
type Dialect struct {
	toGlob     *strings.Replacer
	ignoreCase string // a prefix that switches case off, if the dialect has one
}

var (
	// DotStar is the LIKE of Hive 2 and 3. It looks like a regular expression, but only "." and ".*"
	// are special; Spark relies on that, as it does not escape what users type.
	DotStar = Dialect{strings.NewReplacer(`\.`, `.`, `.*`, anyRun, `.`, anyCharacter), "(?i)"}
	// SQL is the LIKE of Hive 4: "%", "_" and a backslash to escape them.
	SQL = Dialect{toGlob: strings.NewReplacer(`\\`, `\`, `\%`, `%`, `\_`, `_`, `%`, anyRun, `_`, anyCharacter)}
	// Names is for listings: "*", "." and "|" between alternatives.
	Names = Dialect{toGlob: strings.NewReplacer(`\.`, `.`, `*`, anyRun, `.`, anyCharacter, `|`, alternative)}
)

// Pattern matches whole texts. It is no regular expression, as one of those takes kilobytes and a filter may have 50,000.
type Pattern struct {
	globs      []string
	exact      map[string]bool // those of several alternatives that have no wildcard
	ignoreCase bool
}

// Compile returns the pattern that text spells in this dialect.
func (d Dialect) Compile(text string) (*Pattern, error) {
	if len(text) > MaxPatternLength {
		return nil, fmt.Errorf("the pattern %.100q is longer than %d bytes", text, MaxPatternLength)
	}
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("the pattern %.100q is not UTF-8", text)
	}
	p := &Pattern{}
	if rest, found := strings.CutPrefix(text, d.ignoreCase); found && d.ignoreCase != "" {
		p.ignoreCase, text = true, foldCase(rest)
	}
	globs := d.toGlob.Replace(text)
	if wildcards(globs) > MaxWildcards {
		return nil, fmt.Errorf("the pattern %.100q has more than %d wildcards", text, MaxWildcards)
	}
	if strings.Contains(globs, alternative) {
		p.exact = map[string]bool{}
	}
	for glob := range strings.SplitSeq(globs, alternative) {
		if p.exact != nil && wildcards(glob) == 0 {
			p.exact[glob] = true
		} else {
			p.globs = append(p.globs, glob)
		}
	}
	return p, nil
}

func wildcards(glob string) int {
	return strings.Count(glob, anyRun) + strings.Count(glob, anyCharacter)
}

// foldCase gives one spelling to all texts that strings.EqualFold holds to be equal.
func foldCase(text string) string {
	return strings.Map(func(c rune) rune {
		for unicode.SimpleFold(c) > c { // It goes round the cases of a letter in ascending order.
			c = unicode.SimpleFold(c)
		}
		return c
	}, text)
}

// Match reports whether all of text matches.
func (p *Pattern) Match(text string) bool { return p.match(text, nil) }

func (p *Pattern) match(text string, stop stop) bool {
	if stop.happened() {
		return false
	}
	if p.ignoreCase {
		text = foldCase(text)
	}
	for _, glob := range p.globs {
		if len(glob) <= len(text)+MaxWildcards && matchGlob(glob, text, stop) {
			return true
		}
	}
	return p.exact[text]
}

// Prefix returns a text that every match starts with. It has no NUL, which PostgreSQL would refuse.
func (p *Pattern) Prefix() string {
	if p.ignoreCase || p.exact != nil {
		return ""
	}
	prefix := p.globs[0]
	for _, stop := range []string{anyRun, anyCharacter, "\x00"} {
		prefix, _, _ = strings.Cut(prefix, stop)
	}
	return prefix
}

// matchGlob takes each part between two runs where it first occurs, which leaves the most text for the others.
func matchGlob(glob, text string, stop stop) bool {
	part, glob, more := strings.Cut(glob, anyRun)
	text, found := cutLeading(text, part)
	if !more {
		return found && text == ""
	}
	for found {
		if part, glob, more = strings.Cut(glob, anyRun); !more {
			return endsWith(text, part)
		}
		text, found = cutThrough(text, part, stop)
	}
	return false
}

// cutLeading returns what follows part, if text starts with it.
func cutLeading(text, part string) (rest string, found bool) {
	for {
		plain, after, hasWildcard := strings.Cut(part, anyCharacter)
		if text, found = strings.CutPrefix(text, plain); !found || !hasWildcard {
			return text, found
		}
		_, size := utf8.DecodeRuneInString(text)
		if size == 0 {
			return "", false
		}
		text, part = text[size:], after
	}
}

// cutThrough returns what follows the first occurrence of part.
func cutThrough(text, part string, stop stop) (rest string, found bool) {
	plain, _, _ := strings.Cut(part, anyCharacter)
	for len(text) >= len(part) && !stop.happened() {
		start := strings.Index(text, plain)
		if start < 0 {
			break
		}
		if rest, found = cutLeading(text[start:], part); found {
			return rest, true
		}
		_, size := utf8.DecodeRuneInString(text[start:])
		text = text[start+size:]
	}
	return "", false
}

func endsWith(text, part string) bool {
	start := len(text)
	for range part { // A wildcard's byte counts as a character.
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	_, found := cutLeading(text[start:], part)
	return found
}
