package store

import (
	"context"
	"database/sql/driver"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// watch tells a silent database server from a slow statement, by pinging it on a connection of its own.
// While the pings get no answer, all that waits for the database fails, and so does all that would begin to.
//
// It stands between the pool and the driver, and costs a call nothing.
type watch struct {
	driver.Connector
	sockets  *sockets
	patience time.Duration
	// reconnected is told when the watch has needed a new connection, as what ended the last may have ended others.
	reconnected func()

	questions chan chan struct{} // each is closed at the next answer
	conn      driver.Conn        // or nil
	outdated  atomic.Bool        // conn may lead to a former primary
	stop      func()

	mu sync.Mutex
	// answering is cancelled by a silence, and replaced at its end.
	answering  context.Context
	fallSilent context.CancelCauseFunc
}

func newWatch(source source) *watch {
	w := &watch{Connector: source.connector, sockets: source.sockets, patience: source.patience, questions: make(chan chan struct{}), stop: func() {}}
	w.answering, w.fallSilent = context.WithCancelCause(context.Background())
	return w
}

// Connect makes a connection for the pool.
func (w *watch) Connect(ctx context.Context) (driver.Conn, error) {
	answering := w.current()
	if err := context.Cause(answering); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(answering, cancel)()
	conn, err := w.Connector.Connect(ctx)
	if err != nil && answering.Err() != nil { // The driver's error would pass for the caller's own cancellation.
		err = context.Cause(answering)
	}
	return conn, err
}

func (w *watch) current() context.Context {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.answering
}

// start connects first, as passing over a dead host of several may take longer than the patience.
func (w *watch) start(ctx context.Context, reconnected func()) (err error) {
	if w.conn, err = w.Connector.Connect(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	w.reconnected, w.stop = reconnected, func() { cancel(); running.Wait() }
	running.Go(func() { w.run(ctx) })
	return nil
}

func (w *watch) run(ctx context.Context) {
	defer w.disconnect()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(w.pause()):
			w.awaitAnswer(ctx)
		case question := <-w.questions:
			w.awaitAnswer(ctx)
			close(question)
		}
	}
}

func (w *watch) pause() time.Duration { return min(w.patience/5, time.Second) }

// awaitAnswer takes a prompt failure for an answer too: calls then fail promptly by themselves, or
// they work, as when the database has no room for one more connection.
func (w *watch) awaitAnswer(ctx context.Context) {
	answered := make(chan struct{})
	var timing sync.WaitGroup
	timing.Go(func() {
		if w.losesPatience(answered) {
			w.beginSilence()
			<-answered
			w.endSilence()
		}
	})
	for ctx.Err() == nil {
		asked := time.Now()
		if w.ping(ctx) == nil || time.Since(asked) < w.pause() {
			break
		}
	}
	close(answered)
	timing.Wait()
}

// losesPatience waits in steps, so that time in which this process was frozen or starved does not count against the database.
func (w *watch) losesPatience(answered <-chan struct{}) bool {
	const steps = 20
	for range steps {
		select {
		case <-answered:
			return false
		case <-time.After(w.patience / steps):
		}
	}
	return true
}

func (w *watch) beginSilence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fallSilent(fmt.Errorf("it has not answered for %v", w.patience))
	w.sockets.closeAll()
}

func (w *watch) endSilence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answering, w.fallSilent = context.WithCancelCause(context.Background())
}

func (w *watch) ping(ctx context.Context) error {
	if w.outdated.Swap(false) || w.conn == nil {
		w.disconnect()
		ctx, cancel := context.WithTimeout(ctx, time.Minute) // Each host has its own, shorter limit.
		defer cancel()
		conn, err := w.Connector.Connect(ctx)
		if err == nil {
			w.conn = conn
			w.reconnected()
		}
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*w.patience) // The beginning of a silence ends it sooner.
	defer cancel()
	err := w.conn.(driver.Pinger).Ping(ctx)
	if err != nil {
		w.disconnect()
	}
	return err
}

func (w *watch) disconnect() {
	if w.conn != nil {
		_ = w.conn.Close()
		w.conn = nil
	}
}

// ask waits for the database to answer a ping.
func (w *watch) ask(ctx context.Context) error {
	question := make(chan struct{})
	for questions := w.questions; ; questions = nil {
		select {
		case questions <- question:
		case <-question:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Ready returns nil if the database answers, even if every connection of the pool is taken.
func (s *ObjectStore) Ready(ctx context.Context) error {
	const busyAfter = 250 * time.Millisecond
	brief, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(busyAfter, cancel).Stop() // A deadline could fail a driver before the context says so.
	switch _, err := s.Latest(brief).UUID(); {
	case err == nil || brief.Err() == nil:
		return err
	case s.watch == nil:
		return nil
	default:
		return failure(s.watch.ask(ctx))
	}
}
