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

func TestQualify(t *testing.T) {
	for given, want := range map[string]string{
		"/a//b/../c/": "file:/a/c", "file:///a b/%20?#": "file:/a b/%20?#", "FILE://localhost/a": "file:/a", "/a:b": "file:/a:b",
		"s3a://bucket/a//b/": "s3a://bucket/a//b/", "gs://bucket": "gs://bucket",
	} {
		got, err := Qualify(given)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, given := range []string{"a/b", "file:a", "/a\x00", "/\xff", "/" + strings.Repeat("a", MaxLocationLength)} {
		_, err := Qualify(given)
		assert.Error(t, err, given)
	}
}

func TestSpellingsOfADirectoryShareAKey(t *testing.T) {
	root := makeTree(t, "real/")
	require.NoError(t, os.Symlink(root+"/real", root+"/link"))
	for want, spellings := range map[Key][]string{
		Key("file://" + root + "/real/absent/"): {"file:" + root + "/real/absent", "file://" + root + "/link/absent/"},
		"s3://b/x/":                             {"s3://b/x", "s3a://B/x/", "s3n://key:secret@b//y/../x"},
		"hdfs://nn/":                            {"hdfs://nn", "hdfs://nn:8020/"},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, want, KeyOf(spelling), spelling)
		}
	}
	assert.Equal(t, KeyOf(root+"/real/absent"), KeyOf(root).Follow("link/absent"))
	assert.False(t, KeyOf("/a/b").Holds(KeyOf("/a/bc")))
	assert.Equal(t, []Key{"s3://b/", "s3://b/x/"}, KeyOf("s3://b/x/y").Ancestors())
	assert.Empty(t, KeyOf("/").Ancestors())
}

func TestRedactHidesASecretKey(t *testing.T) {
	assert.Equal(t, "s3a://***@b/x", Redact("s3a://key:sec/r@et@b/x"))
	assert.Equal(t, "abfs://container@account/x", Redact("abfs://container@account/x"))
}

func TestMakeDirReportsWhatItMade(t *testing.T) {
	root := "file:" + makeTree(t, "file")
	made, err := Local{}.MakeDir(t.Context(), root+"/a/b")
	require.NoError(t, err)
	assert.Equal(t, []string{root + "/a", root + "/a/b"}, made)
	made, err = Local{}.MakeDir(t.Context(), root+"/a/b")
	require.NoError(t, err)
	assert.Empty(t, made)
	_, err = Local{}.MakeDir(t.Context(), root+"/file")
	assert.Error(t, err)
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
	err := Local{}.Delete(t.Context(), Deletion{Dir: root + "/t", Token: "x", Before: time.Now().Add(-time.Minute)})
	require.ErrorIs(t, err, ErrChanged)
	assert.Equal(t, []string{"t", "t/new"}, tree(t, root))
	require.NoError(t, Local{}.Delete(t.Context(), Deletion{Dir: root + "/t", Token: "x", Before: time.Now().Add(time.Minute)}))
	assert.Empty(t, tree(t, root))
}

func TestPruneKeepsEveryDirectoryAboveAFile(t *testing.T) {
	root := makeTree(t, "a/b/.hidden", "a/c/d/", "e/")
	require.NoError(t, Local{}.Prune(t.Context(), root))
	assert.Equal(t, []string{"a", "a/b", "a/b/.hidden"}, tree(t, root))
}
