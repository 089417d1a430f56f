package catalog

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// statisticsKind is the id of the member that is set in the union ColumnStatisticsData.
type statisticsKind uint8

const (
	booleanKind statisticsKind = iota + 1
	longKind
	doubleKind
	stringKind
	binaryKind
	decimalKind
	dateKind
	timestampKind
)

// figures are the statistics of a column in one form for all kinds. Those that a kind lacks are zero.
type figures struct {
	kind statisticsKind
	// low and high are absent where a column has only nulls. A negative count is unknown.
	low, high                      number
	nulls, trues, falses, distinct int64
	maxLength                      int64
	averageLength                  float64
	// sketch is that of the distinct values, or nil.
	sketch []byte
}

// storedFigures are figures as they were read from a stored column.
type storedFigures struct {
	figures
	colType   []byte
	sketchEnd int // in the column
}

// Sizes in Thrift's binary protocol.
const (
	fieldHeader  = 3
	stringHeader = fieldHeader + 4
	numberField  = fieldHeader + 8
)

// Field ids that the kinds have in common. The first two hold the bounds, or what a kind has in their place.
const (
	firstField = iota + 1
	secondField
	nullsField
	distinctField
	histogramField = 6
)

func cutString(field []byte) (value, rest []byte) {
	end := stringHeader + int(binary.BigEndian.Uint32(field[fieldHeader:]))
	return field[stringHeader:end], field[end:]
}

func figuresOf(column store.Column) (f storedFigures) {
	f.read(column)
	return f
}

// read takes the bytes as they are, as an aggregate would spend nearly all its time on decoding them.
// A stored column has its name, its type and exactly one kind of data, in that order.
func (f *storedFigures) read(column store.Column) {
	_, rest := cutString(column)
	*f = storedFigures{}
	f.colType, rest = cutString(rest)
	f.kind, rest = statisticsKind(rest[2*fieldHeader-1]), rest[2*fieldHeader:]
	for rest[0] != thrift.STOP {
		switch id := rest[fieldHeader-1]; thrift.TType(rest[0]) {
		case thrift.STRING:
			var value []byte
			if value, rest = cutString(rest); id != histogramField {
				f.sketch, f.sketchEnd = value, len(column)-len(rest)
			}
		case thrift.STRUCT:
			rest = f.readBound(id, rest[fieldHeader:])
		default:
			f.set(id, int64(binary.BigEndian.Uint64(rest[fieldHeader:])))
			rest = rest[numberField:]
		}
	}
}

func (f *figures) bound(id byte) *number {
	if id == firstField {
		return &f.low
	}
	return &f.high
}

// readBound reads a Date, a Timestamp or a Decimal.
func (f *figures) readBound(id byte, fields []byte) (rest []byte) {
	if f.kind != decimalKind {
		*f.bound(id) = wholeNumber(int64(binary.BigEndian.Uint64(fields[fieldHeader:])))
		return fields[numberField+1:]
	}
	unscaled, rest := cutString(fields)
	*f.bound(id) = decimalNumber(unscaled, int16(binary.BigEndian.Uint16(rest[fieldHeader:])))
	return rest[fieldHeader+2+1:]
}

// set takes an integer, or the bits of a double.
func (f *figures) set(id byte, value int64) {
	switch {
	case id == nullsField:
		f.nulls = value
	case id == distinctField:
		f.distinct = value
	case f.kind == longKind:
		*f.bound(id) = wholeNumber(value)
	case f.kind == doubleKind:
		*f.bound(id) = realNumber(math.Float64frombits(uint64(value)))
	case f.kind == booleanKind && id == firstField:
		f.trues = value
	case f.kind == booleanKind:
		f.falses = value
	case id == firstField:
		f.maxLength = value
	default:
		f.averageLength = math.Float64frombits(uint64(value))
	}
}

func withoutSketch(column store.Column) store.Column {
	f := figuresOf(column)
	if f.sketch == nil {
		return column
	}
	return slices.Concat(column[:f.sketchEnd-len(f.sketch)-stringHeader], column[f.sketchEnd:])
}

func bounds[T any](f figures, convert func(number) T) (low, high *T) {
	if f.low.form != absent {
		low = new(convert(f.low))
	}
	if f.high.form != absent {
		high = new(convert(f.high))
	}
	return low, high
}

// data returns the figures as clients get them.
func (f figures) data() *hms.ColumnStatisticsData {
	var d hms.ColumnStatisticsData
	switch f.kind {
	case booleanKind:
		d.BooleanStats = &hms.BooleanColumnStatsData{NumNulls: f.nulls, NumTrues: f.trues, NumFalses: f.falses, BitVectors: f.sketch}
	case stringKind:
		d.StringStats = &hms.StringColumnStatsData{NumNulls: f.nulls, NumDVs: f.distinct, MaxColLen: f.maxLength, AvgColLen: f.averageLength, BitVectors: f.sketch}
	case binaryKind:
		d.BinaryStats = &hms.BinaryColumnStatsData{NumNulls: f.nulls, MaxColLen: f.maxLength, AvgColLen: f.averageLength, BitVectors: f.sketch}
	case longKind:
		low, high := bounds(f, func(n number) int64 { return n.order })
		d.LongStats = &hms.LongColumnStatsData{LowValue: low, HighValue: high, NumNulls: f.nulls, NumDVs: f.distinct, BitVectors: f.sketch}
	case doubleKind:
		low, high := bounds(f, number.real)
		d.DoubleStats = &hms.DoubleColumnStatsData{LowValue: low, HighValue: high, NumNulls: f.nulls, NumDVs: f.distinct, BitVectors: f.sketch}
	case decimalKind:
		low, high := bounds(f, number.decimal)
		d.DecimalStats = &hms.DecimalColumnStatsData{LowValue: low, HighValue: high, NumNulls: f.nulls, NumDVs: f.distinct, BitVectors: f.sketch}
	case dateKind:
		low, high := bounds(f, func(n number) hms.Date { return hms.Date{DaysSinceEpoch: n.order} })
		d.DateStats = &hms.DateColumnStatsData{LowValue: low, HighValue: high, NumNulls: f.nulls, NumDVs: f.distinct, BitVectors: f.sketch}
	case timestampKind:
		low, high := bounds(f, func(n number) hms.Timestamp { return hms.Timestamp{SecondsSinceEpoch: n.order} })
		d.TimestampStats = &hms.TimestampColumnStatsData{LowValue: low, HighValue: high, NumNulls: f.nulls, NumDVs: f.distinct, BitVectors: f.sketch}
	}
	return &d
}
