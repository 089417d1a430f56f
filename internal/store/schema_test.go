package store

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"metastore/internal/store/storetest"
)

func TestADatabaseOfHivesIsRefusedAndLeftAlone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		source, err := parseSource(storetest.Settings(url))
		require.NoError(t, err)
		s, err := source.open()
		require.NoError(t, err)
		db, err := gorm.Open(source.dialect.gorm(s.pool))
		require.NoError(t, err)
		require.NoError(t, db.Exec("CREATE TABLE "+db.Statement.Quote("TBLS")+" (id INTEGER)").Error)

		_, err = Open(t.Context(), storetest.Settings(url))
		require.ErrorIs(t, err, errHiveSchema)
		assert.False(t, db.Migrator().HasTable("ms_migrations"))
		require.NoError(t, s.Close())
	})
}

func TestHivesTablesMayStandBesideOurs(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		require.NoError(t, open(t, url).db.Exec("CREATE TABLE TBLS (id INTEGER)").Error)
		open(t, url)
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		require.NoError(t, open(t, url).db.Exec("INSERT INTO ms_migrations (version_id, is_applied) VALUES (999, TRUE)").Error)
		_, err := Open(t.Context(), storetest.Settings(url))
		assert.ErrorContains(t, err, "version 4.0.0-ms999")
	})
}

func TestServersThatStartTogetherShareOneSchema(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		ids, errs := make([]string, 4), make([]error, 4)
		var starts sync.WaitGroup
		for i := range ids {
			starts.Go(func() {
				var s *ObjectStore
				if s, errs[i] = Open(t.Context(), storetest.Settings(url)); errs[i] == nil {
					ids[i], errs[i] = s.Latest(t.Context()).UUID()
					errs[i] = errors.Join(errs[i], s.Close())
				}
			})
		}
		starts.Wait()
		require.NoError(t, errors.Join(errs...))
		assert.NotEmpty(t, ids[0])
		assert.Equal(t, []string{ids[0], ids[0], ids[0]}, ids[1:])
	})
}
