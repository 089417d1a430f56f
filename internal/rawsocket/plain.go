//go:build !linux || race

package rawsocket

import (
	"net"

	"golang.org/x/sys/unix"
)

// Wrap changes nothing. Other systems have no stable raw calls, and the race detector
// learns from ordinary ones that a write comes before its read.
func Wrap(conn net.Conn) net.Conn { return conn }

func poll(fd unix.PollFd) (int, error) { return unix.Poll([]unix.PollFd{fd}, 0) }
