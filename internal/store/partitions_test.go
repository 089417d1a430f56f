package store

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
	"metastore/internal/filter/filtertest"
	"metastore/internal/partname"
	"metastore/internal/warehouse"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

const testBase = "gs://bucket/t"

func testStorage(location string) *hms.StorageDescriptor {
	many := map[string]string{"a": "1", "b": "2", "c": "3", "d": "4"}
	return &hms.StorageDescriptor{Location: &location, Parameters: many, SerdeInfo: &hms.SerDeInfo{Parameters: maps.Clone(many)}}
}

func addTable(t *testing.T, s *ObjectStore, name string, keys ...*hms.FieldSchema) *Table {
	table := &Table{Table: &hms.Table{CatName: new("hive"), DbName: "db", TableName: name, Sd: testStorage(testBase), PartitionKeys: keys}}
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.AddTable(table) }))
	return table
}

func newPartition(table *Table, values ...string) *Partition {
	name := partname.Make(table.KeyNames(), values)
	partition := &hms.Partition{Values: values, Sd: testStorage(testBase + "/" + name)}
	return &Partition{Partition: partition, Name: name, Base: testBase, Dir: warehouse.KeyOf(testBase)}
}

func addPartitions(t *testing.T, s *ObjectStore, table *Table, partitions ...*Partition) {
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.ReplacePartitions(table, nil, partitions) }))
}

// numbered returns a table with the partitions p=0 and up.
func numbered(t *testing.T, s *ObjectStore, name string, count int) *Table {
	table := addTable(t, s, name, &hms.FieldSchema{Name: "p", Type: "int"})
	var partitions []*Partition
	for i := range count {
		partitions = append(partitions, newPartition(table, strconv.Itoa(i)))
	}
	addPartitions(t, s, table, partitions...)
	return table
}

func rowCount(t *testing.T, s *ObjectStore, table string) int {
	count, err := first(values[int](s.Latest(t.Context()), sqlf("SELECT COUNT(*) FROM "+table)))
	require.NoError(t, err)
	return count
}

func TestNarrowingNeverChangesAResult(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		for seed := range uint64(12) {
			source := filtertest.New(seed)
			var keys []*hms.FieldSchema
			for _, key := range source.Keys {
				keys = append(keys, &hms.FieldSchema{Name: key.Name, Type: key.Type})
			}
			table := addTable(t, s, strconv.FormatUint(seed, 10), keys...)
			rows, partitions := map[string][]filtertest.Value{}, map[string]*Partition{}
			for range 60 {
				row, texts := source.Row()
				p := newPartition(table, texts...)
				rows[p.Name], partitions[p.Name] = row, p
			}
			addPartitions(t, s, table, slices.Collect(maps.Values(partitions))...)
			for range 40 {
				condition := source.Condition(2)
				expr, err := filter.Parse(condition.Text, filter.DotStar)
				require.NoError(t, err)
				bound, err := filter.Bind(expr, source.Resolve)
				require.NoError(t, err)
				got, err := s.Latest(t.Context()).PartitionNames(table, PartitionQuery{Filter: bound})
				require.NoError(t, err)
				want := slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(name string) bool { return !condition.Holds(rows[name]) })
				require.Equal(t, want, got, condition.Text)
			}
		}
	})
}

func TestPartitionsShareADescriptorThatGoesWithTheLast(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		table := numbered(t, s, "t", 3)
		for i := 3; i < 10; i++ {
			addPartitions(t, s, table, newPartition(table, strconv.Itoa(i)))
		}
		for _, step := range []struct{ drop, left int }{{9, 1}, {1, 0}} {
			require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
				dropped, err := tx.Partitions(table, PartitionQuery{Limit: &step.drop})
				require.NoError(t, err)
				return tx.ReplacePartitions(table, dropped, nil)
			}))
			assert.Equal(t, step.left, rowCount(t, s, "ms_descriptors"))
			assert.Equal(t, step.left, rowCount(t, s, "ms_locations"))
		}
	})
}

func TestDescriptorsThatDifferInAnEmptyPropertyAreNotShared(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		table := numbered(t, s, "t", 0)
		a, b := newPartition(table, "1"), newPartition(table, "2")
		a.Sd.Parameters, b.Sd.Parameters = map[string]string{"a": ""}, map[string]string{"b": ""}
		addPartitions(t, s, table, a, b)
		assert.Equal(t, 2, rowCount(t, s, "ms_descriptors"))
	})
}

func TestAListThatSpillsToDiskEncodesTheSamePartitions(t *testing.T) {
	defer func(size int) { spoolMemory = size }(spoolMemory)
	spoolMemory = 1000
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		table, r := numbered(t, s, "t", 100), s.Latest(t.Context())
		inside, outside, bare := newPartition(table, "100"), newPartition(table, "101"), newPartition(table, "102")
		inside.Sd.Location = new(testBase + "/P=100")
		outside.Base, outside.Sd.Location = "", new("gs://elsewhere/x")
		bare.Base, bare.Sd = "", nil
		addPartitions(t, s, table, inside, outside, bare)

		list, err := r.PartitionList(table, PartitionQuery{})
		require.NoError(t, err)
		require.NotNil(t, list.rows.file)
		encoded := bytes.NewBuffer(wire.AppendListField(nil, 1, thrift.STRUCT, list.Len()))
		require.NoError(t, list.Encode(encoded))
		require.NoError(t, list.Close())
		got, err := wire.Decode[hms.PartitionsResponse](append(encoded.Bytes(), thrift.STOP))
		require.NoError(t, err)

		want, err := r.Partitions(table, PartitionQuery{})
		require.NoError(t, err)
		require.Len(t, got.Partitions, 103)
		for i, p := range want {
			require.Equal(t, p.Partition, got.Partitions[i])
		}
	})
}

func TestTheNumberOfQueriesDoesNotGrowWithThePartitions(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		take := watchQueries(s)
		for _, count := range []int{1, 300} {
			table := numbered(t, s, strconv.Itoa(count), count)
			take()
			partitions, err := s.Latest(t.Context()).Partitions(table, PartitionQuery{})
			require.NoError(t, err)
			assert.Equal(t, []int{count, 2}, []int{len(partitions), len(take())})
		}
	})
}

func TestPurgeRemovesOnlyTablesDroppedLongEnoughAgo(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		dropped := numbered(t, s, "dropped", pageSize+10)
		numbered(t, s, "kept", 3)
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.DropTables(dropped) }))
		require.NoError(t, s.PurgeDropped(t.Context(), time.Now().Add(-time.Hour)))
		assert.Equal(t, 2, rowCount(t, s, "ms_tables"))
		require.NoError(t, s.PurgeDropped(t.Context(), time.Now().Add(time.Hour)))
		assert.Equal(t, []int{1, 1, 3}, []int{rowCount(t, s, "ms_tables"), rowCount(t, s, "ms_descriptors"), rowCount(t, s, "ms_partitions")})
	})
}

func TestAnUpdateThatWouldUndoAnEarlierOneIsRefused(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name := addTable(t, s, "t").Name()
		err := s.Write(t.Context(), func(tx *Tx) error {
			first, firstErr := tx.Table(name)
			second, secondErr := tx.Table(name)
			first.Retention++
			require.NoError(t, errors.Join(firstErr, secondErr, tx.UpdateTable(first, first)))
			return tx.UpdateTable(second, second)
		})
		assert.ErrorContains(t, err, "would undo")
	})
}

func TestAReshapedListHasEveryPageAndLeavesTheRememberedOneAlone(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name := numbered(t, s, "t", pageSize+1).Name()
		require.NoError(t, changeTable(s, t, name, func(tx *Tx, table *Table) error {
			table.Sd.Cols = []*hms.FieldSchema{{Name: "c"}}
			return tx.SetPartitionColumns(table)
		}))
		before := remembered(t, s, name)
		var list *PartitionList
		require.NoError(t, s.ReadTable(t.Context(), name, func(r *Reader, table *Table) (err error) {
			if list, err = r.PartitionList(table, PartitionQuery{}); err != nil {
				return err
			}
			list, err = list.Reshape(table, func(page []*Partition) error {
				for _, p := range page {
					p.Parameters = map[string]string{"name": p.Name}
				}
				return nil
			})
			require.NoError(t, err)
			list, err = list.WithoutColumns()
			return err
		}))
		encoded := bytes.NewBuffer(wire.AppendListField(nil, 1, thrift.STRUCT, list.Len()))
		require.NoError(t, list.Encode(encoded))
		got, err := wire.Decode[hms.PartitionsResponse](append(encoded.Bytes(), thrift.STOP))
		require.NoError(t, err)
		require.Len(t, got.Partitions, len(before.Names))
		for i, p := range got.Partitions {
			require.Equal(t, []any{before.Names[i], testBase + "/" + before.Names[i], 0}, []any{p.Parameters["name"], p.Sd.GetLocation(), len(p.Sd.Cols)})
		}
		assert.Equal(t, before, remembered(t, s, name))
	})
}
