// Package notification renders stored events as the JSON messages of Hive's notification log.
//
// A message has the fields of Hive 2.3, 3 and 4 together, as each of their readers passes over
// those that it does not know. Which events exist belongs to package catalog.
package notification

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Renderer renders the events of one reply. The zero value gives plain JSON.
type Renderer struct {
	Gzip bool

	// These buffers serve one event after another.
	encoded, object, text []byte
	compressor            *gzip.Writer
	// The events of a batch share their table, so the last one is kept.
	table     *store.Table
	tableJSON embedded
}

// Render returns an event as clients get it.
func (r *Renderer) Render(event store.Event) (*hms.NotificationEvent, error) {
	message, err := r.message(event)
	format := "json-0.2"
	if r.Gzip && err == nil {
		format = "gzip(json-2.0)"
		message, err = r.compress(message)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot render event %d of type %s: %w", event.ID, event.Type, err)
	}
	return &hms.NotificationEvent{
		EventId: event.ID, EventTime: int32(event.Time), EventType: event.Type, Message: string(message), MessageFormat: &format,
		CatName: wire.UnlessZero(event.Name.Catalog), DbName: wire.UnlessZero(event.Name.Database), TableName: wire.UnlessZero(event.Name.Table),
	}, nil
}

func (r *Renderer) message(event store.Event) ([]byte, error) {
	describe, known := messages[event.Type]
	if !known {
		return nil, errors.New("this version does not know the type")
	}
	s := &source{Event: event, renderer: r}
	// Readers insist on the first two. They are empty in Hive too, unless it is told its URI and principal.
	message := fields{"server": "", "servicePrincipal": "", "timestamp": event.Time}
	maps.Copy(message, describe(s))
	if s.err != nil {
		return nil, s.err
	}
	var err error
	if r.text, err = message.append(r.text[:0]); !utf8.Valid(r.text) {
		return bytes.ToValidUTF8(r.text, []byte("\ufffd")), err
	}
	return r.text, err
}

// append writes the fields in the order of their names.
func (f fields) append(dst []byte) (_ []byte, err error) {
	dst = append(dst, '{')
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if dst, err = appendField(append(appendQuoted(separated(dst), name), ':'), f[name]); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

// appendField quotes the objects itself. They are most of a message, and the library takes several times as long.
func appendField(dst []byte, value any) ([]byte, error) {
	switch value := value.(type) {
	case embedded:
		return appendQuoted(dst, value), nil
	case []embedded:
		dst = append(dst, '[')
		for _, object := range value {
			dst = appendQuoted(separated(dst), object)
		}
		return append(dst, ']'), nil
	default:
		text, err := json.Marshal(value)
		return append(dst, text...), err
	}
}

func (r *Renderer) compress(message []byte) ([]byte, error) {
	if r.compressor == nil {
		r.compressor, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // It fails on a bad level only.
	}
	var compressed bytes.Buffer
	r.compressor.Reset(&compressed)
	_, err := r.compressor.Write(message)
	err = errors.Join(err, r.compressor.Close())
	return base64.StdEncoding.AppendEncode(nil, compressed.Bytes()), err
}
