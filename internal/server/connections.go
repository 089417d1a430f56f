package server

import (
	"errors"
	"fmt"
	"net"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"

	"metastore/internal/config"
	"metastore/internal/rpc"
)

const (
	// maxRefusals is how many connections past the limit are being answered at a time. More wait in the kernel's queue.
	maxRefusals = 64
	// ownFiles is how many descriptors are kept from Thrift's clients: for refusals, large calls, the HTTP port, the database and the warehouse.
	ownFiles = 1024
)

// keepAlive ends the connection of a dead peer within two minutes. Its probes also keep firewalls from forgetting an idle one.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 15 * time.Second, Count: 6}

// connectionLimit returns the setting, or less if the process could not open that many files.
func (s *Server) connectionLimit() int {
	limit := s.settings.Number(config.MaxConnections)
	var files unix.Rlimit // Go has raised it as far as it may.
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) != nil {
		return limit
	}
	if room := files.Cur - min(ownFiles, files.Cur/2); room < uint64(limit) {
		s.log.Info("the limit on open files lowers the limit on connections", zap.Uint64("files", files.Cur), zap.Uint64("connections", room))
		return int(room)
	}
	return limit
}

func (s *Server) accept(service *rpc.Service, limit int) {
	served, refused := make(chan struct{}, limit), make(chan struct{}, maxRefusals)
	reason := fmt.Sprintf("the server has reached its limit of %d connections, which %s and its limit on open files set", limit, config.MaxConnections.Name)
	for {
		conn, err := s.thrift.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // Most likely no file descriptor is free, until a client leaves.
			s.log.Error("cannot accept a connection", zap.Error(err))
			time.Sleep(100 * time.Millisecond)
			continue
		}
		select {
		case served <- struct{}{}:
			s.handle(conn, served, func() { service.Serve(s.closing, conn) })
		default:
			refused <- struct{}{}
			s.handle(conn, refused, func() { service.Refuse(s.closing, conn, reason) })
		}
	}
}

// handle runs talk in the background, and then closes the connection and frees its place.
func (s *Server) handle(conn net.Conn, places chan struct{}, talk func()) {
	s.goroutines.Go(func() {
		defer func() { <-places }()
		defer conn.Close()
		talk()
	})
}
