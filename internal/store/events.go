package store

import (
	"context"
	"fmt"
	"time"

	"github.com/klauspost/compress/snappy"

	"metastore/internal/wire"
	"metastore/thrift/records"
)

// Event is one change to the catalog. Ids start at 1, have no gaps and become visible in order.
type Event struct {
	ID   int64
	Time int64 // seconds
	Type string
	// Name is that of the changed object, as far as it has one. After a rename it is the new name.
	Name   TableName
	User   string
	Change *records.Change
}

// AcidWrite is the type of the events that can be found by their transaction.
const AcidWrite = "ACID_WRITE_EVENT"

// Record adds an event to the transaction, and gives it its id and time.
// A batch becomes as many events as its clients expect, with consecutive ids.
func (tx *Tx) Record(event Event) error {
	pieces, err := cut(event.Type, event.Change)
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = tx.recordRow(event, pieces[i])
	}
	return err
}

func (tx *Tx) recordRow(event Event, part piece) error {
	change, err := wire.Encode(part.change)
	if err != nil {
		return err
	}
	// An object before and after a change is mostly the same bytes. Other writers wait for this, so speed counts more than size.
	body := snappy.Encode(nil, change)
	if len(body) > 2*MaxObjectSize {
		return fmt.Errorf("the change is %w in one event; make it in smaller batches", ErrTooLarge)
	}
	tx.wrote = true
	tx.state.LastEvent += int64(part.events)
	row := &eventRow{
		ID: tx.state.LastEvent, EventCount: int64(part.events), EventTime: time.Now().Unix(), EventType: event.Type, UserName: AsText(event.User),
		CatalogName: event.Name.Catalog, DatabaseName: event.Name.Database, Table: event.Name.Table, Body: body,
	}
	if event.Type == AcidWrite {
		row.TxnID = &event.Change.TxnIds[0]
	}
	tx.events = append(tx.events, row)
	return nil
}

// LastRecorded returns the id of the latest event, counting those of this transaction.
func (tx *Tx) LastRecorded() int64 { return tx.state.LastEvent }

// LastEventID returns the id of the latest committed event, even if that has expired. It is 0 before the first.
func (r *Reader) LastEventID() (int64, error) {
	return first(values[int64](r, sqlf("SELECT last_event FROM ms_state WHERE id = 1")))
}

// ExpireEvents removes the events from before a moment, oldest first. It stops at the first that is
// younger, so servers whose clocks differ leave no hole in the log. Each page is a write of its own.
func (s *ObjectStore) ExpireEvents(ctx context.Context, before time.Time) error {
	// Mostly there is nothing to do, which the oldest row alone tells.
	for after, limit := int64(0), 1; ; limit = pageSize {
		last, err := s.Latest(ctx).lastExpired(after, limit, before)
		if err != nil || last == after {
			return err
		}
		start := time.Now()
		err = s.Write(ctx, func(tx *Tx) error {
			return tx.exec(sqlf("DELETE FROM ms_events WHERE id > ? AND id <= ?", after, last))
		})
		if err != nil {
			return err
		}
		after = last
		select { // Writers get at least half of the time.
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Since(start)):
		}
	}
}

// lastExpired returns the id at which the next page of expired rows ends, or after if there are none.
func (r *Reader) lastExpired(after int64, limit int, before time.Time) (int64, error) {
	var id, made, size, total int64
	q := sqlf("SELECT id, event_time, LENGTH(body) FROM ms_events WHERE id > ? ORDER BY id LIMIT ?", after, limit)
	err := r.scan(q, func() error {
		if made >= before.Unix() || total >= maxBatchBytes {
			return errEnough
		}
		after, total = id, total+size
		return nil
	}, &id, &made, &size)
	return after, unlessEnough(err)
}
