//go:build soak

package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/thrift/hms"
)

// follower reads the notification log while it is written, and keeps a catalog of its own by it.
type follower struct {
	last    int64
	outline []string // of each event; the order of a map in its message may vary
	catalog map[string]contents
	ended   map[int64]hms.TxnState
}

func newFollower() *follower {
	return &follower{catalog: map[string]contents{}, ended: map[int64]hms.TxnState{}}
}

func events() workload {
	f := newFollower()
	return workload{clients: 1, pause: 20 * time.Millisecond, turn: func(c *caller) { _, _ = f.poll(c) }, check: f.check}
}

// poll returns how many events there were.
func (f *follower) poll(c *caller) (int, error) {
	next, err := c.GetNextNotification(c.ctx, &hms.NotificationEventRequest{LastEvent: f.last, MaxEvents: new(int32(1000))})
	if err != nil {
		return 0, err
	}
	for _, event := range next.Events {
		if event.EventId != f.last+1 {
			c.fail("no gaps", "event %d follows %d", event.EventId, f.last)
		}
		f.last = event.EventId
		f.outline = append(f.outline, fmt.Sprintln(f.last, event.EventTime, event.EventType, event.GetDbName(), event.GetTableName(), len(event.Message)))
		if err := f.apply(event); err != nil {
			c.fail("events agree", "%s %d in %s: %v", event.EventType, event.EventId, event.GetDbName(), err)
		}
	}
	return len(next.Events), nil
}

func (f *follower) catchUp(c *caller) {
	for insist(c, func() (int, error) { return f.poll(c) }) > 0 {
		continue
	}
}

// message has the fields of Hive's JSON that the follower needs.
type message struct {
	TableObjJSON, TableObjBeforeJSON, TableObjAfterJSON string
	PartitionObjBeforeJSON, PartitionObjAfterJSON       string
	PartitionListJSON                                   []string
	Partitions                                          []map[string]string
	TxnID                                               int64
}

// apply fails for an event that does not start from what the earlier ones have left.
func (f *follower) apply(event *hms.NotificationEvent) error {
	var m message
	if err := json.Unmarshal([]byte(event.Message), &m); err != nil {
		return err
	}
	db, table := f.catalog[event.GetDbName()], event.GetTableName()
	switch event.EventType {
	case "CREATE_DATABASE":
		if event.GetDbName() != "default" {
			f.catalog[event.GetDbName()] = contents{"": event.GetDbName()}
		}
	case "DROP_DATABASE":
		delete(f.catalog, event.GetDbName())
	case "CREATE_TABLE":
		return db.change(object{key: table}, tableIn(m.TableObjJSON))
	case "ALTER_TABLE":
		return db.change(tableIn(m.TableObjBeforeJSON), tableIn(m.TableObjAfterJSON))
	case "DROP_TABLE":
		return db.change(tableIn(m.TableObjJSON), object{})
	case "ADD_PARTITION":
		for _, added := range m.PartitionListJSON {
			p := partitionIn(added)
			if err := db.change(object{key: p.key}, p); err != nil {
				return err
			}
		}
	case "ALTER_PARTITION":
		return db.change(partitionIn(m.PartitionObjBeforeJSON), partitionIn(m.PartitionObjAfterJSON))
	case "DROP_PARTITION":
		for _, values := range m.Partitions {
			db.drop(partitionKey(table, values["k"]))
		}
	case "COMMIT_TXN", "ABORT_TXN":
		if f.ended[m.TxnID] != 0 {
			return fmt.Errorf("transaction %d has ended before", m.TxnID)
		}
		f.ended[m.TxnID] = map[string]hms.TxnState{"COMMIT_TXN": hms.TxnState_COMMITTED, "ABORT_TXN": hms.TxnState_ABORTED}[event.EventType]
	}
	return nil
}

// object is an entry of contents. Without a mark, it does not exist.
type object struct{ key, mark string }

func (c contents) change(before, after object) error {
	if c == nil || c[before.key] != before.mark {
		return fmt.Errorf("it starts from %v, but earlier events left %v", before, c)
	}
	if after.mark == "" {
		c.drop(before.key)
	} else {
		c.rename(before.key, after.key)
		c[after.key] = after.mark
	}
	return nil
}

// embedded decodes an object of a message. What does not decode has no mark, and so fails the checks.
func embedded(text string, object thrift.TStruct) {
	_ = object.Read(context.Background(), thrift.NewTJSONProtocol(thrift.NewStreamTransportR(strings.NewReader(text))))
}

func tableIn(text string) object {
	var t hms.Table
	embedded(text, &t)
	return object{t.TableName, t.Parameters[markKey]}
}

func partitionIn(text string) object {
	var p hms.Partition
	embedded(text, &p)
	return object{partitionKey(p.GetTableName(), strings.Join(p.Values, "")), p.Parameters[markKey]}
}

func (f *follower) check(c *caller) {
	f.catchUp(c)
	c.t.Logf("%d events", f.last)
	catalog := c.final.contents
	for _, side := range []map[string]contents{catalog, f.catalog} {
		for db := range side {
			if !maps.Equal(catalog[db], f.catalog[db]) {
				c.fail("events agree", "%s holds %v, and by its events %v", db, catalog[db], f.catalog[db])
			}
		}
	}
	f.checkTransactions(c)

	latecomer := newFollower()
	if latecomer.catchUp(c); !slices.Equal(f.outline, latecomer.outline) {
		c.fail("events agree", "the log has changed since it was followed")
	}
}

func (f *follower) checkTransactions(c *caller) {
	info := insist(c, func() (*hms.GetOpenTxnsInfoResponse, error) { return c.GetOpenTxnsInfo(c.ctx) })
	f.catchUp(c) // One whose client never heard of it may have expired just now.
	for _, txn := range info.OpenTxns {
		if byEvents := f.ended[txn.ID]; byEvents == hms.TxnState_COMMITTED || txn.State == hms.TxnState_ABORTED && byEvents == 0 {
			c.fail("events agree", "transaction %d is %v, and by its events %v", txn.ID, txn.State, byEvents)
		}
	}
}
