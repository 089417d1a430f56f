// Package bench times metastores through Thrift, one beside the other.
//
// It changes no object outside a database of its own, which it removes again. Only the time from
// sending a call to the last byte of its reply counts: encoding, decoding and checking do not.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Options says what to time, and on how much.
type Options struct {
	Tables, Columns, Partitions int
	Statistics                  int    // partitions that have column statistics
	Batch                       int    // partitions that one call adds, alters or drops
	Clients                     int    // that work at once
	KeyType                     string // of the first partition key
	Time                        time.Duration
	WarmUp                      time.Duration // at most
	Only, Skip                  string        // patterns of operations
	Analyze                     string        // a shell command
}

// Run times the one or two servers and writes a table to out. Once ctx ends, it finishes the operation in hand and cleans up.
func Run(ctx context.Context, uris []string, options Options, out, progress io.Writer) (err error) {
	selected, err := options.operations()
	if err := cmp.Or(cmp.Or(each(uris, checkURI)...), err); err != nil {
		return err
	}
	// With so little else on the heap, the collector would run every few calls. These pages are never touched.
	defer runtime.KeepAlive(make([]byte, 64<<20))

	var servers []*server
	for _, uri := range uris {
		s := newServer(uri, options, progress)
		if err := s.greet(ctx); err != nil {
			return fmt.Errorf("no metastore answers at %s: %w", uri, err)
		}
		defer s.disconnect()
		servers = append(servers, s)
	}
	for _, s := range servers {
		defer func() { err = errors.Join(err, s.dropDatabase()) }()
		if err := s.load(ctx, selected); err != nil {
			return fmt.Errorf("loading %s: %w", s.uri, err)
		}
	}
	var rows []row
	for _, op := range selected {
		results, err := measure(ctx, op, servers)
		if err != nil {
			return err
		}
		rows = append(rows, row{name: options.title(op), floor: op.floor, results: results})
		_, _ = fmt.Fprintln(progress, rows[len(rows)-1])
	}
	return report(out, uris, rows)
}

func checkURI(uri string) error {
	parsed, err := url.Parse(uri)
	if err != nil || uri != "thrift://"+parsed.Host || parsed.Hostname() == "" || parsed.Port() == "" {
		return fmt.Errorf("%q is not a URI of the form thrift://host:port", uri)
	}
	return nil
}

// operations checks the options, and returns the operations that they select.
func (o Options) operations() ([]operation, error) {
	for _, size := range []struct {
		flag         string
		value, least int
	}{
		{"tables", o.Tables, 1}, {"columns", o.Columns, 1}, {"partitions", o.Partitions, hours},
		{"statistics", o.Statistics, 1}, {"batch", o.Batch, 1}, {"clients", o.Clients, 1},
	} {
		if size.value < size.least {
			return nil, fmt.Errorf("--%s must be at least %d", size.flag, size.least)
		}
	}
	only, onlyErr := regexp.Compile(o.Only)
	skip, skipErr := regexp.Compile(o.Skip)
	switch {
	case onlyErr != nil:
		return nil, fmt.Errorf("--only: %w", onlyErr)
	case skipErr != nil:
		return nil, fmt.Errorf("--skip: %w", skipErr)
	case o.Batch > o.Partitions:
		return nil, fmt.Errorf("--batch is %d, and must not exceed --partitions", o.Batch)
	case o.Partitions > maxPartitions || o.Statistics > maxPartitions:
		return nil, fmt.Errorf("--partitions and --statistics must be at most %d", maxPartitions)
	case o.Time <= 0:
		return nil, errors.New("--time must be positive")
	case o.WarmUp < 0:
		return nil, errors.New("--warm-up must not be negative")
	case !slices.Contains([]string{"string", "date", "int"}, o.KeyType):
		return nil, fmt.Errorf("--key-type is %q, and must be string, date or int", o.KeyType)
	}
	selected := slices.DeleteFunc(slices.Clone(operations), func(op operation) bool {
		return !only.MatchString(o.title(op)) || o.Skip != "" && skip.MatchString(o.title(op))
	})
	if len(selected) == 0 {
		return nil, fmt.Errorf("--only and --skip leave no operation of these:\n  %s", strings.Join(each(operations, o.title), "\n  "))
	}
	return selected, nil
}
