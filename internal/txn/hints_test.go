package txn

import (
	"strings"
	"testing"

	"metastore/thrift/hms"
)

// A hint that no longer matches its query breaks nothing else.
func TestCommonCallsMakeFewRoundTrips(t *testing.T) {
	each(t, func(f *fixture) {
		if !strings.HasPrefix(f.store.String(), "postgres") {
			return // The others cannot send as much together.
		}
		last := f.store.RoundTrips()
		took := func(trips int64, what string) {
			f.Equal(trips, f.store.RoundTrips()-last, what)
			last += trips
		}
		lock := f.lockTable(f.Manager)
		took(2, "lock")
		f.NoError(f.Unlock(f.ctx, lock.Lockid))
		took(2, "unlock")
		id := f.open()
		took(2, "open")
		f.lock(f.Manager, id, sharedWrite, hms.DataOperationType_UPDATE)
		took(2, "lock in a transaction")
		f.NoError(f.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: id}))
		took(2, "commit")
	})
}
