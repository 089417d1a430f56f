package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/client"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

const connectTimeout = 10 * time.Second

// errSkimmed stands for a reply that was not decoded, as it has the size of one that was.
var errSkimmed = errors.New("the reply was not decoded")

// connection is a Thrift client that adds up the time that it waits for the server.
type connection struct {
	*hms.ThriftHiveMetastoreClient
	inbox
	replies thrift.TProtocol // reads the inbox
	request []byte
	waited  time.Duration
	// skimSize is the size of a reply that need not be decoded, or 0.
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
	c.replies = thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(&c.inbox), &thrift.TConfiguration{TBinaryStrictRead: new(true)})
	start := time.Now()
	c.socket, err = client.Connect(ctx, uri)
	c.waited += time.Since(start)
	return err
}

func (c *connection) close() {
	if c.socket != nil {
		start := time.Now()
		_ = c.socket.Close()
		c.waited += time.Since(start)
	}
}

// Call is what the generated methods call.
func (c *connection) Call(ctx context.Context, method string, arguments, result thrift.TStruct) (meta thrift.ResponseMeta, err error) {
	if c.request, err = encode(c.request[:0], method, arguments); err != nil {
		return meta, err
	}
	if err := c.send(c.request); err != nil {
		return meta, fmt.Errorf("no reply to %s: %w", method, err)
	}
	defer func() { c.waited += c.elapsed() }()
	if c.size == c.skimSize {
		return meta, errSkimmed
	}
	return meta, new(thrift.TStandardClient).Recv(ctx, c.replies, 0, method, result)
}

func encode(dst []byte, method string, arguments thrift.TStruct) ([]byte, error) {
	return wire.Append(wire.AppendMessage(dst, method, thrift.CALL, 0), arguments)
}
