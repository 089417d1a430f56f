package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"metastore/internal/config"
	"metastore/thrift/hms"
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

// forgery ends a line, steers a terminal and turns the text around, in ASCII, in Unicode and in a stray byte.
const forgery = "\r\n\x1b[2J\x7f\u0085\u009b\u2028\u202e\x9b"

func assertOneCleanLine(t *testing.T, log string) {
	t.Helper()
	line := strings.TrimSuffix(log, "\n")
	assert.True(t, utf8.ValidString(line))
	assert.Equal(t, -1, strings.IndexFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }))
}

func TestNoPartOfALineCanForgeOrFloodTheLog(t *testing.T) {
	text := "start" + forgery + strings.Repeat("x", 1<<20) + " cause"
	for _, format := range []string{"text", "json"} {
		for part, write := range map[string]func(*zap.Logger){
			"message":  func(log *zap.Logger) { log.Warn(text) },
			"string":   func(log *zap.Logger) { log.Warn("", zap.String("location", text)) },
			"list":     func(log *zap.Logger) { log.Warn("", zap.Strings("names", []string{"a", text})) },
			"error":    func(log *zap.Logger) { log.Warn("", zap.Error(errors.New(text))) },
			"stringer": func(log *zap.Logger) { log.Warn("", zap.Stringer("s", bytes.NewBufferString(text))) },
			"context":  func(log *zap.Logger) { log.With(zap.String("user", text)).Warn("") },
		} {
			t.Run(format+" "+part, func(t *testing.T) {
				var out bytes.Buffer
				encoder := newEncoder(config.Of(map[string]string{config.LogFormat.Name: format}))
				write(zap.New(cleanCore{zapcore.NewCore(encoder, zapcore.AddSync(&out), zap.InfoLevel)}))
				require.Less(t, out.Len(), maxLoggedText+500)
				assertOneCleanLine(t, out.String())
				assert.Regexp(t, `start.*x\.\.\.x+ cause`, out.String())
			})
		}
	}
}

func TestALocationAndAnErrorStayInsideTheirLines(t *testing.T) {
	dir := t.TempDir()
	p := startIn(t, dir, "--verbose")
	location := dir + "/warehouse/a\u009b2J\u2028b"
	for _, name := range []string{"t", "sharer"} {
		storage := &hms.StorageDescriptor{Location: &location, Cols: []*hms.FieldSchema{}, SerdeInfo: &hms.SerDeInfo{}}
		require.NoError(t, p.CreateTable(t.Context(), &hms.Table{DbName: "default", TableName: name, Sd: storage}))
	}
	require.NoError(t, p.DropTable(t.Context(), "default", "t", true))
	require.Error(t, p.DropTable(t.Context(), "default", "a"+forgery+"b", true))
	log, err := p.stop(t, syscall.SIGTERM)
	require.NoError(t, err)
	assert.Contains(t, log, "/warehouse/a\ufffd2J\ufffdb")
	for line := range strings.Lines(log) {
		assertOneCleanLine(t, line)
		assert.Regexp(t, `^\d{4}-\d\d-\d\dT`, line)
	}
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
