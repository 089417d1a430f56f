package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
)

func metatool(database, line string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	status = Run(append([]string{"metatool", "--database", database}, strings.Fields(line)...), &out, &errOut)
	return status, out.String(), errOut.String()
}

func TestMetatoolPrintsWhatHivesDoes(t *testing.T) {
	database := filepath.Join(t.TempDir(), "metastore.db")
	running, err := server.Start(t.Context(), server.Options{Settings: storetest.Settings(database, config.Warehouse.Name, "gs://old/w"), Log: zap.NewNop()})
	require.NoError(t, err)
	defer func() { require.NoError(t, running.Stop()) }()
	const change = "old location: gs://old/w new location: gs://new/w\n"
	for _, step := range [][2]string{
		{"-updateLocation gs://new gs://old -dryRun -serdePropKey k", "Looking for LOCATION_URI field in DBS table to update..\n" +
			"Dry Run of updateLocation on table DBS..\n" + change + "Found 1 records in DBS table to update\n" +
			"Looking for LOCATION field in SDS table to update..\nDry Run of updateLocation on table SDS..\nFound 0 records in SDS table to update\n" +
			"Looking for value of k key in SERDE_PARAMS table to update..\n"},
		{"-listFSRoot", "Listing FS Roots..\ngs://old/w\n"},
		{"-updateLocation gs://new gs://old", "Successfully updated the following locations..\n" + change + "Updated 1 records in DBS table\n"},
		{"--listFSRoot", "Listing FS Roots..\ngs://new/w\n"},
		{"-help", "updateLocation NEW OLD"},
	} {
		status, stdout, stderr := metatool(database, step[0])
		require.Zero(t, status, stderr)
		assert.Contains(t, stdout, step[1])
	}
}

func TestMetatoolNamesItsFaultAndCreatesNoCatalog(t *testing.T) {
	dir := t.TempDir()
	for line, fault := range map[string]string{
		"":                                   "exactly one",
		"-listFSRoot":                        "no schema yet",
		"-updateLocation gs://a gs://b":      "no schema yet",
		"-listFSRoot -dryRun":                "only with -updateLocation",
		"-listFSRoot more":                   "belongs to no flag",
		"-executeJDOQL query":                "-executeJDOQL is not supported",
		"-updateLocation gs://a -dryRun":     "two locations",
		"-updateLocation /a gs://b":          "valid scheme",
		"-updateLocation gs://a hdfs:///b/c": "valid host",
	} {
		status, _, stderr := metatool(filepath.Join(dir, "metastore.db"), line)
		assert.Equal(t, 1, status, line)
		assert.Contains(t, stderr, fault, line)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
}
