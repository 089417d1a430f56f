package warehouse

import (
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Only checkLinks asks the disk, and only about its own directory. The others work on text.

// roots holds the spellings of each of some file systems.
var roots = [][]string{
	{"file:", "file://", "FILE://localhost"},
	{"s3://b", "s3a://B", "S3N://key:secret@b"},
	{"s3://b2"},
	{"gs://b"},
	{"hdfs://nn", "hdfs://NN:8020"},
	{"hdfs://nn:9000"},
	{"abfs://c@account", "abfss://c@account"},
	{"abfs://d@account"},
}

// place is a model of a location: a file system, and the names that lead to a directory.
type place struct {
	root  int
	names []string
}

func spell(choice uint8, dir string) (string, place) {
	p := place{root: int(choice) % len(roots)}
	for name := range strings.SplitSeq(dir, "/") {
		if name == ".." {
			p.names = p.names[:max(0, len(p.names)-1)]
		} else if name != "" && name != "." {
			p.names = append(p.names, name)
		}
	}
	spellings := roots[p.root]
	return spellings[int(choice)/len(roots)%len(spellings)] + "/./" + dir, p
}

func (p place) holds(other place) bool {
	return p.root == other.root && len(p.names) <= len(other.names) && slices.Equal(p.names, other.names[:len(p.names)])
}

// checkKeys reports whether the first location holds the second.
func checkKeys(t *testing.T, rootA, rootB uint8, dirA, dirB string) bool {
	a, placeA := spell(rootA, dirA)
	b, placeB := spell(rootB, dirB)
	keyA, keyB, holds := LiteralKeyOf(a), LiteralKeyOf(b), placeA.holds(placeB)
	require.Equal(t, holds && placeB.holds(placeA), keyA == keyB, "%q and %q", a, b)
	require.Equal(t, holds, keyA.Holds(keyB), "%q and %q", a, b)
	require.Equal(t, holds, slices.Contains(append(keyB.Ancestors(), keyB), keyA), "%q and %q", a, b)
	require.Equal(t, placeA.root == placeB.root, keyA.Root() == keyB.Root(), "%q and %q", a, b)
	require.Len(t, keyB.Ancestors(), len(placeB.names), b)
	if holds && keyA != keyB {
		require.Equal(t, keyB, keyA.Child(keyA.PathTo(keyB)))
	}
	return holds
}

func checkQualify(t *testing.T, location string) {
	qualified, err := Qualify(location)
	if err != nil {
		return
	}
	again, err := Qualify(qualified)
	require.NoError(t, err)
	require.Equal(t, qualified, again)
	require.Equal(t, LiteralKeyOf(location), LiteralKeyOf(qualified))
	require.Equal(t, IsLocal(location), strings.HasPrefix(qualified, "file:/"), location)
}

// checkRebase reports whether the location was moved.
func checkRebase(t *testing.T, rootA, rootB uint8, dirA, dirB, dir string) bool {
	from, placeFrom := spell(rootA, dirA)
	to, placeTo := spell(rootB, dirB)
	given, placeGiven := spell(rootA, dirA+"/"+dir)
	location, err := Qualify(given)
	there, thereErr := NewRebase(from, to)
	back, backErr := NewRebase(to, from)
	if err != nil || thereErr != nil || backErr != nil {
		return false
	}
	moved, applies := there.Apply(location)
	require.Equal(t, placeFrom.holds(placeGiven), applies, "%q from %q", location, from)
	if applies {
		want, _ := spell(rootB, strings.Join(slices.Concat(placeTo.names, placeGiven.names[len(placeFrom.names):]), "/"))
		require.Equal(t, LiteralKeyOf(want), LiteralKeyOf(moved), "%q from %q to %q", location, from, to)
		returned, _ := back.Apply(moved)
		require.Equal(t, LiteralKeyOf(location), LiteralKeyOf(returned), "%q from %q to %q and back", location, from, to)
	}
	return applies
}

// checkRedact needs what is shown to be the same whatever the secret is.
func checkRedact(t *testing.T, secret, dir string) {
	for _, scheme := range []string{"s3a:", "S3N:", "wasbs:", ""} {
		with := func(secret string) string { return Redact(scheme + "//key:" + secret + "@bucket/" + dir) }
		require.Equal(t, with("other"), with(secret))
	}
}

// linkedTree returns a directory in which "l" is a link to "a/b", "a/l" one to the directory itself, and "loop" one to "loop".
func linkedTree(t testing.TB) string {
	root := strings.TrimPrefix(string(KeyOf(t.TempDir())), "file://")
	require.NoError(t, os.MkdirAll(root+"a/b", 0o700))
	for link, target := range map[string]string{"l": "a/b", "a/l": "..", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, root+link))
	}
	return root
}

func checkLinks(t *testing.T, root, dir string) {
	relative := path.Clean("/" + dir)[1:]
	if relative == "" || strings.Count(relative, "l") > 30 || len(relative) > 1000 { // The kernel follows 40 links.
		return
	}
	resolved := ""
	for name := range strings.SplitSeq(relative, "/") {
		resolved += name + "/"
		if target, isLink := map[string]string{"l/": "a/b/", "a/l/": ""}[resolved]; isLink {
			resolved = target
		}
	}
	want := Key("file://" + root + resolved)
	require.Equal(t, want, KeyOf(root+relative), relative)
	parent, name := path.Split(relative)
	require.Equal(t, want, KeyOf(root+parent).Follow(name), relative)
}

func TestLocationsHaveTheirProperties(t *testing.T) {
	random, root := rand.New(rand.NewPCG(1, 1)), linkedTree(t)
	parts := []string{"a/", "a/", "b/", "l/", "/", "../", "./", "a", "A", "loop/", ":", "//", "@", "%2F", "file:", "s3a://"}
	text := func() (text string) {
		for range random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	anyRoot := func() uint8 { return uint8(random.Uint32()) }
	held, moved := 0, 0
	for range 3000 {
		if checkKeys(t, anyRoot(), anyRoot(), text(), text()) {
			held++
		}
		if checkRebase(t, anyRoot(), anyRoot(), text(), text(), text()) {
			moved++
		}
		checkQualify(t, text())
		checkRedact(t, text(), text())
		checkLinks(t, root, text())
	}
	require.Greater(t, min(held, moved), 50)
}

func FuzzLocation(f *testing.F) {
	root := linkedTree(f)
	f.Add(uint8(0), uint8(8), "a/b", "a//b/../b/c/", "file://host/a/../b:c")
	f.Add(uint8(1), uint8(17), "w/", "w2/p=%2F", "s3a://key:sec/ret@bucket/a@b")
	f.Add(uint8(4), uint8(13), "", "..", "a/l/l/loop/x")
	f.Fuzz(func(t *testing.T, rootA, rootB uint8, dirA, dirB, text string) {
		checkKeys(t, rootA, rootB, dirA, dirB)
		checkRebase(t, rootA, rootB, dirA, dirB, text)
		checkQualify(t, text)
		checkRedact(t, text, dirA)
		checkLinks(t, root, text)
	})
}
