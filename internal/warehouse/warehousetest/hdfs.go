package warehousetest

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/require"
)

// HDFS returns a directory on the NameNode that METASTORE_TEST_HDFS names, or nil if it names none.
// Any user may write in it and in what Put makes, and may have a trash.
func HDFS(t *testing.T) *Storage {
	client := HDFSClient(t)
	if client == nil {
		return nil
	}
	root := "/tests/" + rand.Text()
	require.NoError(t, client.MkdirAll("/user", 0o777))
	require.NoError(t, client.MkdirAll("/tests", 0o777))
	require.NoError(t, client.Mkdir(root, 0o777))
	t.Cleanup(func() { require.NoError(t, client.RemoveAll(root)) })
	put := func(name, contents string) {
		dir := root // One level at a time, as HDFS gives parents a mode of its own choice.
		for part := range strings.SplitSeq(path.Dir(name), "/") {
			dir = path.Join(dir, part)
			require.NoError(t, client.MkdirAll(dir, 0o777))
		}
		if !strings.HasSuffix(name, "/") {
			writeHDFS(t, client, root+"/"+name, contents)
		}
	}
	tree := func() []string { return HDFSTree(t, client, root) }
	return &Storage{Root: os.Getenv("METASTORE_TEST_HDFS") + root, Put: put, Tree: tree}
}

// HDFSClient connects to that NameNode as its superuser, who is whoever started the lab. It returns nil if there is none.
func HDFSClient(t *testing.T) *hdfs.Client {
	address, found := strings.CutPrefix(os.Getenv("METASTORE_TEST_HDFS"), "hdfs://")
	if address == "" {
		return nil
	}
	require.True(t, found, "METASTORE_TEST_HDFS is not like hdfs://127.0.0.1:8020")
	account, err := user.Current()
	require.NoError(t, err)
	client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{address}, User: account.Username})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return client
}

func writeHDFS(t *testing.T, client *hdfs.Client, name, contents string) {
	require.NoError(t, client.RemoveAll(name))
	file, err := client.Create(name)
	require.NoError(t, err)
	if contents != "" { // The library would begin a block that can never be completed.
		_, err = file.Write([]byte(contents))
		require.NoError(t, err)
	}
	// The NameNode refuses to close a file until the DataNode has reported its block.
	for tries := 0; tries < 1000; tries++ {
		if err = file.Close(); !hdfs.IsErrReplicating(err) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	require.NoError(t, err)
}

// HDFSTree is Storage.Tree for any directory, such as a trash. A missing one is empty.
func HDFSTree(t *testing.T, client *hdfs.Client, dir string) (paths []string) {
	entries, err := client.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, entry.Name())
			continue
		}
		paths = append(paths, entry.Name()+"/")
		for _, inner := range HDFSTree(t, client, dir+"/"+entry.Name()) {
			paths = append(paths, entry.Name()+"/"+inner)
		}
	}
	return paths
}
