package warehouse

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/config"
)

// fakeNameNode listens on loopback and counts its connections.
type fakeNameNode struct {
	address        string
	accepted, open atomic.Int64
}

func listenAsNameNode(t *testing.T, serve func(net.Conn)) *fakeNameNode {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	fake := &fakeNameNode{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			fake.accepted.Add(1)
			fake.open.Add(1)
			go func() {
				serve(conn)
				_ = conn.Close()
				fake.open.Add(-1)
			}()
		}
	}()
	return fake
}

func staySilent(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func hangUp(net.Conn) {}

func (f *fakeNameNode) awaitOpen(t *testing.T, count int64) {
	require.Eventually(t, func() bool { return f.open.Load() == count }, time.Minute, time.Millisecond)
}

// relay stands before the real NameNode. It shows intercept each request before passing it on,
// and hangs up in place of the answer if that returns a function, which it calls first.
func (l *hdfsLab) relay(intercept func(request []byte) (instead func())) *fakeNameNode {
	return listenAsNameNode(l.t, func(client net.Conn) {
		server, err := net.Dial("tcp", l.address)
		if err != nil {
			return
		}
		var instead atomic.Pointer[func()]
		go func() {
			pass(client, server, func(request []byte) bool {
				if f := intercept(request); f != nil {
					instead.Store(&f)
				}
				return true
			})
			_ = server.Close()
		}()
		pass(server, client, func([]byte) bool { return instead.Load() == nil })
		if f := instead.Load(); f != nil {
			(*f)()
		}
	})
}

func passAll([]byte) func() { return nil }

func pass(from, to net.Conn, allow func([]byte) bool) {
	buffer := make([]byte, 1<<16)
	for count, err := from.Read(buffer); err == nil && allow(buffer[:count]); count, err = from.Read(buffer) {
		_, _ = to.Write(buffer[:count])
	}
}

// loseAnswer returns the root as seen through a relay that loses the answer to the first call of a method.
func (l *hdfsLab) loseAnswer(method string, meanwhile func()) string {
	var lost atomic.Bool
	l.t.Cleanup(func() { require.True(l.t, lost.Load()) })
	return "hdfs://" + l.relay(func(request []byte) func() {
		if bytes.Contains(request, []byte(method)) && !lost.Swap(true) {
			return meanwhile
		}
		return nil
	}).address + l.path
}

func nameService(name string, addresses ...string) []string {
	settings, ids := []string{config.NameServices.Name, name}, ""
	for i, address := range addresses {
		id := "nn" + strconv.Itoa(i)
		settings, ids = append(settings, "dfs.namenode.rpc-address."+name+"."+id, address), ids+id+","
	}
	return append(settings, "dfs.ha.namenodes."+name, ids)
}

func TestSilentNameNodeIsWaitedForOnlyOnce(t *testing.T) {
	silent, files := listenAsNameNode(t, staySilent), hdfsWith(t, config.HDFSTimeout.Name, "20ms")
	for range 100 {
		_, err := files.Exists(t.Context(), "hdfs://"+silent.address+"/t")
		require.ErrorIs(t, err, errNoNameNode)
		require.ErrorContains(t, err, "timeout")
	}
	require.Less(t, silent.accepted.Load(), int64(10))
}

func TestSilentNameNodeHoldsUpNoOtherCluster(t *testing.T) {
	silent, other := listenAsNameNode(t, staySilent), listenAsNameNode(t, hangUp)
	files := hdfsWith(t, config.HDFSTimeout.Name, "1h")
	ctx, cancel := context.WithCancel(t.Context())
	var calls errgroup.Group
	for range 3 * maxBusyPerCluster {
		calls.Go(func() error { return files.Prune(ctx, "hdfs://"+silent.address+"/t") })
	}
	silent.awaitOpen(t, maxBusyPerCluster)
	require.ErrorIs(t, files.Prune(ctx, "hdfs://"+other.address+"/t"), errNoNameNode)
	require.EqualValues(t, maxBusyPerCluster, silent.accepted.Load())

	cancel()
	require.ErrorIs(t, calls.Wait(), context.Canceled)
	silent.awaitOpen(t, 0)
}

func TestNameServiceWithoutAnActiveNameNodeGivesAnError(t *testing.T) {
	a, b := listenAsNameNode(t, hangUp), listenAsNameNode(t, staySilent)
	files := hdfsWith(t, append(nameService("localhost", a.address, b.address), config.HDFSTimeout.Name, "20ms")...)
	require.ErrorIs(t, files.Prune(t.Context(), "hdfs://localhost/t"), errNoNameNode)
	require.Eventually(t, func() bool { return a.accepted.Load() > 0 && b.accepted.Load() > 0 }, time.Minute, time.Millisecond)
}

func TestWebPortIsNotTakenForANameNode(t *testing.T) {
	web := listenAsNameNode(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		staySilent(conn)
	})
	require.ErrorContains(t, hdfsWith(t).Prune(t.Context(), "hdfs://"+web.address+"/t"), "is not a NameNode's RPC port")
}

func TestHDFSFindsTheActiveNameNodeAndRemembersIt(t *testing.T) {
	lab, dead := newHDFSLab(t), listenAsNameNode(t, hangUp)
	files := hdfsWith(t, nameService("lab", dead.address, lab.address)...)
	for _, user := range []string{"alice", "bob"} {
		_, err := files.MakeDir(WithUser(t.Context(), user), "hdfs://"+dead.address+lab.path+"/"+user)
		require.NoError(t, err)
	}
	require.Equal(t, []string{"alice/", "bob/"}, lab.Tree())
	require.EqualValues(t, 1, dead.accepted.Load())
}

func TestHDFSPassesOverAStandby(t *testing.T) {
	lab := newHDFSLab(t)
	standby, found := strings.CutPrefix(os.Getenv("METASTORE_TEST_HDFS_STANDBY"), "hdfs://")
	if !found {
		t.Skip("METASTORE_TEST_HDFS_STANDBY is not set")
	}
	_, err := hdfsWith(t).MakeDir(lab.ctx, "hdfs://"+standby+lab.path+"/t")
	require.ErrorContains(t, err, "StandbyException")
	_, err = hdfsWith(t, nameService("lab", standby, lab.address)...).MakeDir(lab.ctx, "hdfs://"+standby+lab.path+"/t")
	require.NoError(t, err)
	require.Equal(t, []string{"t/"}, lab.Tree())
}

func TestHDFSMoveSucceedsThoughItsAnswerIsLost(t *testing.T) {
	lab := newHDFSLab(t, "t/f")
	root := lab.loseAnswer("rename2", func() {})
	require.NoError(t, hdfsWith(t).Move(lab.ctx, root+"/t", root+"/u"))
	require.Equal(t, []string{"u/", "u/f"}, lab.Tree())
}

func TestHDFSDeleteIsNotRepeatedOnANewDirectory(t *testing.T) {
	lab := newHDFSLab(t, "t/old")
	root := lab.loseAnswer("delete", func() { lab.Put("t/new", "data") })
	require.NoError(t, hdfsWith(t).Delete(lab.ctx, Deletion{Dir: root + "/t", Dropped: time.Now(), Purge: true}))
	require.Equal(t, []string{"t/", "t/new"}, lab.Tree())
}

func TestHDFSSparesAFileThatArrivesAtTheLastMoment(t *testing.T) {
	for _, remove := range []func(*HDFS, context.Context, string) error{(*HDFS).RemoveIfEmpty, (*HDFS).Prune} {
		lab := newHDFSLab(t, "t/")
		arrive := sync.OnceFunc(func() { lab.Put("t/f", "data") })
		relay := lab.relay(func(request []byte) func() {
			if bytes.Contains(request, []byte("delete")) {
				arrive()
			}
			return nil
		})
		require.NoError(t, remove(hdfsWith(t), lab.ctx, "hdfs://"+relay.address+lab.path+"/t"))
		require.Equal(t, []string{"t/", "t/f"}, lab.Tree())
	}
}

func TestHDFSConnectionsAreReusedAndBounded(t *testing.T) {
	lab, files := newHDFSLab(t), hdfsWith(t)
	relay := lab.relay(passAll)
	files.pool.idleTime = time.Hour
	for i := range 2 * 2 * maxIdle {
		_, err := files.Exists(WithUser(t.Context(), "u"+strconv.Itoa(i/2)), "hdfs://"+relay.address+"/")
		require.NoError(t, err)
	}
	require.EqualValues(t, 2*maxIdle, relay.accepted.Load())
	relay.awaitOpen(t, maxIdle)
	require.NoError(t, files.Close())
	relay.awaitOpen(t, 0)
}

func TestHDFSClosesAnIdleConnection(t *testing.T) {
	lab, files := newHDFSLab(t), hdfsWith(t)
	relay := lab.relay(passAll)
	files.pool.idleTime = time.Millisecond
	_, err := files.Exists(lab.ctx, "hdfs://"+relay.address+"/")
	require.NoError(t, err)
	relay.awaitOpen(t, 0)
}
