package store

import (
	"database/sql/driver"
	"encoding/json"
)

// Compaction is a request in the queue, or in its history.
type Compaction struct {
	ID            int64 `gorm:"primaryKey;autoIncrement:false"`
	DatabaseName  string
	Table         string `gorm:"column:table_name"`
	PartitionName string // or ""
	State         string
	Body          CompactionDetails `gorm:"type:bytes"`
}

// CompactionDetails is what no query searches. Its times are milliseconds.
type CompactionDetails struct {
	Type                         int64
	Properties                   map[string]string `json:",omitempty"`
	RunAs, Pool, OrderBy         *string           `json:",omitempty"`
	Buckets                      *int32            `json:",omitempty"`
	Initiator, InitiatorVersion  *string           `json:",omitempty"`
	Worker, WorkerVersion, JobID *string           `json:",omitempty"`
	Error                        *string           `json:",omitempty"`
	TxnID, HighestWriteID        *int64            `json:",omitempty"`
	Enqueued                     int64
	Started, Committed, Ended    *int64 `json:",omitempty"`
}

// Value implements driver.Valuer.
func (d CompactionDetails) Value() (driver.Value, error) { return json.Marshal(d) }

// Scan implements sql.Scanner.
func (d *CompactionDetails) Scan(stored any) error {
	*d = CompactionDetails{}
	body, _ := stored.([]byte)
	return json.Unmarshal(body, d)
}

// TableName implements GORM's Tabler.
func (Compaction) TableName() string { return "ms_compactions" }

// Name returns the name of its table.
func (c *Compaction) Name() ACIDTable { return ACIDTable{c.DatabaseName, c.Table} }

// CompactionQuery selects compactions. A field that is nil leaves all.
type CompactionQuery struct {
	IDs       []int64
	Table     *ACIDTable
	Partition *string
	States    []string
}

// Compactions returns the selected ones, oldest first.
func (r *Reader) Compactions(selection CompactionQuery) ([]*Compaction, error) {
	condition := always
	if selection.Table != nil {
		condition = selection.Table.is()
	}
	if selection.Partition != nil {
		condition = condition.then("AND partition_name = ?", *selection.Partition)
	}
	if selection.States != nil {
		condition = condition.and(oneOf(r.dialect, "state", selection.States))
	}
	if selection.IDs != nil {
		return findFor[Compaction](r, condition, "id", selection.IDs, "id")
	}
	return find[Compaction](r, condition.then("ORDER BY id"))
}

// PutCompaction replaces one, or gives a new one its id and adds it.
func (tx *Tx) PutCompaction(c *Compaction) error {
	if c.ID == 0 {
		c.ID = tx.newID()
	}
	return tx.put(c)
}

// DeleteCompactions removes some from the history.
func (tx *Tx) DeleteCompactions(ids ...int64) error {
	return execFor(tx, sqlf("DELETE FROM ms_compactions WHERE 1 = 1"), "id", ids)
}
