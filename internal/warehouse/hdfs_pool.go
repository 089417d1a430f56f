package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

const (
	// The library sends one call at a time, so each piece of work has a connection to itself.
	maxBusyPerCluster = 16
	maxIdle           = 32
	// An idle connection still calls its NameNode each second.
	maxIdleTime = 10 * time.Second
	// downTime spares a call that names a thousand directories from waiting for a dead cluster a thousand times.
	downTime      = 2 * time.Second
	failoverPause = 250 * time.Millisecond
)

var errNoNameNode = errors.New("no active NameNode answered")

// javaException is a NameNode's refusal.
type javaException interface {
	error
	hdfs.Error
}

// nameNodePool holds the connections to all clusters, and finds the active NameNode of each.
type nameNodePool struct {
	timeout         time.Duration
	dataNodesByName bool
	idleTime        time.Duration

	mutex    sync.Mutex
	clusters map[string]*cluster
	idle     []*nameNode // the oldest first
	closed   bool
}

// cluster is what is known of one name service or single NameNode.
type cluster struct {
	addresses []string
	busy      chan struct{}
	active    atomic.Int64 // the index of the address to try first
	outage    atomic.Pointer[outage]

	users    int // guarded by the pool's mutex, as is lastUsed
	lastUsed time.Time
}

type outage struct {
	err   error
	until time.Time
}

// nameNode is one user's connection to one NameNode.
type nameNode struct {
	*hdfs.Client
	address string
	socket  *watchedSocket
	expiry  *time.Timer
}

// watchedSocket tells a lost connection from a refusal, which the library's errors do not.
// It closes the socket after any failure to send or receive, and when it meets a standby.
type watchedSocket struct {
	net.Conn
	closed atomic.Bool
	heard  bool
}

// Read checks the start of the first answer, a small length. The library would take "HTTP" for a gigabyte, and allocate it.
func (s *watchedSocket) Read(buffer []byte) (int, error) {
	count, err := s.Conn.Read(buffer)
	if count > 0 && !s.heard && buffer[0] != 0 {
		return 0, fmt.Errorf("%s is not a NameNode's RPC port", s.RemoteAddr())
	}
	s.heard = s.heard || count > 0
	return count, err
}

func (s *watchedSocket) Close() error {
	s.closed.Store(true)
	return s.Conn.Close()
}

// run does work on a cluster's active NameNode. After a lost connection it starts work again,
// which must then allow for a last call that took effect.
func (p *nameNodePool) run(ctx context.Context, name string, addresses []string, user string, work func(*nameNode) error) error {
	c := p.enter(name, addresses)
	defer p.leave(c)
	select {
	case c.busy <- struct{}{}:
		defer func() { <-c.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if down := c.outage.Load(); down != nil && time.Now().Before(down.until) {
		return down.err
	}
	var firstFailure time.Time
	for tries := 0; ctx.Err() == nil; tries++ {
		index := c.active.Load()
		answered, err := p.try(ctx, c.addresses[index], user, tries == 0, work)
		if answered {
			return err
		}
		if ctx.Err() != nil {
			break
		}
		c.active.CompareAndSwap(index, (index+1)%int64(len(c.addresses)))
		if tries == 0 {
			firstFailure = time.Now()
		}
		if tries < len(c.addresses) {
			continue
		}
		if len(c.addresses) == 1 || time.Since(firstFailure) >= p.timeout {
			// Only as text, so that an outage can never pass for a missing file.
			err = fmt.Errorf("%w for %.300s: %s", errNoNameNode, name, plainHDFSError(err, user).Error())
			c.outage.Store(&outage{err, time.Now().Add(downTime)})
			return err
		}
		time.Sleep(failoverPause)
	}
	return ctx.Err()
}

func (p *nameNodePool) try(ctx context.Context, address, user string, reuse bool, work func(*nameNode) error) (answered bool, err error) {
	var node *nameNode
	if reuse {
		node = p.take(func(n *nameNode) bool { return n.address == address && n.User() == user && !n.socket.closed.Load() })
	}
	if node == nil {
		if node, err = p.connect(ctx, address, user); err != nil {
			return false, err
		}
	}
	stop := context.AfterFunc(ctx, func() { _ = node.socket.Close() })
	err = work(node)
	if !stop() || node.socket.closed.Load() {
		node.close()
		return err == nil, err
	}
	p.put(node)
	remote, refused := errors.AsType[javaException](err)
	// A NameNode that is starting or overloaded asks for another try.
	return !refused || remote.Exception() != "org.apache.hadoop.ipc.RetriableException", err
}

func (p *nameNodePool) connect(ctx context.Context, address, user string) (*nameNode, error) {
	dialer := &net.Dialer{Timeout: p.timeout}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	socket := &watchedSocket{Conn: conn}
	client, err := hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{address}, User: user,
		NamenodeDialFunc:    func(context.Context, string, string) (net.Conn, error) { return socket, nil },
		NamenodeReadTimeout: p.timeout, NamenodeWriteTimeout: p.timeout,
		DatanodeDialFunc: dialer.DialContext, UseDatanodeHostname: p.dataNodesByName,
	})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &nameNode{Client: client, address: address, socket: socket}, nil
}

// close takes nil too. The socket goes first, as the client would wait for a call in flight.
func (n *nameNode) close() {
	if n != nil {
		_, _ = n.socket.Close(), n.Close()
	}
}

// take returns the newest idle connection that fits, or nil.
func (p *nameNodePool) take(fits func(*nameNode) bool) *nameNode {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, node := range slices.Backward(p.idle) {
		if fits(node) {
			node.expiry.Stop()
			p.idle = slices.Delete(p.idle, i, i+1)
			return node
		}
	}
	return nil
}

func (p *nameNodePool) put(node *nameNode) {
	p.mutex.Lock()
	node.expiry = time.AfterFunc(p.idleTime, func() { p.take(func(n *nameNode) bool { return n == node }).close() })
	p.idle = append(p.idle, node)
	p.mutex.Unlock()
	p.take(func(n *nameNode) bool { return p.closed || len(p.idle) > maxIdle && n == p.idle[0] }).close()
}

// enter also forgets single NameNodes that are out of use, as clients can name any number of them.
func (p *nameNodePool) enter(name string, addresses []string) *cluster {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.clusters[name] == nil {
		maps.DeleteFunc(p.clusters, func(_ string, c *cluster) bool {
			return c.users == 0 && len(c.addresses) == 1 && time.Since(c.lastUsed) > downTime
		})
		p.clusters[name] = &cluster{addresses: addresses, busy: make(chan struct{}, maxBusyPerCluster)}
	}
	p.clusters[name].users++
	return p.clusters[name]
}

func (p *nameNodePool) leave(c *cluster) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	c.users, c.lastUsed = c.users-1, time.Now()
}

// close ends the idle connections now, and the others when their work is done.
func (p *nameNodePool) close() {
	p.mutex.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mutex.Unlock()
	for _, node := range idle {
		node.expiry.Stop()
		node.close()
	}
}

// plainHDFSError turns an error of the library into the reason alone. The library's own text names only a Java class.
func plainHDFSError(err error, user string) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // One that is wrapped has been explained.
		if err = pathErr.Err; errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w to the HDFS user %.100q", err, user)
		}
	}
	if remote, ok := errors.AsType[javaException](err); ok {
		reason, _, _ := strings.Cut(remote.Message(), "\n")
		return fmt.Errorf("HDFS answered: %.1000s", cmp.Or(reason, remote.Exception()))
	}
	return err
}
