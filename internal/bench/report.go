package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// result is one server's part of a row.
type result struct {
	times   []time.Duration
	missing string // why there are none
}

type row struct {
	name    string
	floor   bool
	results []result
}

// percentile returns the least time that the given share of them do not exceed.
func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1]
}

// figure prints three digits, or all that come before the point.
func figure(value float64) string {
	decimals := 2 - int(math.Floor(math.Log10(max(value*1.0005, 0.001)))) // 9.999 is to be 10.0.
	return strconv.FormatFloat(value, 'f', max(decimals, 0), 64)
}

// cells are the median and the p99 in milliseconds, and the number of samples.
func (r result) cells() []string {
	if r.missing != "" {
		return []string{"-", "-", "-"}
	}
	milliseconds := func(percent int) string { return figure(percentile(r.times, percent).Seconds() * 1000) }
	return []string{milliseconds(50), milliseconds(99), strconv.Itoa(len(r.times))}
}

// ratio is the first server's median over the second's.
func (r row) ratio() (_ float64, ok bool) {
	if len(r.results) < 2 || r.results[0].missing != "" || r.results[1].missing != "" {
		return 0, false
	}
	return float64(percentile(r.results[0].times, 50)) / float64(percentile(r.results[1].times, 50)), true
}

// String is the row as a line of progress.
func (r row) String() string {
	return r.name + ": " + strings.Join(each(r.results, func(r result) string { return r.cells()[0] + " ms" }), ", ")
}

func (r row) cells() []string {
	cells := slices.Concat(each(r.results, result.cells)...)
	if ratio, ok := r.ratio(); ok {
		return append(cells, figure(ratio))
	} else if len(r.results) == 2 {
		return append(cells, "-")
	}
	return cells
}

func geometricMean(rows []row) (mean float64, count int) {
	for _, row := range rows {
		if ratio, ok := row.ratio(); ok && !row.floor {
			mean, count = mean+math.Log(ratio), count+1
		}
	}
	return math.Exp(mean / float64(count)), count
}

func report(out io.Writer, uris []string, rows []row) error {
	var text, notes strings.Builder
	var header []string
	for i, uri := range uris {
		fmt.Fprintf(&text, "%c: %s\n", 'A'+i, uri)
		header = append(header, fmt.Sprintf("%c median", 'A'+i), "p99", "samples")
	}
	if len(uris) == 2 {
		header = append(header, "A/B")
	}
	const corner = "Times in ms"
	width := slices.Max(append(each(rows, func(r row) int { return len(r.name) }), len(corner)))
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := func(name string, cells []string) {
		_, _ = fmt.Fprintf(table, "%-*s\t%s\t\n", width, name, strings.Join(cells, "\t"))
	}
	text.WriteString("\n")
	line(corner, header)
	for _, row := range rows {
		line(row.name, row.cells())
		for i, result := range row.results {
			if result.missing != "" {
				fmt.Fprintf(&notes, "%c cannot do %q: %.200s\n", 'A'+i, row.name, strings.Join(strings.Fields(result.missing), " "))
			}
		}
	}
	_ = table.Flush()
	if mean, count := geometricMean(rows); count > 0 {
		fmt.Fprintf(&text, "\nGeometric mean of %d ratios, the empty call aside: %s\n", count, figure(mean))
	}
	_, err := io.WriteString(out, text.String()+notes.String())
	return err
}
