// Package faultnet is a TCP proxy on loopback that fails as networks do. It is for tests.
package faultnet

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Verdict is what happens to a chunk of a client's bytes.
type Verdict int

const (
	// Pass delivers the chunk.
	Pass Verdict = iota
	// CutBefore drops the chunk, and closes both sides.
	CutBefore
	// CutAfter delivers the chunk, and closes both sides in place of the answer.
	CutAfter
)

// Proxy forwards connections to one address. It is safe for concurrent use.
type Proxy struct {
	target     string
	listener   net.Listener
	goroutines sync.WaitGroup

	mu        sync.Mutex
	current   context.Context // of the connections since the last cut
	cut       context.CancelFunc
	clients   map[net.Conn]bool
	refusing  bool
	stall     chan struct{} // closed at the end of a stall, and nil without one
	intercept func([]byte) Verdict
}

// New starts a proxy for the target, which is host:port.
func New(target string) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{target: target, listener: listener, clients: map[net.Conn]bool{}}
	p.current, p.cut = context.WithCancel(context.Background())
	p.goroutines.Go(p.accept)
	return p, nil
}

// Addr returns the host:port that stands for the target.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.Refuse(true)
	_ = p.listener.Close()
	p.Cut()
	p.goroutines.Wait()
}

// Cut closes the current connections.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
	for client := range p.clients { // They have seen their end by the time Cut returns.
		_ = client.Close()
	}
	p.current, p.cut = context.WithCancel(context.Background())
}

// Refuse resets each new connection at once, and leaves the current ones alone. The port stays
// open, so that no other program can take it.
func (p *Proxy) Refuse(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = on
}

// Stall makes a black hole: it accepts connections and forwards nothing, not even their end.
// What was sent meanwhile arrives when it is switched off, unless a cut came first.
func (p *Proxy) Stall(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if on && p.stall == nil {
		p.stall = make(chan struct{})
	} else if !on && p.stall != nil {
		close(p.stall)
		p.stall = nil
	}
}

// Intercept lets judge decide on each chunk that a client sends, or nobody if it is nil. It is called
// from one goroutine for each connection, may call the proxy's other methods but Close, and must not keep the chunk.
func (p *Proxy) Intercept(judge func(chunk []byte) Verdict) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = judge
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		ctx, refusing := p.current, p.refusing
		p.clients[client] = true
		p.mu.Unlock()
		if refusing {
			_ = client.(*net.TCPConn).SetLinger(0)
			p.drop(client)
			continue
		}
		p.goroutines.Go(func() { p.serve(ctx, client) })
	}
}

func (p *Proxy) drop(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.clients, client)
	_ = client.Close()
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	defer p.drop(client)
	if !p.flows(ctx) {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, end := context.WithCancel(ctx)
	var dropAnswer atomic.Bool
	p.goroutines.Go(func() {
		defer end()
		p.forward(ctx, client, server, func(chunk []byte) bool {
			verdict := p.judge(chunk)
			if verdict == CutAfter {
				dropAnswer.Store(true)
			}
			return verdict != CutBefore
		})
	})
	p.goroutines.Go(func() {
		defer end()
		p.forward(ctx, server, client, func([]byte) bool { return !dropAnswer.Load() })
	})
	<-ctx.Done()
}

// forward copies until a side ends or a chunk is not admitted.
func (p *Proxy) forward(ctx context.Context, from, to net.Conn, admit func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		admitted := err == nil && admit(buffer[:n])
		if !p.flows(ctx) || !admitted {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *Proxy) judge(chunk []byte) Verdict {
	p.mu.Lock()
	intercept := p.intercept
	p.mu.Unlock()
	if intercept == nil {
		return Pass
	}
	return intercept(chunk)
}

// flows waits out a stall, and reports whether the connection has outlived it.
func (p *Proxy) flows(ctx context.Context) bool {
	p.mu.Lock()
	stall := p.stall
	p.mu.Unlock()
	if stall != nil {
		select {
		case <-stall:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
