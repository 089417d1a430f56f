package store

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReadOfStatisticsFillsOnlyPartOfTheCache(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		const size = 1 << 20
		table := addTable(t, s, "t")
		var names []string
		var written []*Statistics
		for i := range maxKeptStatistics/size + 4 {
			names = append(names, fmt.Sprintf("p=%02d", i), fmt.Sprintf("p=%02d-without", i))
			written = append(written, &Statistics{Partition: names[2*i], Engine: "e", Columns: []Column{bytes.Repeat([]byte{byte(i)}, size)}})
		}
		require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.PutStatistics(table, written) }))

		read := func(names []string) (found []*Statistics, kept []bool) {
			require.NoError(t, s.ReadTable(t.Context(), table.Name(), func(r *Reader, table *Table) error {
				found, kept = nil, nil
				err := r.EachStatistics(table, names, "e", func(s *Statistics) { found = append(found, s) })
				for _, name := range names {
					_, remembered := recall[*Statistics](r, subject{tableID: table.GetID()}, statisticsKey{name, "e"})
					kept = append(kept, remembered)
				}
				return err
			}))
			return found, kept
		}
		read(names[4:9])
		for range 2 {
			found, kept := read(names)
			require.True(t, reflect.DeepEqual(written, found), "all are visited in order")
			require.Equal(t, 2*(maxKeptStatistics/size-1), slices.Index(kept, false))
		}
	})
}
