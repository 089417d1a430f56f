package cli

import (
	"io"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"metastore/internal/config"
)

func newLogger(out io.Writer, verbose bool, settings config.Values) *zap.Logger {
	level := zap.InfoLevel
	if verbose {
		level = zap.DebugLevel
	}
	writer := newImpatientWriter(out, newEncoder(settings))
	return zap.New(cleanCore{zapcore.NewCore(writer.encoder, zapcore.Lock(zapcore.AddSync(writer)), level)})
}

func newEncoder(settings config.Values) zapcore.Encoder {
	format := zap.NewDevelopmentEncoderConfig()
	format.TimeKey, format.LevelKey, format.NameKey, format.MessageKey = "time", "level", "logger", "message"
	format.EncodeTime = zapcore.TimeEncoderOfLayout("2006-01-02T15:04:05.000Z07:00") // RFC 3339
	if settings.Get(config.LogFormat) == "json" {
		format.EncodeDuration = zapcore.SecondsDurationEncoder
		return zapcore.NewJSONEncoder(format)
	}
	return zapcore.NewConsoleEncoder(format)
}

// maxLoggedText is how many bytes of one text reach the log. An error that names two of the longest locations fits.
const maxLoggedText = 20 << 10

// cleanCore keeps what clients and stores wrote from forging or flooding lines, in whichever field or error it arrives.
type cleanCore struct{ zapcore.Core }

func (c cleanCore) With(fields []zap.Field) zapcore.Core {
	return cleanCore{c.Core.With(cleanFields(fields))}
}

func (c cleanCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !c.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, c)
}

func (c cleanCore) Write(entry zapcore.Entry, fields []zap.Field) error {
	entry.Message = cleanText(entry.Message, unicode.IsGraphic) // In the text format, nothing escapes a message.
	return c.Core.Write(entry, cleanFields(fields))
}

func cleanFields(fields []zap.Field) []zap.Field {
	cleaned := make([]zap.Field, 0, len(fields))
	for _, field := range fields {
		if field.Type == zapcore.StringType { // Most are, and need no map.
			cleaned = append(cleaned, zap.String(field.Key, cleanText(field.String, safeInField)))
			continue
		}
		plain := zapcore.NewMapObjectEncoder()
		field.AddTo(plain)
		if value, found := plain.Fields[field.Key]; found { // A nil error is not.
			cleaned = append(cleaned, zap.Any(field.Key, cleanValue(value)))
		}
	}
	return cleaned
}

func cleanValue(value any) any {
	switch value := value.(type) {
	case string:
		return cleanText(value, safeInField)
	case []any:
		for i := range value {
			value[i] = cleanValue(value[i])
		}
	}
	return value
}

// safeInField relies on the encoder, which escapes ASCII's control characters but not the others that end a line or steer a terminal.
func safeInField(r rune) bool { return r < ' ' || unicode.IsGraphic(r) }

// cleanText replaces unsafe characters, and cuts the middle out of a long text, as an error ends with its cause.
func cleanText(text string, safe func(rune) bool) string {
	if len(text) > maxLoggedText {
		text = text[:maxLoggedText/2] + "..." + text[len(text)-maxLoggedText/2:]
	}
	return strings.Map(func(r rune) rune {
		if safe(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// logPatience is how long a line waits for whoever reads the log.
const logPatience = time.Second

// impatientWriter keeps a reader that has stalled from holding up every call that logs. Its calls must not overlap.
type impatientWriter struct {
	encoder  zapcore.Encoder
	lines    chan []byte
	written  chan struct{}
	patience *time.Timer
	overdue  bool // the last line was not written in time
	lost     int
}

// newImpatientWriter starts a goroutine that lasts as long as the process.
func newImpatientWriter(out io.Writer, encoder zapcore.Encoder) *impatientWriter {
	w := &impatientWriter{encoder: encoder, lines: make(chan []byte, 1), written: make(chan struct{}, 1), patience: time.NewTimer(logPatience)}
	go func() {
		for line := range w.lines {
			_, _ = out.Write(line) // There is nowhere to report a failure.
			w.written <- struct{}{}
		}
	}()
	return w
}

func (w *impatientWriter) Write(line []byte) (int, error) {
	if w.stalled() {
		w.lost++
		return len(line), nil
	}
	w.lines <- append(w.takeLosses(), line...)
	w.patience.Reset(logPatience)
	select {
	case <-w.written:
	case <-w.patience.C:
		w.overdue = true
	}
	return len(line), nil
}

func (w *impatientWriter) stalled() bool {
	select {
	case <-w.written:
		w.overdue = false
	default:
	}
	return w.overdue
}

// takeLosses returns a line that counts those that were lost, if any were.
func (w *impatientWriter) takeLosses() []byte {
	if w.lost == 0 {
		return nil
	}
	entry := zapcore.Entry{Level: zap.WarnLevel, Time: time.Now(), Message: "lines were lost while nothing read the log"}
	line, _ := w.encoder.EncodeEntry(entry, []zap.Field{zap.Int("count", w.lost)}) // A number cannot fail to be encoded.
	w.lost = 0
	return line.Bytes()
}
