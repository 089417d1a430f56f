package txn

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/snapshot"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// fixture is a manager with the default settings. What goes through hasty is past its time at once.
type fixture struct {
	*Manager
	*require.Assertions
	ctx   context.Context
	hasty *Manager
}

var orders = store.ACIDTable{DatabaseName: "sales", Table: "orders"}

func each(t *testing.T, test func(f *fixture)) {
	storetest.Each(t, func(t *testing.T, url string) {
		objects, err := store.Open(t.Context(), storetest.Settings(url))
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, objects.Close()) })
		files, err := warehouse.New(storetest.Settings(url, config.Warehouse.Name, t.TempDir()))
		require.NoError(t, err)
		core, err := catalog.Open(t.Context(), objects, files, config.Values{}, zap.NewNop())
		require.NoError(t, err)
		f := &fixture{Manager: NewManager(core, objects, config.Values{}, zap.NewNop()), Assertions: require.New(t), ctx: t.Context()}
		f.hasty = &Manager{core: core, store: objects, timeout: -time.Minute, memory: -time.Minute}
		test(f)
	})
}

func (f *fixture) lock(m *Manager, txnID int64, kind hms.LockType, operation hms.DataOperationType) *hms.LockResponse {
	lock, err := m.Lock(f.ctx, &hms.LockRequest{
		Txnid: &txnID, Component: []*hms.LockComponent{{Type: kind, Dbname: "sales", Tablename: new("orders"), OperationType: &operation}},
	})
	f.NoError(err)
	return lock
}

func (f *fixture) lockTable(m *Manager) *hms.LockResponse {
	return f.lock(m, 0, exclusive, hms.DataOperationType_UNSET)
}

func (f *fixture) open() int64 {
	ids, err := f.Open(f.ctx, &hms.OpenTxnRequest{NumTxns: 1})
	f.NoError(err)
	return ids[0]
}

func (f *fixture) openWriting(operation hms.DataOperationType) int64 {
	txnID := f.open()
	f.lock(f.Manager, txnID, sharedRead, operation)
	_, err := f.AllocateWriteIDs(f.ctx, &hms.AllocateTableWriteIdsRequest{DbName: "sales", TableName: "orders", TxnIds: []int64{txnID}})
	f.NoError(err)
	return txnID
}

func (f *fixture) fails(err error, kind catalog.Kind) {
	refusal, ok := errors.AsType[*catalog.Error](err)
	f.True(ok, "%v", err)
	f.Equal(kind, refusal.Kind, refusal.Message)
}

func (f *fixture) known(ids ...int64) []int64 {
	txns, err := f.store.Latest(f.ctx).Txns(ids...)
	f.NoError(err)
	return idsOf(txns)
}

func (f *fixture) visible() snapshot.Snapshot {
	writes, err := store.Find(f.ctx, f.store, func(r *store.Reader) (snapshot.Snapshot, error) {
		txns, err := currentSnapshot(r)
		f.NoError(err)
		return visibleWrites(r, orders, txns)
	})
	f.NoError(err)
	return writes
}

// Iceberg sends a heartbeat every four minutes.
func TestALockLivesFiveMinutesFromItsLastHeartbeat(t *testing.T) {
	each(t, func(f *fixture) {
		brief := &Manager{store: f.store, timeout: time.Minute}
		id := f.lockTable(brief).Lockid
		f.NoError(f.Heartbeat(f.ctx, id, 0))
		components, err := f.store.Latest(f.ctx).Lock(id)
		f.NoError(err)
		f.EqualValues(300_000, components[0].ExpiryTime-components[0].HeartbeatTime)
	})
}

func TestTheLocksOfAKilledWriterAndAKilledWaiterExpire(t *testing.T) {
	each(t, func(f *fixture) {
		holder, waiter, next := f.lockTable(f.Manager), f.lockTable(f.Manager), f.lockTable(f.Manager)
		for _, killed := range []*hms.LockResponse{holder, waiter} {
			checked, err := f.CheckLock(f.ctx, next.Lockid)
			f.NoError(err)
			f.Equal(hms.LockState_WAITING, checked.State)
			f.NoError(f.hasty.Heartbeat(f.ctx, killed.Lockid, 0))
			f.fails(f.Heartbeat(f.ctx, killed.Lockid, 0), catalog.NoLock)
		}
		shown, err := f.ShowLocks(f.ctx, &hms.ShowLocksRequest{})
		f.NoError(err)
		f.Len(shown, 1)
		checked, err := f.CheckLock(f.ctx, next.Lockid)
		f.NoError(err)
		f.Equal(hms.LockState_ACQUIRED, checked.State)
	})
}

func TestAGrantMakesTheExpiryOfItsRivalFinal(t *testing.T) {
	each(t, func(f *fixture) {
		txnID := f.open()
		expired := f.lock(f.hasty, txnID, exclusive, hms.DataOperationType_UPDATE)
		f.Equal(hms.LockState_ACQUIRED, f.lockTable(f.Manager).State)
		components, err := f.store.Latest(f.ctx).Lock(expired.Lockid)
		f.NoError(err)
		f.Empty(components)
		txns, err := f.store.Latest(f.ctx).Txns(txnID)
		f.NoError(err)
		f.Equal(store.TxnAborted, txns[0].State)
	})
}

func TestASilentTransactionIsAbortedBeforeAnySweep(t *testing.T) {
	each(t, func(f *fixture) {
		txnID := f.openWriting(hms.DataOperationType_INSERT)
		f.NoError(f.hasty.Heartbeat(f.ctx, 0, txnID))
		f.EqualValues(1, f.visible().FirstOpen(), "a compactor may skip only what is certain to stay aborted")
		f.fails(f.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: txnID}), catalog.Aborted)
		beat, err := f.HeartbeatRange(f.ctx, txnID, txnID)
		f.NoError(err)
		f.Equal([]int64{txnID}, beat.Aborted)
		f.Equal(hms.LockState_ACQUIRED, f.lockTable(f.Manager).State)
	})
}

func TestCheckingALockKeepsItsTransactionAlive(t *testing.T) {
	each(t, func(f *fixture) {
		txnID := f.open()
		lock := f.lock(&Manager{store: f.store, timeout: time.Minute}, txnID, exclusive, hms.DataOperationType_UPDATE)
		_, err := f.CheckLock(f.ctx, lock.Lockid)
		f.NoError(err)
		txns, err := f.store.Latest(f.ctx).Txns(txnID)
		f.NoError(err)
		f.EqualValues(300_000, txns[0].ExpiryTime-txns[0].HeartbeatTime)
	})
}

func TestASweepClearsAwayOnlyWhatHasExpired(t *testing.T) {
	each(t, func(f *fixture) {
		live, dead := f.lockTable(f.Manager), f.lockTable(f.hasty)
		open, silent := f.open(), f.open()
		f.NoError(f.hasty.Heartbeat(f.ctx, 0, silent))
		f.NoError(f.sweep(f.ctx))
		for id, want := range map[int64]int{live.Lockid: 1, dead.Lockid: 0} {
			components, err := f.store.Latest(f.ctx).Lock(id)
			f.NoError(err)
			f.Len(components, want)
		}
		txns, err := f.store.Latest(f.ctx).Txns(open, silent)
		f.NoError(err)
		f.Equal([]store.TxnState{store.TxnOpen, store.TxnAborted}, []store.TxnState{txns[0].State, txns[1].State})
	})
}

func TestACommitIsRememberedWhileATransactionThatItOverlappedIsOpen(t *testing.T) {
	each(t, func(f *fixture) {
		winner, loser := f.openWriting(hms.DataOperationType_UPDATE), f.openWriting(hms.DataOperationType_UPDATE)
		f.NoError(f.hasty.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: winner}))
		f.NoError(f.sweep(f.ctx))
		f.fails(f.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: loser}), catalog.Aborted)
		f.NoError(f.sweep(f.ctx))
		f.Equal([]int64{loser}, f.known(winner, loser))
	})
}

func TestForgettingTransactionsChangesNothingForReadersOrViews(t *testing.T) {
	each(t, func(f *fixture) {
		aborted, empty := f.openWriting(hms.DataOperationType_INSERT), f.open()
		f.NoError(f.hasty.AbortAll(f.ctx, []int64{aborted, empty}))
		for _, operation := range []hms.DataOperationType{hms.DataOperationType_DELETE, hms.DataOperationType_INSERT} {
			f.NoError(f.hasty.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: f.openWriting(operation)}))
		}
		before := f.visible()
		f.NoError(f.sweep(f.ctx))
		f.Equal([]int64{aborted}, f.known(1, 2, 3, 4))
		f.Equal(before, f.visible())
		f.fails(f.Commit(f.ctx, &hms.CommitTxnRequest{Txnid: empty}), catalog.NoTransaction)
		for built, want := range map[string]bool{"1:1::1": true, "2:1::1": false} {
			changes, err := f.Invalidation(f.ctx, &hms.CreationMetadata{TablesUsed: []string{"sales.orders"}, ValidTxnList: new("9$sales.orders:" + built)}, "")
			f.NoError(err)
			f.Equal(want, changes.SourceTablesUpdateDeleteModified, built)
		}
	})
}

func TestAnAbortedTransactionIsRememberedIfItHasAWriteOrAWriteID(t *testing.T) {
	each(t, func(f *fixture) {
		txnID := f.open()
		f.lock(f.Manager, txnID, sharedRead, hms.DataOperationType_INSERT)
		other := f.open()
		_, err := f.AllocateWriteIDs(f.ctx, &hms.AllocateTableWriteIdsRequest{DbName: "sales", TableName: "orders", TxnIds: []int64{other}})
		f.NoError(err)
		f.NoError(f.hasty.AbortAll(f.ctx, []int64{txnID, other}))
		f.NoError(f.sweep(f.ctx))
		f.Len(f.known(txnID, other), 2)
	})
}

func TestLocksWorkAfterManyServersHaveMadeTheSchemaAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		failures := make([]error, 4)
		var group sync.WaitGroup
		for i := range failures {
			group.Go(func() {
				objects, err := store.Open(t.Context(), storetest.Settings(url))
				if failures[i] = err; err == nil {
					_, err = NewManager(nil, objects, config.Values{}, nil).Lock(t.Context(), &hms.LockRequest{Component: []*hms.LockComponent{{Type: exclusive, Dbname: "d"}}})
					failures[i] = errors.Join(err, objects.Close())
				}
			})
		}
		group.Wait()
		require.NoError(t, errors.Join(failures...))
	})
}

func TestACompactionIsOfferedAgainAfterItsWorkerOrPoolFallsSilent(t *testing.T) {
	const hour = 3_600_000
	pooled := &store.Compaction{State: initiated, Body: store.CompactionDetails{Pool: new("night")}}
	taken := &store.Compaction{State: working, Body: store.CompactionDetails{Started: new(int64(0))}}
	require.Equal(t, []bool{true, false, true, false, false, true}, []bool{
		isOffered(pooled, "night", 0), isOffered(pooled, "", hour/2), isOffered(pooled, "", 2*hour), isOffered(pooled, "day", 2*hour),
		isOffered(taken, "", 23*hour), isOffered(taken, "", 25*hour),
	})
}
