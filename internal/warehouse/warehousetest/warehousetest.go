// Package warehousetest hands tests an empty directory on each kind of file system, and looks at it as an engine would.
package warehousetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Storage is a directory of a test's own. It is reached without the code under test.
type Storage struct {
	// Root is its location, without a final slash.
	Root string
	// Settings are the names and values with which a server reaches it.
	Settings []string
	// Put writes a file at a relative path, or makes a directory if the path ends in a slash.
	Put func(path, contents string)
	// Tree returns the relative path of all that is under Root, in order, directories with a final slash.
	// On an object store, a directory is each marker and each prefix of a key.
	Tree func() []string
}

// Each runs test on the local disk, a mock of S3, and the servers that METASTORE_TEST_S3 and METASTORE_TEST_HDFS name.
func Each(t *testing.T, test func(t *testing.T, storage *Storage)) {
	t.Helper()
	for name, create := range map[string]func(*testing.T) *Storage{"local": Local, "s3-mock": MockS3, "s3": LabS3, "hdfs": HDFS} {
		t.Run(name, func(t *testing.T) {
			if storage := create(t); storage != nil {
				test(t, storage)
			}
		})
	}
}

// Local returns a directory on this disk.
func Local(t *testing.T) *Storage {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	put := func(path, contents string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(root+"/"+path), 0o755))
		if !strings.HasSuffix(path, "/") {
			require.NoError(t, os.WriteFile(root+"/"+path, []byte(contents), 0o644))
		}
	}
	tree := func() (paths []string) {
		require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				path += "/"
			}
			paths = append(paths, path)
			return err
		}))
		return paths[1:]
	}
	return &Storage{Root: "file:" + root, Put: put, Tree: tree}
}
