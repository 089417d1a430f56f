package warehouse

import (
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/require"
)

func finderOf(files fstest.MapFS) finder {
	return func(name string) (fs.FileInfo, error) {
		if files[name[1:]] == nil {
			return nil, nil
		}
		return files.Stat(name[1:])
	}
}

func TestTrashIsChosenAsHadoopDoes(t *testing.T) {
	for _, c := range []struct{ name, zone, user, want, refusal string }{
		{name: "/db/t", user: "alice", want: "/user/alice/.Trash"},
		{name: "/db/t", user: "hive/host@REALM", want: "/user/hive/.Trash"},
		{name: "/user/al", user: "alice@REALM", want: "/user/alice/.Trash"},
		{name: "/zone/t", zone: "/zone", user: "alice", want: "/zone/.Trash/alice"},
		{name: "/zone", zone: "/zone", user: "alice", want: "/zone/.Trash/alice"},
		{name: "/user/alice/.Trash/Current/t", user: "alice", want: ""},
		{name: "/user/alice", user: "alice", refusal: "it holds the trash"},
		{name: "/db/t", user: "..", refusal: "can have no trash"},
	} {
		bin, err := chooseTrash(c.name, c.zone, "/user", c.user)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, c.want, bin, c)
	}
}

func TestPlaceInTrashIsFree(t *testing.T) {
	dir := &fstest.MapFile{Mode: fs.ModeDir}
	find := finderOf(fstest.MapFS{"bin/Current/db": dir, "bin/Current/db/t": dir, "bin/Current/db/t7": dir, "bin/Current/file": {}})
	for name, want := range map[string]string{"/new/t": "new/t", "/db/u": "db/u", "/db/t/p": "db/t/p", "/db/t": "db/t8", "/file/t": "file7/t"} {
		place, err := placeInTrash(find, "/bin", name, time.UnixMilli(7))
		require.NoError(t, err)
		require.Equal(t, "/bin/Current/"+want, place)
	}
}

func TestEncryptionZoneIsFoundFromInside(t *testing.T) {
	plain := &fstest.MapFile{Mode: fs.ModeDir, Sys: &hdfs.FileStatus{}}
	secret := &fstest.MapFile{Mode: fs.ModeDir, Sys: &hdfs.FileStatus{Flags: new(uint32(2))}}
	find := finderOf(fstest.MapFS{"a": plain, "a/z": secret, "a/z/db": secret, "a/z/in": secret, "a/z/in/.Trash": secret, "a/z/in/db": secret})
	for dir, want := range map[string]string{"/a": "", "/a/z": "/a/z", "/a/z/db": "/a/z", "/a/z/in/db": "/a/z/in"} {
		zone, err := zoneOf(find, dir)
		require.NoError(t, err)
		require.Equal(t, want, zone, dir)
	}
}
