package cli

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// auditedLine returns the first line that a server logs for a client whose text has new lines and escapes.
func auditedLine(t *testing.T, args ...string) string {
	p := startIn(t, t.TempDir(), args...)
	_, err := p.SetUgi(t.Context(), "ada\n\x1b[2J", nil)
	require.NoError(t, err)
	require.Error(t, p.DropTable(t.Context(), "sales", "a\"\r\n\tb", false))
	log, err := p.stop(t, syscall.SIGTERM)
	require.NoError(t, err)
	line, _, _ := strings.Cut(log, "\n")
	return line
}

func TestAClientsTextStaysInsideItsLineOfTheLog(t *testing.T) {
	t.Setenv("TZ", "Asia/Kolkata")
	columns := strings.Split(auditedLine(t), "\t")
	require.Len(t, columns, 5)
	_, err := time.Parse(time.RFC3339, columns[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"INFO", "audit", "change"}, columns[1:4])
	assert.Contains(t, columns[4], `"user": "ada\n\u001b[2J"`)
	assert.Contains(t, columns[4], `"object": "sales.a\"\r\n\tb"`)
}
