package e2e

import (
	"math"
	"path/filepath"
	"testing"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/sketch/sketchtest"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

const idIsAccurate = `{"COLUMN_STATS":{"id":"true"}}`

// useServerWith switches the test to a server of its own, on SQLite, that has one more setting.
func (e *env) useServerWith(setting *config.Setting, value string) {
	dir := e.t.TempDir()
	settings := storetest.Settings(filepath.Join(dir, "metastore.db"), config.Warehouse.Name, filepath.Join(dir, "w"), setting.Name, value)
	running, err := server.Start(e.ctx, server.Options{Settings: settings, Log: zap.NewNop()})
	e.NoError(err)
	e.t.Cleanup(func() { e.NoError(running.Stop()) })
	*e = *newEnv(e.t, &target{e.target.name, running.URI(), running.URI()})
}

func longStatistics(low, high, nulls, distinct int64) *hms.ColumnStatisticsObj {
	id := idStatistics(low, high)
	id.StatsData.LongStats.NumNulls, id.StatsData.LongStats.NumDVs = nulls, distinct
	return id
}

func sketchedStatistics(distinct int64, sketch []byte) *hms.ColumnStatisticsObj {
	id := longStatistics(0, 1e9, 0, distinct)
	id.StatsData.LongStats.BitVectors = sketch
	return id
}

// mergeAsHive3 names the catalog, as clients do from Hive 3 on.
func (o statisticsOwner) mergeAsHive3(list ...*hms.ColumnStatisticsObj) {
	o.t.Helper()
	statistics := o.describe(list...)
	statistics.StatsDesc.CatName = new("hive")
	_, err := o.SetAggrStatsFor(o.ctx, &hms.SetPartitionsStatsRequest{ColStats: []*hms.ColumnStatistics{statistics}, NeedMerge: new(true)})
	o.NoError(err)
}

func (o statisticsOwner) setAccuracy(text string) {
	o.t.Helper()
	if o.part == "" {
		o.NoError(o.alterStored(o.name, func(t *hms.Table) { t.Parameters[tableAccuracy] = text }, "DO_NOT_UPDATE_STATS", "true"))
	} else {
		partition, err := o.GetPartitionByName(o.ctx, o.db, o.name, o.part)
		o.NoError(err)
		partition.Parameters[tableAccuracy] = text
		o.NoError(o.AlterPartitionWithEnvironmentContext(o.ctx, o.db, o.name, partition, withContext("DO_NOT_UPDATE_STATS", "true")))
	}
	o.Equal(text, o.accuracy())
}

func TestMergeOfHive3SkipsColumnsThatAreNotAccurate(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.mergeAsHive3(idStatistics(3, 9))
		o.holds()
		o.Empty(o.accuracy())
		o.write(idStatistics(1, 5), noteStatistics(9, 2))
		o.setAccuracy(idIsAccurate)
		o.mergeAsHive3(idStatistics(3, 9), noteStatistics(20, 3))
		o.holds(longStatistics(1, 9, 2, 6), noteStatistics(9, 2))
		o.Equal(idIsAccurate, o.accuracy())
	}))
}

// Hive 3 lists the columns of a new table or partition as accurate.
func TestMergeIntoAnEmptyOwnerIsAccurate(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.setAccuracy(idIsAccurate)
		o.mergeAsHive3(idStatistics(3, 9))
		o.holds(idStatistics(3, 9))
		o.Equal(idIsAccurate, o.accuracy())
	}))
}

func TestMergeOfHive2DoesNotVouchForStaleFigures(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(idStatistics(1, 5))
		o.setAccuracy(tableBasicAccuracy)
		o.merge(idStatistics(3, 9), noteStatistics(9, 2))
		o.holds(longStatistics(1, 9, 2, 6), noteStatistics(9, 2))
		o.Equal(tableBasicAccuracy, o.accuracy())
	}))
}

func TestMergeAfterADeleteDoesNotPassAnInsertOffAsAllRows(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(idStatistics(1, 5))
		_, err := o.remove("id", "hive")
		o.NoError(err)
		o.mergeAsHive3(idStatistics(3, 9))
		o.holds()
		o.NotContains(o.accuracy(), "id")
	}))
}

func TestMergeAfterAChangeOfTypeDoesNotPassAnInsertOffAsAllRows(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(idStatistics(1, 5))
		o.NoError(o.alterStored(o.name, alterToColumns("id bigint"), "CASCADE", "true", "DO_NOT_UPDATE_STATS", "true"))
		o.mergeAsHive3(idStatistics(3, 9))
		o.holds()
		o.NotContains(o.accuracy(), "id")
	}))
}

func TestMergeDoesNotRelyOnTheAccuracyOfAnotherEngine(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		impala := o
		impala.engine = new("impala")
		impala.write(idStatistics(1, 5))
		o.mergeAsHive3(idStatistics(3, 9))
		o.holds()
		impala.holds(idStatistics(1, 5))
		o.NotContains(o.accuracy(), "id")
	}))
}

func TestStatisticsStayAccurateWhenAnotherEngineDeletesItsOwn(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(idStatistics(1, 5))
		o.engine = new("impala")
		o.write(idStatistics(1, 5))
		_, err := o.remove("id", "impala")
		o.NoError(err)
		o.Equal(idIsAccurate, o.accuracy())
	}))
}

func TestMergeOfAnotherKindEndsTheAccuracy(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(idStatistics(1, 5))
		other := noteStatistics(9, 2)
		other.ColName = "id"
		o.mergeAsHive3(other)
		o.holds(idStatistics(1, 5))
		o.NotContains(o.accuracy(), "id")
	}))
}

func TestMergeWithoutBoundsIsAccurateOnlyForNulls(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		unbounded := idStatistics(0, 0)
		unbounded.StatsData.LongStats = &hms.LongColumnStatsData{NumNulls: 7, NumDVs: 1}
		o.write(idStatistics(1, 5))
		o.mergeAsHive3(unbounded)
		o.holds(longStatistics(1, 5, 8, 4))
		o.Equal(idIsAccurate, o.accuracy())
		unbounded.StatsData.LongStats.NumDVs = 3
		o.mergeAsHive3(unbounded)
		o.NotContains(o.accuracy(), "id")
	}))
}

func TestMergeKeepsUnknownCountsUnknownAndHugeOnesPositive(t *testing.T) {
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		for _, nulls := range []int64{-1, math.MaxInt64} {
			o.write(longStatistics(1, 5, nulls, 2))
			o.mergeAsHive3(longStatistics(1, 5, 3, 2))
			o.holds(longStatistics(1, 5, nulls, 2))
		}
	}))
}

func TestMergeCountsDistinctValuesByTheUnionOfSketches(t *testing.T) {
	pairs := sketchtest.Pairs(t)
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		for _, name := range []string{"hll10-40", "hll14-200000", "fm16-100000", "text16-10"} {
			o.write(sketchedStatistics(1, pairs[name].A))
			o.mergeAsHive3(sketchedStatistics(2, pairs[name].B))
			o.holds(sketchedStatistics(pairs[name].Estimate, nil))
		}
	}))
}

func TestMergeOfUnlikeSketchesDropsThemForTheLargerCount(t *testing.T) {
	pairs := sketchtest.Pairs(t)
	each(t, forStatisticsOwners(func(o statisticsOwner) {
		for _, unlike := range [][]byte{nil, []byte("HL"), pairs["hll14-300"].B, pairs["fm16-10"].B} {
			o.write(sketchedStatistics(40, pairs["hll10-40"].A))
			o.mergeAsHive3(sketchedStatistics(300, unlike))
			o.mergeAsHive3(sketchedStatistics(40, pairs["hll10-40"].B))
			o.holds(sketchedStatistics(300, nil))
		}
	}))
}

func TestSketchesAreNotSentByDefault(t *testing.T) {
	likeHive(t, forStatisticsOwners(func(o statisticsOwner) {
		o.write(sketchedStatistics(3, []byte("{0, 1}{0}")))
		o.holds(sketchedStatistics(3, nil))
	}))
}

func TestSketchesAreSentIfTheServerIsSetTo(t *testing.T) {
	pair := sketchtest.Pairs(t)["hll10-400"]
	each(t, func(e *env) {
		e.useServerWith(config.FetchSketches, "true")
		forStatisticsOwners(func(o statisticsOwner) {
			o.write(sketchedStatistics(400, pair.A))
			o.mergeAsHive3(sketchedStatistics(400, pair.B))
			o.holds(sketchedStatistics(pair.Estimate, pair.Union))
		})(e)
	})
}
