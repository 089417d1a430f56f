package cli

import (
	"encoding/json"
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

func TestTheLogCanBeJSON(t *testing.T) {
	var line map[string]any
	require.NoError(t, json.Unmarshal([]byte(auditedLine(t, "--hiveconf", "metastore.log.format=json")), &line))
	assert.Subset(t, line, map[string]any{"level": "INFO", "logger": "audit", "message": "change", "user": "ada\n\x1b[2J"})
	assert.Contains(t, line, "time")
}

func TestALogThatNobodyReadsDoesNotHoldUpCalls(t *testing.T) {
	p := startIn(t, t.TempDir())
	drop := func() {
		require.ErrorContains(t, p.DropTable(t.Context(), "default", strings.Repeat("t", 200), false), "not found")
	}
	for range 1000 { // far more than a pipe holds
		drop()
	}
	found := make(chan string)
	go func() {
		defer close(found)
		for line, err := "", error(nil); err == nil; line, err = p.log.ReadString('\n') {
			if strings.Contains(line, "lines were lost") {
				found <- line
				return
			}
		}
	}()
	for range 100_000 {
		select {
		case line := <-found:
			assert.Regexp(t, `"count": \d{3}`, line)
			return
		default:
			drop()
		}
	}
	t.Fatal("the log does not mention its loss")
}

func TestTheServerOutlivesTheReaderOfItsLog(t *testing.T) {
	p := startIn(t, t.TempDir())
	require.NoError(t, p.stderr.Close())
	assert.ErrorContains(t, p.DropTable(t.Context(), "default", "absent", false), "not found")
}
