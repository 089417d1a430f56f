package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
)

func TestABadLocationIsRefusedWithoutItsPasswordAndMakesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"postgress://u:hunter2@127.0.0.1/db", "postgres:/u:hunter2@127.0.0.1/db", "postgres://u:hunter2%@127.0.0.1/db",
		"postgres://u:1/hunter2@127.0.0.1/db", "postgres://u:12?hunter2@127.0.0.1/db", "postgres://u:hunter2@127.0.0.1:1/db?sslmode=odd",
		"jdbc:derby:;databaseName=x;password=hunter2", "root:hunter2@tcp(127.0.0.1)/db", "host=127.0.0.1 password=hunter2",
		"mysql://u:hunter2@127.0.0.1/", "jdbc:mysql://127.0.0.1/db?password=hunter2&verifyServerCertificate=true", ":memory:", "",
		"postgres//u:hunter2@127.0.0.1:1/db", "127.0.0.1:1/db", "--warehouse", "jdbc:mysql://127.0.0.1/db;password=hunter2", ".",
	} {
		_, err := Open(t.Context(), storetest.Settings(location))
		require.Error(t, err, location)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestSQLiteIsDurableAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder?", "100% #1.db")
	s := open(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		got, err := values[string](s.Latest(t.Context()), sqlf("PRAGMA "+pragma))
		require.NoError(t, err)
		assert.Equal(t, []string{want}, got)
	}
	info, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
