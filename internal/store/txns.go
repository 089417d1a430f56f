package store

import (
	"slices"

	"metastore/thrift/hms"
)

// TxnState says whether a client's transaction has ended, and how.
type TxnState string

// The states. One that is open past its expiry counts as aborted.
const (
	TxnOpen      TxnState = "open"
	TxnAborted   TxnState = "aborted"
	TxnCommitted TxnState = "committed"
)

// Txn is a client's transaction. Its times are milliseconds on the database's clock.
type Txn struct {
	ID            int64 `gorm:"primaryKey;autoIncrement:false"`
	State         TxnState
	TxnType       hms.TxnType
	StartTime     int64
	HeartbeatTime int64
	// ExpiryTime is when it is aborted or, once it has ended, may be forgotten.
	ExpiryTime int64
	// CommitMark is the last id that was given out when it committed. It overlapped all up to that.
	CommitMark int64
	Client     `gorm:"embedded"`
}

// TxnWrite is something that a transaction has said it writes.
type TxnWrite struct {
	TxnID         int64 `gorm:"primaryKey;autoIncrement:false"`
	ACIDTable     `gorm:"embedded"`
	PartitionName string `gorm:"primaryKey"` // empty for the whole table
	// Rewrites says that it updates or deletes rows, and Pending that it has yet to name the partitions.
	Rewrites bool `gorm:"primaryKey"`
	Pending  bool `gorm:"primaryKey"`
	// Locked says that it writes under a lock that keeps other writers out.
	Locked bool
}

// TableName implements GORM's Tabler.
func (Txn) TableName() string { return "ms_txns" }

// TableName implements GORM's Tabler.
func (TxnWrite) TableName() string { return "ms_txn_writes" }

func (t *Txn) size() int      { return t.Client.size() }
func (w *TxnWrite) size() int { return len(w.PartitionName) }

// LastTxn returns the highest id that was given out.
func (r *Reader) LastTxn() (int64, error) {
	return first(values[int64](r, sqlf("SELECT last_txn FROM ms_state")))
}

// SkipTxns makes the next id follow last.
func (tx *Tx) SkipTxns(last int64) { tx.wrote, tx.state.LastTxn = true, last }

// Txns returns those that are known among the ids.
func (r *Reader) Txns(ids ...int64) ([]*Txn, error) { return findFor[Txn](r, always, "id", ids, "id") }

var uncommitted = sqlf("state IN (?, ?)", string(TxnOpen), string(TxnAborted))

// UncommittedTxns returns the open and the aborted ones, in order.
func (r *Reader) UncommittedTxns() ([]*Txn, error) {
	return find[Txn](r, uncommitted.then("ORDER BY id"))
}

// EachUncommitted is UncommittedTxns for a snapshot, which needs little of each.
func (r *Reader) EachUncommitted(visit func(id int64, kind hms.TxnType, aborted bool)) error {
	var t Txn
	q := sqlf("SELECT id, txn_type, state FROM ms_txns WHERE").join(uncommitted).then("ORDER BY id")
	return r.scan(q, func() error { visit(t.ID, t.TxnType, t.State == TxnAborted); return nil }, &t.ID, (*int64)(&t.TxnType), (*string)(&t.State))
}

// ExpiredTxns returns the ids of those that are open past their expiry.
func (tx *Tx) ExpiredTxns() ([]int64, error) {
	return values[int64](&tx.Reader, sqlf("SELECT id FROM ms_txns WHERE state = ? AND expiry_time <= ? ORDER BY id", string(TxnOpen), tx.now))
}

// AddTxns gives transactions the next ids, and adds them.
func (tx *Tx) AddTxns(txns []*Txn) error {
	for _, t := range txns {
		tx.state.LastTxn++
		t.ID = tx.state.LastTxn
	}
	return insert(tx, txns)
}

// RenewTxns records a heartbeat of transactions, which keeps their locks alive too.
func (tx *Tx) RenewTxns(expiryTime int64, ids ...int64) error {
	if err := execFor(tx, sqlf("UPDATE ms_txns SET heartbeat_time = ?, expiry_time = ? WHERE 1 = 1", tx.now, expiryTime), "id", ids); err != nil {
		return err
	}
	return execFor(tx, sqlf("UPDATE ms_locks SET expiry_time = ? WHERE 1 = 1", expiryTime), "txn_id", ids)
}

// EndTxns commits or aborts open transactions, and releases their locks.
func (tx *Tx) EndTxns(state TxnState, keepUntil int64, ids ...int64) error {
	var mark int64
	if state == TxnCommitted {
		mark = tx.state.LastTxn
	}
	q := sqlf("UPDATE ms_txns SET state = ?, expiry_time = ?, commit_mark = ? WHERE 1 = 1", string(state), keepUntil, mark)
	if err := execFor(tx, q, "id", ids); err != nil {
		return err
	}
	return execFor(tx, sqlf("DELETE FROM ms_locks WHERE 1 = 1"), "txn_id", ids)
}

// ForgettableTxns returns a page of the ended ones that nobody needs any more. A committed one is needed while one
// that it overlapped is open, and an aborted one while its files may exist.
func (r *Reader) ForgettableTxns(now int64) ([]int64, error) {
	const committed = "SELECT id FROM ms_txns WHERE state = ? AND expiry_time <= ? " +
		"AND commit_mark < (SELECT COALESCE(MIN(id), 9223372036854775807) FROM ms_txns WHERE state = ?)"
	const aborted = "SELECT id FROM ms_txns t WHERE state = ? AND expiry_time <= ? " +
		"AND NOT EXISTS (SELECT 1 FROM ms_txn_writes WHERE txn_id = t.id) AND NOT EXISTS (SELECT 1 FROM ms_write_ids WHERE txn_id = t.id)"
	q := sqlf(committed, string(TxnCommitted), now, string(TxnOpen)).then("UNION ALL "+aborted, string(TxnAborted), now)
	return values[int64](r, q.then("LIMIT ?", pageSize))
}

// DeleteTxns removes ended transactions with their writes and write ids.
func (tx *Tx) DeleteTxns(ids ...int64) error {
	for table, column := range map[string]string{"ms_txns": "id", "ms_txn_writes": "txn_id", "ms_write_ids": "txn_id"} {
		if err := execFor(tx, sqlf("DELETE FROM "+table+" WHERE 1 = 1"), column, ids); err != nil {
			return err
		}
	}
	return nil
}

// TxnWrites returns those of some transactions.
func (r *Reader) TxnWrites(txnIDs ...int64) ([]*TxnWrite, error) {
	return findFor[TxnWrite](r, always, "txn_id", txnIDs, "txn_id")
}

// CommittedSince returns in order the transactions that have committed since one was opened.
func (r *Reader) CommittedSince(txnID int64) ([]int64, error) {
	ids, err := values[int64](r, sqlf("SELECT id FROM ms_txns WHERE commit_mark >= ?", max(txnID, 1)))
	slices.Sort(ids) // Asked for this order, a database would walk through all transactions.
	return ids, err
}

// WrittenWithoutID returns the tables that an open transaction writes and has no write id in, although they give out such ids.
func (r *Reader) WrittenWithoutID(txnID int64) (tables []ACIDTable, _ error) {
	const text = "SELECT DISTINCT database_name, table_name FROM ms_txn_writes w WHERE txn_id = ? " +
		"AND EXISTS (SELECT 1 FROM ms_txns WHERE id = ? AND state = ?) " +
		"AND EXISTS (SELECT 1 FROM ms_write_counters c WHERE c.database_name = w.database_name AND c.table_name = w.table_name) " +
		"AND NOT EXISTS (SELECT 1 FROM ms_write_ids i WHERE i.txn_id = ? AND i.database_name = w.database_name AND i.table_name = w.table_name)"
	var table ACIDTable
	err := r.scan(sqlf(text, txnID, txnID, string(TxnOpen), txnID), func() error { tables = append(tables, table); return nil }, &table.DatabaseName, &table.Table)
	return tables, err
}

// AddWrites adds some that are not there yet.
func (tx *Tx) AddWrites(writes []*TxnWrite) error { return insert(tx, writes) }

// DeletePendingWrites removes a transaction's writes to a table that wait for the names of their partitions.
func (tx *Tx) DeletePendingWrites(txnID int64, table ACIDTable) error {
	return tx.exec(sqlf("DELETE FROM ms_txn_writes WHERE txn_id = ? AND pending", txnID).and(table.is()))
}
