package warehouse

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// makeTree makes files, and directories for the paths that end in a slash. It returns their root.
func makeTree(t *testing.T, paths ...string) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, path := range paths {
		require.NoError(t, os.MkdirAll(filepath.Dir(root+"/"+path), 0o755))
		if !strings.HasSuffix(path, "/") {
			require.NoError(t, os.WriteFile(root+"/"+path, []byte("data"), 0o644))
		}
	}
	return root
}

func tree(t *testing.T, root string) (paths []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

func TestSummarizeEndsInALoopOfLinks(t *testing.T) {
	root := makeTree(t, "a")
	require.NoError(t, os.Symlink(root, root+"/loop"))
	summary, err := Local{}.Summarize(t.Context(), root, 10)
	require.NoError(t, err)
	assert.False(t, summary.Complete)
}

func TestDeleteDoesNotFollowLinks(t *testing.T) {
	root := makeTree(t, "t/a", "other/b")
	require.NoError(t, os.Symlink(root+"/other", root+"/t/link"))
	require.NoError(t, os.Symlink(root+"/other", root+"/u"))
	for _, dir := range []string{"/t", "/u", "/absent"} {
		require.NoError(t, Local{}.Delete(t.Context(), Deletion{Dir: root + dir, Token: "x"}))
	}
	assert.Equal(t, []string{"other", "other/b"}, tree(t, root))
}

func TestEmptyingKeepsTheDirectorysMode(t *testing.T) {
	root := makeTree(t, "t/a")
	require.NoError(t, os.Chmod(root+"/t", 0o770))
	require.NoError(t, Local{}.Empty(t.Context(), root+"/t", false))
	assert.Equal(t, []string{"t"}, tree(t, root))
	info, err := os.Stat(root + "/t")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o770), info.Mode().Perm())
}

func TestALateDeleteClearsWhatWasSetAsideAndSparesNewFiles(t *testing.T) {
	root := makeTree(t, ".deleting-x/old", "t/new")
	err := Local{}.Delete(t.Context(), Deletion{Dir: root + "/t", Token: "x", Late: true, Dropped: time.Now().Add(-time.Minute)})
	require.ErrorIs(t, err, ErrChanged)
	assert.Equal(t, []string{"t", "t/new"}, tree(t, root))
	require.NoError(t, Local{}.Delete(t.Context(), Deletion{Dir: root + "/t", Token: "x", Late: true, Dropped: time.Now().Add(time.Minute)}))
	assert.Empty(t, tree(t, root))
}

func TestOnlyAPartitionsBrokenLinkFailsAListing(t *testing.T) {
	root := makeTree(t, "p=1/")
	require.NoError(t, os.Symlink("gone", root+"/latest"))
	names, err := Local{}.Subdirs(t.Context(), root)
	require.NoError(t, err)
	assert.Equal(t, []string{"p=1"}, names)
	require.NoError(t, os.Symlink("gone", root+"/p=2"))
	_, err = Local{}.Subdirs(t.Context(), root)
	assert.ErrorContains(t, err, "p=2")
}
