package store

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"sort"

	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// Column is the statistics of one column, as an encoded ColumnStatisticsObj. Most calls pass it on as it is.
type Column []byte

// EncodeColumn returns the stored form of a column's statistics.
func EncodeColumn(column *hms.ColumnStatisticsObj) (Column, error) {
	return wire.Encode(column)
}

// Name returns the column's name, which is the first field.
func (c Column) Name() []byte {
	const header = 3
	return c[header+4:][:binary.BigEndian.Uint32(c[header:])]
}

// Among yields the columns with these names, which must be in order, each with the position of its name.
func (s *Statistics) Among(names []string) iter.Seq2[int, Column] {
	return func(yield func(int, Column) bool) {
		next := 0
		for _, column := range s.Columns {
			if next < len(names) && names[next] != string(column.Name()) && names[next] < string(column.Name()) {
				next += sort.Search(len(names)-next, func(i int) bool { return names[next+i] >= string(column.Name()) })
			}
			if next == len(names) {
				return
			}
			if names[next] == string(column.Name()) {
				if !yield(next, column) {
					return
				}
				next++
			}
		}
	}
}

// Size returns the bytes that the statistics take in their row.
func (s *Statistics) Size() int {
	size := 8 + 4
	for _, column := range s.Columns {
		size += 4 + len(column)
	}
	return size
}

// body returns the time of the analysis, the number of columns, and each column after its length.
// A Thrift list has no lengths, so a reader could not pass over a column.
func (s *Statistics) body() []byte {
	body := binary.BigEndian.AppendUint64(make([]byte, 0, s.Size()), uint64(s.LastAnalyzed))
	body = binary.BigEndian.AppendUint32(body, uint32(len(s.Columns)))
	for _, column := range s.Columns {
		body = append(binary.BigEndian.AppendUint32(body, uint32(len(column))), column...)
	}
	return body
}

var errMalformedStatistics = errors.New("a row of ms_statistics is malformed")

// setBody is the reverse of body. The columns refer to its argument.
func (s *Statistics) setBody(body []byte) error {
	if len(body) < 8+4 {
		return errMalformedStatistics
	}
	count := int(binary.BigEndian.Uint32(body[8:]))
	s.LastAnalyzed, s.Columns = int64(binary.BigEndian.Uint64(body)), make([]Column, 0, min(count, len(body)/4))
	for body = body[8+4:]; len(body) >= 4; {
		end := 4 + int(binary.BigEndian.Uint32(body))
		if end > len(body) {
			return errMalformedStatistics
		}
		s.Columns, body = append(s.Columns, slices.Clip(body[4:end])), body[end:]
	}
	if len(s.Columns) != count {
		return errMalformedStatistics
	}
	return nil
}
