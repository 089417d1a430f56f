package txn

import (
	"context"
	"testing"
	"time"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

func TestAClientThatLeavesWhileItsRequestWaitsGetsNoLock(t *testing.T) {
	each(t, func(f *fixture) {
		ctx, cancel := context.WithTimeout(f.ctx, 100*time.Millisecond)
		defer cancel()
		var err error
		f.NoError(f.store.Write(f.ctx, func(*store.Tx) error {
			_, err = f.Lock(ctx, &hms.LockRequest{Component: []*hms.LockComponent{{Type: exclusive, Dbname: "sales"}}})
			return nil
		}))
		f.ErrorIs(err, context.DeadlineExceeded)
		f.Equal(hms.LockState_ACQUIRED, f.lockTable(f.Manager).State)
	})
}
