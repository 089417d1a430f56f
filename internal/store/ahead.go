package store

import (
	"database/sql"
	"reflect"
	"slices"
	"strings"
)

// A small write takes as long as its round trips, and all other writers wait for it. So the queries that it is going
// to make are sent beforehand, together. Each answer serves its query until a write outdates it.

// Hint calls the methods that are about to be called. They find nothing.
// A wrong or missing hint costs only time.
type Hint func(r *Reader)

// answer is the result of a query that is sent before it is needed.
type answer struct {
	statement
	rows    []any // their values, one after another
	arrived bool
}

// rehearse returns the answers that hints ask for, still empty.
func (s *ObjectStore) rehearse(hints ...Hint) []*answer {
	if !s.dialect.hasPipelines {
		return nil
	}
	r := &Reader{store: s, dialect: s.dialect, rehearsing: true}
	for _, hint := range hints {
		hint(r)
	}
	return r.answers
}

func newAnswer(q query, columns []any) *answer {
	a := &answer{statement: statement{query: q, columns: columns}}
	a.visit = func() bool {
		for _, column := range columns {
			if raw, borrowed := column.(*sql.RawBytes); borrowed {
				a.rows = append(a.rows, slices.Clone(*raw))
			} else {
				a.rows = append(a.rows, reflect.ValueOf(column).Elem().Interface())
			}
		}
		return true
	}
	return a
}

// Ahead sends the queries of a hint together with the next that is made.
func (r *Reader) Ahead(hint Hint) { r.ask(r.store.rehearse(hint)) }

func (r *Reader) ask(answers []*answer) {
	for _, a := range answers {
		if r.answerTo(a.query) == nil {
			a.rows, a.arrived = nil, false
			r.answers, r.queued = append(r.answers, a), append(r.queued, a.statement)
		}
	}
}

func (r *Reader) answerTo(q query) *answer {
	for _, a := range r.answers {
		if a.text == q.text && a.topic == q.topic && reflect.DeepEqual(a.args, q.args) {
			return a
		}
	}
	return nil
}

// replay is scan for a query that has its answer.
func (r *Reader) replay(a *answer, visit func() error, columns []any) error {
	if !a.arrived {
		if err := r.flush(); err != nil {
			return err
		}
	}
	for row := range slices.Chunk(a.rows, len(columns)) {
		for i, value := range row {
			reflect.ValueOf(columns[i]).Elem().Set(reflect.ValueOf(value))
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

// outdate forgets the answers that a write may change. It changes the first table that it names.
func (r *Reader) outdate(write query) {
	_, table, _ := strings.Cut(write.text, "ms_")
	table = "ms_" + table[:len(table)-len(strings.TrimLeft(table, "abcdefghijklmnopqrstuvwxyz_"))]
	r.answers = slices.DeleteFunc(r.answers, func(a *answer) bool {
		return (a.topic == nil || write.topic == nil || a.topic == write.topic) && strings.Contains(a.text, table)
	})
}
