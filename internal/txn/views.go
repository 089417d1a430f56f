package txn

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"metastore/internal/catalog"
	"metastore/internal/snapshot"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Invalidation says how the sources of a materialized view have changed since it was built, as a snapshot of
// transactions sees them. Hive then knows whether it can add to the view or must rebuild it.
// It is nil if that cannot be told.
func (m *Manager) Invalidation(ctx context.Context, view *hms.CreationMetadata, txnList string) (*hms.Materialization, error) {
	built := sourceSnapshots(view.GetValidTxnList())
	return store.Find(ctx, m.store, func(r *store.Reader) (*hms.Materialization, error) {
		txns, err := givenOrCurrent(r, txnList)
		if err != nil || len(view.TablesUsed) == 0 {
			return nil, err
		}
		changes := &hms.Materialization{}
		for _, name := range view.TablesUsed {
			table, err := parseTable(name)
			seen, found := built[table]
			if err != nil || !found {
				return nil, err
			}
			rewritten, err := rewrittenSince(r, table, seen, txns)
			compacted, compactedErr := compactedSince(r, table, seen)
			if err := cmp.Or(err, compactedErr); err != nil {
				return nil, err
			}
			changes.SourceTablesUpdateDeleteModified = changes.SourceTablesUpdateDeleteModified || rewritten
			changes.SourceTablesCompacted = changes.SourceTablesCompacted || compacted
		}
		return changes, nil
	})
}

// sourceSnapshots reads "txn$writes$writes", which Hive 4 wraps in JSON. It leaves out what it cannot read.
func sourceSnapshots(text string) map[store.ACIDTable]snapshot.Snapshot {
	var wrapped struct{ ValidTxnList string }
	if json.Unmarshal([]byte(text), &wrapped) == nil {
		text = wrapped.ValidTxnList
	}
	byTable := map[store.ACIDTable]snapshot.Snapshot{}
	_, lists, _ := strings.Cut(text, "$")
	for list := range strings.SplitSeq(lists, "$") {
		name, writes, err := snapshot.ParseWrites(list)
		if table, nameErr := parseTable(name); err == nil && nameErr == nil {
			byTable[table] = writes
		}
	}
	return byTable
}

// firstUnseen returns the lowest write id that a snapshot did not see, and that may have committed since.
func firstUnseen(seen snapshot.Snapshot) int64 { return cmp.Or(seen.FirstOpen(), seen.Mark+1) }

// rewrittenSince errs towards true for forgotten transactions, which costs a rebuild and never a wrong view.
func rewrittenSince(r *store.Reader, table store.ACIDTable, seen, txns snapshot.Snapshot) (rewritten bool, _ error) {
	counter, err := r.WriteCounter(table)
	if err != nil || counter.SettledRewriteID >= firstUnseen(seen) {
		return true, err
	}
	rewriting, err := r.RewritingTxns(table)
	if err != nil {
		return false, err
	}
	slices.Sort(rewriting)
	err = r.EachWriteID(table, func(writeID, txnID int64) {
		rewritten = rewritten || !seen.Sees(writeID) && txns.Sees(txnID) && holds(rewriting, txnID)
	})
	return rewritten, err
}

func compactedSince(r *store.Reader, table store.ACIDTable, seen snapshot.Snapshot) (bool, error) {
	all, err := r.Compactions(store.CompactionQuery{Table: &table, States: []string{initiated, working, readyForCleaning, succeeded}})
	return slices.ContainsFunc(all, func(c *store.Compaction) bool {
		return slices.Contains(unfinished, c.State) || c.Body.HighestWriteID != nil && *c.Body.HighestWriteID >= firstUnseen(seen)
	}), err
}

// rebuildKind holds the id of the transaction that last began to rebuild a view.
const rebuildKind store.AttachmentKind = "rebuild"

// LockRebuild lets one open transaction at a time rebuild a view. Its end releases the lock.
func (m *Manager) LockRebuild(ctx context.Context, name catalog.TableName, txnID int64) (acquired bool, _ error) {
	return write(ctx, m, func(tx *store.Tx) (bool, error) {
		if _, err := findOpen(tx, txnID); err != nil {
			return false, err
		}
		view, holder, err := rebuilder(tx, name)
		if err != nil || holder != 0 {
			return holder == txnID, err
		}
		return true, tx.PutAttachment(store.Attachment{TableID: view.GetID(), Kind: rebuildKind, Item: "txn", Body: strconv.AppendInt(nil, txnID, 10)})
	})
}

// HeartbeatRebuild keeps a transaction alive if it holds the lock, and reports whether it does.
func (m *Manager) HeartbeatRebuild(ctx context.Context, name catalog.TableName, txnID int64) (held bool, _ error) {
	return write(ctx, m, func(tx *store.Tx) (bool, error) {
		_, holder, err := rebuilder(tx, name)
		if err != nil || holder == 0 || holder != txnID {
			return false, err
		}
		return true, tx.RenewTxns(m.expiry(tx), txnID)
	})
}

// rebuilder returns a view and the open transaction that rebuilds it, or 0.
func rebuilder(tx *store.Tx, name catalog.TableName) (view *store.Table, txnID int64, err error) {
	if view, err = catalog.FindTable(&tx.Reader, name); err != nil {
		return nil, 0, err
	}
	last, err := tx.Attachment(view.GetID(), rebuildKind, "txn")
	if last == nil {
		return view, 0, err
	}
	if txnID, err = strconv.ParseInt(string(last.Body), 10, 64); err != nil {
		return nil, 0, err
	}
	txns, err := tx.Txns(txnID)
	if len(inState(txns, store.TxnOpen, tx.Now())) == 0 {
		return view, 0, err
	}
	return view, txnID, err
}
