package rpc

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/catalog"
	"metastore/internal/wire"
)

// refusalTimeout is how long a client that is turned away has to name its first call, and then to send the rest.
const refusalTimeout = time.Second

// connection serves one client's calls, one after another.
type connection struct {
	*Service
	ctx       context.Context
	presence  *presence
	socket    *socket
	calls     *wire.MessageReader
	arrival   arrival
	arguments *wire.Buffer
}

// Serve answers the calls on a connection until it ends or breaks a limit. Once closing
// has ended, it returns as soon as no call is running and none has begun to arrive.
func (s *Service) Serve(closing context.Context, conn net.Conn) {
	s.metrics.accepted.Inc()
	s.metrics.open.Inc()
	defer s.metrics.open.Dec()
	c := &connection{Service: s, presence: newPresence(conn), arguments: wire.NewBuffer()}
	c.arrival = arrival{lobby: s.lobby, presence: c.presence}
	c.ctx = catalog.WithSession(c.presence, &catalog.Session{Address: conn.RemoteAddr().String(), Settings: s.handler.settings})
	c.socket = &socket{Conn: conn, closing: closing, stall: s.stall}
	c.calls = wire.NewCallReader(c.socket, s.limits, &c.arrival)
	c.socket.inCall = c.calls.Begun
	defer c.presence.end()
	defer context.AfterFunc(closing, c.socket.wake)()
	for c.serveCall() {
	}
}

// Refuse answers the first call on a connection with a reason why none is served.
func (s *Service) Refuse(closing context.Context, conn net.Conn, reason string) {
	s.metrics.accepted.Inc()
	refusal := catalog.Refused.Errorf("%s", reason)
	_ = conn.SetReadDeadline(time.Now().Add(refusalTimeout))
	call, _ := wire.NewMessageReader(conn, wire.MaxHeader).Next()
	s.logEnd(conn.RemoteAddr(), refusal)
	(&socket{Conn: conn, closing: closing, stall: refusalTimeout}).sendLast(failureReply(call, refusal))
}

// serveCall reports whether the connection can take another.
func (c *connection) serveCall() bool {
	call, err := c.calls.Next()
	var answer reply
	if err == nil && call.Kind == thrift.CALL {
		answer, err = c.runInTurn(call)
	}
	c.arrival.discard()
	switch {
	case err != nil:
		c.end(call, err)
		return false
	case answer == nil:
		return call.Kind == thrift.ONEWAY // None that is served does anything.
	}
	if err = c.socket.send(answer); err != nil {
		c.logEnd(c.socket.RemoteAddr(), err)
	}
	return err == nil
}

// runInTurn gives up the call's memory before the reply is sent, so a client that does not read keeps nobody waiting.
func (c *connection) runInTurn(call wire.Message) (reply, error) {
	c.presence.watch()
	defer c.presence.rest()
	footprint := c.calls.Footprint()
	leave, err := c.lanes.enter(c.ctx, c.endpoints[call.Name].memory(footprint), c.metrics.waiting)
	if err != nil {
		c.metrics.cancelled.Inc()
		return nil, errGone
	}
	defer leave()
	if call.Body, err = c.arrival.join(call.Body); err != nil {
		return nil, err
	}
	renumberOlder(call)
	c.arguments.Load(call.Body)
	c.arguments.Expect(footprint)
	defer c.arguments.Load(nil)
	return c.answer(c.ctx, call, c.arguments), nil
}

// end tells the log, and the client if its call has a name, why that call was not run.
func (c *connection) end(call wire.Message, err error) {
	c.logEnd(c.socket.RemoteAddr(), err)
	if errors.Is(err, wire.ErrMalformed) {
		err = catalog.Refused.Errorf("%v", err)
	}
	if call.Name != "" {
		c.socket.sendLast(failureReply(call, err))
	}
}
