package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/faultnet"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
)

// ownServer starts a server that no other test uses.
func ownServer(t *testing.T, database string) (*server.Server, error) {
	running, err := server.Start(t.Context(), server.Options{Settings: storetest.Settings(database, config.Warehouse.Name, t.TempDir()), Log: zap.NewNop()})
	if err == nil {
		t.Cleanup(func() { require.NoError(t, running.Stop()) })
	}
	return running, err
}

// behindProxy runs a test on a server whose database can be taken away.
func behindProxy(t *testing.T, test func(e *env, proxy *faultnet.Proxy)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, direct string) {
		proxy, url := storetest.Proxied(t, direct)
		running, err := ownServer(t, url)
		require.NoError(t, err)
		test(newEnv(t, &target{uri: running.URI()}), proxy)
	})
}

// someReads returns calls that each find something in the table t, which has the partition p=1.
func someReads(e *env) map[string]func() (any, error) {
	names, object := []string{"p=1"}, &hms.HiveObjectRef{ObjectType: hms.HiveObjectType_TABLE, DbName: new(e.db), ObjectName: new("t")}
	return map[string]func() (any, error){
		"database":   func() (any, error) { return e.GetDatabase(e.ctx, e.db) },
		"databases":  func() (any, error) { return e.GetAllDatabases(e.ctx) },
		"table":      func() (any, error) { return e.GetTable(e.ctx, e.db, "t") },
		"tables":     func() (any, error) { return e.GetAllTables(e.ctx, e.db) },
		"objects":    func() (any, error) { return e.GetTableObjectsByName(e.ctx, e.db, []string{"t"}) },
		"meta":       func() (any, error) { return e.GetTableMeta(e.ctx, "*", "*", nil) },
		"fields":     func() (any, error) { return e.GetFields(e.ctx, e.db, "t") },
		"partition":  func() (any, error) { return e.GetPartitionWithAuth(e.ctx, e.db, "t", []string{"1"}, "u", nil) },
		"partitions": func() (any, error) { return e.GetPartitions(e.ctx, e.db, "t", -1) },
		"names":      func() (any, error) { return e.GetPartitionNames(e.ctx, e.db, "t", -1) },
		"by names":   func() (any, error) { return e.GetPartitionsByNames(e.ctx, e.db, "t", names) },
		"filtered":   func() (any, error) { return e.GetPartitionsByFilter(e.ctx, e.db, "t", "p > 0", -1) },
		"count":      func() (any, error) { return e.GetNumPartitionsByFilter(e.ctx, e.db, "t", "p > 0") },
		"privileges": func() (any, error) { return e.GetPrivilegeSet(e.ctx, object, "u", nil) },
		"roles":      func() (any, error) { return e.ListRoles(e.ctx, "u", hms.PrincipalType_USER) },
		"events":     func() (any, error) { return e.GetNextNotification(e.ctx, &hms.NotificationEventRequest{}) },
		"event id":   func() (any, error) { return e.GetCurrentNotificationEventId(e.ctx) },
		"txns":       func() (any, error) { return e.GetOpenTxnsInfo(e.ctx) },
	}
}

func TestAReadThatLosesItsDatabaseAtAnyStepFailsOrIsRight(t *testing.T) {
	behindProxy(t, func(e *env, proxy *faultnet.Proxy) {
		e.create(e.newTable("t", "p int"))
		e.add("t", "1")
		_, err := e.OpenTxns(e.ctx, &hms.OpenTxnRequest{NumTxns: 1})
		e.NoError(err)
		for name, read := range someReads(e) {
			for step := int64(0); ; step++ {
				proxy.Intercept(nil)
				want, err := read()
				e.NoError(err, name)
				var sent atomic.Int64
				proxy.Intercept(func([]byte) faultnet.Verdict {
					if sent.Add(1) > step {
						return faultnet.CutBefore
					}
					return faultnet.Pass
				})
				got, err := read()
				if err == nil {
					e.NotZero(step, name)
					e.Equal(want, got, name)
					break
				}
				e.ErrorContains(err, "the metastore's database failed", name)
				e.Contains([]string{"*hms.MetaException", "*thrift.tApplicationException"}, fmt.Sprintf("%T", err), name)
			}
		}
		proxy.Intercept(nil)
	})
}

func TestAClientIsToldThatAnUnconfirmedChangeMayHaveBeenMade(t *testing.T) {
	behindProxy(t, func(e *env, proxy *faultnet.Proxy) {
		proxy.Intercept(func(chunk []byte) faultnet.Verdict {
			if faultnet.IsCommit(chunk) {
				return faultnet.CutAfter
			}
			return faultnet.Pass
		})
		fails[*hms.MetaException](e, e.CreateTable(e.ctx, e.newTable("t")), "the change may have been made")
		proxy.Intercept(nil)
		e.Equal("t", e.table("t").TableName)
	})
}

func TestReplicasThatStartTogetherAndThenAgainAllGrantLocks(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		for range 2 {
			replicas, failures := make([]*server.Server, 3), make([]error, 3)
			var starts sync.WaitGroup
			for i := range replicas {
				starts.Go(func() { replicas[i], failures[i] = ownServer(t, url) })
			}
			starts.Wait()
			for i, replica := range replicas {
				require.NoError(t, failures[i])
				e := newEnv(t, &target{uri: replica.URI()})
				lock, err := e.Lock(e.ctx, &hms.LockRequest{Component: []*hms.LockComponent{{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_DB, Dbname: e.db}}})
				e.NoError(err)
				e.Equal(hms.LockState_ACQUIRED, lock.State)
			}
		}
	})
}
