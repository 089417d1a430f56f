package warehouse

import (
	"context"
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
		require.NoError(t, Local{}.Delete(t.Context(), Deletion{Dir: root + dir, Token: "x", Dropped: time.Now()}))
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

func TestADeleteTakesTheOldFilesThatItCanTellApart(t *testing.T) {
	write := func(path string) func(string) error {
		return func(root string) error { return os.WriteFile(root+"/"+path, nil, 0o644) }
	}
	move := func(from, to string) func(string) error {
		return func(root string) error { return os.Rename(root+"/"+from, root+"/"+to) }
	}
	type changes []func(root string) error
	for name, c := range map[string]struct {
		changes changes
		late    bool
		err     error
		left    string
	}{
		"a new file":                     {changes{write("t/new")}, true, ErrChanged, "new"},
		"a new file deeper down":         {changes{write("t/p/new")}, true, ErrChanged, "p p/new"},
		"an old file written again":      {changes{write("t/a")}, true, ErrChanged, "a"},
		"a writer that was overtaken":    {changes{write("t/new"), write("t/p/new")}, false, ErrChanged, "new p p/new"},
		"a directory of unknown origin":  {changes{write("t/new"), write("t/p/new")}, true, ErrInDoubt, "new p p/b p/new"},
		"an old file moved in":           {changes{move("other/c", "t/c")}, true, ErrInDoubt, "c"},
		"an old directory moved in":      {changes{move("other", "t/q")}, false, ErrInDoubt, "q q/c"},
		"another directory in its place": {changes{move("t", "gone"), move("other", "t"), write("t/new")}, true, ErrChanged, "c new"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := makeTree(t, "t/a", "t/p/b", "other/c")
			id, err := Local{}.Identify(t.Context(), root+"/t")
			require.NoError(t, err)
			deletion := Deletion{Dir: root + "/t", Token: "x", Dropped: time.Now(), ID: id, Late: c.late}
			time.Sleep(LocalDoubt)
			for _, change := range c.changes {
				require.NoError(t, change(root))
			}
			require.ErrorIs(t, Local{}.Delete(t.Context(), deletion), c.err)
			assert.Equal(t, strings.Fields(c.left), tree(t, root+"/t"))
		})
	}
}

func TestWorkThatHasBeenStoppedChangesNothing(t *testing.T) {
	root := makeTree(t, "t/a", "empty/")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for _, err := range []error{
		Local{}.Delete(ctx, Deletion{Dir: root + "/t", Token: "x", Dropped: time.Now()}), Local{}.Empty(ctx, root+"/t", false),
		Local{}.Move(ctx, root+"/t", root+"/u"), Local{}.Merge(ctx, root+"/t", root+"/empty"), Local{}.Prune(ctx, root+"/empty"),
	} {
		assert.ErrorIs(t, err, context.Canceled)
	}
	assert.Equal(t, []string{"empty", "t", "t/a"}, tree(t, root))
}

func TestADeleteGoesByTheClockOfADiskThatIsAhead(t *testing.T) {
	t.Parallel()
	for _, late := range []bool{false, true} {
		root := makeTree(t, "t/a", "t/p/b")
		id, err := Local{}.Identify(t.Context(), root+"/t")
		require.NoError(t, err)
		time.Sleep(time.Second) // A busy machine reads the disk's clock less exactly.
		deletion := Deletion{Dir: root + "/t", Token: "x", Dropped: time.Now().Add(-time.Hour), lag: time.Hour, ID: id, Late: late}
		time.Sleep(2 * LocalDoubt)
		require.NoError(t, os.WriteFile(root+"/t/new", nil, 0o644))
		require.ErrorIs(t, Local{}.Delete(t.Context(), deletion), ErrChanged)
		assert.Equal(t, []string{"t", "t/new"}, tree(t, root))
	}
}

func TestADeleteTakesAFileWhoseOtherLinkHasJustBeenDeleted(t *testing.T) {
	root := makeTree(t, "t/a", "u/")
	require.NoError(t, os.Link(root+"/t/a", root+"/u/a"))
	dropped := time.Now()
	time.Sleep(LocalDoubt)
	for _, dir := range []string{"/t", "/u"} {
		require.NoError(t, Local{}.Delete(t.Context(), Deletion{Dir: root + dir, Token: "x", Dropped: dropped}))
	}
	assert.Empty(t, tree(t, root))
}

// interrupted calls a function whenever work asks whether it may go on.
type interrupted struct {
	context.Context
	by func()
}

func (c interrupted) Err() error { c.by(); return nil }

func TestADeleteSparesAWriterThatComesWhileItLooksAtTheFiles(t *testing.T) {
	root := makeTree(t, "t/a")
	id, err := Local{}.Identify(t.Context(), root+"/t")
	require.NoError(t, err)
	deletion := Deletion{Dir: root + "/t", Token: "x", Dropped: time.Now(), ID: id, Late: true}
	time.Sleep(LocalDoubt)
	ctx := interrupted{t.Context(), func() { require.NoError(t, os.WriteFile(root+"/t/new", nil, 0o644)) }}
	require.ErrorIs(t, Local{}.Delete(ctx, deletion), ErrChanged)
	assert.Equal(t, []string{"t", "t/new"}, tree(t, root))
}

func TestALinkToADirectoryIsNotOpenedForRemoval(t *testing.T) {
	root := makeTree(t, "other/a", "other/b")
	require.NoError(t, os.Symlink("other", root+"/link"))
	require.NoError(t, removeTree(root+"/link"))
	assert.Equal(t, []string{"other", "other/a", "other/b"}, tree(t, root))
}
