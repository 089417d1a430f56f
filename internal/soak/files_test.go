//go:build soak

package soak

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse/warehousetest"
)

// site is the directory of a story, which it reaches without the servers.
type site struct {
	root      string
	put       func(relative string)
	clockTick time.Duration // more than the grain of file times there
}

func (s site) location(relative string) string { return strings.TrimSuffix(s.root+"/"+relative, "/") }

func (cl *cluster) localRoot() string { return filepath.Join(cl.dir, "warehouse", "sites") }

func (c *caller) newSite() site {
	name := c.unique("d")
	if c.random.IntN(3) == 0 {
		return site{c.s3.Root + "/" + name, func(relative string) { c.s3.Put(name+"/"+relative, "data") }, 4 * time.Second}
	}
	dir := filepath.Join(c.localRoot(), name)
	put := func(relative string) {
		file := filepath.Join(dir, relative)
		assert.NoError(c.t, os.MkdirAll(filepath.Dir(file), 0o755))
		assert.NoError(c.t, os.WriteFile(file, []byte("data"), 0o644))
	}
	return site{"file:" + dir, put, 100 * time.Millisecond}
}

// listFiles returns the locations of all files, by their site's.
func (cl *cluster) listFiles() map[string][]string {
	files := map[string][]string{}
	add := func(root, relative string) {
		name, _, _ := strings.Cut(relative, "/")
		files[root+"/"+name] = append(files[root+"/"+name], root+"/"+relative)
	}
	for _, key := range cl.s3.Keys(warehousetest.MockRoot) {
		if !strings.HasSuffix(key, "/") {
			add(cl.s3.Root, key)
		}
	}
	require.NoError(cl.t, fs.WalkDir(os.DirFS(cl.localRoot()), ".", func(relative string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			add("file:"+cl.localRoot(), relative)
		}
		return err
	}))
	return files
}

// checkFiles holds the files of a story's site against the objects that the story has left.
func (s *story) checkFiles(found contents, locations map[string]string, files []string) {
	expected := map[string]bool{}
	for key, mark := range found {
		if s.written[fileOf(mark)] {
			expected[locations[key]+"/"+fileOf(mark)] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(expected)) {
		if !slices.Contains(files, file) {
			s.fail("no file lost", "%s is not among %v, in %s", file, files, s)
		}
	}
	for _, file := range files {
		// Where stories meet, a drop rightly leaves files in a directory that the other uses.
		if s.alone && !expected[file] {
			s.fail("finished or undone", "%s is left over, in %s", file, s)
		}
		if s.predecessor != nil && found["t"] != "" && s.predecessor.written[path.Base(file)] {
			s.fail("no old files", "%s has come to the new table, in %s\nafter %s", file, s, s.predecessor)
		}
	}
}

// awaitClaims waits until no move or delete is unfinished.
func (cl *cluster) awaitClaims() {
	objects, err := store.Open(cl.t.Context(), storetest.Settings(cl.database.url(cl.database.address())))
	require.NoError(cl.t, err)
	defer func() { require.NoError(cl.t, objects.Close()) }()
	for giveUp := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		claims, err := objects.Latest(cl.t.Context()).AllClaims()
		require.NoError(cl.t, err)
		if len(claims) == 0 {
			return
		}
		if time.Now().After(giveUp) {
			cl.fail("finished or undone", "%d claims are left, such as %s", len(claims), claims[0].Body)
			return
		}
	}
}
