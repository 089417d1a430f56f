package txn

import "metastore/internal/store"

// These hints name the queries that common changes make, so that they can travel together. An id of 0 stands for none.

func hintLock(id int64) store.Hint {
	return func(r *store.Reader) {
		if id != 0 {
			_, _ = r.Lock(id)
		}
	}
}

func hintTxn(id int64) store.Hint {
	return func(r *store.Reader) {
		if id != 0 {
			_, _ = r.Txns(id)
			_, _ = r.TxnWrites(id)
		}
	}
}

func hintRivals(components []*store.Lock) store.Hint {
	return func(r *store.Reader) {
		databases, tables := newLockIndex(components).names()
		_ = r.EachLockIn(databases, tables, nil)
	}
}

func hintCommit(id int64) store.Hint {
	return func(r *store.Reader) {
		_, _ = r.Txns(id)
		_, _ = r.WrittenWithoutID(id)
		_, _ = r.CommittedSince(id)
	}
}
