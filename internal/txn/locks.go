package txn

import (
	"context"
	"fmt"

	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Lock queues a request, and grants it whole if no earlier one is in its way.
func (m *Manager) Lock(ctx context.Context, req *hms.LockRequest) (*hms.LockResponse, error) {
	components, err := componentsOf(req)
	if err == nil {
		err = m.checkReader(ctx, req, components)
	}
	if err != nil {
		return nil, err
	}
	return write(ctx, m, func(tx *store.Tx) (*hms.LockResponse, error) {
		if err := checkOpenIfGiven(tx, req.GetTxnid()); err != nil {
			return nil, err
		}
		blocked, rival, err := m.firstConflict(ctx, tx, components, 0)
		if err != nil {
			return nil, err
		}
		if rival != nil && req.GetTxnid() != 0 && (req.GetExclusiveCTAS() || req.GetZeroWaitReadEnabled() && blocked.LockType == sharedRead) {
			return &hms.LockResponse{State: hms.LockState_NOT_ACQUIRED, ErrorMessage: new(describeRival(rival))}, nil
		}
		for _, l := range components {
			l.AcquiredTime, l.ExpiryTime = 0, m.expiry(tx) // A grant in an attempt that was undone does not count.
			advance(tx, l, rival)
		}
		if err := addWrites(tx, req.GetTxnid(), declaredWrites(req, components)); err != nil {
			return nil, err
		}
		if req.GetTxnid() != 0 {
			err = tx.RenewTxns(m.expiry(tx), req.GetTxnid())
		}
		if err == nil {
			err = tx.AddLock(components)
		}
		return &hms.LockResponse{Lockid: components[0].ID, State: stateOf(components[0])}, err
	}, hintRivals(components), hintTxn(req.GetTxnid()))
}

func componentsOf(req *hms.LockRequest) ([]*store.Lock, error) {
	if len(req.Component) == 0 {
		return nil, catalog.Refused.Errorf("the request names nothing to lock")
	}
	isHive4 := req.ZeroWaitReadEnabled != nil || req.ExclusiveCTAS != nil || req.LocklessReadsEnabled != nil
	client := clientOf(req.User, req.Hostname, req.AgentInfo)
	components := make([]*store.Lock, len(req.Component))
	for i, given := range req.Component {
		scope, err := scopeOf(given.GetCatName(), given.Dbname, given.GetTablename(), given.GetPartitionname())
		if err != nil {
			return nil, err
		}
		if scope.Table == "" {
			scope.PartitionName = ""
		}
		kind := given.Type
		if excludes[kind] == nil {
			return nil, catalog.Refused.Errorf("%d is not a type of lock", kind)
		} else if kind == sharedWrite && !isHive4 {
			kind = exclusiveWrite
		}
		components[i] = &store.Lock{Component: int64(i + 1), TxnID: req.GetTxnid(), LockScope: scope, LockType: kind, Client: client}
	}
	return components, nil
}

// firstConflict returns the earliest lock that is in the way, and a component that it blocks.
// id is that of the request, or 0 for a new one. It waits behind waiting ones too, so none starves.
func (m *Manager) firstConflict(ctx context.Context, tx *store.Tx, components []*store.Lock, id int64) (blocked, rival *store.Lock, _ error) {
	request, passedExpired := newLockIndex(components), false
	databases, tables := request.names()
	err := tx.EachLockIn(databases, tables, func(other *store.Lock) bool {
		switch component := request.blocked(other); {
		case id != 0 && other.ID >= id:
			return false
		case component == nil:
		case other.ExpiryTime <= tx.Now():
			passedExpired = true
		default:
			blocked, rival = component, other
		}
		return rival == nil
	})
	if err == nil && passedExpired { // Its end must be final before the grant, as clocks can step back.
		err = m.expire(ctx, tx)
	}
	return blocked, rival, err
}

// advance grants a waiting lock unless it has a rival. As in Hive, one in a transaction shows no heartbeat of its own.
func advance(tx *store.Tx, l, rival *store.Lock) {
	if rival == nil && l.AcquiredTime == 0 {
		l.AcquiredTime, l.HeartbeatTime = tx.Now(), 0
	}
	if l.TxnID == 0 {
		l.HeartbeatTime = tx.Now()
	}
}

func stateOf(l *store.Lock) hms.LockState {
	if l.AcquiredTime == 0 {
		return hms.LockState_WAITING
	}
	return hms.LockState_ACQUIRED
}

func describeRival(l *store.Lock) string {
	return fmt.Sprintf("the request may not wait, and lock %d of %s (%s on %s) is in its way", l.ID, l.UserName, l.LockType, tableOf(l.LockScope))
}

func findLock(tx *store.Tx, id int64) ([]*store.Lock, error) {
	components, err := tx.Lock(id)
	switch {
	case err != nil:
		return nil, err
	case len(components) == 0 || components[0].ExpiryTime <= tx.Now():
		return nil, catalog.NoLock.Errorf("No such lock lockid:%d: it was released, or has expired", id)
	default:
		return components, nil
	}
}

// CheckLock is a heartbeat that also grants a waiting request whose turn has come.
func (m *Manager) CheckLock(ctx context.Context, id int64) (*hms.LockResponse, error) {
	return write(ctx, m, func(tx *store.Tx) (*hms.LockResponse, error) {
		components, err := findLock(tx, id)
		if err != nil {
			return nil, err
		}
		var rival *store.Lock
		first := components[0]
		if first.AcquiredTime == 0 {
			if _, rival, err = m.firstConflict(ctx, tx, components, id); err != nil {
				return nil, err
			}
		}
		advance(tx, first, rival)
		return &hms.LockResponse{Lockid: id, State: stateOf(first)}, m.renewLock(tx, first)
	}, hintLock(id))
}

// renewLock renews the lock's transaction too, as the two end together.
func (m *Manager) renewLock(tx *store.Tx, l *store.Lock) error {
	if err := m.renewIfGiven(tx, l.TxnID); err != nil {
		return err
	}
	l.ExpiryTime = m.expiry(tx)
	return tx.SetLockTimes(l)
}

// Heartbeat keeps a lock and a transaction alive. An id of 0 stands for none.
func (m *Manager) Heartbeat(ctx context.Context, lockID, txnID int64) error {
	return m.store.Write(ctx, func(tx *store.Tx) error {
		if lockID == 0 {
			return m.renewIfGiven(tx, txnID)
		}
		components, err := findLock(tx, lockID)
		if err == nil && components[0].TxnID != txnID {
			err = m.renewIfGiven(tx, txnID)
		}
		if err != nil {
			return err
		}
		components[0].HeartbeatTime = tx.Now()
		return m.renewLock(tx, components[0])
	}, hintLock(lockID), hintTxn(txnID))
}

// Unlock releases a lock, or gives up the wait for it. One that is gone already is no error.
func (m *Manager) Unlock(ctx context.Context, id int64) error {
	return m.store.Write(ctx, func(tx *store.Tx) error {
		components, err := tx.Lock(id)
		if err != nil || len(components) == 0 {
			return err
		}
		if l := components[0]; l.TxnID != 0 && l.AcquiredTime != 0 && l.ExpiryTime > tx.Now() {
			return catalog.InTransaction.Errorf("lockid:%d belongs to txnid:%d, and ends with its commit or abort", id, l.TxnID)
		}
		return tx.DeleteLock(id)
	}, hintLock(id))
}
