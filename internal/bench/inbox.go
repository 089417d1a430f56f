package bench

import (
	"errors"
	"net"
	"os"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	// A reply past this size is not decoded until the server has been quiet for as long as it has taken, within these bounds.
	longReply, leastQuiet, mostQuiet = 16 << 10, 2 * time.Millisecond, 20 * time.Millisecond
	// An inbox doubles from the first size to the second.
	leastInbox, mostInbox = 64 << 10, 64 << 20
)

// inbox holds one reply, and knows how long its last byte took to come.
//
// A message does not state its length, so only decoding finds its end, and that takes longer than
// a fast server does. The inbox therefore takes in all that the server sends before it is read.
// When it is full, the server has to wait for it to be read, and the clock stops.
type inbox struct {
	socket        net.Conn
	data          []byte
	taken         int // of data, by Read
	size          int // of the reply so far
	sent, arrived time.Time
}

// send writes a call, and takes in what seems to be all of its reply.
func (in *inbox) send(request []byte) error {
	in.data, in.taken, in.size, in.sent = in.data[:0], 0, 0, time.Now()
	if _, err := in.socket.Write(request); err != nil {
		return err
	}
	return in.drain()
}

func (in *inbox) elapsed() time.Duration { return in.arrived.Sub(in.sent) }

func (in *inbox) full() bool { return len(in.data) == mostInbox }

func (in *inbox) Read(p []byte) (int, error) {
	if in.taken == len(in.data) {
		if in.full() {
			in.sent = in.sent.Add(time.Since(in.arrived))
		}
		in.data, in.taken = in.data[:0], 0
		if err := in.drain(); err != nil {
			return 0, err
		}
	}
	size := copy(p, in.data[in.taken:])
	in.taken += size
	return size, nil
}

func (in *inbox) drain() error {
	err := in.receive()
	for err == nil && !in.full() {
		switch {
		case in.data[len(in.data)-1] != thrift.STOP: // Every message ends with one.
			err = in.receive()
		case in.size <= longReply:
			return nil
		default:
			_ = in.socket.SetReadDeadline(time.Now().Add(min(max(in.elapsed(), leastQuiet), mostQuiet)))
			err = in.receive()
			_ = in.socket.SetReadDeadline(time.Time{})
			if errors.Is(err, os.ErrDeadlineExceeded) {
				return nil
			}
		}
	}
	return err
}

func (in *inbox) receive() error {
	if len(in.data) == cap(in.data) {
		in.data = append(make([]byte, 0, max(2*len(in.data), leastInbox)), in.data...)
	}
	size, err := in.socket.Read(in.data[len(in.data):cap(in.data)])
	if size > 0 {
		in.data, in.size, in.arrived = in.data[:len(in.data)+size], in.size+size, time.Now()
	}
	return err
}
