package txn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Commit commits a transaction. Repeating that succeeds. If one that overlapped it has committed an update or
// delete of what it updates or deletes too, it is aborted instead.
func (m *Manager) Commit(ctx context.Context, req *hms.CommitTxnRequest) error {
	if req.GetTxnType() == hms.TxnType_REPL_CREATED || req.ReplLastIdInfo != nil {
		return noReplication()
	}
	conflict, err := m.tryCommit(ctx, req, false)
	if errors.Is(err, errUncheckedWriter) {
		if err = m.checkWriter(ctx, req.Txnid); err == nil {
			conflict, err = m.tryCommit(ctx, req, true)
		}
	}
	if err != nil || conflict == nil {
		return err
	}
	where := conflict.DatabaseName + "/" + conflict.Table
	if conflict.PartitionName != "" {
		where += "/" + conflict.PartitionName
	}
	return catalog.Aborted.Errorf("Aborting txnid:%d due to a write conflict on %s committed by txnid:%d", req.Txnid, where, conflict.TxnID)
}

// errUncheckedWriter asks for checkWriter, which looks at files and so cannot run inside a write.
var errUncheckedWriter = errors.New("the transaction has written without a write id")

// tryCommit returns a conflict as a result and not as an error, as the abort must be committed.
func (m *Manager) tryCommit(ctx context.Context, req *hms.CommitTxnRequest, writerChecked bool) (*store.TxnWrite, error) {
	return write(ctx, m, func(tx *store.Tx) (*store.TxnWrite, error) {
		t, err := findTxn(tx, req.Txnid)
		if err != nil || t.State == store.TxnCommitted {
			return nil, err
		}
		if tables, err := tx.WrittenWithoutID(t.ID); err != nil || len(tables) > 0 && !writerChecked {
			return nil, cmp.Or(err, errUncheckedWriter)
		}
		if err := checkOpen(tx, t); err != nil {
			return nil, err
		}
		switch conflict, err := lostTo(tx, t, req.GetExclWriteEnabled()); {
		case err != nil:
			return nil, err
		case conflict != nil:
			return conflict, m.abort(ctx, tx, t)
		default:
			return nil, m.commit(ctx, tx, t, req.KeyValue)
		}
	}, hintCommit(req.Txnid))
}

func (m *Manager) commit(ctx context.Context, tx *store.Tx, t *store.Txn, progress *hms.CommitTxnKeyValue) error {
	if progress != nil {
		if err := catalog.SetCommitParameter(ctx, tx, progress); err != nil {
			return err
		}
	}
	if t.TxnType == hms.TxnType_COMPACTION || t.TxnType == hms.TxnType_REBALANCE_COMPACTION {
		if err := commitCompaction(ctx, tx, t.ID); err != nil {
			return err
		}
	}
	return m.end(ctx, tx, store.TxnCommitted, "COMMIT_TXN", t)
}

// lostTo returns a committed write that keeps a transaction from committing, or nil. Inserts never conflict.
// Nor do writers that took turns, if the later one read anew when its turn came, as Hive 4 says that it does.
func lostTo(tx *store.Tx, t *store.Txn, readsAnew bool) (*store.TxnWrite, error) {
	rivals, err := conflictingWrites(&tx.Reader, t.ID, func(own, rival *store.TxnWrite) bool {
		tookTurns := readsAnew && own.Locked && rival.Locked
		return own.Rewrites && rival.Rewrites && !tookTurns
	})
	if len(rivals) == 0 {
		return nil, err
	}
	return rivals[0], err
}

// conflictingWrites returns in order what others have committed since a transaction was opened,
// in the places that it writes, as far as the two conflict.
func conflictingWrites(r *store.Reader, txnID int64, conflict func(own, rival *store.TxnWrite) bool) ([]*store.TxnWrite, error) {
	committed, err := r.CommittedSince(txnID)
	if err != nil || len(committed) == 0 {
		return nil, err
	}
	own, err := r.TxnWrites(txnID)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	type place struct {
		store.ACIDTable
		partition string
	}
	at, inTable := map[place][]*store.TxnWrite{}, map[store.ACIDTable][]*store.TxnWrite{}
	for _, w := range own {
		here := place{w.ACIDTable, w.PartitionName}
		at[here], inTable[w.ACIDTable] = append(at[here], w), append(inTable[w.ACIDTable], w)
	}
	rivals, err := r.TxnWrites(committed...)
	return slices.DeleteFunc(rivals, func(rival *store.TxnWrite) bool {
		met := inTable[rival.ACIDTable]
		if rival.PartitionName != "" {
			met = slices.Concat(at[place{rival.ACIDTable, ""}], at[place{rival.ACIDTable, rival.PartitionName}])
		}
		return !slices.ContainsFunc(met, func(w *store.TxnWrite) bool { return conflict(w, rival) })
	}), err
}

// LatestInConflict returns the highest transaction that has committed, since one was opened,
// a write to where that one writes. It is 0 for none. Hive 4 then takes a new snapshot.
func (m *Manager) LatestInConflict(ctx context.Context, txnID int64) (int64, error) {
	rivals, err := store.Find(ctx, m.store, func(r *store.Reader) ([]*store.TxnWrite, error) {
		return conflictingWrites(r, txnID, func(_, _ *store.TxnWrite) bool { return true })
	})
	if len(rivals) == 0 {
		return 0, err
	}
	return rivals[len(rivals)-1].TxnID, err
}
