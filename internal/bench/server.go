package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"metastore/thrift/hms"
)

// uncancelled is the context of every call. One that was cut short could leave a lock behind, or land after the clean-up.
var uncancelled = context.Background()

// server is one metastore under test, and what the run knows of its state.
type server struct {
	Options
	*connection
	uri, db  string
	progress io.Writer

	crowd      []member // one for each of Clients
	random     *rand.Rand
	warmUps    int    // so far, the floor aside
	changes    int    // numbers each write, so that it changes something
	created    bool   // whether the database may exist
	large      string // the name of the large table
	dropped    bool   // whether it must be loaded again
	firstEvent int64  // the last one before the loaded ones
}

func newServer(uri string, options Options, progress io.Writer) *server {
	return &server{Options: options, uri: uri, db: fmt.Sprintf("bench_%016x", rand.Uint64()), progress: progress}
}

func (s *server) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.progress, "%s: %s\n", s.uri, fmt.Sprintf(format, args...))
}

// greet connects, and gives up on a port that does not answer in Thrift.
func (s *server) greet(ctx context.Context) (err error) {
	if s.connection, err = connect(s.uri); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, fmt.Errorf("no reply in %v", connectTimeout))
	defer cancel()
	socket := s.socket
	defer context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })()
	if _, err = s.GetStatus(ctx); err != nil {
		s.close()
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (s *server) disconnect() {
	for _, m := range s.crowd {
		_ = m.Close()
	}
	s.crowd = nil
	s.close()
}

// reconnect replaces the main connection, which may have failed or been idle for long.
func (s *server) reconnect() error {
	s.disconnect()
	s.skimSize = 0
	return s.dial(s.uri)
}

func (s *server) createDatabase() error {
	s.logf("working in the database %s", s.db)
	err := s.CreateDatabase(uncancelled, &hms.Database{Name: s.db, Description: new("made by metastore bench; safe to drop")})
	s.created = !refused(err) // Without a reply, it may have been made.
	return err
}

func (s *server) dropDatabase() error {
	if !s.created {
		return nil
	}
	s.logf("dropping the database %s", s.db)
	err := s.reconnect()
	if err == nil {
		err = s.DropDatabase(uncancelled, s.db, true, true)
	}
	if _, absent := errors.AsType[*hms.NoSuchObjectException](err); err != nil && !absent {
		return fmt.Errorf("the database %s is left on %s: %w", s.db, s.uri, err)
	}
	return nil
}

// pause stops the clock, for calls that prepare, check or undo an operation.
func (s *server) pause() (resume func()) {
	waited := s.waited
	return func() { s.waited = waited }
}

func (s *server) untimed(step func() error) func() error {
	return func() error {
		defer s.pause()()
		return step()
	}
}

func inOrder(first, second func() error) error {
	if err := first(); err != nil {
		return err
	}
	return second()
}

// change returns a value that no earlier write has used.
func (s *server) change() string {
	s.changes++
	return fmt.Sprintf("%08d", s.changes)
}

// pick returns count different numbers below limit, or all if there are fewer.
func (s *server) pick(count, limit int) (numbers []int) {
	for seen := map[int]bool{}; len(numbers) < min(count, limit); {
		if n := s.random.IntN(limit); !seen[n] {
			seen[n], numbers = true, append(numbers, n)
		}
	}
	return numbers
}

// stretch returns count numbers in a row from somewhere below limit, or all if there are fewer.
func (s *server) stretch(count, limit int) []int {
	count = min(count, limit)
	from := s.random.IntN(limit - count + 1)
	return span(from, from+count, 1)
}

func span(from, to, step int) (numbers []int) {
	for n := from; n < to; n += step {
		numbers = append(numbers, n)
	}
	return numbers
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
