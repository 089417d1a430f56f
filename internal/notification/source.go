package notification

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// source is the event that a message is made from. It keeps the first error, and goes on with empty objects.
type source struct {
	store.Event
	renderer *Renderer
	err      error
}

func (s *source) check(err error) { s.err = cmp.Or(s.err, err) }

func decode[T any, P wire.Struct[T]](s *source, encoded []byte) *T {
	object, err := wire.Decode[T, P](encoded)
	s.check(err)
	return object
}

// embedded is an object in Thrift's JSON, which a message holds as a string.
type embedded string

func (s *source) translate(encoded []byte, bytesDepth int) embedded {
	r := s.renderer
	var err error
	r.object, err = appendObject(r.object[:0], encoded, bytesDepth)
	s.check(err)
	return embedded(r.object)
}

func (s *source) before() embedded { return s.translate(s.Change.Before, onlyText) }

func (s *source) after() embedded { return s.translate(s.Change.After, onlyText) }

func (s *source) embed(object thrift.TStruct) embedded {
	if s.err != nil { // The object may lack parts that its writer counts on.
		return ""
	}
	r := s.renderer
	var err error
	r.encoded, err = wire.Append(r.encoded[:0], object)
	s.check(err)
	return s.translate(r.encoded, onlyText)
}

func embedAll[T thrift.TStruct](s *source, objects []T) []embedded {
	texts := make([]embedded, len(objects))
	for i, object := range objects {
		texts[i] = s.embed(object)
	}
	return texts
}

// table returns a table, and the same embedded.
func (s *source) table(encoded []byte) (*store.Table, embedded) {
	r := s.renderer
	if r.table == nil || !bytes.Equal(r.table.Encoded, encoded) {
		r.table = &store.Table{Table: decode[hms.Table](s, encoded), Encoded: encoded}
		r.tableJSON = s.translate(encoded, onlyText)
	}
	return r.table, r.tableJSON
}

func (s *source) partitions(snapshot *records.Partitions) []*store.Partition {
	t, _ := s.table(s.Change.After)
	partitions, err := store.Restore(t, snapshot)
	s.check(err)
	return partitions
}

// only returns the item of a list that the event's type has exactly one of.
func only[T any](s *source, items []T, otherwise T) T {
	if len(items) != 1 {
		s.check(errors.New("its record lacks a part, or has it twice"))
		return otherwise
	}
	return items[0]
}

func (s *source) partition(snapshot *records.Partitions) *store.Partition {
	return only(s, s.partitions(snapshot), &store.Partition{Partition: &hms.Partition{}})
}

func (s *source) statistics() *hms.ColumnStatistics {
	statistics := decode[hms.ColumnStatistics](s, only(s, s.Change.Statistics, nil))
	statistics.StatsDesc = cmp.Or(statistics.StatsDesc, &hms.ColumnStatisticsDesc{})
	return statistics
}

func (s *source) embeddedStatistics() embedded {
	return s.translate(only(s, s.Change.Statistics, nil), figuresDepth)
}

func (s *source) insertion() *records.Insertion {
	return only(s, s.Change.Insertions, &records.Insertion{})
}

func (s *source) txn() int64 { return only(s, s.Change.TxnIds, 0) }

// keyValues returns a partition's values as a JSON object in the order of the keys, from which readers make its name.
func (s *source) keyValues(values []string) json.RawMessage {
	t, _ := s.table(s.Change.After)
	object := []byte{'{'}
	for i := range min(len(values), len(t.PartitionKeys)) {
		if i > 0 {
			object = append(object, ',')
		}
		object = appendQuoted(append(appendQuoted(object, t.PartitionKeys[i].Name), ':'), values[i])
	}
	return append(object, '}')
}

func (s *source) allKeyValues(partitions []*store.Partition) []json.RawMessage {
	objects := make([]json.RawMessage, len(partitions))
	for i, p := range partitions {
		objects[i] = s.keyValues(p.Values)
	}
	return objects
}
