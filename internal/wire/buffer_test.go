package wire

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

// partitionOf returns one whose last column has this type.
func partitionOf(kind string) *hms.Partition {
	columns := append(slices.Repeat([]*hms.FieldSchema{{Name: "column_1", Type: "bigint"}}, 23), &hms.FieldSchema{Name: "last", Type: kind})
	return &hms.Partition{
		Values: []string{"2024-01-01"}, Parameters: map[string]string{"numFiles": "1"},
		Sd: &hms.StorageDescriptor{Cols: columns, SerdeInfo: &hms.SerDeInfo{}},
	}
}

// everyType holds a value of each type that the IDL has.
func everyType() *hms.Partition {
	p := partitionOf("int")
	p.WriteId, p.Sd.Compressed, p.Sd.StoredAsSubDirectories = new(int64(math.MinInt64+1<<31+5)), true, new(false)
	p.Sd.NumBuckets = -1
	p.ColStats = &hms.ColumnStatistics{StatsDesc: &hms.ColumnStatisticsDesc{}, StatsObj: []*hms.ColumnStatisticsObj{
		{StatsData: &hms.ColumnStatisticsData{DoubleStats: &hms.DoubleColumnStatsData{LowValue: new(-0.1)}}},
		{StatsData: &hms.ColumnStatisticsData{DecimalStats: &hms.DecimalColumnStatsData{LowValue: &hms.Decimal{Unscaled: []byte{0, 255}, Scale: -2}}}},
	}}
	return p
}

func TestTheEncodingIsTheLibrarys(t *testing.T) {
	for _, size := range []int{0, 300, 5 << 20} {
		p := everyType()
		p.Values = []string{strings.Repeat("v", size)}
		want, err := thrift.NewTSerializer().Write(t.Context(), p)
		require.NoError(t, err)
		got, err := Append([]byte("before"), p)
		require.NoError(t, err)
		require.True(t, "before"+string(want) == string(got), size)
		decoded, err := Decode[hms.Partition](want)
		require.NoError(t, err)
		assert.True(t, p.Equals(decoded), size)
	}
}

func TestAnEncodingThatIsCutShortIsAnError(t *testing.T) {
	encoded, err := Encode(everyType())
	require.NoError(t, err)
	for size := range encoded {
		_, err := Decode[hms.Partition](encoded[:size])
		require.Error(t, err, size)
	}
}

func TestALengthPastTheEndIsNotAllocated(t *testing.T) {
	for _, length := range []int{-1, 1000} {
		var p hms.Partition
		require.Error(t, DecodeInto(append(AppendListField(nil, 1, thrift.STRING, length), make([]byte, 999)...), &p))
		assert.Zero(t, cap(p.Values))
	}
}

func TestPartitionsShareTheirColumnsOnlyIfTheyAreTheSame(t *testing.T) {
	sent := &hms.CallsAddPartitionsArgs{NewParts_: []*hms.Partition{partitionOf("int"), partitionOf("int"), partitionOf("inT"), partitionOf("int")}}
	sent.NewParts_[3].Sd.Cols = sent.NewParts_[3].Sd.Cols[:23]
	encoded, err := Encode(sent)
	require.NoError(t, err)
	got, err := Decode[hms.CallsAddPartitionsArgs](encoded)
	require.NoError(t, err)
	assert.True(t, slices.EqualFunc(sent.NewParts_, got.NewParts_, (*hms.Partition).Equals))
	assert.Same(t, got.NewParts_[0].Sd.Cols[0], got.NewParts_[1].Sd.Cols[0])
}

func TestMessagesShareNoColumns(t *testing.T) {
	encoded, err := Encode(partitionOf("int"))
	require.NoError(t, err)
	buffer := NewBuffer()
	var partitions [2]hms.Partition
	for i := range partitions {
		buffer.Load(encoded)
		require.NoError(t, partitions[i].Read(t.Context(), buffer))
	}
	assert.NotSame(t, partitions[0].Sd.Cols[0], partitions[1].Sd.Cols[0])
}

func BenchmarkABatchOfPartitions(b *testing.B) {
	batch := &hms.CallsAddPartitionsArgs{NewParts_: slices.Repeat([]*hms.Partition{partitionOf("int")}, 200)}
	body, err := Encode(batch)
	require.NoError(b, err)
	message := call(string(body))
	for name, run := range map[string]func() error{
		"walk": func() error {
			_, err := NewCallReader(bytes.NewReader(message), generous, io.Discard).Next()
			return err
		},
		"decode": func() error { return DecodeInto(body, &hms.CallsAddPartitionsArgs{}) },
		"encode": func() error { _, err := Encode(batch); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, run())
			}
		})
	}
}
