package e2e

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

const (
	sharedRead, sharedWrite   = hms.LockType_SHARED_READ, hms.LockType_SHARED_WRITE
	exclusiveWrite, exclusive = hms.LockType_EXCL_WRITE, hms.LockType_EXCLUSIVE
	acquired, waiting         = hms.LockState_ACQUIRED, hms.LockState_WAITING
)

// on describes a lock on "", "table" or "table partition" in the test's database.
func (e *env) on(kind hms.LockType, scope string) *hms.LockComponent {
	c := &hms.LockComponent{Type: kind, Level: hms.LockLevel_DB, Dbname: e.db, OperationType: new(hms.DataOperationType_SELECT)}
	table, partition, _ := strings.Cut(scope, " ")
	if table != "" {
		c.Level, c.Tablename = hms.LockLevel_TABLE, &table
	}
	if partition != "" {
		c.Level, c.Partitionname = hms.LockLevel_PARTITION, &partition
	}
	return c
}

func lockRequest(components ...*hms.LockComponent) *hms.LockRequest {
	return &hms.LockRequest{Component: components, User: "ann", Hostname: "box"}
}

func (e *env) request(req *hms.LockRequest) *hms.LockResponse {
	e.t.Helper()
	response, err := e.Lock(e.ctx, req)
	e.NoError(err)
	return response
}

func (e *env) lock(components ...*hms.LockComponent) *hms.LockResponse {
	e.t.Helper()
	return e.request(lockRequest(components...))
}

func (e *env) check(lock *hms.LockResponse) hms.LockState {
	e.t.Helper()
	response, err := e.CheckLock(e.ctx, &hms.CheckLockRequest{Lockid: lock.Lockid})
	e.NoError(err)
	return response.State
}

func (e *env) unlock(locks ...*hms.LockResponse) {
	e.t.Helper()
	for _, lock := range locks {
		e.NoError(e.Unlock(e.ctx, &hms.UnlockRequest{Lockid: lock.Lockid}))
	}
}

func (e *env) locks(req *hms.ShowLocksRequest) []*hms.ShowLocksResponseElement {
	e.t.Helper()
	req.Dbname = &e.db
	shown, err := e.ShowLocks(e.ctx, req)
	e.NoError(err)
	return shown.Locks
}

// secondWaits takes two locks, reports whether the second had to wait, and releases both.
func (e *env) secondWaits(first, second *hms.LockRequest) bool {
	e.t.Helper()
	a, b := e.request(first), e.request(second)
	e.Equal(acquired, a.State)
	e.unlock(a, b)
	return b.State == waiting
}

func (e *env) checkMatrix(kinds []hms.LockType, want []string, request func(...*hms.LockComponent) *hms.LockRequest) {
	for i, held := range kinds {
		for j, asked := range kinds {
			e.Equal(want[i][j] == 'x', e.secondWaits(request(e.on(held, "t")), request(e.on(asked, "t"))), "%v behind %v", asked, held)
		}
	}
}

func hive4Request(components ...*hms.LockComponent) *hms.LockRequest {
	req := lockRequest(components...)
	req.ZeroWaitReadEnabled = new(false)
	return req
}

func TestTheLockMatrixOfHive2(t *testing.T) {
	likeHive(t, func(e *env) {
		e.checkMatrix([]hms.LockType{sharedRead, sharedWrite, exclusive}, []string{"..x", ".xx", "xxx"}, lockRequest)
	})
}

func TestTheLockMatrixOfHive4(t *testing.T) {
	each(t, func(e *env) {
		e.checkMatrix([]hms.LockType{sharedRead, sharedWrite, exclusiveWrite, exclusive}, []string{"...x", "..xx", ".xxx", "xxxx"}, hive4Request)
		e.True(e.secondWaits(hive4Request(e.on(sharedWrite, "t")), lockRequest(e.on(sharedWrite, "t"))))
		e.True(e.secondWaits(lockRequest(e.on(sharedWrite, "t")), hive4Request(e.on(sharedWrite, "t"))))
	})
}

func TestLocksConflictWhereTheirScopesOverlap(t *testing.T) {
	likeHive(t, func(e *env) {
		for _, c := range []struct {
			exclusive, read string
			conflict        bool
		}{
			{"", "", true}, {"", "t", true}, {"", "t p=1", true}, {"t", "t p=1", true}, {"t p=1", "t", true}, {"t p=1", "t p=1", true},
			{"t", "u", false}, {"t p=1", "t p=2", false}, {"t p=1", "u p=1", false}, {"t p=a", "t p=A", false},
			{"t", "", false}, {"t p=1", "", false}, // Reading a database only keeps it from being dropped.
		} {
			a, b := lockRequest(e.on(exclusive, c.exclusive)), lockRequest(e.on(sharedRead, c.read))
			e.Equal([]bool{c.conflict, c.conflict}, []bool{e.secondWaits(a, b), e.secondWaits(b, a)}, "%+v", c)
		}
	})
}

func TestLocksGoByNamesInAnyCaseAndByCatalog(t *testing.T) {
	each(t, func(e *env) {
		shouted, elsewhere := e.on(exclusive, "Orders P=a"), e.on(exclusive, "orders p=a")
		shouted.Dbname, elsewhere.CatName = strings.ToUpper(e.db), new("spark")
		e.False(e.secondWaits(lockRequest(shouted), lockRequest(elsewhere)))
		e.lock(shouted)
		e.Equal(waiting, e.lock(e.on(exclusive, "orders p=a")).State)
		e.Len(e.locks(&hms.ShowLocksRequest{Tablename: new("ORDERS")}), 2)
	})
}

func TestLocksAreGrantedWholeAndInOrder(t *testing.T) {
	each(t, func(e *env) {
		reader := e.lock(e.on(sharedRead, "t"))
		writer := e.lock(e.on(exclusive, "u"), e.on(exclusive, "t"))
		late := e.lock(e.on(sharedRead, "t"))
		e.Equal([]hms.LockState{acquired, waiting, waiting}, []hms.LockState{reader.State, writer.State, late.State})
		e.unlock(reader)
		e.Equal(waiting, e.check(late))
		e.Equal(acquired, e.check(writer))
		e.Equal(acquired, e.check(writer))
		e.unlock(writer)
		e.Equal(acquired, e.check(late))
	})
}

func TestAReleasedLockIsUnknownButCanBeReleasedAgain(t *testing.T) {
	likeHive(t, func(e *env) {
		lock := e.lock(e.on(exclusive, "t"))
		e.NoError(e.Heartbeat(e.ctx, &hms.HeartbeatRequest{Lockid: &lock.Lockid}))
		e.unlock(lock, lock)
		fails[*hms.NoSuchLockException](e, e.Heartbeat(e.ctx, &hms.HeartbeatRequest{Lockid: &lock.Lockid}))
		_, err := e.CheckLock(e.ctx, &hms.CheckLockRequest{Lockid: lock.Lockid})
		fails[*hms.NoSuchLockException](e, err)
		e.NoError(e.Heartbeat(e.ctx, &hms.HeartbeatRequest{}))
	})
}

func TestShowLocksSaysWhoHoldsAndWhoWaits(t *testing.T) {
	likeHive(t, func(e *env) {
		req := lockRequest(e.on(exclusive, "t"))
		req.AgentInfo = new("Iceberg-1")
		holder := e.request(req)
		waiter := e.lock(e.on(sharedRead, "t p=1"))
		reader := e.lock(e.on(sharedRead, "u"))
		var got []string
		for _, l := range e.locks(&hms.ShowLocksRequest{}) {
			got = append(got, fmt.Sprint(l.Lockid, l.State, l.Type, l.IsSetAcquiredat(), l.GetBlockedByExtId(), []string{l.GetTablename(), l.GetPartname(), l.User, l.Hostname, l.GetAgentInfo()}))
			e.Greater(l.Lastheartbeat, int64(1e12))
		}
		e.Equal([]string{
			fmt.Sprint(reader.Lockid, acquired, sharedRead, true, 0, []string{"u  ann box Unknown"}),
			fmt.Sprint(holder.Lockid, acquired, exclusive, true, 0, []string{"t  ann box Iceberg-1"}),
			fmt.Sprint(waiter.Lockid, waiting, sharedRead, false, holder.Lockid, []string{"t p=1 ann box Unknown"}),
		}, got)
		e.Len(e.locks(&hms.ShowLocksRequest{Tablename: new("t")}), 2)
		e.Len(e.locks(&hms.ShowLocksRequest{Tablename: new("t"), Partname: new("p=1")}), 1)
	})
}

func TestOlderClientsAreShownOnlyTypesOfLockThatTheyKnow(t *testing.T) {
	each(t, func(e *env) {
		e.request(hive4Request(e.on(exclusiveWrite, "t")))
		e.Equal(sharedWrite, e.locks(&hms.ShowLocksRequest{})[0].Type)
		shown := e.locks(&hms.ShowLocksRequest{Catname: new("hive")})[0]
		e.Equal([]any{exclusiveWrite, "hive"}, []any{shown.Type, shown.Catname})
	})
}

func TestARequestThatMayNotWaitLeavesNoLock(t *testing.T) {
	each(t, func(e *env) {
		e.lock(e.on(exclusive, "t"))
		read, create := lockRequest(e.on(sharedRead, "t")), lockRequest(e.on(exclusiveWrite, "t"))
		read.ZeroWaitReadEnabled, create.ExclusiveCTAS = new(true), new(true)
		for _, req := range []*hms.LockRequest{read, create} {
			req.Txnid = new(e.open())
			response := e.request(req)
			e.Equal(hms.LockState_NOT_ACQUIRED, response.State)
			e.Contains(response.GetErrorMessage(), e.db+".t")
		}
		e.Len(e.locks(&hms.ShowLocksRequest{}), 1)
	})
}

func TestABadRequestForLocksIsRefusedByName(t *testing.T) {
	each(t, func(e *env) {
		for want, req := range map[string]*hms.LockRequest{
			"nothing to lock":    lockRequest(),
			"not a type of lock": lockRequest(e.on(9, "t")),
			"longer than 256":    lockRequest(e.on(exclusive, "t"), e.on(exclusive, strings.Repeat("n", 257))),
			"longer than 2048":   lockRequest(e.on(exclusive, "t p="+strings.Repeat("n", 2047))),
		} {
			_, err := e.Lock(e.ctx, req)
			e.ErrorContains(err, want)
		}
		e.Empty(e.locks(&hms.ShowLocksRequest{}))
	})
}

func TestALockOfManyTablesAndPartitionsStillConflicts(t *testing.T) {
	each(t, func(e *env) {
		var many []*hms.LockComponent
		for i := range 600 {
			many = append(many, e.on(sharedRead, fmt.Sprintf("t%d p=%d", i%200, i)))
		}
		one := lockRequest(e.on(exclusive, "t199 p=599"))
		e.True(e.secondWaits(lockRequest(many...), one))
		e.True(e.secondWaits(one, lockRequest(many...)))
	})
}

func TestAnExclusiveLockHasOneHolderAcrossServers(t *testing.T) {
	each(t, func(e *env) {
		var holders, overlaps, grants atomic.Int64
		var group sync.WaitGroup
		for i := range 6 {
			c := e.dial([]string{e.target.uri, e.target.peerURI}[i%2])
			group.Go(func() {
				for range 5 {
					lock, err := c.Lock(e.ctx, lockRequest(e.on(exclusive, "t")))
					for err == nil && lock.State == waiting {
						lock, err = c.CheckLock(e.ctx, &hms.CheckLockRequest{Lockid: lock.Lockid})
					}
					if err != nil {
						return
					}
					overlaps.Add(holders.Add(1) - 1)
					err = c.Heartbeat(e.ctx, &hms.HeartbeatRequest{Lockid: &lock.Lockid})
					holders.Add(-1)
					if c.Unlock(e.ctx, &hms.UnlockRequest{Lockid: lock.Lockid}) == nil && err == nil {
						grants.Add(1)
					}
				}
			})
		}
		group.Wait()
		e.Equal([]int64{30, 0}, []int64{grants.Load(), overlaps.Load()})
	})
}

// Only the killed clients' server has a short timeout, so that a slow machine cannot expire the survivor too.
func TestAKilledWriterAndAKilledWaiterGiveWayToTheNext(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		e := newEnv(t, &target{
			uri:     serve(t, server.Options{Settings: storetest.Settings(url, config.Warehouse.Name, t.TempDir())}),
			peerURI: serve(t, server.Options{Settings: storetest.Settings(url, config.Warehouse.Name, t.TempDir(), config.TxnTimeout.Name, "200ms")}),
		})
		var abandoned []int64
		for range 2 {
			killed := e.connectToPeer()
			lock, err := killed.Lock(e.ctx, lockRequest(e.on(exclusive, "t")))
			e.NoError(err)
			e.NoError(killed.Close())
			abandoned = append(abandoned, lock.Lockid)
		}
		next := e.lock(e.on(exclusive, "t"))
		e.Eventually(func() bool { return e.check(next) == acquired }, time.Minute, 20*time.Millisecond)
		for _, id := range abandoned {
			fails[*hms.NoSuchLockException](e, e.Heartbeat(e.ctx, &hms.HeartbeatRequest{Lockid: &id}))
		}
	})
}
