package bench

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/thrift/hms"
)

const unlimited = -1

func (s *server) readAllNames() error {
	names, err := s.GetPartitionNames(uncancelled, s.db, s.large, unlimited)
	if err != nil {
		return err
	}
	return expectNames(names, each(span(0, s.Partitions, 1), s.partitionName))
}

func (s *server) readAllPartitions() error {
	arguments := &hms.ThriftHiveMetastoreGetPartitionsArgs{DbName: s.db, TblName: s.large, MaxParts: unlimited}
	return s.listPartitions("get_partitions", arguments, 0, s.Partitions, 1)
}

func (s *server) filter(filter string, from, to, step int) error {
	arguments := &hms.ThriftHiveMetastoreGetPartitionsByFilterArgs{DbName: s.db, TblName: s.large, Filter: filter, MaxParts: unlimited}
	return s.listPartitions("get_partitions_by_filter", arguments, from, to, step)
}

// listPartitions makes a call that should return the partitions with that span of numbers.
func (s *server) listPartitions(method string, arguments thrift.TStruct, from, to, step int) error {
	reply := &partitionList{server: s}
	if _, err := s.Call(uncancelled, method, arguments, reply); err != nil {
		return err
	}
	return expectNames(reply.names, each(span(from, to, step), s.partitionName))
}

// partitionList is a result that checks its partitions, and keeps only their names: a million would take gigabytes.
type partitionList struct {
	thrift.TStruct // It is never written.
	server         *server
	names          []string
}

func (p *partitionList) Read(ctx context.Context, in thrift.TProtocol) error {
	if _, kind, _, err := in.ReadFieldBegin(ctx); err != nil || kind == thrift.STOP {
		return err
	} else if kind != thrift.LIST {
		var exception hms.MetaException // Each exception of these calls has this layout.
		return cmp.Or(exception.Read(ctx, in), error(&exception))
	}
	_, size, err := in.ReadListBegin(ctx)
	for ; size > 0 && err == nil; size-- {
		var partition hms.Partition
		err = partition.Read(ctx, in)
		name, wrong := p.server.checkPartition(&partition)
		p.names, err = append(p.names, name), cmp.Or(err, wrong)
	}
	if err != nil {
		return err
	}
	return in.Skip(ctx, thrift.STRUCT) // the end of the result
}

func (s *server) filterByDay() error {
	days := s.stretch(week, s.Partitions/hours)
	first, last := days[0], days[len(days)-1]
	return s.filter(fmt.Sprintf("day >= %s and day <= %s", s.dayLiteral(first), s.dayLiteral(last)), first*hours, (last+1)*hours, 1)
}

func (s *server) filterByHour() error {
	n := s.random.IntN(hours)
	return s.filter(fmt.Sprintf("hour = %q", hour(n)), n, s.Partitions, hours)
}

func (s *server) readPartition() error {
	n := s.random.IntN(s.Partitions)
	found, err := s.GetPartition(uncancelled, s.db, s.large, s.values(n))
	if err != nil {
		return err
	}
	return s.checkPartitions([]*hms.Partition{found}, []int{n})
}

func (s *server) partitions(numbers []int) ([]*hms.Partition, error) {
	found, err := s.GetPartitionsByNames(uncancelled, s.db, s.large, each(numbers, s.partitionName))
	if err != nil {
		return nil, err
	}
	return found, s.checkPartitions(found, numbers)
}

func (s *server) readByNames() error {
	_, err := s.partitions(s.pick(several, s.Partitions))
	return err
}

// anyDay returns a partial spec, and the partitions that match it.
func (s *server) anyDay() ([]string, []int) {
	day := s.random.IntN(s.Partitions / hours)
	return []string{s.day(day), ""}, span(day*hours, (day+1)*hours, 1)
}

func (s *server) readBySpec() error {
	spec, want := s.anyDay()
	found, err := s.GetPartitionsPs(uncancelled, s.db, s.large, spec, unlimited)
	if err != nil {
		return err
	}
	return s.checkPartitions(found, want)
}

func (s *server) readNamesBySpec() error {
	spec, want := s.anyDay()
	names, err := s.GetPartitionNamesPs(uncancelled, s.db, s.large, spec, unlimited)
	if err != nil {
		return err
	}
	return expectNames(names, each(want, s.partitionName))
}

// extra numbers the partitions that come and go. They are always the same, so that their directories are there.
func (s *server) extra(count int) []int { return span(s.Partitions, s.Partitions+count, 1) }

func (s *server) addBatch() error {
	added, err := s.AddPartitions(uncancelled, s.newPartitions(s.large, s.extra(s.Batch)))
	return cmp.Or(err, expect("the number added", int(added), s.Batch))
}

// dropExtra fails unless they were all there, as the next add does unless they are gone.
func (s *server) dropExtra(count int) func() error {
	return func() error {
		_, err := s.DropPartitionsReq(uncancelled, &hms.DropPartitionsRequest{
			DbName: s.db, TblName: s.large, Parts: &hms.RequestPartsSpec{Names: each(s.extra(count), s.partitionName)},
			DeleteData: new(false), IfExists: false, NeedResult_: false,
		})
		return err
	}
}

func (s *server) timeAddPartitions() error {
	return inOrder(s.addBatch, s.untimed(s.dropExtra(s.Batch)))
}

func (s *server) timeDropPartitions() error {
	return inOrder(s.untimed(s.addBatch), s.dropExtra(s.Batch))
}

func (s *server) timeAddPartition() error {
	added, err := s.AddPartition(uncancelled, s.newPartitions(s.large, s.extra(1))[0])
	if err != nil {
		return err
	}
	return cmp.Or(s.checkPartitions([]*hms.Partition{added}, s.extra(1)), s.untimed(s.dropExtra(1))())
}

func (s *server) fetchPartitions(numbers []int) ([]*hms.Partition, error) {
	defer s.pause()()
	return s.partitions(numbers)
}

func (s *server) timeAlterPartitions() error {
	numbers, change := s.stretch(s.Batch, s.Partitions), s.change()
	batch, err := s.fetchPartitions(numbers)
	if err != nil {
		return err
	}
	for _, partition := range batch {
		partition.Parameters = with(partition.Parameters, "change", change)
	}
	if err := s.AlterPartitions(uncancelled, s.db, s.large, batch); err != nil {
		return err
	}
	batch, err = s.fetchPartitions(numbers)
	for _, partition := range batch {
		err = cmp.Or(err, expect("the property change", partition.Parameters["change"], change))
	}
	return err
}
