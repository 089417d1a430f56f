package store

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// sockets knows the connections to a database server. Closing them ends every wait for it, whatever the driver is doing.
type sockets struct {
	// lostAfter ends a connection that the network has dropped. Keep-alive probes are not sent while data awaits its receipt.
	lostAfter time.Duration

	mu   sync.Mutex
	open []net.Conn
}

func (s *sockets) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	_ = withDescriptor(conn, func(fd uintptr) { limitResending(fd, s.lostAfter) })
	s.mu.Lock()
	defer s.mu.Unlock()
	isClosed := func(conn net.Conn) bool { return withDescriptor(conn, func(uintptr) {}) != nil }
	s.open = append(slices.DeleteFunc(s.open, isClosed), conn)
	return conn, nil
}

func (s *sockets) closeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.open {
		_ = conn.Close()
	}
	s.open = nil
}

// isQuiet reports, without waiting, that a connection is open and has received nothing, not even its end.
func isQuiet(conn net.Conn) (quiet bool) {
	err := withDescriptor(conn, func(fd uintptr) {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		quiet = err == nil && ready == 0
	})
	return quiet && err == nil
}

// withDescriptor fails if the connection has been closed.
func withDescriptor(conn net.Conn, use func(fd uintptr)) error {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(use)
}
