package config

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/settings.md")

func TestTheReferencePageIsCurrent(t *testing.T) {
	const page = "../../docs/settings.md"
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(Reference()), 0o644))
	}
	got, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Equal(t, Reference(), string(got), "run: go test ./internal/config -run Reference -update")
}

func TestEverySettingIsDeclaredOnceWithAUsageAndAValidDefault(t *testing.T) {
	for _, s := range all {
		assert.NotEmpty(t, s.Usage, s.Name)
		for _, name := range s.spellings() {
			assert.Same(t, s, Find(name), name)
		}
		if s.Default != "" {
			assert.NoError(t, s.accept(s.Name, s.Default))
		}
	}
}
