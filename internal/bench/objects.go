package bench

import (
	"fmt"
	"maps"
	"strconv"
	"time"

	"metastore/thrift/hms"
)

const (
	hours = 24 // values of the second key for each value of the first
	// maxPartitions keeps the years at four digits.
	maxPartitions = 20_000_000
	// engine is named in calls on statistics, as some releases of Hive 4 demand.
	engine = "hive"
)

func tableName(n int) string  { return fmt.Sprintf("table_%06d", n) }
func columnName(n int) string { return "column_" + strconv.Itoa(n) }

func columnType(n int) string { return [...]string{"bigint", "string", "double", "decimal(18,2)"}[n%4] }

func (o Options) columnNames() []string { return each(span(0, o.Columns, 1), columnName) }

func (o Options) newStorage() *hms.StorageDescriptor {
	return &hms.StorageDescriptor{
		Cols: each(span(0, o.Columns, 1), func(n int) *hms.FieldSchema {
			return &hms.FieldSchema{Name: columnName(n), Type: columnType(n)}
		}),
		InputFormat:  new("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"),
		OutputFormat: new("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"),
		SerdeInfo: &hms.SerDeInfo{
			SerializationLib: new("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"),
			Parameters:       map[string]string{"serialization.format": "1"},
		},
	}
}

// newTable describes a managed table at its default location, partitioned by day and hour.
func (s *server) newTable(name string) *hms.Table {
	return &hms.Table{
		DbName: s.db, TableName: name, TableType: new("MANAGED_TABLE"), Owner: new("bench"), Sd: s.newStorage(),
		PartitionKeys: []*hms.FieldSchema{{Name: "day", Type: s.KeyType}, {Name: "hour", Type: "string"}},
		Parameters:    map[string]string{"comment": "a table for timing", "change": "00000000"},
	}
}

func (o Options) day(n int) string {
	if o.KeyType == "int" {
		return strconv.Itoa(1_000_000 + n)
	}
	return time.Date(2000, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// dayLiteral is day in a filter, where only a string has quotes.
func (o Options) dayLiteral(n int) string {
	if o.KeyType == "string" {
		return strconv.Quote(o.day(n))
	}
	return o.day(n)
}

func hour(n int) string { return fmt.Sprintf("%02d", n) }

// Partitions are numbered from 0, hour by hour.
func (o Options) values(n int) []string      { return []string{o.day(n / hours), hour(n % hours)} }
func (o Options) partitionName(n int) string { return nameOf(o.values(n)) }

func nameOf(values []string) string { return "day=" + values[0] + "/hour=" + values[1] }

func (s *server) newPartitions(table string, numbers []int) []*hms.Partition {
	sd := s.newStorage()
	return each(numbers, func(n int) *hms.Partition {
		return &hms.Partition{DbName: &s.db, TableName: &table, Values: s.values(n), Sd: sd}
	})
}

// newStatistics describes every column of a table as having that many nulls.
func (s *server) newStatistics(table string, nulls int) *hms.ColumnStatistics {
	return &hms.ColumnStatistics{
		StatsDesc: &hms.ColumnStatisticsDesc{IsTblLevel: true, DbName: s.db, TableName: table}, Engine: new(engine),
		StatsObj: each(span(0, s.Columns, 1), func(n int) *hms.ColumnStatisticsObj {
			return &hms.ColumnStatisticsObj{ColName: columnName(n), ColType: columnType(n), StatsData: newFigures(columnType(n), int64(nulls))}
		}),
	}
}

// newPartitionStatistics gives each partition as many nulls as its number, plus extra.
func (s *server) newPartitionStatistics(numbers []int, extra int) *hms.SetPartitionsStatsRequest {
	return &hms.SetPartitionsStatsRequest{Engine: new(engine), ColStats: each(numbers, func(n int) *hms.ColumnStatistics {
		statistics := s.newStatistics(analyzedTable, n+extra)
		statistics.StatsDesc.IsTblLevel, statistics.StatsDesc.PartName = false, new(s.partitionName(n))
		return statistics
	})}
}

func newFigures(kind string, n int64) *hms.ColumnStatisticsData {
	var data hms.ColumnStatisticsData
	switch kind {
	case "bigint":
		data.LongStats = &hms.LongColumnStatsData{LowValue: new(-n), HighValue: &n, NumNulls: n, NumDVs: 1 + n}
	case "double":
		data.DoubleStats = &hms.DoubleColumnStatsData{LowValue: new(-0.5), HighValue: new(float64(n)), NumNulls: n, NumDVs: 1 + n}
	case "string":
		data.StringStats = &hms.StringColumnStatsData{MaxColLen: n, AvgColLen: float64(n) / 2, NumNulls: n, NumDVs: 1 + n}
	default:
		low, high := &hms.Decimal{Unscaled: []byte{1}, Scale: 2}, &hms.Decimal{Unscaled: []byte{1, byte(n)}, Scale: 2}
		data.DecimalStats = &hms.DecimalColumnStatsData{LowValue: low, HighValue: high, NumNulls: n, NumDVs: 1 + n}
	}
	return &data
}

// with returns a copy of parameters in which key has the value.
func with(parameters map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, parameters)
	changed[key] = value
	return changed
}
