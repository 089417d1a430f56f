package store

import "iter"

// How far TableHistory goes back. No index leads from a table to its events, as every write would pay for it.
const (
	historyEvents  = 100_000 // of the whole log
	historyChanges = 1000
	historyBytes   = 64 << 20
)

// historyWindow is how many ids one statement covers. PostgreSQL may read them all to find the newest.
const historyWindow = 500

// TableChange is an alter of a table or, without Before, its creation.
type TableChange struct{ Before, After *Table }

// TableHistory yields a table's recent changes, newest first and through its renames.
// Unless the last is its creation, older ones have expired or are out of reach.
func (r *Reader) TableHistory(name TableName) iter.Seq2[TableChange, error] {
	return func(yield func(TableChange, error) bool) {
		last, err := r.LastEventID()
		floor, size := max(0, last-historyEvents), 0
		for count := 0; err == nil && count < historyChanges && size < historyBytes; count++ {
			var change TableChange
			if change, last, err = r.lastTableChange(name, floor, last); err != nil {
				break
			}
			if change.After == nil || !yield(change, nil) || change.Before == nil {
				return
			}
			name, last, size = change.Before.Name(), last-1, size+len(change.Before.Encoded)+len(change.After.Encoded)
		}
		if err != nil {
			yield(TableChange{}, err)
		}
	}
}

// lastTableChange returns the newest with an id above floor and up to last. It is empty if there is none.
func (r *Reader) lastTableChange(name TableName, floor, last int64) (change TableChange, id int64, err error) {
	const text = "SELECT id, body FROM ms_events WHERE id > ? AND id <= ? AND catalog_name = ? AND database_name = ? AND table_name = ? " +
		"AND event_type IN ('CREATE_TABLE', 'ALTER_TABLE') ORDER BY id DESC LIMIT 1"
	var body []byte
	for ; last > floor && body == nil && err == nil; last -= historyWindow {
		q := sqlf(text, max(floor, last-historyWindow), last, name.Catalog, name.Database, name.Table)
		err = r.scan(q, func() error { return nil }, &id, &body)
	}
	if body == nil || err != nil {
		return change, id, err
	}
	record, err := decodeChange(body)
	if err == nil && record.Before != nil {
		change.Before, err = decodeTable(record.Before)
	}
	if err == nil {
		change.After, err = decodeTable(record.After)
	}
	return change, id, err
}
