package warehouse

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
)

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
	assert.Equal(t, KeyOf(root+"/real"), KeyOf(root).Follow("link"))
	assert.False(t, KeyOf("/a/b").Holds(KeyOf("/a/bc")))
	assert.Equal(t, []Key{"s3://b/", "s3://b/x/"}, KeyOf("s3://b/x/y").Ancestors())
	assert.Empty(t, KeyOf("/").Ancestors())
}

func TestRedactHidesASecretKey(t *testing.T) {
	assert.Equal(t, "s3a://***@b/x", Redact("s3a://key:sec/r@et@b/x"))
	assert.Equal(t, "hdfs://node:8020/t/mail=a@b", Redact("hdfs://node:8020/t/mail=a@b"))
	assert.Equal(t, "abfs://container@account/x", Redact("abfs://container@account/x"))
}

func TestWhatALocationLacksComesFromTheDefaultFileSystem(t *testing.T) {
	w, err := New(config.Of(map[string]string{config.DefaultFS.Name: "hdfs://127.0.0.1:1/"}))
	require.NoError(t, err)
	assert.Equal(t, "hdfs://127.0.0.1:1/user/hive/warehouse", w.Root)
	for given, want := range map[string]string{
		"/a//b/": "hdfs://127.0.0.1:1/a/b", "hdfs:///a": "hdfs://127.0.0.1:1/a", "hdfs:/a": "hdfs://127.0.0.1:1/a",
		"hdfs://127.0.0.1:2/a": "hdfs://127.0.0.1:2/a", "file:///a": "file:/a", "gs://b/a": "gs://b/a",
	} {
		got, err := w.Qualify(given)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestOnlyAnAbsoluteWarehouseIsOnTheDefaultFileSystem(t *testing.T) {
	dir := makeTree(t)
	t.Chdir(dir)
	for given, want := range map[string]string{"/w": "s3a://bucket/w", "w": "file:" + dir + "/w"} {
		w, err := New(config.Of(map[string]string{config.DefaultFS.Name: "s3a://bucket", config.Warehouse.Name: given}))
		require.NoError(t, err)
		assert.Equal(t, want, w.Root)
	}
}

func TestADefaultFileSystemNeedsAHost(t *testing.T) {
	_, err := New(config.Of(map[string]string{config.DefaultFS.Name: "hdfs:///"}))
	assert.ErrorContains(t, err, "fs.defaultFS")
}

func TestALocationIsMeasuredAsItIsStored(t *testing.T) {
	longest := "/" + strings.Repeat("a", MaxLocationLength-len("file:/"))
	_, err := Qualify(longest)
	assert.NoError(t, err)
	_, err = Qualify(longest + "a")
	assert.ErrorContains(t, err, "longer than")
}

func TestRedactHidesTheSecretOfALocationWithoutAScheme(t *testing.T) {
	assert.Equal(t, "//***@b/x", Redact("//key:secret@b/x"))
}
