package notification

import (
	"math"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"

	"metastore/internal/wire"
	"metastore/thrift/handwritten"
	"metastore/thrift/hms"
)

func libraryJSON(t *testing.T, object thrift.TStruct) string {
	memory := thrift.NewTMemoryBuffer()
	protocol := thrift.NewTJSONProtocol(memory)
	require.NoError(t, object.Write(t.Context(), protocol))
	require.NoError(t, protocol.Flush(t.Context()))
	return memory.String()
}

func translated(t *testing.T, object thrift.TStruct, bytesDepth int) string {
	encoded, err := wire.Encode(object)
	require.NoError(t, err)
	text, err := appendObject(nil, encoded, bytesDepth)
	require.NoError(t, err)
	return string(text)
}

func variedTable() *hms.Table {
	skew := &handwritten.SkewedInfo{
		SkewedColValues: [][]string{{"a", "b"}, {}},
		Locations:       []handwritten.SkewedLocation{{Values: []string{"a", "b"}, Location: "x"}, {Location: "y"}},
	}
	return &hms.Table{
		TableName: "t{", CreateTime: -5, Temporary: new(true), AccessType: new(int8(-1)), WriteId: new(int64(math.MinInt64)),
		Parameters: map[string]string{"k": "["}, Sd: &hms.StorageDescriptor{Cols: []*hms.FieldSchema{{Name: "a"}, {Name: "b"}}, SkewedInfo: skew},
	}
}

func TestObjectsAreThriftsJSON(t *testing.T) {
	require.Equal(t, libraryJSON(t, variedTable()), translated(t, variedTable(), onlyText))

	statistics := &hms.ColumnStatistics{StatsDesc: &hms.ColumnStatisticsDesc{DbName: "d"}, Engine: new("e")}
	unpadded := []byte{0xff, 0, 1}
	for _, data := range []*hms.ColumnStatisticsData{
		{DoubleStats: &hms.DoubleColumnStatsData{LowValue: new(math.Inf(-1)), HighValue: new(math.NaN()), BitVectors: unpadded}},
		{DoubleStats: &hms.DoubleColumnStatsData{LowValue: new(1e-30), HighValue: new(math.Inf(1))}},
		{DecimalStats: &hms.DecimalColumnStatsData{LowValue: &hms.Decimal{Unscaled: unpadded, Scale: -2}, Histogram: unpadded}},
	} {
		statistics.StatsObj = append(statistics.StatsObj, &hms.ColumnStatisticsObj{ColName: "c", ColType: "double", StatsData: data})
	}
	require.Equal(t, libraryJSON(t, statistics), translated(t, statistics, figuresDepth))
}

func TestObjectsAreWrittenAsJavaWritesThem(t *testing.T) {
	text := translated(t, &hms.FieldSchema{Name: "é<\u2028😀", Type: "\"\\\x01"}, onlyText)
	require.Equal(t, `{"1":{"str":"é<`+"\u2028"+`😀"},"2":{"str":"\"\\\u0001"}}`, text)
	require.Equal(t, `{"1":{"str":"AQ"},"3":{"i16":2}}`, translated(t, &hms.Decimal{Unscaled: []byte{1}, Scale: 2}, 0))
}

func TestAnObjectThatIsCutShortIsAnError(t *testing.T) {
	encoded, err := wire.Encode(variedTable())
	require.NoError(t, err)
	for size := range encoded {
		_, err := appendObject(nil, encoded[:size], onlyText)
		require.ErrorIs(t, err, errMalformed, size)
	}
}
