package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/client"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

const (
	connectTimeout = 10 * time.Second
	// A reply past this size is not walked until the server has been quiet for this long.
	longReply, quiet = 16 << 10, 2 * time.Millisecond
)

// errSkimmed stands for a successful reply that was not decoded.
var errSkimmed = errors.New("the reply was not decoded")

// connection is a Thrift client that adds up the time that it waits for the server.
type connection struct {
	*hms.ThriftHiveMetastoreClient
	inbox
	replies *wire.MessageReader
	request []byte
	waited  time.Duration
	size    int // of the last reply's body
	// skimSize is the size of a successful reply that need not be decoded, or 0.
	skimSize int
}

func connect(uri string) (*connection, error) {
	c := &connection{}
	c.ThriftHiveMetastoreClient = hms.NewThriftHiveMetastoreClient(c)
	return c, c.dial(uri)
}

// dial gives the connection a new socket, and keeps its buffers.
func (c *connection) dial(uri string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	// The inbox has the whole reply, so the reader need keep none of it.
	c.replies = wire.NewCallReader(&c.inbox, wire.Limits{Size: math.MaxInt, Elements: math.MaxInt, Memory: math.MaxInt}, io.Discard)
	start := time.Now()
	c.socket, err = client.Connect(ctx, uri)
	c.waited += time.Since(start)
	return err
}

func (c *connection) close() {
	if c != nil && c.socket != nil {
		start := time.Now()
		_ = c.socket.Close()
		c.waited += time.Since(start)
	}
}

// Call is what the generated methods call.
func (c *connection) Call(_ context.Context, method string, arguments, result thrift.TStruct) (_ thrift.ResponseMeta, err error) {
	if c.request, err = encode(c.request[:0], method, arguments); err != nil {
		return thrift.ResponseMeta{}, err
	}
	body, err := c.exchange(method, c.request)
	switch {
	case err != nil:
	case len(body) == c.skimSize && succeeded(body):
		err = errSkimmed
	default:
		err = wire.DecodeInto(body, result)
	}
	return thrift.ResponseMeta{}, err
}

func encode(dst []byte, method string, arguments thrift.TStruct) ([]byte, error) {
	return wire.Append(wire.AppendMessage(dst, method, thrift.CALL, 0), arguments)
}

// succeeded tells whether a result is empty or has field 0. The other fields are exceptions.
func succeeded(body []byte) bool { return len(body) < 3 || body[1]|body[2] == 0 }

// exchange sends an encoded call. The body of the reply is valid until the next one.
func (c *connection) exchange(method string, request []byte) ([]byte, error) {
	c.data, c.taken = c.data[:0], 0
	start := time.Now()
	if _, err := c.socket.Write(request); err != nil {
		return nil, err
	}
	reply, err := c.replies.Next()
	if err != nil {
		return nil, fmt.Errorf("reading the reply to %s: %w", method, err)
	}
	c.waited += c.arrived.Sub(start)
	const header = 12 // the version, the length of the name, and the sequence id
	body := c.data[header+len(reply.Name):]
	c.size = len(body)
	if reply.Kind == thrift.EXCEPTION {
		refusal := thrift.NewTApplicationException(thrift.UNKNOWN_APPLICATION_EXCEPTION, "")
		return nil, errors.Join(wire.DecodeInto(body, refusal), refusal)
	}
	return body, expect("the method of the reply", reply.Name, method)
}

// inbox holds one reply, and knows when its last byte came.
//
// A message does not state its length, so only a walk through its values finds its end, and for
// megabytes that takes as long as a fast server does. The inbox therefore takes in all that the
// server sends before it lets the walk go on.
type inbox struct {
	socket  net.Conn
	data    []byte
	taken   int // by Read
	arrived time.Time
}

func (in *inbox) Read(p []byte) (int, error) {
	if in.taken == len(in.data) {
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
	for err == nil && len(in.data) > longReply {
		if in.data[len(in.data)-1] != thrift.STOP { // Every message ends with one.
			err = in.receive()
			continue
		}
		_ = in.socket.SetReadDeadline(time.Now().Add(quiet))
		err = in.receive()
		_ = in.socket.SetReadDeadline(time.Time{})
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
	}
	return err
}

func (in *inbox) receive() error {
	if len(in.data) == cap(in.data) {
		in.data = slices.Grow(in.data, max(len(in.data), 4*longReply))
	}
	size, err := in.socket.Read(in.data[len(in.data):cap(in.data)])
	if size > 0 {
		in.data, in.arrived = in.data[:len(in.data)+size], time.Now()
	}
	return err
}
