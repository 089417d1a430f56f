// Package client connects to a Hive-compatible metastore over Thrift.
package client

import (
	"context"
	"net"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/thrift/hms"
)

// Client is one connection. It serves one goroutine at a time.
type Client struct {
	*hms.ThriftHiveMetastoreClient
	net.Conn
}

// Connect opens a socket to a URI such as thrift://localhost:9083.
func Connect(ctx context.Context, uri string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(uri, "thrift://"))
}

// Dial returns a client of the metastore at uri.
func Dial(ctx context.Context, uri string) (*Client, error) {
	conn, err := Connect(ctx, uri)
	if err != nil {
		return nil, err
	}
	transport := thrift.NewTBufferedTransport(thrift.NewTSocketFromConnConf(conn, nil), 64<<10)
	protocol := thrift.NewTBinaryProtocolConf(transport, nil)
	return &Client{hms.NewThriftHiveMetastoreClient(thrift.NewTStandardClient(protocol, protocol)), conn}, nil
}
