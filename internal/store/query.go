package store

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"metastore/internal/filter"
)

// query is SQL with ? for each argument.
type query struct {
	text string
	args []any
	// topic is nil, or all that the query reads or writes. A write leaves the result of a read on another topic as it is.
	topic any
}

func sqlf(text string, args ...any) query { return query{text: text, args: args} }

func (q query) then(text string, args ...any) query {
	return query{q.text + " " + text, slices.Concat(q.args, args), q.topic}
}

func (q query) join(rest query) query { return q.then(rest.text, rest.args...) }

func (q query) and(condition query) query { return q.then("AND "+condition.text, condition.args...) }

func (q query) about(topic any) query { return query{q.text, q.args, topic} }

// always is the condition that selects every row.
var always = sqlf("1 = 1")

// within is the condition that column lies in one of the ranges. T is the column's Go type.
func within[T string | []byte](column string, ranges []filter.Range) query {
	var terms []string
	var args []any
	for _, r := range ranges {
		if r.Low == r.High { // Only an equality lets the next column of an index help.
			terms, args = append(terms, column+" = ?"), append(args, T(r.Low))
		} else {
			terms, args = append(terms, column+" BETWEEN ? AND ?"), append(args, T(r.Low), T(r.High))
		}
	}
	return sqlf("("+strings.Join(terms, " OR ")+")", args...)
}

// oneOf is the condition that column has one of the values.
func oneOf[T any](d *dialect, column string, values []T) query {
	if len(values) > 1 && d.hasArrays {
		return sqlf(column+" = ANY(?)", pgtype.FlatArray[T](values))
	}
	return among(column, values...)
}

// among is oneOf for a few values.
func among[T any](column string, values ...T) query {
	switch len(values) {
	case 0:
		return sqlf("1 = 0")
	case 1:
		return sqlf(column+" = ?", values[0])
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return sqlf(column+" IN ("+repeated("?", len(values))+")", args...)
}

// repeated returns a list of one or more.
func repeated(item string, count int) string { return strings.Repeat(item+", ", count-1) + item }
