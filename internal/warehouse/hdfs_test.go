package warehouse

import (
	"context"
	"crypto/rand"
	"io/fs"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
	"metastore/internal/warehouse/warehousetest"
)

func hdfsWith(t *testing.T, settings ...string) *HDFS {
	properties := map[string]string{}
	for i := 0; i < len(settings); i += 2 {
		properties[settings[i]] = settings[i+1]
	}
	files, err := NewHDFS(config.Of(properties))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	return files
}

// hdfsLab is a directory on a real HDFS that checks permissions, and a user that no other test has.
type hdfsLab struct {
	*warehousetest.Storage
	t             *testing.T
	admin         *hdfs.Client
	address, path string
	user          string
	ctx           context.Context
}

func newHDFSLab(t *testing.T, paths ...string) *hdfsLab {
	storage := warehousetest.HDFS(t)
	if storage == nil {
		t.Skip("METASTORE_TEST_HDFS is not set")
	}
	lab := &hdfsLab{Storage: storage, t: t, admin: warehousetest.HDFSClient(t), user: "u" + rand.Text()}
	_, lab.address, lab.path = split(storage.Root)
	lab.ctx = WithUser(t.Context(), lab.user)
	t.Cleanup(func() { require.NoError(t, lab.admin.RemoveAll("/user/"+lab.user)) })
	for _, name := range paths {
		lab.Put(name, "data")
	}
	return lab
}

func (l *hdfsLab) stat(name string) *hdfs.FileInfo {
	info, err := l.admin.Stat(name)
	require.NoError(l.t, err)
	return info.(*hdfs.FileInfo)
}

// trashed is Tree for the test's directory as the user's trash mirrors it.
func (l *hdfsLab) trashed() []string {
	return warehousetest.HDFSTree(l.t, l.admin, "/user/"+l.user+"/.Trash/Current"+l.path)
}

// age makes all in the test's directory an hour old.
func (l *hdfsLab) age() {
	then := time.Now().Add(-time.Hour)
	for _, name := range append(l.Tree(), "") {
		require.NoError(l.t, l.admin.Chtimes(path.Join(l.path, name), then, then))
	}
}

func TestHDFSDirectoriesBelongToTheCaller(t *testing.T) {
	lab := newHDFSLab(t)
	t.Setenv("HADOOP_USER_NAME", "server")
	for dir, c := range map[string]struct{ setugi, caller, owner string }{
		"caller": {"true", "alice", "alice"}, "nameless": {"true", "", "server"}, "off": {"false", "alice", "server"},
		"principal": {"true", "hive/host@REALM", "hive"},
	} {
		files := hdfsWith(t, config.ActAsCaller.Name, c.setugi, config.Umask.Name, "027")
		made, err := files.MakeDir(WithUser(t.Context(), c.caller), lab.Root+"/"+dir+"/a%20b?#")
		require.NoError(t, err)
		require.Equal(t, []string{lab.Root + "/" + dir, lab.Root + "/" + dir + "/a%20b?#"}, made)
		for _, name := range []string{dir, dir + "/a%20b?#"} {
			require.Equal(t, c.owner, lab.stat(lab.path+"/"+name).Owner())
			require.Equal(t, fs.ModeDir|0o750, lab.stat(lab.path+"/"+name).Mode())
		}
	}
}

func TestHDFSModeCanBeInherited(t *testing.T) {
	lab := newHDFSLab(t)
	require.NoError(t, lab.admin.Chmod(lab.path, 0o1773))
	_, err := hdfsWith(t, config.InheritModes.Name, "true").MakeDir(lab.ctx, lab.Root+"/t/p")
	require.NoError(t, err)
	require.Equal(t, fs.ModeDir|fs.ModeSticky|0o773, lab.stat(lab.path+"/t/p").Mode())
}

func TestHDFSDefaultACLReplacesTheUmask(t *testing.T) {
	lab := newHDFSLab(t)
	require.NoError(t, lab.admin.ModifyAclEntries(lab.path, []hdfs.AclEntry{{Scope: hdfs.AclDefaultScope, Type: hdfs.AclUserEntry, Name: "etl", Permissions: 7}}))
	files := hdfsWith(t)
	_, err := files.MakeDir(lab.ctx, lab.Root+"/t/p")
	require.NoError(t, err)
	_, err = files.MakeDir(WithUser(t.Context(), "etl"), lab.Root+"/t/p/q")
	require.NoError(t, err)
}

func TestHDFSChecksTheCallersPermissions(t *testing.T) {
	lab := newHDFSLab(t)
	files, bob := hdfsWith(t), WithUser(t.Context(), "bob")
	_, err := files.MakeDir(lab.ctx, lab.Root+"/db/t")
	require.NoError(t, err)

	_, err = files.MakeDir(bob, lab.Root+"/db/u")
	require.ErrorContains(t, err, `permission denied to the HDFS user "bob"`)
	require.ErrorIs(t, files.Move(bob, lab.Root+"/db/t", lab.Root+"/t"), fs.ErrPermission)
	require.ErrorIs(t, files.Delete(bob, Deletion{Dir: lab.Root + "/db/t", Dropped: time.Now(), Purge: true}), fs.ErrPermission)
	require.Equal(t, []string{"db/", "db/t/"}, lab.Tree())
}

func TestHDFSHasNothingAtImpossiblePaths(t *testing.T) {
	lab := newHDFSLab(t, "file")
	files := hdfsWith(t)
	for name, reason := range map[string]string{"/new/at=10:30": `allows no ":"`, "/file/a/b": "/file is not a directory"} {
		_, err := files.MakeDir(lab.ctx, lab.Root+name)
		require.ErrorContains(t, err, reason)
		found, err := files.Exists(lab.ctx, lab.Root+name)
		require.NoError(t, err)
		require.False(t, found)
		require.NoError(t, files.Delete(lab.ctx, Deletion{Dir: lab.Root + name, Dropped: time.Now()}))
	}
	require.Equal(t, []string{"file"}, lab.Tree())
}

func TestHDFSMoveReplacesNothing(t *testing.T) {
	lab := newHDFSLab(t, "t/f", "empty/", "full/g", "file")
	files, before := hdfsWith(t), lab.Tree()
	for _, target := range []string{"/empty", "/full", "/file"} {
		require.ErrorIs(t, files.Move(lab.ctx, lab.Root+"/t", lab.Root+target), fs.ErrExist)
	}
	require.ErrorContains(t, files.Move(lab.ctx, lab.Root+"/file", lab.Root+"/new"), "not a directory")
	require.ErrorContains(t, files.Move(lab.ctx, lab.Root+"/t", "hdfs://127.0.0.1:1"+lab.path+"/new"), "different clusters")
	require.Equal(t, before, lab.Tree())
}

func TestHDFSReadsFromADataNodeByName(t *testing.T) {
	lab := newHDFSLab(t, "f")
	data, err := hdfsWith(t, config.DataNodesByName.Name, "true").ReadFile(lab.ctx, lab.Root+"/f", 4)
	require.NoError(t, err)
	require.Equal(t, "data", string(data))
}

func TestHDFSExplainsARefusal(t *testing.T) {
	lab := newHDFSLab(t, "t/f")
	require.NoError(t, lab.admin.AllowSnapshots(lab.path+"/t"))
	_, err := lab.admin.CreateSnapshot(lab.path+"/t", "s")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, lab.admin.DeleteSnapshot(lab.path+"/t", "s")) })
	for _, purge := range []bool{false, true} {
		err := hdfsWith(t, withTrash...).Delete(lab.ctx, Deletion{Dir: lab.Root + "/t", Dropped: time.Now(), Purge: purge})
		require.ErrorContains(t, err, "is snapshottable and already has snapshots")
		require.NotContains(t, err.Error(), "\n")
	}
}

var withTrash = []string{config.TrashInterval.Name, "0.5"}

func TestHDFSDeleteGoesToTheTrash(t *testing.T) {
	lab := newHDFSLab(t)
	files := hdfsWith(t, withTrash...)
	for _, name := range []string{"t/first", "t/second"} {
		lab.Put(name, "data")
		require.NoError(t, files.Delete(lab.ctx, Deletion{Dir: lab.Root + "/t", Dropped: time.Now()}))
	}
	require.Empty(t, lab.Tree())
	require.Regexp(t, `^t/ t/first t\d{13}/ t\d{13}/second$`, strings.Join(lab.trashed(), " "))
	require.Equal(t, fs.ModeDir|0o700, lab.stat("/user/"+lab.user+"/.Trash").Mode())
}

func TestHDFSEmptyGoesToTheTrash(t *testing.T) {
	lab := newHDFSLab(t, "t/")
	files, before := hdfsWith(t, withTrash...), lab.stat(lab.path+"/t")
	for range 2 {
		lab.Put("t/f", "data")
		require.NoError(t, files.Empty(lab.ctx, lab.Root+"/t", false))
	}
	require.Equal(t, []string{"t/"}, lab.Tree())
	require.True(t, sameInode(before, lab.stat(lab.path+"/t")))
	require.Regexp(t, `^t/ t/f t\d{13}/ t\d{13}/f$`, strings.Join(lab.trashed(), " "))
}

func TestHDFSPurgePassesByTheTrash(t *testing.T) {
	lab := newHDFSLab(t, "t/f", "u/f")
	files := hdfsWith(t, withTrash...)
	require.NoError(t, files.Delete(lab.ctx, Deletion{Dir: lab.Root + "/t", Dropped: time.Now(), Purge: true}))
	require.NoError(t, files.Empty(lab.ctx, lab.Root+"/u", true))
	require.Equal(t, []string{"u/"}, lab.Tree())
	require.Empty(t, lab.trashed())
}

func TestHDFSHasATrashIfTheNameNodeSaysSo(t *testing.T) {
	lab := newHDFSLab(t, "t/f")
	defaults, err := lab.admin.ServerDefaults()
	require.NoError(t, err)
	require.NoError(t, hdfsWith(t).Delete(lab.ctx, Deletion{Dir: lab.Root + "/t", Dropped: time.Now()}))
	require.Empty(t, lab.Tree())
	require.Equal(t, defaults.TrashInterval > 0, len(lab.trashed()) > 0)
}

func TestHDFSKeepsWhatTheTrashCannotTake(t *testing.T) {
	lab := newHDFSLab(t, "t/f")
	require.NoError(t, lab.admin.Mkdir("/user/"+lab.user, 0o755))
	files := hdfsWith(t, withTrash...)
	reason := "cannot move it to the trash /user/" + lab.user + "/.Trash: permission denied"
	require.ErrorContains(t, files.Delete(lab.ctx, Deletion{Dir: lab.Root + "/t", Dropped: time.Now()}), reason)
	require.ErrorContains(t, files.Empty(lab.ctx, lab.Root+"/t", false), reason)
	require.Equal(t, []string{"t/", "t/f"}, lab.Tree())
}

func TestHDFSLateDeleteSparesWhatHasChanged(t *testing.T) {
	for name, change := range map[string]func(*hdfsLab){
		"a new file": func(l *hdfsLab) { l.Put("db/t/p/new", "data") },
		"an old file moved in": func(l *hdfsLab) {
			require.NoError(l.t, l.admin.Rename(l.path+"/old/f", l.path+"/db/t/p/old"))
		},
		"an old directory moved into its place": func(l *hdfsLab) {
			require.NoError(l.t, l.admin.RemoveAll(l.path+"/db/t"))
			require.NoError(l.t, l.admin.Rename(l.path+"/old", l.path+"/db/t"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			lab := newHDFSLab(t, "db/t/p/f", "old/f")
			lab.age()
			dropped := time.Now().Add(2 * time.Second) // by a clock that is ahead
			change(lab)
			before := lab.Tree()
			require.ErrorIs(t, hdfsWith(t).Delete(lab.ctx, Deletion{Dir: lab.Root + "/db/t", Late: true, Dropped: dropped}), ErrInDoubt)
			require.Equal(t, before, lab.Tree())
		})
	}
}

func TestHDFSLateDeletesTakeEachOthersChangesForTheirOwn(t *testing.T) {
	lab := newHDFSLab(t, "a/1/f", "a/2/f", "b/1/f", "b/2/f", "taken/f")
	lab.age()
	files, dropped := hdfsWith(t), time.Now()
	for _, name := range []string{"a/1", "b/1", "a/2", "b/2", "taken"} {
		require.NoError(t, files.Delete(lab.ctx, Deletion{Dir: lab.Root + "/" + name, Late: true, Dropped: dropped, AsideOnly: name == "taken"}))
	}
	require.Equal(t, []string{"a/", "b/", "taken/", "taken/f"}, lab.Tree())
}

func TestHDFSDeleteGoesByTheClockOfANameNodeThatIsAhead(t *testing.T) {
	lab := newHDFSLab(t, "db/first/f", "db/late/f")
	lab.age()
	for name, late := range map[string]bool{"first": false, "late": true} {
		require.NoError(t, lab.admin.Chtimes(lab.path+"/db", time.Time{}, time.Now().Add(-time.Hour)))
		deletion := Deletion{Dir: lab.Root + "/db/" + name, Token: "x", Dropped: time.Now().Add(-2*time.Hour - time.Minute), lag: 2 * time.Hour, Late: late, Purge: true}
		require.NoError(t, hdfsWith(t).Delete(lab.ctx, deletion))
	}
	require.Equal(t, []string{"db/"}, lab.Tree())
}
