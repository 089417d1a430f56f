//go:build soak

package soak

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/thrift/hms"
)

// caller is a client behind a load balancer. Like Hive's, it sends a request again when its connection fails.
// It serves one goroutine at a time.
type caller struct {
	*hms.ThriftHiveMetastoreClient
	*cluster
	ctx    context.Context
	name   string
	random *rand.Rand
	links  map[*node]*link
	// resent says that the last call was sent more than once. An earlier copy may have taken effect, or may yet.
	resent bool
}

type link struct {
	net.Conn
	protocol thrift.TProtocol
}

var errLost = errors.New("the connection was lost")

func (cl *cluster) newCaller(random *rand.Rand) *caller {
	c := &caller{cluster: cl, ctx: context.Background(), name: cl.unique("client"), random: random, links: map[*node]*link{}}
	c.ThriftHiveMetastoreClient = hms.NewThriftHiveMetastoreClient(c)
	return c
}

// beside runs work as another client. The function that it returns waits for it.
func (c *caller) beside(work func(other *caller)) (wait func()) {
	other, done := c.newCaller(fork(c.random)), make(chan struct{})
	go func() {
		defer close(done)
		defer other.hangUp()
		work(other)
	}()
	return func() { <-done }
}

func (c *caller) hangUp() {
	for _, l := range c.links {
		l.Close()
	}
}

func (c *caller) upTo(limit time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(limit) + 1))
}

// Call implements thrift.TClient.
func (c *caller) Call(_ context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	c.resent = false
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); time.Sleep(c.upTo(20 * time.Millisecond)) {
		n := oneOf(c.random, c.nodes...)
		if !c.connect(n) {
			continue
		}
		if err := c.attempt(n, method, args, result); !errors.Is(err, errLost) {
			return thrift.ResponseMeta{}, err
		}
		c.links[n].Close()
		delete(c.links, n)
		c.resent = true
	}
	c.fail("progress", "%s got no answer in %v", method, patience)
	return thrift.ResponseMeta{}, errLost
}

func (c *caller) connect(n *node) bool {
	if address := n.address(); c.links[n] == nil && address != "" {
		if conn, err := net.Dial("tcp", address); err == nil {
			transport := thrift.NewTBufferedTransport(thrift.NewStreamTransportRW(conn), 64<<10)
			c.links[n] = &link{conn, thrift.NewTBinaryProtocolConf(transport, nil)}
		}
	}
	return c.links[n] != nil
}

// attempt sends a request once. A trap cuts the connection while the server is at work, or loses its reply.
func (c *caller) attempt(n *node, method string, args, result thrift.TStruct) error {
	l, standard := c.links[n], new(thrift.TStandardClient)
	if l.SetDeadline(time.Now().Add(patience)) != nil || standard.Send(c.ctx, l.protocol, 1, method, args) != nil {
		return errLost
	}
	point := pointOf(method)
	t := c.spring(point)
	if t.action != "" {
		n.note(t.action, point)
	}
	switch t.action {
	case cutBefore:
		time.Sleep(c.upTo(2 * time.Millisecond))
		return errLost
	case cutAfter:
		_, _ = l.Read(make([]byte, 1))
		time.Sleep(c.upTo(200 * time.Millisecond)) // Others get in before the second copy.
		return errLost
	case replay: // A copy that was held up on its way. Nobody waits for its answer.
		defer c.beside(func(late *caller) {
			time.Sleep(t.length / 10)
			_, _ = late.Call(late.ctx, method, args, &hms.CallsAlterTableWithEnvironmentContextResult{})
		})()
	}
	err := standard.Recv(c.ctx, l.protocol, 1, method, result)
	if _, answered := errors.AsType[thrift.TApplicationException](err); err != nil && !answered {
		return errLost
	}
	return err
}

func pointOf(method string) string {
	switch {
	case strings.HasPrefix(method, "get_") || method == "show_locks" || method == "check_lock":
		return ""
	case method == "alter_table_with_environment_context": // No other workload uses it.
		return altering
	default:
		return changing
	}
}

// insist repeats a call until it succeeds. It is for setting up and for checking.
func insist[T any](c *caller, call func() (T, error)) T {
	for giveUp := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		result, err := call()
		if err == nil {
			return result
		}
		if time.Now().After(giveUp) {
			c.t.Fatalf("the servers have not recovered: %v", err)
		}
	}
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
