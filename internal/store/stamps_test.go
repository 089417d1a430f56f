package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// view is all that a stamp stands for, in each way that it can be remembered.
type view struct {
	Table            string
	Moving, HasIndex bool
	Names            []string
	All              string
	Some             []*hms.Partition
	Statistics       []*Statistics
}

func look(r *Reader, t *Table) (v view, _ error) {
	if t == nil {
		return v, nil
	}
	v.Table, v.Moving, v.HasIndex = string(t.Encoded), t.Moving, !t.withoutIndex
	some, err := r.Partitions(t, PartitionQuery{Names: []string{"p=0", "p=1"}})
	if err != nil {
		return v, err
	}
	for _, p := range some {
		v.Some = append(v.Some, p.Partition)
	}
	if v.Names, err = r.PartitionNames(t, PartitionQuery{}); err != nil {
		return v, err
	}
	list, err := r.PartitionList(t, PartitionQuery{})
	if err != nil {
		return v, err
	}
	names, err := r.NameList(t, PartitionQuery{})
	if err != nil {
		return v, err
	}
	var encoded bytes.Buffer
	if err := errors.Join(list.Encode(&encoded), list.Close(), names.Encode(&encoded), names.Close()); err != nil {
		return v, err
	}
	v.All = encoded.String()
	err = r.EachStatistics(t, []string{"p=0", "p=1"}, "hive", func(s *Statistics) { v.Statistics = append(v.Statistics, s) })
	return v, err
}

func remembered(t *testing.T, s *ObjectStore, name TableName) (v view) {
	require.NoError(t, s.ReadTable(t.Context(), name, func(r *Reader, table *Table) (err error) {
		v, err = look(r, table)
		return err
	}))
	return v
}

func stored(t *testing.T, s *ObjectStore, name TableName) view {
	r := s.Latest(t.Context())
	row, err := r.findTable(name)
	if require.NoError(t, err); row.Body == nil {
		return view{}
	}
	table, err := row.decode()
	require.NoError(t, err)
	v, err := look(r, table)
	require.NoError(t, err)
	return v
}

func changeTable(s *ObjectStore, t *testing.T, name TableName, change func(*Tx, *Table) error) error {
	return s.Write(t.Context(), func(tx *Tx) error {
		table, err := tx.Table(name)
		if err != nil {
			return err
		}
		return change(tx, table)
	})
}

func altering(change func(*hms.Table)) func(*Tx, *Table) error {
	return func(tx *Tx, before *Table) error {
		after := *before.Table
		change(&after)
		return tx.UpdateTable(before, &Table{Table: &after})
	}
}

func analyzing(partition string) func(*Tx, *Table) error {
	return func(tx *Tx, t *Table) error {
		column, err := EncodeColumn(&hms.ColumnStatisticsObj{ColName: "c", StatsData: &hms.ColumnStatisticsData{BooleanStats: &hms.BooleanColumnStatsData{}}})
		return errors.Join(err, tx.PutStatistics(t, []*Statistics{{Partition: partition, Engine: "hive", Columns: []Column{column}}}))
	}
}

func addingPartition(value string) func(*Tx, *Table) error {
	return func(tx *Tx, t *Table) error {
		return tx.ReplacePartitions(t, nil, []*Partition{newPartition(t, value)})
	}
}

func TestEveryWriteShowsInTheNextReadOnAnyServer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		writer, other := open(t, url), open(t, url)
		spare, count := numbered(t, writer, "spare", 0), 0
		require.NoError(t, changeTable(writer, t, spare.Name(), analyzing("p=1")))
		for what, change := range map[string]func(*Tx, *Table) error{
			"alter":         altering(func(t *hms.Table) { t.Retention++ }),
			"rename":        altering(func(t *hms.Table) { t.TableName += "x" }),
			"drop":          func(tx *Tx, t *Table) error { return tx.DropTables(t) },
			"move":          func(tx *Tx, t *Table) error { return tx.CountMoves(t.GetID(), 1) },
			"index":         func(tx *Tx, t *Table) error { return tx.AddIndex(&hms.Index{}, t, spare) },
			"add partition": addingPartition("9"),
			"columns": func(tx *Tx, t *Table) error {
				t.Sd.Cols = []*hms.FieldSchema{{Name: "new"}}
				return tx.SetPartitionColumns(t)
			},
			"bases": func(tx *Tx, t *Table) error {
				return tx.MoveBases(t, func(base string) (string, warehouse.Key) { return base + "x", warehouse.KeyOf(base + "x") })
			},
			"put statistics":    analyzing("p=1"),
			"delete statistics": func(tx *Tx, t *Table) error { return tx.DeleteStatistics(t, []string{"p=0"}) },
			"rename statistics": func(tx *Tx, t *Table) error { return tx.RenameStatistics(t, "p=0", "p=1") },
			"give statistics":   func(tx *Tx, t *Table) error { return tx.MoveStatistics(t, spare, []string{"p=0"}) },
			"take statistics":   func(tx *Tx, t *Table) error { return tx.MoveStatistics(spare, t, []string{"p=1"}) },
		} {
			count++
			name := numbered(t, writer, strconv.Itoa(count), 2).Name()
			require.NoError(t, changeTable(writer, t, name, analyzing("p=0")))
			before := remembered(t, writer, name)
			require.Equal(t, before, remembered(t, other, name))
			require.NoError(t, changeTable(writer, t, name, change), what)
			want := stored(t, writer, name)
			require.NotEqual(t, before, want, what)
			assert.Equal(t, []view{want, want}, []view{remembered(t, writer, name), remembered(t, other, name)}, what)
		}
	})
}

func TestWhatIsReadInsideAWriteDoesNotOutliveIt(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name := numbered(t, s, "t", 1).Name()
		for _, outcome := range []error{errors.New("undone"), nil} {
			err := changeTable(s, t, name, func(tx *Tx, table *Table) error {
				require.NoError(t, addingPartition("1")(tx, table))
				table, err := tx.Table(name)
				require.NoError(t, err)
				_, err = look(&tx.Reader, table)
				require.NoError(t, errors.Join(err, addingPartition("2")(tx, table)))
				v, err := look(&tx.Reader, table)
				require.NoError(t, err)
				assert.Len(t, v.Names, 3)
				return outcome
			})
			require.ErrorIs(t, err, outcome)
			assert.Equal(t, stored(t, s, name), remembered(t, s, name))
		}
	})
}

func TestAWriteBetweenTwoQueriesOfAReadIsSeenByBothOrNeither(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name, wanted := numbered(t, s, "t", 1).Name(), PartitionQuery{Names: []string{"p=0", "p=1"}}
		var counts [2]int
		runs := 0
		require.NoError(t, s.ReadTable(t.Context(), name, func(r *Reader, table *Table) (err error) {
			counts[0], _ = r.CountPartitions(table, wanted)
			if runs++; runs == 1 {
				require.NoError(t, changeTable(s, t, name, addingPartition("1")))
			}
			counts[1], _ = r.CountPartitions(table, wanted)
			return nil
		}))
		assert.Equal(t, [2]int{2, 2}, counts)
	})
}

func TestAListThatHasSpilledToAFileIsNotShared(t *testing.T) {
	defer func(size int) { spoolMemory = size }(spoolMemory)
	spoolMemory = 100
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name := numbered(t, s, "t", 20).Name()
		first := remembered(t, s, name)
		assert.Equal(t, first, remembered(t, s, name))
		assert.Contains(t, first.All, "\x00\x00\x00\x03p=0\x00\x00\x00\x03p=1\x00\x00\x00\x04p=10")
		assert.True(t, strings.HasSuffix(first.All, "p=8\x00\x00\x00\x03p=9"))
	})
}

func TestTheListOfTablesFollowsEveryWriteOnAnyServer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		writer, other := open(t, url), open(t, url)
		for _, name := range []string{"db", "to"} {
			require.NoError(t, writer.Write(t.Context(), func(tx *Tx) error { return tx.PutDatabase(&hms.Database{CatalogName: new("hive"), Name: name}) }))
		}
		expect := func(database string, types []string, want ...string) {
			t.Helper()
			q := TableQuery{DatabaseName: DatabaseName{"hive", database}, Types: types}
			var got []string
			require.NoError(t, other.ReadDatabase(t.Context(), q.DatabaseName, func(r *Reader) (err error) {
				got, err = r.TableNames(q)
				return err
			}))
			assert.ElementsMatch(t, want, got)
		}
		expect("db", nil)
		expect("to", nil)
		name := addTable(t, writer, "a").Name()
		expect("db", nil, "a")
		require.NoError(t, changeTable(writer, t, name, altering(func(t *hms.Table) { t.TableType = new("VIEW") })))
		expect("db", []string{"VIEW"}, "a")
		require.NoError(t, changeTable(writer, t, name, altering(func(t *hms.Table) { t.DbName = "to" })))
		expect("db", nil)
		expect("to", nil, "a")
		name.Database = "to"
		require.NoError(t, changeTable(writer, t, name, func(tx *Tx, t *Table) error { return tx.DropTables(t) }))
		expect("to", nil)
	})
}

func TestACommitBetweenAQueryAndItsCheckLeavesNothingStale(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name := numbered(t, s, "t", 1).Name()
		written, queried, committed := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		var first sync.Once
		s.send = func(ctx context.Context, conn *sql.Conn, statements []statement) error {
			check := len(statements) - 1
			if !strings.Contains(statements[check].text, "MAX(made)") {
				return s.dialect.send(ctx, conn, statements)
			}
			if check > 0 {
				require.NoError(t, s.dialect.send(ctx, conn, statements[:check]))
			}
			first.Do(func() { close(queried); require.NoError(t, <-committed) })
			return s.dialect.send(ctx, conn, statements[check:])
		}
		go func() {
			committed <- changeTable(s, t, name, func(tx *Tx, table *Table) error {
				defer func() { close(written); <-queried }()
				return addingPartition("1")(tx, table)
			})
		}()
		<-written
		type countKey struct{}
		var count int
		for range 2 {
			require.NoError(t, s.ReadTable(t.Context(), name, func(r *Reader, table *Table) (err error) {
				count, err = Remember(r, table, countKey{}, func() (int, int, error) {
					count, err := r.CountPartitions(table, PartitionQuery{Limit: new(9)})
					return count, 0, err
				})
				return err
			}))
		}
		assert.Equal(t, 2, count)
	})
}
