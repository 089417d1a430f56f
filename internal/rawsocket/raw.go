//go:build linux && !race

package rawsocket

import (
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

type conn struct {
	*net.TCPConn
	raw syscall.RawConn
}

// Wrap returns a TCP connection with cheaper reads and writes, and any other as it is.
func Wrap(plain net.Conn) net.Conn {
	if tcp, ok := plain.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &conn{tcp, raw}
		}
	}
	return plain
}

func (c *conn) Read(p []byte) (int, error) {
	var read int
	var errno unix.Errno
	err := c.raw.Read(func(fd uintptr) bool {
		read, errno = transfer(unix.SYS_READ, fd, p)
		return errno != unix.EAGAIN
	})
	if err == nil && errno == 0 && read == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return read, c.failure("read", err, errno)
}

func (c *conn) Write(p []byte) (int, error) {
	var written int
	var errno unix.Errno
	err := c.raw.Write(func(fd uintptr) bool {
		for errno = 0; written < len(p) && errno == 0; {
			var size int
			size, errno = transfer(unix.SYS_WRITE, fd, p[written:])
			written += size
		}
		return errno != unix.EAGAIN
	})
	return written, c.failure("write", err, errno)
}

// failure returns the poller's error, or else the system call's in the form that package net gives it.
func (c *conn) failure(call string, err error, errno unix.Errno) error {
	if err != nil || errno == 0 {
		return err
	}
	return &net.OpError{Op: call, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: os.NewSyscallError(call, errno)}
}

func transfer(call, fd uintptr, p []byte) (int, unix.Errno) {
	alertMonitor()
	for {
		size, _, errno := unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		if errno != unix.EINTR {
			return max(int(size), 0), errno
		}
	}
}

func poll(fd unix.PollFd) (int, error) {
	var noWait unix.Timespec
	ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fd)), 1, uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(ready), nil
}

// timeSlice is how long Go lets a goroutine run while others wait.
const timeSlice = 10 * time.Millisecond

var monitorAlerted atomic.Bool

// alertMonitor keeps a call that computes for long from holding up the others. The monitor thread is what interrupts it,
// and in an idle process that sleeps until the next timer. So this sets one, and wakes it with an ordinary system call to see that.
func alertMonitor() {
	if !monitorAlerted.Load() && !monitorAlerted.Swap(true) {
		time.AfterFunc(timeSlice, func() { monitorAlerted.Store(false) })
		_, _, _ = unix.Syscall(unix.SYS_GETPID, 0, 0, 0)
	}
}
