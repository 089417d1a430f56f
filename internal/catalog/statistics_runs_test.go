package catalog

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// testStatistics describes the column id of a partition of t.
func testStatistics(partition string, n int64) *hms.ColumnStatistics {
	sketch := binary.LittleEndian.AppendUint32([]byte("FM\x01\x00"), 1<<(n%20))
	figures := &hms.LongColumnStatsData{LowValue: new(-n % 7), HighValue: &n, NumNulls: n, NumDVs: n % 11, BitVectors: sketch}
	return &hms.ColumnStatistics{
		StatsDesc: &hms.ColumnStatisticsDesc{DbName: testDB.Database, TableName: "t", PartName: &partition},
		StatsObj:  []*hms.ColumnStatisticsObj{{ColName: "id", ColType: "int", StatsData: &hms.ColumnStatisticsData{LongStats: figures}}},
	}
}

func numberedNames(count int) (names []string) {
	for i := range count {
		names = append(names, "p="+strconv.Itoa(i))
	}
	return names
}

// aggregateAtOnce uses no runs and nothing that is remembered.
func (f *fixture) aggregateAtOnce(scope StatisticsScope) *hms.AggrStats {
	t, err := findTable(f.store.Latest(f.ctx), scope.Table)
	f.NoError(err)
	all := newTotals(len(scope.Columns))
	f.NoError(f.store.Latest(f.ctx).EachStatistics(t, scope.Partitions, scope.Engine, func(s *store.Statistics) {
		all.add(s, scope.Columns, slices.Index(scope.Partitions, s.Partition))
	}))
	return all.result(t, scope.Columns, scope.Columns, len(scope.Partitions), 0)
}

func TestAnAggregateOfRunsIsThatOfItsPartitions(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		random, names := rand.New(rand.NewPCG(1, 2)), numberedNames(400)
		f.create("t", "", "p")
		for _, name := range names {
			f.NoError(f.add("t", name[len("p="):]))
		}
		for range 6 {
			var written []*hms.ColumnStatistics
			for _, i := range random.Perm(len(names))[:150] {
				written = append(written, testStatistics(names[i], random.Int64N(1000)))
			}
			f.NoError(f.WriteStatistics(f.ctx, written, StatisticsOptions{}))
			for range 4 {
				asked := slices.Clone(names[random.IntN(100) : 300+random.IntN(100)])
				if random.IntN(4) == 0 {
					slices.Reverse(asked)
				}
				for _, scope := range []StatisticsScope{
					{Columns: []string{"id"}, Engine: "hive"}, {Columns: []string{"a", "id"}, Engine: "hive"}, {Columns: []string{"id"}, Engine: "other"},
				} {
					scope.Table, scope.Partitions = named("t"), asked
					got, err := f.AggregateStatistics(f.ctx, scope)
					f.NoError(err)
					f.Equal(f.aggregateAtOnce(scope), got)
				}
			}
		}
	})
}

func TestListsThatOverlapShareMostOfTheirRuns(t *testing.T) {
	names := numberedNames(2000)
	starts := func(from int) (found []int) {
		for ; from < len(names); from += runLength(names[from:]) {
			found = append(found, from)
		}
		return found
	}
	whole := starts(0)
	require.InDelta(t, len(names)/(shortestRun+usualRun), len(whole), 10)
	for from := range 200 {
		require.Subset(t, whole, starts(from)[3:])
	}
}
