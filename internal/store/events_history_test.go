package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/records"
)

func TestTheHistoryOfATableIsBounded(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		for name, c := range map[string]struct{ padding, alters, laterEvents, want int }{
			"short": {0, 3, 0, 3},
			"long":  {0, historyChanges + 1, 0, historyChanges},
			"large": {historyBytes / 16, 9, 0, 8},
			"old":   {0, 3, historyEvents - 2, 2},
		} {
			table := addTable(t, s, name)
			table.Parameters = map[string]string{"padding": strings.Repeat(".", c.padding)}
			encoded, err := encode(table.Table)
			require.NoError(t, err)
			require.NoError(t, s.Write(t.Context(), func(tx *Tx) (err error) {
				for i := 0; i < c.alters && err == nil; i++ {
					err = tx.Record(Event{Type: "ALTER_TABLE", Name: table.Name(), Change: &records.Change{Before: encoded, After: encoded}})
				}
				tx.state.LastEvent += int64(c.laterEvents)
				return err
			}))
			seen := 0
			for _, err := range s.Latest(t.Context()).TableHistory(table.Name()) {
				require.NoError(t, err)
				seen++
			}
			assert.Equal(t, c.want, seen, name)
		}
	})
}
