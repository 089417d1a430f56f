package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheMeanLeavesOutTheFloorAndWhatAServerLacks(t *testing.T) {
	took := func(milliseconds ...int) result {
		return result{times: each(milliseconds, func(n int) time.Duration { return time.Duration(n) * time.Millisecond })}
	}
	var out strings.Builder
	require.NoError(t, report(&out, []string{"thrift://a:1", "thrift://b:1"}, []row{
		{name: "empty call", floor: true, results: []result{took(1), took(1)}},
		{name: "read", results: []result{took(span(1, 201, 1)...), took(2)}},
		{name: "write", results: []result{took(9000, 6, 1), took(3)}},
		{name: "poll", results: []result{{missing: "no\nevents"}, took(1)}},
	}))
	assert.Equal(t, `A: thrift://a:1
B: thrift://b:1

  Times in ms  A median   p99  samples  B median   p99  samples   A/B
  empty call       1.00  1.00        1      1.00  1.00        1  1.00
  read              100   198      200      2.00  2.00        1  50.0
  write            6.00  9000        3      3.00  3.00        1  2.00
  poll                -     -        -      1.00  1.00        1     -

Geometric mean of 2 ratios, the empty call aside: 10.0
A cannot do "poll": no events
`, out.String())
}
