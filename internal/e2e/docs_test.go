package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matchesIn returns what the pattern's group matches in the repository's files that fit a glob.
func matchesIn(t *testing.T, glob, pattern string) map[string]bool {
	files, err := filepath.Glob("../../" + glob)
	require.NoError(t, err)
	found, expression := map[string]bool{}, regexp.MustCompile(pattern)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range expression.FindAllSubmatch(text, -1) {
			found[string(match[1])] = true
		}
	}
	require.NotEmpty(t, found, glob)
	return found
}

func TestEveryTestThatThePageOfKnownFaultsNamesExists(t *testing.T) {
	tests, checks := matchesIn(t, "internal/*/*_test.go", `\nfunc (\w+)\(`), matchesIn(t, "test/all", `\n(check_\w+)\(`)
	for name := range matchesIn(t, "docs/known-faults.md", "`((?:Test|Benchmark)\\w+|check_\\w+)`") {
		assert.True(t, tests[name] || checks[name], name)
	}
}
