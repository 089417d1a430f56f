package rpc

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"metastore/internal/catalog"
)

// lookEvery is how often a running call's connection is checked. Most calls end before the first look.
const lookEvery = 100 * time.Millisecond

var errGone = catalog.Refused.Errorf("the call was cancelled, as its client has closed the connection")

// presence is a context that ends when the client closes its connection. A client that closes only
// its sending half counts as gone too: TCP shows no difference, and no Thrift client does it.
//
// It asks the kernel and reads nothing, so a call that is sent ahead neither hides a close nor passes for one.
type presence struct {
	context.Context
	cancel   context.CancelFunc
	conn     net.Conn
	timer    *time.Timer
	watching atomic.Bool
	armed    atomic.Bool // whether the timer is set
}

func newPresence(conn net.Conn) *presence {
	p := &presence{conn: conn}
	p.Context, p.cancel = context.WithCancel(context.Background())
	p.timer = time.AfterFunc(time.Hour, p.look)
	return p
}

// Err looks at once, so that a write that asks at its turn never commits for a client that is known to be gone.
func (p *presence) Err() error {
	if p.Context.Err() == nil && has(p.conn, pollClosed) {
		p.cancel()
	}
	return p.Context.Err()
}

// watch keeps looking until rest. Setting a timer can wake another thread, so one that an earlier call set is left to run.
func (p *presence) watch() {
	p.watching.Store(true)
	p.arm()
}

func (p *presence) arm() {
	if !p.armed.Swap(true) {
		p.timer.Reset(lookEvery)
	}
}

func (p *presence) look() {
	p.armed.Store(false)
	if p.watching.Load() && p.Err() == nil {
		p.arm()
	}
}

func (p *presence) rest() { p.watching.Store(false) }

func (p *presence) end() {
	p.cancel()
	p.timer.Stop()
}

// has reports whether a connection has an event of poll(2), or has failed. One that is not a socket has none.
func has(conn net.Conn, event int16) (found bool) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			ready, err := 0, error(unix.EINTR)
			for errors.Is(err, unix.EINTR) {
				ready, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, 0)
			}
			found = ready > 0
		})
	}
	return found
}
