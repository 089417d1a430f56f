package rpc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"metastore/internal/catalog"
	"metastore/internal/config"
)

// stride is how much of a call or a reply must pass within the stall timeout. A timeout for
// each read would let a client hold its buffers for ever, by sending a byte now and then.
const stride = 1 << 20

// socket is a connection that waits for ever between calls, and not for long within one.
type socket struct {
	net.Conn
	closing context.Context
	stall   time.Duration
	inCall  func() bool

	// What has passed of the current stride, and how long the client has been waited for in it.
	passed int
	waited time.Duration

	writeDeadline time.Time
}

// Read fails with errGone, unless the client has stalled.
func (s *socket) Read(p []byte) (int, error) {
	if !s.inCall() {
		return s.readFirst(p)
	}
	for s.waited < s.stall {
		if n, err := s.timed(s.SetReadDeadline, s.Conn.Read, p); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, asGone(err)
		}
	}
	return 0, s.stalled("sending its call")
}

// readFirst waits for a call to begin.
func (s *socket) readFirst(p []byte) (int, error) {
	for {
		_ = s.SetReadDeadline(time.Time{}) // Before the check, or it could undo a wake.
		if s.closing.Err() != nil && !has(s.Conn, unix.POLLIN) {
			return 0, asGone(net.ErrClosed)
		}
		if n, err := s.Conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, asGone(err)
		}
	}
}

// wake makes a read look at closing.
func (s *socket) wake() { _ = s.SetReadDeadline(time.Now()) }

// Write fails as Read does.
func (s *socket) Write(p []byte) (written int, _ error) {
	for written < len(p) {
		if s.waited >= s.stall {
			return written, s.stalled("reading its reply")
		}
		n, err := s.timed(s.endWriteBy, s.Conn.Write, p[written:min(len(p), written+stride-s.passed)])
		if written += n; errors.Is(err, os.ErrDeadlineExceeded) {
			s.writeDeadline = time.Time{}
		} else if err != nil {
			return written, asGone(err)
		}
	}
	return written, nil
}

// endWriteBy keeps an earlier deadline, as setting one can wake another thread. A write that meets it only goes round again.
func (s *socket) endWriteBy(deadline time.Time) error {
	if !s.writeDeadline.IsZero() && !s.writeDeadline.After(deadline) {
		return nil
	}
	s.writeDeadline = deadline
	return s.SetWriteDeadline(deadline)
}

// timed counts only the time spent in transfer, as any other is not the client's.
func (s *socket) timed(setDeadline func(time.Time) error, transfer func([]byte) (int, error), p []byte) (int, error) {
	start := time.Now()
	_ = setDeadline(start.Add(s.stall - s.waited))
	n, err := transfer(p)
	if s.passed, s.waited = s.passed+n, s.waited+time.Since(start); s.passed >= stride {
		s.newStride()
	}
	return n, err
}

func (s *socket) newStride() { s.passed, s.waited = 0, 0 }

func (s *socket) stalled(activity string) error {
	return catalog.Refused.Errorf("the client has stalled in %s: each MiB must pass within %v, which is %s", activity, s.stall, config.StallTimeout.Name)
}

func asGone(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errGone, err)
}

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 128<<10) }}

func (s *socket) send(answer reply) error {
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	w.Reset(s)
	s.newStride()
	defer s.newStride()
	if err := answer(w); err != nil {
		return err
	}
	return w.Flush()
}

// sendLast sends a reply, and then discards what arrives until the client closes. Clients read only once they
// have sent their whole call, and closing with some of it unread would reset the connection and lose the reply.
func (s *socket) sendLast(answer reply) {
	half, canHalfClose := s.Conn.(interface{ CloseWrite() error })
	if s.send(answer) != nil || !canHalfClose || half.CloseWrite() != nil {
		return
	}
	_ = s.SetReadDeadline(time.Now().Add(s.stall))
	defer context.AfterFunc(s.closing, func() { _ = s.SetReadDeadline(time.Now().Add(refusalTimeout)) })()
	_, _ = io.Copy(io.Discard, s.Conn)
}
