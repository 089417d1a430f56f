package bench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/thrift/hms"
)

// refused tells whether err is the server's answer, and not a failure to get one.
func refused(err error) bool {
	exception, ok := errors.AsType[thrift.TException](err)
	return ok && (exception.TExceptionType() == thrift.TExceptionTypeCompiled || exception.TExceptionType() == thrift.TExceptionTypeApplication)
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("wrong answer: %s is %v, and should be %v", what, got, want)
	}
	return nil
}

// expectNames compares in any order.
func expectNames(got, want []string) error {
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	err := expect("the number of names", len(got), len(want))
	for i := 0; err == nil && i < len(got); i++ {
		err = expect("a name", got[i], want[i])
	}
	return err
}

func (s *server) checkStorage(sd *hms.StorageDescriptor, directory string) error {
	if sd == nil || !strings.HasSuffix(sd.GetLocation(), "/"+directory) {
		return fmt.Errorf("wrong answer: %s is not at its location", directory)
	}
	return expect("the number of columns", len(sd.Cols), s.Columns)
}

func (s *server) checkTables(tables []*hms.Table, want ...string) error {
	err := expectNames(each(tables, (*hms.Table).GetTableName), want)
	for _, table := range tables {
		err = cmp.Or(err, expect("the database", table.DbName, s.db), s.checkStorage(table.Sd, table.TableName))
	}
	return err
}

// checkPartition returns the partition's name too.
func (s *server) checkPartition(partition *hms.Partition) (string, error) {
	if err := expect("the number of values", len(partition.Values), 2); err != nil {
		return "", err
	}
	name := nameOf(partition.Values)
	return name, cmp.Or(expect("the table", partition.GetTableName(), s.large), s.checkStorage(partition.Sd, name))
}

func (s *server) checkPartitions(partitions []*hms.Partition, want []int) error {
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		var err error
		if names[i], err = s.checkPartition(partition); err != nil {
			return err
		}
	}
	return expectNames(names, each(want, s.partitionName))
}

// checkStatistics takes the number of nulls for the mark of what was written.
func (s *server) checkStatistics(list []*hms.ColumnStatisticsObj, nulls int) error {
	err := expectNames(each(list, (*hms.ColumnStatisticsObj).GetColName), s.columnNames())
	for _, column := range list {
		if figures := column.StatsData.LongStats; figures != nil || column.ColName == columnName(0) {
			err = cmp.Or(err, expect("the number of nulls", cmp.Or(figures, &hms.LongColumnStatsData{NumNulls: -1}).NumNulls, int64(nulls)))
		}
	}
	return err
}
