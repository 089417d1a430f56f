package store

import (
	"time"

	"golang.org/x/sys/unix"
)

func limitResending(fd uintptr, limit time.Duration) {
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds())) // A Unix socket refuses it.
}
