package warehouse_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/internal/warehouse/warehousetest"
)

// These tests hold for every file system. Each ends by comparing all that is left.

type subject struct {
	warehouse.FileSystem
	*warehousetest.Storage
	*require.Assertions
	ctx context.Context
}

// conforms runs a test on a directory of each file system that holds the given paths.
func conforms(t *testing.T, paths []string, test func(s *subject)) {
	t.Parallel()
	warehousetest.Each(t, func(t *testing.T, storage *warehousetest.Storage) {
		files, err := warehouse.New(storetest.Settings("", storage.Settings...))
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, files.Close()) })
		for _, path := range paths {
			storage.Put(path, "data")
		}
		test(&subject{files.For(storage.Root), storage, require.New(t), t.Context()})
	})
}

func (s *subject) at(path string) string { return s.Root + "/" + path }

func (s *subject) remains(paths ...string) { s.ElementsMatch(paths, s.Tree()) }

func (s *subject) delete(path string, before time.Time) error {
	return s.Delete(s.ctx, warehouse.Deletion{Dir: s.at(path), Token: "token", Dropped: cmp.Or(before, time.Now()), Late: !before.IsZero()})
}

// move does all of a move, as the catalog does around its commit.
func (s *subject) move(from, to string) {
	s.NoError(s.Move(s.ctx, s.at(from), s.at(to)))
	if copier, copies := s.FileSystem.(warehouse.Copier); copies {
		s.NoError(copier.DeleteOriginals(s.ctx, warehouse.Deletion{Dir: s.at(from), Dropped: time.Now()}, s.at(to)))
	}
}

func numbered(format string, count int) (paths []string) {
	for i := range count {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

func TestMakeDirReportsWhatItMade(t *testing.T) {
	conforms(t, nil, func(s *subject) {
		made, err := s.MakeDir(s.ctx, s.at("a/b"))
		s.NoError(err)
		s.remains("a/", "a/b/")
		s.Equal(warehouse.KeyOf(s.at("a/b")), warehouse.KeyOf(made[len(made)-1]))
		again, err := s.MakeDir(s.ctx, s.at("a/b"))
		s.NoError(err)
		s.Assertions.Empty(again)

		for _, dir := range slices.Backward(made) {
			s.NoError(s.RemoveIfEmpty(s.ctx, dir))
		}
		s.remains()
	})
}

func TestMakeDirLeavesWhatIsThere(t *testing.T) {
	conforms(t, []string{"file", "full/a"}, func(s *subject) {
		_, err := s.MakeDir(s.ctx, s.at("file"))
		s.Error(err)
		made, err := s.MakeDir(s.ctx, s.at("full"))
		s.NoError(err)
		s.Assertions.Empty(made)
		s.remains("file", "full/", "full/a")
	})
}

func TestExistsTakesNoPrefixForAName(t *testing.T) {
	conforms(t, []string{"file", "full/a", "empty/"}, func(s *subject) {
		for path, want := range map[string]bool{"file": true, "full": true, "full/": true, "empty": true, "ful": false, "fil": false, "file/a": false} {
			got, err := s.Exists(s.ctx, s.at(path))
			s.NoError(err)
			s.Equal(want, got, path)
		}
	})
}

func TestSummarizeCountsDataFiles(t *testing.T) {
	conforms(t, []string{"t/a", "t/sub/b", "t/empty/", "t/_SUCCESS", "t/.staging/c", "t2/d", "hidden/_SUCCESS", "empty/"}, func(s *subject) {
		for dir, want := range map[string]struct {
			files int64
			empty bool
		}{"t": {2, false}, "t/a": {1, false}, "hidden": {0, false}, "empty": {0, true}, "absent": {0, true}} {
			got, err := s.Summarize(s.ctx, s.at(dir), 100)
			s.NoError(err)
			s.Equal([]any{want.files, 4 * want.files, want.empty, true}, []any{got.Files, got.Bytes, got.Entries == 0, got.Complete}, dir)
			s.Equal(dir != "t/a" && dir != "absent", got.IsDir, dir)
		}
	})
}

func TestSummarizeStopsAtItsLimit(t *testing.T) {
	conforms(t, append(numbered("t/%d", 5), "t/", "empty/"), func(s *subject) {
		for limit, complete := range map[int]bool{0: false, 4: false, 5: true} {
			got, err := s.Summarize(s.ctx, s.at("t"), limit)
			s.NoError(err)
			s.Equal(complete, got.Complete, limit)
			s.Positive(got.Entries)
		}
		got, err := s.Summarize(s.ctx, s.at("empty"), 0)
		s.NoError(err)
		s.Zero(got.Entries)
	})
}

func TestSubdirsTellsEmptyFromMissing(t *testing.T) {
	conforms(t, []string{"t/p=1/a", "t/p=1-1/q=1/a", "t/p=2/", "t/file", "t2/p=3/", "empty/"}, func(s *subject) {
		names, err := s.Subdirs(s.ctx, s.at("t"))
		s.NoError(err)
		s.Equal([]string{"p=1", "p=1-1", "p=2"}, names)
		names, err = s.Subdirs(s.ctx, s.at("empty"))
		s.NoError(err)
		s.Assertions.Empty(names)
		_, err = s.Subdirs(s.ctx, s.at("absent"))
		s.ErrorIs(err, fs.ErrNotExist)
	})
}

func TestReadFileKeepsToItsLimit(t *testing.T) {
	conforms(t, []string{"dir/a"}, func(s *subject) {
		data, err := s.ReadFile(s.ctx, s.at("dir/a"), 4)
		s.NoError(err)
		s.Equal("data", string(data))
		_, err = s.ReadFile(s.ctx, s.at("dir/a"), 3)
		s.ErrorContains(err, "larger than 3 bytes")
		_, err = s.ReadFile(s.ctx, s.at("dir/absent"), 4)
		s.ErrorIs(err, fs.ErrNotExist)
		_, err = s.ReadFile(s.ctx, s.at("dir"), 4)
		s.Error(err)
	})
}

func TestMoveTakesAllAndOnlyTheDirectory(t *testing.T) {
	conforms(t, []string{"t/a", "t/.hidden", "t/p=1/b", "t/p=2/", "t2/c", "t.txt", "empty/"}, func(s *subject) {
		s.move("t", "u")
		s.move("empty", "void")
		s.remains("t.txt", "t2/", "t2/c", "u/", "u/.hidden", "u/a", "u/p=1/", "u/p=1/b", "u/p=2/", "void/")
		data, err := s.ReadFile(s.ctx, s.at("u/p=1/b"), 4)
		s.NoError(err)
		s.Equal("data", string(data))
	})
}

func TestMergeOverwritesNothing(t *testing.T) {
	conforms(t, []string{"u/a.gz", "u/b", "u/p=1/c", "u/p=2/d", "t/a.gz", "t/a_copy_1.gz", "t/p=1/e"}, func(s *subject) {
		if _, copies := s.FileSystem.(warehouse.Copier); copies {
			s.ErrorIs(s.Merge(s.ctx, s.at("u"), s.at("t")), errors.ErrUnsupported)
			return
		}
		for range 2 {
			s.NoError(s.Merge(s.ctx, s.at("u"), s.at("t")))
		}
		s.remains("t/", "t/a.gz", "t/a_copy_1.gz", "t/a_copy_2.gz", "t/b", "t/p=1/", "t/p=1/c", "t/p=1/e", "t/p=2/", "t/p=2/d")
	})
}

func TestADirectoryKeepsItsIDThroughAMove(t *testing.T) {
	conforms(t, []string{"t/a"}, func(s *subject) {
		idOf := func(path string) uint64 {
			id, err := s.Identify(s.ctx, s.at(path))
			s.NoError(err)
			return id
		}
		before := idOf("t")
		s.move("t", "u")
		s.NotZero(before)
		s.Equal([]uint64{0, before}, []uint64{idOf("t"), idOf("u")})
	})
}

func TestAFirstDeleteThatIsDelayedSparesNewFiles(t *testing.T) {
	conforms(t, []string{"t/p=1/new"}, func(s *subject) {
		s.ErrorIs(s.Delete(s.ctx, warehouse.Deletion{Dir: s.at("t"), Dropped: time.Now().Add(-time.Minute)}), warehouse.ErrChanged)
		s.remains("t/", "t/p=1/", "t/p=1/new")
	})
}

func TestDeleteTakesAllAndOnlyTheDirectory(t *testing.T) {
	conforms(t, []string{"t/a", "t/.hidden", "t/p=1/b", "t/p=2/", "t2/c", "t.txt", "db/only/a"}, func(s *subject) {
		for _, dir := range []string{"t", "t", "absent", "db/only"} {
			s.NoError(s.delete(dir, time.Time{}))
		}
		s.remains("db/", "t.txt", "t2/", "t2/c")
	})
}

func TestALateDeleteSparesNewFiles(t *testing.T) {
	conforms(t, []string{"t/p=1/new"}, func(s *subject) {
		s.ErrorIs(s.delete("t", time.Now().Add(-time.Minute)), warehouse.ErrChanged)
		s.NoError(s.Delete(s.ctx, warehouse.Deletion{Dir: s.at("t"), Token: "token", Dropped: time.Now().Add(time.Hour), Late: true, AsideOnly: true}))
		s.remains("t/", "t/p=1/", "t/p=1/new")
		s.NoError(s.delete("t", time.Now().Add(time.Hour)))
		s.remains()
	})
}

func TestEmptyKeepsOrMakesTheDirectory(t *testing.T) {
	conforms(t, []string{"t/a", "t/.hidden", "t/sub/b", "t2/c"}, func(s *subject) {
		s.NoError(s.FileSystem.Empty(s.ctx, s.at("t"), false))
		s.NoError(s.FileSystem.Empty(s.ctx, s.at("absent"), true))
		s.remains("absent/", "t/", "t2/", "t2/c")
	})
}

func TestRemoveIfEmptyRemovesNothingElse(t *testing.T) {
	conforms(t, []string{"file", "full/", "full/.hidden", "nested/", "nested/empty/", "empty/"}, func(s *subject) {
		for _, dir := range []string{"file", "full", "nested", "empty", "absent"} {
			s.NoError(s.RemoveIfEmpty(s.ctx, s.at(dir)))
		}
		s.remains("file", "full/", "full/.hidden", "nested/", "nested/empty/")
	})
}

func TestPruneKeepsEveryDirectoryAboveAFile(t *testing.T) {
	conforms(t, []string{"db/a/b/.hidden", "db/a/c/d/", "db/e/", "db2/", "bare/x/y/"}, func(s *subject) {
		s.Put("db/z/nothing", "")
		for _, dir := range []string{"db", "bare", "absent"} {
			s.NoError(s.Prune(s.ctx, s.at(dir)))
		}
		s.remains("db/", "db/a/", "db/a/b/", "db/a/b/.hidden", "db/z/", "db/z/nothing", "db2/")
	})
}

func TestNamesArePlainText(t *testing.T) {
	const odd = "p=a b+c%2Fd%3A?e#f&<g>'数量*"
	conforms(t, []string{"t/" + odd + "/" + odd, "t/p=a b c/x"}, func(s *subject) {
		names, err := s.Subdirs(s.ctx, s.at("t"))
		s.NoError(err)
		s.Equal([]string{"p=a b c", odd}, names)
		s.move("t/"+odd, odd)
		s.remains(odd+"/", odd+"/"+odd, "t/", "t/p=a b c/", "t/p=a b c/x")
		s.NoError(s.delete(odd, time.Time{}))
		s.remains("t/", "t/p=a b c/", "t/p=a b c/x")
	})
}

func TestSpellingsOfALocationReachOneDirectory(t *testing.T) {
	conforms(t, []string{"db/t/a", "db/u/b"}, func(s *subject) {
		s.NoError(s.delete("db//u/.././t/", time.Time{}))
		s.remains("db/", "db/u/", "db/u/b")
	})
}

// Listings on S3 and HDFS come in pages of 1,000.
func TestADirectoryOfSeveralPages(t *testing.T) {
	conforms(t, numbered("t/p=%04d/", 1100), func(s *subject) {
		names, err := s.Subdirs(s.ctx, s.at("t"))
		s.NoError(err)
		s.Equal(numbered("p=%04d", 1100), names)
		s.move("t", "u")
		s.Equal("u/ "+strings.Join(numbered("u/p=%04d/", 1100), " "), strings.Join(s.Tree(), " "))
		s.NoError(s.delete("u", time.Time{}))
		s.remains()
	})
}
