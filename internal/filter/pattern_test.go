package filter_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
)

// dialects holds what turns the quoted pattern of each into a regular expression.
var dialects = []struct {
	filter.Dialect
	toRegexp *strings.Replacer
}{
	{filter.DotStar, strings.NewReplacer(`\\\.`, `\.`, `\.\*`, `.*`, `\.`, `.`)},
	{filter.SQL, strings.NewReplacer(`\\\\`, `\\`, `\\%`, `%`, `\\_`, `_`, `%`, `.*`, `_`, `.`)},
	{filter.Names, strings.NewReplacer(`\\\.`, `\.`, `\*`, `.*`, `\.`, `.`, `\|`, `|`)},
}

// checkPattern returns in how many dialects the text matches.
func checkPattern(t *testing.T, source, text string) (matches int) {
	for _, dialect := range dialects {
		pattern, err := dialect.Compile(source)
		require.Equal(t, utf8.ValidString(source), err == nil)
		if err != nil {
			continue
		}
		got := pattern.Match(text)
		if got {
			matches++
			require.True(t, strings.HasPrefix(text, pattern.Prefix()), "%q on %q", source, text)
		}
		flags, rest := "(?s)", source
		if dialect.Dialect == filter.DotStar && strings.HasPrefix(source, "(?i)") {
			flags, rest = "(?si)", source[len("(?i)"):]
		}
		want := regexp.MustCompile(flags + "^(?:" + dialect.toRegexp.Replace(regexp.QuoteMeta(rest)) + ")$").MatchString(text)
		require.True(t, got == want || !utf8.ValidString(text), "%q on %q gives %v", source, text, got)
	}
	return matches
}

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(parts ...string) (text string) {
		for range random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	matches := 0
	for range 4000 {
		source := []string{"", "(?i)"}[random.IntN(2)] + text("a", "a", "é", "k", ".", ".*", "*", "%", "%", "_", `\`, "|")
		matches += checkPattern(t, source, text("a", "a", "a", "é", "É", "\u212a", ".", `\`))
	}
	assert.Greater(t, matches, 200)
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?i)a.*É.\..*`, "Axé😀.")
	f.Add(`%a_b%\%_`, "aaébc%d")
	f.Add(`t1|*.b*c|t\.2`, "abbc")
	f.Fuzz(func(t *testing.T, source, text string) {
		if len(source) <= filter.MaxWildcards {
			checkPattern(t, source, text)
		}
	})
}

func TestPatternsAreAcceptedUpToTheirLimits(t *testing.T) {
	for cause, source := range map[string]string{
		"is longer than 4194304 bytes": strings.Repeat("a", filter.MaxPatternLength),
		"has more than 1000 wildcards": strings.Repeat("a*|.", filter.MaxWildcards/2),
	} {
		_, err := filter.Names.Compile(source)
		assert.NoError(t, err, cause)
		_, err = filter.Names.Compile(source + "*")
		assert.ErrorContains(t, err, cause)
	}
}

func TestAPrefixEndsBeforeANUL(t *testing.T) {
	pattern, err := filter.Names.Compile("a\x00b*")
	require.NoError(t, err)
	assert.Equal(t, "a", pattern.Prefix())
}
