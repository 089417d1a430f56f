package store

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

func TestWhatNamesADroppedTableStaysUntilThePurge(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		a, dropped, b, c := addTable(t, s, "a"), addTable(t, s, "dropped"), addTable(t, s, "b"), addTable(t, s, "c")
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) (err error) {
			for _, link := range [][2]*Table{{a, dropped}, {dropped, b}, {a, c}} {
				err = errors.Join(err,
					tx.AddGrants([]*Grant{{HiveObjectPrivilege: &hms.HiveObjectPrivilege{}, Scope: Scope{TableID: link[0].GetID()}}}),
					tx.AddConstraints(link[0], []NewConstraint{{link[1], &hms.SQLAllTableConstraints{}}}),
					tx.AddIndex(&hms.Index{}, link[0], link[1]))
			}
			return errors.Join(err, tx.DropTables(dropped))
		}))
		counts := func() []int {
			return []int{rowCount(t, s, "ms_grants"), rowCount(t, s, "ms_constraints"), rowCount(t, s, "ms_indexes")}
		}
		assert.Equal(t, []int{3, 3, 3}, counts())
		require.NoError(t, s.PurgeDropped(t.Context(), time.Now().Add(time.Hour)))
		assert.Equal(t, []int{2, 1, 1}, counts())
	})
}
