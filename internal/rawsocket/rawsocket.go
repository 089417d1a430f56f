// Package rawsocket reads, writes and polls sockets without telling Go's scheduler.
//
// Go treats each system call as one that may block, and wakes its monitor thread for it. A server that
// is idle between a call, its query and its reply spends a third of its time on that. Go's sockets never
// block, so on Linux they can do without. Waiting and deadlines remain the work of Go's poller.
package rawsocket

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Has reports, without waiting, whether a socket has an event of poll(2), or has failed.
func Has(fd uintptr, event int16) (bool, error) {
	for {
		if ready, err := poll(unix.PollFd{Fd: int32(fd), Events: event}); !errors.Is(err, unix.EINTR) {
			return ready > 0, err
		}
	}
}
