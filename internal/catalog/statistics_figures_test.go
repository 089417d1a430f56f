package catalog

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

func storedColumn(t *testing.T, data *hms.ColumnStatisticsData) store.Column {
	column, err := store.EncodeColumn(&hms.ColumnStatisticsObj{ColName: "c", ColType: "type", StatsData: data})
	require.NoError(t, err)
	return column
}

// eachKind has the histogram wherever a kind can hold one.
func eachKind(sketch, histogram []byte) []*hms.ColumnStatisticsData {
	small, large := &hms.Decimal{Unscaled: []byte{0x80, 1}, Scale: -3}, &hms.Decimal{Unscaled: []byte{0x80, 2, 3, 4, 5, 6, 7, 8, 9}, Scale: 4}
	return []*hms.ColumnStatisticsData{
		{BooleanStats: &hms.BooleanColumnStatsData{NumTrues: 1, NumFalses: 2, NumNulls: 3, BitVectors: sketch}},
		{StringStats: &hms.StringColumnStatsData{MaxColLen: 1, AvgColLen: 2.5, NumNulls: 3, NumDVs: 4, BitVectors: sketch}},
		{BinaryStats: &hms.BinaryColumnStatsData{MaxColLen: 1, AvgColLen: 2.5, NumNulls: -1, BitVectors: sketch}},
		{LongStats: &hms.LongColumnStatsData{LowValue: new(int64(-1)), HighValue: new(int64(2)), NumNulls: 3, NumDVs: 4, BitVectors: sketch, Histogram: histogram}},
		{LongStats: &hms.LongColumnStatsData{NumNulls: 3, BitVectors: sketch, Histogram: histogram}},
		{DoubleStats: &hms.DoubleColumnStatsData{LowValue: new(-1.5), HighValue: new(2.5), NumNulls: 3, NumDVs: 4, BitVectors: sketch, Histogram: histogram}},
		{DecimalStats: &hms.DecimalColumnStatsData{LowValue: large, HighValue: small, NumNulls: 3, NumDVs: 4, BitVectors: sketch, Histogram: histogram}},
		{DateStats: &hms.DateColumnStatsData{LowValue: &hms.Date{DaysSinceEpoch: -1}, NumNulls: 3, NumDVs: 4, BitVectors: sketch, Histogram: histogram}},
		{TimestampStats: &hms.TimestampColumnStatsData{HighValue: &hms.Timestamp{SecondsSinceEpoch: 2}, NumNulls: 3, NumDVs: 4, BitVectors: sketch, Histogram: histogram}},
	}
}

func TestTheFiguresOfEachKindAreReadFromItsEncoding(t *testing.T) {
	histogram := []byte("histogram")
	for _, sketch := range [][]byte{nil, {}, []byte("sketch")} {
		for i, data := range eachKind(sketch, histogram) {
			column := storedColumn(t, data)
			require.Equal(t, eachKind(sketch, nil)[i], figuresOf(column).data())
			require.Equal(t, storedColumn(t, eachKind(nil, histogram)[i]), withoutSketch(column))
		}
	}
}

func TestRealNumbersKeepTheirOrderWithNaNLast(t *testing.T) {
	reals := []float64{math.Inf(-1), -2, -1, -1e-320, 0, 1e-320, 1, 2, math.Inf(1), math.Copysign(math.NaN(), -1)}
	for i := 1; i < len(reals); i++ {
		require.Less(t, realNumber(reals[i-1]).order, realNumber(reals[i]).order, reals[i])
		require.Zero(t, cmp.Compare(reals[i], realNumber(reals[i]).real()))
	}
}

func TestDecimalsOfAnySizeAndScaleKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	next := func() number {
		unscaled := make([]byte, random.IntN(11))
		for i := range unscaled {
			unscaled[i] = []byte{0, 1, 10, 0x7f, 0x80, 0xff}[random.IntN(6)]
		}
		return decimalNumber(unscaled, int16(random.IntN(24)-4))
	}
	for range 5000 {
		a, b := next(), next()
		require.Equal(t, a.exact().Cmp(b.exact()), cmp.Compare(a.comparable(&b)), "%v and %v", a.exact(), b.exact())
	}
}
