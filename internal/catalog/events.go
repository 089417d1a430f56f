package catalog

import (
	"context"
	"strings"

	"metastore/internal/config"
	"metastore/internal/memo"
	"metastore/internal/notification"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

const (
	// maxEventBytes ends a reply of events. The event that passes it is still sent, so a reply is never empty for its sake.
	maxEventBytes = 16 << 20
	// envelopeBytes is roughly the memory that an event takes beside its message.
	envelopeBytes = 256
	// renderedBytes is the size of the cache of events. It is apart, so that a reader of the whole log displaces no tables.
	renderedBytes = 8 << 20
)

// EventQuery selects events. Its names may be in any case.
type EventQuery = store.EventQuery

func foldEventQuery(q EventQuery) EventQuery {
	q.Catalog, q.Database, q.Tables = fold(q.Catalog), fold(q.Database), foldAll(q.Tables)
	return q
}

// LastEventID returns the id of the latest event, even if that has expired. It is 0 before the first.
func (c *Catalog) LastEventID(ctx context.Context) (int64, error) {
	return c.store.Latest(ctx).LastEventID()
}

// Events returns the first of the selected events: no more than limit, if that is above zero, and than fit a reply.
// Nobody may change them.
func (c *Catalog) Events(ctx context.Context, selection EventQuery, limit int) ([]*hms.NotificationEvent, error) {
	// Most polls find nothing. PostgreSQL plans the query of the log anew each time, but not this one.
	if last, err := c.LastEventID(ctx); err != nil || last <= selection.After {
		return nil, err
	}
	renderer := notification.Renderer{Gzip: compressesEvents(c.settings)}
	events, size := []*hms.NotificationEvent{}, 0
	var shortened []string
	selection.Expected = limit
	err := c.store.Latest(ctx).EachLoggedEvent(foldEventQuery(selection), func(event store.LoggedEvent) (bool, error) {
		rendered, err := c.render(&renderer, event)
		if err != nil {
			return false, err
		}
		switch event.Type {
		case "DROP_TABLE":
			shortened = append(shortened, tablesIn(event.Name.DatabaseName))
		case "DROP_PARTITION":
			shortened = append(shortened, listIn(event.Name))
		}
		events, size = append(events, rendered), size+len(rendered.Message)+envelopeBytes
		return len(events) != limit && size < maxEventBytes, nil
	})
	if err != nil {
		return nil, err
	}
	return events, c.awaitLists(ctx, shortened...)
}

// render keeps its result, as each follower of the log asks for the same events.
func (c *Catalog) render(renderer *notification.Renderer, logged store.LoggedEvent) (*hms.NotificationEvent, error) {
	if rendered, found := memo.Get[*hms.NotificationEvent](c.rendered, logged.ID, logged.Stamp); found {
		return rendered, nil
	}
	event, err := logged.Load()
	if err != nil {
		return nil, err
	}
	rendered, err := renderer.Render(event)
	if err == nil {
		c.rendered.Put(logged.ID, logged.Stamp, rendered, len(rendered.Message)+envelopeBytes)
	}
	return rendered, err
}

func compressesEvents(settings config.Values) bool {
	return strings.Contains(settings.Get(config.EventFormat), "Gzip")
}

// CountEvents returns the number of selected events with ids up to last, or limit if there are more.
// Those of no database count for every one, as its replication needs them too.
func (c *Catalog) CountEvents(ctx context.Context, selection EventQuery, last, limit int64) (int64, error) {
	if err := wellFormed(selection.DatabaseName); err != nil {
		return 0, err
	}
	if limit < 0 {
		return 0, Refused.Errorf("the limit %d is negative", limit)
	}
	selection.OrUnnamed = true
	return c.store.Latest(ctx).CountEvents(foldEventQuery(selection), last, limit)
}

// ReportedWrites returns the files that were reported for a transaction, by table and partition.
func (c *Catalog) ReportedWrites(ctx context.Context, txn int64, selection EventQuery) ([]*hms.WriteEventInfo, error) {
	var writes notification.Writes
	selection.Txn = &txn
	err := c.store.Latest(ctx).EachEvent(foldEventQuery(selection), func(event store.Event) (bool, error) { return true, writes.Add(event) })
	return writes.List(), err
}
