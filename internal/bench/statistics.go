package bench

import (
	"cmp"

	"metastore/thrift/hms"
)

func (s *server) checkTableStatistics(nulls int) error {
	request := &hms.TableStatsRequest{DbName: s.db, TblName: analyzedTable, ColNames: s.columnNames(), Engine: new(engine)}
	reply, err := s.GetTableStatisticsReq(uncancelled, request)
	if err != nil {
		return err
	}
	return s.checkStatistics(reply.TableStats, nulls)
}

func (s *server) readTableStatistics() error { return s.checkTableStatistics(0) }

func (s *server) statisticsRequest(numbers []int) *hms.PartitionsStatsRequest {
	return &hms.PartitionsStatsRequest{
		DbName: s.db, TblName: analyzedTable, ColNames: s.columnNames(), PartNames: each(numbers, s.partitionName), Engine: new(engine),
	}
}

func (s *server) checkPartitionStatistics(numbers []int, extra int) error {
	reply, err := s.GetPartitionsStatisticsReq(uncancelled, s.statisticsRequest(numbers))
	if err != nil {
		return err
	}
	err = expect("the number of partitions", len(reply.PartStats), len(numbers))
	for _, n := range numbers {
		err = cmp.Or(err, s.checkStatistics(reply.PartStats[s.partitionName(n)], n+extra))
	}
	return err
}

func (s *server) readPartitionStatistics() error {
	return s.checkPartitionStatistics(s.pick(several, s.Statistics), 0)
}

// aggregateStatistics asks for nine tenths of the partitions, so that the questions differ.
func (s *server) aggregateStatistics() error {
	numbers := s.stretch(s.Statistics-s.Statistics/10, s.Statistics)
	reply, err := s.GetAggrStatsFor(uncancelled, s.statisticsRequest(numbers))
	if err != nil {
		return err
	}
	nulls := (numbers[0] + numbers[len(numbers)-1]) * len(numbers) / 2
	return cmp.Or(expect("the number of partitions", int(reply.PartsFound), len(numbers)), s.checkStatistics(reply.ColStats, nulls))
}

func (s *server) writeTableStatistics() error {
	s.changes++
	if _, err := s.UpdateTableColumnStatistics(uncancelled, s.newStatistics(analyzedTable, s.changes)); err != nil {
		return err
	}
	defer s.pause()()
	return s.checkTableStatistics(s.changes)
}

func (s *server) writePartitionStatistics() error {
	s.changes++
	numbers := s.stretch(few, s.Statistics)
	if _, err := s.SetAggrStatsFor(uncancelled, s.newPartitionStatistics(numbers, s.changes)); err != nil {
		return err
	}
	defer s.pause()()
	return s.checkPartitionStatistics(numbers, s.changes)
}
