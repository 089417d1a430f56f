package store

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/thrift/records"
)

func recordEvents(t *testing.T, s *ObjectStore, count int, event Event) {
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = tx.Record(event)
		}
		return err
	}))
}

func eventRowIDs(t *testing.T, s *ObjectStore) []int64 {
	ids, err := values[int64](s.Latest(t.Context()), sqlf("SELECT id FROM ms_events ORDER BY id"))
	require.NoError(t, err)
	return ids
}

// numberedPartitions gives partition i the name i, and a descriptor whose base is i modulo 3.
func numberedPartitions(count, descriptorSize int) *records.Partitions {
	snapshot := &records.Partitions{}
	for i := range 3 {
		snapshot.Descriptors = append(snapshot.Descriptors, &records.Descriptor{Base: strconv.Itoa(i), Body: make([]byte, descriptorSize)})
	}
	for i := range count {
		snapshot.Partitions = append(snapshot.Partitions, &records.Partition{Name: strconv.Itoa(i), Descriptor: int32(i % 3)})
	}
	return snapshot
}

func TestALargeBatchIsAFewRowsAndReadsFromAnyEvent(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s, batch := open(t, url), numberedPartitions(2001, 0)
		recordEvents(t, s, 1, Event{Type: "ALTER_PARTITION", Change: &records.Change{PartitionsBefore: batch, PartitionsAfter: batch}})
		require.Equal(t, []int64{1000, 2000, 2001}, eventRowIDs(t, s))

		for _, after := range []int{0, 500, 999, 1000, 1999} {
			events, err := s.Latest(t.Context()).events(int64(after), 2)
			require.NoError(t, err)
			require.Len(t, events, 2)
			for i, event := range events {
				require.EqualValues(t, after+i+1, event.ID)
				for _, one := range []*records.Partitions{event.Change.PartitionsBefore, event.Change.PartitionsAfter} {
					require.Len(t, one.Partitions, 1)
					require.Equal(t, strconv.Itoa(after+i), one.Partitions[0].Name)
					require.Equal(t, strconv.Itoa((after+i)%3), one.Descriptors[one.Partitions[0].Descriptor].Base)
				}
			}
		}
	})
}

func TestAnAddTooLargeForOneMessageBecomesSeveralEvents(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s := open(t, url)
		recordEvents(t, s, 1, Event{Type: "ADD_PARTITION", Change: &records.Change{PartitionsAfter: numberedPartitions(5, maxListedBytes/2)}})
		events, err := s.Latest(t.Context()).events(0, 10)
		require.NoError(t, err)
		var names [][]string
		for i, event := range events {
			names = append(names, nil)
			for _, p := range event.Change.PartitionsAfter.Partitions {
				names[i] = append(names[i], p.Name)
			}
		}
		require.Equal(t, [][]string{{"0", "1"}, {"2", "3"}, {"4"}}, names)
	})
}

func TestEventsOfNoDatabaseCountForEveryOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s, db := open(t, url), DatabaseName{"hive", "d"}
		for _, name := range []DatabaseName{db, {}, {"hive", "other"}, {"other", "d"}} {
			recordEvents(t, s, 1, Event{Name: TableName{DatabaseName: name}, Change: &records.Change{}})
		}
		for orUnnamed, want := range map[bool]int64{true: 2, false: 1} {
			count, err := s.Latest(t.Context()).CountEvents(EventQuery{DatabaseName: db, OrUnnamed: orUnnamed}, math.MaxInt64, math.MaxInt64)
			require.NoError(t, err)
			require.Equal(t, want, count)
		}
	})
}

func TestExpiryLetsAWriterInAfterEveryPage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s, event := open(t, url), Event{Change: &records.Change{}}
		recordEvents(t, s, 2*pageSize+10, event)
		require.NoError(t, s.db.Exec("UPDATE ms_events SET event_time = 1").Error)

		// While the test holds the turn, it sees each write of the expiry, and adds one of its own to it.
		s.writes.turn <- struct{}{}
		expired := make(chan error, 1)
		go func() { expired <- s.ExpireEvents(t.Context(), time.Unix(2, 0)) }()
		for oldest := int64(1); oldest <= 2*pageSize+10; {
			awaitWaiting(t, s, 1)
			page := s.writes.take(1)[0]
			writer := &pendingWrite{ctx: t.Context(), change: func(tx *Tx) error { return tx.Record(event) }}
			group := []*pendingWrite{page, writer}
			s.commit(s.beginAgain(group), group)
			close(page.done)
			require.NoError(t, writer.err)
			next := eventRowIDs(t, s)[0]
			require.LessOrEqual(t, next-oldest, int64(pageSize))
			oldest = next
		}
		require.NoError(t, <-expired)
		require.EqualValues(t, 2*pageSize+11, eventRowIDs(t, s)[0])
	})
}

func TestExpiryLeavesNoHoleWhenClocksDiffer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s := open(t, url)
		recordEvents(t, s, 4, Event{Change: &records.Change{}})
		require.NoError(t, s.db.Exec("UPDATE ms_events SET event_time = 1 WHERE id <> 3").Error)
		require.NoError(t, s.ExpireEvents(t.Context(), time.Unix(2, 0)))
		require.Equal(t, []int64{3, 4}, eventRowIDs(t, s))
	})
}

// events returns up to limit events with ids above after, in order.
func (r *Reader) events(after int64, limit int) (events []Event, _ error) {
	err := r.EachEvent(EventQuery{After: after}, func(event Event) (bool, error) {
		events = append(events, event)
		return len(events) < limit, nil
	})
	return events, err
}
