//go:build !linux

package rpc

import "golang.org/x/sys/unix"

const pollClosed = unix.POLLHUP
