package catalog

import (
	"errors"
	"testing"

	"metastore/internal/store"
)

func TestRetentionDeletesTheFilesThatADropWould(t *testing.T) {
	for name, test := range map[string]struct{ properties, files []string }{
		"managed":  {nil, []string{"w/t/p=new/a"}},
		"external": {[]string{externalKey}, []string{"w/t/p=new/a", "w/t/p=old/a"}},
		"purge":    {[]string{externalKey, "external.table.purge"}, []string{"w/t/p=new/a"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				for _, key := range test.properties {
					f.set(key, "TRUE")
				}
				f.set(retentionKey, "1h")
				f.addOld("old")
				f.writeFile("w/t/p=new/a")
				f.manage()
				f.Equal([]string{"p=new"}, f.names("t"))
				f.Equal(test.files, f.files())
				f.manage()
				f.Len(f.names("t"), len(test.files), "as in Hive, files that stay are found again")
			})
		})
	}
}

func TestRetentionSparesFilesThatAnotherTablePointsAt(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.set(retentionKey, "1h")
		f.addOld("1")
		f.create("other", f.root+"/w/t/p=1")
		f.manage()
		f.Empty(f.names("t"))
		f.Equal([]string{"w/t/p=1/a"}, f.files())
	})
}

func TestABareRetentionPeriodIsSeconds(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("1")
		f.set(retentionKey, "9000")
		f.manage()
		f.Len(f.names("t"), 1)
		f.set(retentionKey, "7000")
		f.manage()
		f.Empty(f.names("t"))
	})
}

func TestABadRetentionPeriodDropsNothingAndIsLogged(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.addOld("1")
		for _, period := range []string{"", "0", "0d", "-1", "-1d", "5ms", "1 month", "1y", "1.5h", "1h30m", "213504d", "soon"} {
			f.set(retentionKey, period)
			f.manage()
			f.Len(f.names("t"), 1, period)
			f.Len(f.logs.TakeAll(), 1, period)
		}
	})
}

func TestRetentionDropsNothing(t *testing.T) {
	for name, prepare := range map[string]func(f *discoveryFixture){
		"without discovery":             func(f *discoveryFixture) { f.set(discoverKey, "false") },
		"without a time of creation":    func(f *discoveryFixture) { f.setCreateTime("1", 0) },
		"without the table's directory": func(f *discoveryFixture) { f.remove("w/t") },
		"after the period has changed":  func(f *discoveryFixture) { f.watched.afterList = func() { f.set(retentionKey, "3h") } },
		"that was made again": func(f *discoveryFixture) {
			f.watched.afterList = func() { f.NoError(errors.Join(f.dropPartition("1"), f.add("t", "1"))) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachDiscovery(t, func(f *discoveryFixture) {
				f.set(retentionKey, "1h")
				f.addOld("1")
				prepare(f)
				f.manage()
				f.Len(f.names("t"), 1)
			})
		})
	}
}

func TestAnExpiredPartitionOutOfReachHoldsUpNoOther(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.set(retentionKey, "1h")
		f.addOld("1")
		f.addOldAt("2", "unknown:/a")
		f.manage()
		f.Equal([]string{"p=2"}, f.names("t"))
		f.warned("cannot be reached")
	})
}

func TestRetentionWaitsForTheLocksOnATransactionalTable(t *testing.T) {
	eachDiscovery(t, func(f *discoveryFixture) {
		f.set(retentionKey, "1h")
		f.addOld("1")
		f.makeTransactional()
		lock := &store.Lock{LockScope: store.LockScope{CatalogName: testDB.Catalog, DatabaseName: testDB.Database, Table: "t"}}
		f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error {
			lock.ExpiryTime = tx.Now() + 3_600_000
			return tx.AddLock([]*store.Lock{lock})
		}))
		f.manage()
		f.Len(f.names("t"), 1)

		f.NoError(f.store.Write(f.ctx, func(tx *store.Tx) error { return tx.DeleteLock(lock.ID) }))
		f.manage()
		f.Empty(f.names("t"))
	})
}
