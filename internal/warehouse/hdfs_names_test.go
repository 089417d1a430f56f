package warehouse

import (
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/config"
)

func TestEachClusterHasOneName(t *testing.T) {
	names, nameNodes := readNameServices(config.Of(map[string]string{
		"dfs.nameservices":                  "Prod, single,\n old",
		"dfs.ha.namenodes.Prod":             "a, b,unplaced",
		"dfs.namenode.rpc-address.Prod.a":   "One.example:8020",
		"dfs.namenode.rpc-address.Prod.b":   "[::1]",
		"dfs.namenode.rpc-address.single":   "one.example:9000",
		"dfs.ha.namenodes.old":              "x",
		"dfs.namenode.rpc-address.old.x":    "one.example",
		"dfs.namenode.rpc-address.unlisted": "two.example",
	}))
	require.Equal(t, map[string]string{
		"prod": "prod", "old": "prod", "one.example": "prod", "[::1]": "prod", "single": "single", "one.example:9000": "single",
	}, names)
	require.Equal(t, map[string][]string{"prod": {"one.example:8020", "[::1]:8020"}, "single": {"one.example:9000"}}, nameNodes)
}

func TestNameServiceWithoutAddressesIsNotTakenForAHost(t *testing.T) {
	err := hdfsWith(t, config.NameServices.Name, "localhost").Prune(t.Context(), "hdfs://localhost/t")
	require.ErrorContains(t, err, "the name service localhost has no dfs.namenode.rpc-address")
}

func TestHDFSLocationsAreHadoopPaths(t *testing.T) {
	files := hdfsWith(t)
	for location, want := range map[string][2]string{
		"hdfs://NN:8020":               {"nn", "/"},
		"hdfs://hive@nn:9000//a/../b/": {"nn:9000", "/b"},
		"hdfs://nn/a%2Fb?c#d e":        {"nn", "/a%2Fb?c#d e"},
		"hdfs://nn/.reserved2":         {"nn", "/.reserved2"},
	} {
		cluster, name, err := files.locate(location)
		require.NoError(t, err)
		require.Equal(t, want, [2]string{cluster, name})
	}
	for _, location := range []string{"hdfs:///a", "hdfs:/a", "hdfs://nn/.reserved/raw/a", "hdfs://nn/a/../.reserved/.inodes/16386"} {
		require.False(t, files.Reaches(location), location)
	}
}
