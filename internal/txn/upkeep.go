package txn

import (
	"context"
	"time"

	"metastore/internal/background"
	"metastore/internal/store"
)

// Job clears away what has expired or is no longer needed.
func (m *Manager) Job() background.Job {
	return background.Job{Name: "transactions", Every: min(m.timeout, 10*time.Second), Run: m.sweep}
}

// sweep looks before it writes, so that an idle server takes no lock.
func (m *Manager) sweep(ctx context.Context) error {
	r := m.store.Latest(ctx)
	now, err := r.Now()
	if err != nil {
		return err
	}
	expired, err := r.HasExpired(now)
	if expired {
		err = m.store.Write(ctx, func(tx *store.Tx) error { return m.expire(ctx, tx) })
	}
	for err == nil {
		var ids []int64
		if ids, err = r.ForgettableTxns(now); len(ids) == 0 {
			break
		}
		err = m.store.Write(ctx, func(tx *store.Tx) error { return forget(tx, ids) })
	}
	return err
}

// expire aborts the transactions and releases the locks that have had no heartbeat.
func (m *Manager) expire(ctx context.Context, tx *store.Tx) error {
	ids, err := tx.ExpiredTxns()
	if err == nil {
		err = m.abortByID(ctx, tx, ids)
	}
	if err != nil {
		return err
	}
	return tx.DeleteExpiredLocks()
}

// forget removes ended transactions, and keeps in each table's counter what later readers need of their write ids.
func forget(tx *store.Tx, txnIDs []int64) error {
	writes, err := tx.TxnWrites(txnIDs...)
	if err != nil {
		return err
	}
	rewrote := map[store.TxnWrite]bool{}
	for _, w := range writes {
		if w.Rewrites {
			rewrote[store.TxnWrite{TxnID: w.TxnID, ACIDTable: w.ACIDTable}] = true
		}
	}
	ids, err := tx.WriteIDsOf(txnIDs...)
	if err != nil {
		return err
	}
	settled := map[store.ACIDTable]store.WriteCounter{}
	for _, id := range ids {
		c := settled[id.ACIDTable]
		if c.SettledID = max(c.SettledID, id.WriteID); rewrote[store.TxnWrite{TxnID: id.TxnID, ACIDTable: id.ACIDTable}] {
			c.SettledRewriteID = max(c.SettledRewriteID, id.WriteID)
		}
		settled[id.ACIDTable] = c
	}
	for table, c := range settled {
		if err := tx.SettleWriteIDs(table, c.SettledID, c.SettledRewriteID); err != nil {
			return err
		}
	}
	return tx.DeleteTxns(txnIDs...)
}
