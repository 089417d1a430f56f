package store

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

// writeTogether commits changes in one transaction, each with the same hint.
func writeTogether(t *testing.T, s *ObjectStore, hint Hint, changes ...func(*Tx) error) {
	var group []*pendingWrite
	for _, change := range changes {
		group = append(group, &pendingWrite{ctx: t.Context(), change: change, ahead: s.rehearse(hint)})
	}
	tx, err := s.begin(t.Context(), group)
	require.NoError(t, err)
	s.commit(tx, group)
	for _, write := range group {
		require.NoError(t, write.err)
	}
}

func TestAChangeSeesTheWritesBeforeItDespiteItsHint(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		name, runs := addTable(t, s, "t").Name(), 0
		change := func(tx *Tx) error {
			table, err := tx.Table(name)
			require.NoError(t, err)
			catalogs, err := tx.CatalogNames()
			require.Equal(t, []int{runs, runs}, []int{len(catalogs), int(table.Retention)})
			runs++
			return errors.Join(err, addCatalog(tx, string('a'+table.Retention)), altering(func(t *hms.Table) { t.Retention++ })(tx, table))
		}
		writeTogether(t, s, func(r *Reader) { _, _ = r.Table(name); _, _ = r.CatalogNames() }, change, change, change)
		table, err := s.Latest(t.Context()).Table(name)
		require.NoError(t, err)
		assert.EqualValues(t, 3, table.Retention)
	})
}

func TestChangesOfDifferentTablesShareTwoRoundTrips(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		names := []TableName{addTable(t, s, "a").Name(), addTable(t, s, "b").Name()}
		var changes []func(*Tx) error
		for _, name := range names {
			changes = append(changes, func(tx *Tx) error {
				table, err := tx.Table(name)
				require.Equal(t, name, table.Name())
				return errors.Join(err, tx.UpdateTable(table, table))
			})
		}
		before := s.RoundTrips()
		writeTogether(t, s, func(r *Reader) { _, _ = r.Table(names[0]); _, _ = r.Table(names[1]) }, changes...)
		if s.dialect == postgresDialect {
			assert.EqualValues(t, 2, s.RoundTrips()-before)
		}
	})
}

func TestAHintThatTheDatabaseRefusesFailsNoChange(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		writeTogether(t, s, func(r *Reader) { _, _ = values[int](r, sqlf("not SQL")) }, adding("a"))
		assert.Equal(t, 1, rowCount(t, s, "ms_catalogs"))
	})
}
