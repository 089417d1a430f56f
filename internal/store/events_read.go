package store

import (
	"cmp"
	"database/sql"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/klauspost/compress/snappy"

	"metastore/internal/wire"
	"metastore/thrift/records"
)

// eventPage is how many rows with bodies one statement asks for. A driver receives them all, even if the reader stops at the first.
const eventPage = 128

// EventQuery selects the events with ids above After. An empty field selects all.
type EventQuery struct {
	After int64
	DatabaseName
	// OrUnnamed lets the events that have no catalog or database, such as those of transactions, pass for any.
	OrUnnamed bool
	Tables    []string
	Types     []string
	NotTypes  []string
	Txn       *int64 // of an AcidWrite
	// Expected is how many events the caller is likely to take, if it is above zero. It limits nothing.
	Expected int
}

// conditions returns what SQL can do for a selection, and the test that decides on each row.
func (selection EventQuery) conditions(d *dialect) (q query, admits func(*eventRow) bool) {
	for _, name := range []struct{ column, value string }{{"catalog_name", selection.Catalog}, {"database_name", selection.Database}} {
		if name.value != "" && selection.OrUnnamed {
			q = q.and(sqlf(name.column+" IN (?, '')", name.value))
		} else if name.value != "" {
			q = q.and(sqlf(name.column+" = ?", name.value))
		}
	}
	if selection.Txn != nil {
		q = q.and(sqlf("txn_id = ?", *selection.Txn))
	}
	tables, types, skipped := storable(selection.Tables), storable(selection.Types), storable(selection.NotTypes)
	fits := func(names []string) bool { return 0 < len(names) && len(names) <= d.maxArguments }
	if fits(tables) {
		q = q.and(oneOf(d, "table_name", tables))
	}
	if fits(types) {
		q = q.and(oneOf(d, "event_type", types))
	}
	if fits(skipped) {
		q = q.then("AND NOT (").join(oneOf(d, "event_type", skipped)).then(")")
	}
	return q, func(row *eventRow) bool {
		return (len(selection.Tables) == 0 || row.Table != "" && inSorted(tables, row.Table)) &&
			(len(selection.Types) == 0 || inSorted(types, row.EventType)) && !inSorted(skipped, row.EventType)
	}
}

func inSorted(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	return found
}

// scanEventRows visits the selected rows in order, until visit returns errEnough. The body is valid until visit returns.
func (r *Reader) scanEventRows(selection EventQuery, withBody bool, visit func(row *eventRow) error) error {
	row := eventRow{ID: selection.After}
	list, columns, limit := "id, event_count, event_type, table_name", []any{&row.ID, &row.EventCount, &row.EventType, &row.Table}, pageSize
	if withBody {
		list, limit = list+", event_time, catalog_name, database_name, user_name, body", min(eventPage, cmp.Or(max(selection.Expected, 0), eventPage))
		columns = append(columns, &row.EventTime, &row.CatalogName, &row.DatabaseName, &row.UserName, (*sql.RawBytes)(&row.Body))
	}
	conditions, admits := selection.conditions(r.dialect)
	for {
		seen := 0
		q := sqlf("SELECT "+list+" FROM ms_events WHERE id > ?", row.ID).join(conditions).then("ORDER BY id LIMIT ?", limit)
		err := r.scan(q, func() error {
			if seen++; !admits(&row) {
				return nil
			}
			return visit(&row)
		}, columns...)
		if err != nil || seen < limit {
			return unlessEnough(err)
		}
		limit = max(limit, eventPage)
	}
}

// LoggedEvent is an event whose change is not decoded yet. It is valid while it is visited.
type LoggedEvent struct {
	ID   int64
	Type string
	Name TableName
	// Stamp is a hash of all that is stored. An id alone may come to mean another event, after a backup is restored.
	Stamp int64

	row    *eventRow
	change func() (*records.Change, error)
}

// Load returns the whole event.
func (e LoggedEvent) Load() (Event, error) {
	change, err := e.change()
	if position := int(e.ID - e.row.firstID()); err == nil && e.row.EventCount > 1 {
		change = narrowChange(change, position, position+1)
	}
	return Event{ID: e.ID, Time: e.row.EventTime, Type: e.Type, Name: e.Name, User: e.row.UserName, Change: change}, err
}

func (r *eventRow) firstID() int64 { return r.ID - r.EventCount + 1 }

var eventSeed = maphash.MakeSeed()

func (r *eventRow) stamp() int64 {
	type content struct {
		id, count, time                      int64
		kind, catalog, database, table, user string
		body                                 uint64
	}
	return int64(maphash.Comparable(eventSeed, content{
		r.ID, r.EventCount, r.EventTime, r.EventType, r.CatalogName, r.DatabaseName, r.Table, r.UserName, maphash.Bytes(eventSeed, r.Body),
	}))
}

// EachLoggedEvent visits the selected events in order, for as long as visit wants more. visit must not run a query.
func (r *Reader) EachLoggedEvent(selection EventQuery, visit func(LoggedEvent) (more bool, _ error)) error {
	return r.scanEventRows(selection, true, func(row *eventRow) error {
		event := LoggedEvent{
			Type: row.EventType, Name: TableName{DatabaseName{row.CatalogName, row.DatabaseName}, row.Table}, Stamp: row.stamp(),
			row: row, change: sync.OnceValues(func() (*records.Change, error) { return decodeChange(row.Body) }),
		}
		for event.ID = max(row.firstID(), selection.After+1); event.ID <= row.ID; event.ID++ {
			if more, err := visit(event); !more || err != nil {
				return cmp.Or(err, errEnough)
			}
		}
		return nil
	})
}

// EachEvent is EachLoggedEvent for a caller who needs every change.
func (r *Reader) EachEvent(selection EventQuery, visit func(Event) (more bool, _ error)) error {
	return r.EachLoggedEvent(selection, func(logged LoggedEvent) (bool, error) {
		event, err := logged.Load()
		if err != nil {
			return false, err
		}
		return visit(event)
	})
}

func decodeChange(body []byte) (*records.Change, error) {
	encoded, err := snappy.Decode(nil, body)
	if err != nil {
		return nil, err
	}
	return wire.Decode[records.Change](encoded)
}

// CountEvents returns the number of selected events with ids up to last, or limit if there are more.
func (r *Reader) CountEvents(selection EventQuery, last, limit int64) (int64, error) {
	var count int64
	err := r.scanEventRows(selection, false, func(row *eventRow) error {
		if from, to := max(row.ID-row.EventCount, selection.After), min(row.ID, last); from < to {
			count += to - from
		}
		if row.ID >= last || count >= limit {
			return errEnough
		}
		return nil
	})
	return min(count, limit), err
}
