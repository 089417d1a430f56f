package cli

import (
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"metastore/internal/config"
)

func newLogger(out io.Writer, verbose bool, settings config.Values) *zap.Logger {
	level := zap.InfoLevel
	if verbose {
		level = zap.DebugLevel
	}
	writer := &impatientWriter{out: out, encoder: newEncoder(settings)}
	return zap.New(zapcore.NewCore(writer.encoder, zapcore.Lock(zapcore.AddSync(writer)), level))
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

// logPatience is how long a line waits for whoever reads the log.
const logPatience = time.Second

// impatientWriter keeps a reader that has stalled from holding up every call that logs. Its calls must not overlap.
type impatientWriter struct {
	out     io.Writer
	encoder zapcore.Encoder
	writing chan struct{} // closed once the last line is written
	lost    int
}

func (w *impatientWriter) Write(line []byte) (int, error) {
	if w.stalled() {
		w.lost++
		return len(line), nil
	}
	text, written := append(w.takeLosses(), line...), make(chan struct{})
	w.writing = written
	go func() {
		defer close(written)
		_, _ = w.out.Write(text) // There is nowhere to report a failure.
	}()
	select {
	case <-written:
	case <-time.After(logPatience):
	}
	return len(line), nil
}

func (w *impatientWriter) stalled() bool {
	select {
	case <-w.writing:
		return false
	default:
		return w.writing != nil
	}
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
