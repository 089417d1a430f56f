package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/filter"
)

// watchQueries returns a function that gives the queries since it was last called.
func watchQueries(s *ObjectStore) (take func() []string) {
	var queries []string
	s.send = func(ctx context.Context, conn *sql.Conn, statements []statement) error {
		for _, sent := range statements {
			queries = append(queries, sent.text)
		}
		return s.dialect.send(ctx, conn, statements)
	}
	return func() (taken []string) {
		taken, queries = queries, nil
		return taken
	}
}

// A LIMIT in the statement could make the database give up its index for a scan in the order of the names.
func TestALimitLeavesAFiltersQueryAloneAndEndsItsScan(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		table, take := numbered(t, s, "t", 300), watchQueries(s)
		expr, err := filter.Parse("p >= 200", filter.DotStar)
		require.NoError(t, err)
		bound, err := filter.Bind(expr, func(string) (filter.Key, error) { return filter.Key{Type: filter.TypeOf("int")}, nil })
		require.NoError(t, err)
		scan := func(limit *int) (rows int, queries []string) {
			selection := PartitionQuery{Filter: bound, Limit: limit}
			require.NoError(t, s.Latest(t.Context()).scanPartitions(table, selection, true, func(*partitionRow) error { rows++; return nil }))
			return rows, take()
		}
		all, unlimited := scan(nil)
		one, limited := scan(new(1))
		assert.Equal(t, []int{100, 1}, []int{all, one})
		require.Len(t, limited, 1)
		assert.Contains(t, limited[0], "key0")
		assert.Equal(t, unlimited, limited)
	})
}

func TestFiveThousandTablesAreReadInAFewQueries(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		const count = 5000
		first := addTable(t, s, "t0")
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) (err error) {
			rows := make([]*tableRow, count-1)
			for i := 0; i < len(rows) && err == nil; i++ {
				table := *first.Table
				table.ID, table.TableName = new(tx.newID()), fmt.Sprint("t", i+1)
				rows[i], err = newTableRow(&Table{Table: &table})
			}
			if err != nil {
				return err
			}
			for batch := range slices.Chunk(rows, 25) {
				err = errors.Join(err, add(tx, nil, batch...))
			}
			return err
		}))
		r, take, all := s.Latest(t.Context()), watchQueries(s), TableQuery{DatabaseName: first.Name().DatabaseName}

		names, err := r.TableNames(all)
		require.NoError(t, err)
		assert.Equal(t, []int{count, 1}, []int{len(names), len(take())}, "the names")
		for queries, selection := range map[int]TableQuery{1: all, 1 + count/s.dialect.maxArguments: {DatabaseName: all.DatabaseName, Names: names}} {
			tables, err := r.EncodedTables(selection)
			require.NoError(t, err)
			assert.Equal(t, []int{count, queries}, []int{len(tables), len(take())}, "the tables, at once or in batches of names")
		}
		const some = 100
		for _, name := range names[:some] {
			table, err := r.EncodedTable(TableName{all.DatabaseName, name})
			require.NoError(t, err)
			require.NotEmpty(t, table)
		}
		assert.Equal(t, some, len(take()), "each table")
	})
}

func TestAChangeThatBreaksAConstraintIsNotTriedAgain(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		runs := 0
		err := s.Write(t.Context(), func(tx *Tx) error {
			runs++
			return tx.exec(sqlf("UPDATE ms_state SET last_id = NULL"))
		})
		assert.ErrorIs(t, err, ErrDatabase)
		assert.Equal(t, 1, runs)
	})
}
