package catalog

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/internal/wire"
	"metastore/thrift/records"
)

// errAgain ends an attempt whose preparations no longer hold, or that met a claim on one of its paths.
var errAgain = errors.New("the operation must start again")

// operation is one attempt at a change. It looks at files and makes directories first, then commits,
// then deletes. Inside a transaction it asks the disk for nothing but the targets of links.
type operation struct {
	*Catalog
	ctx     context.Context
	session *Session

	noting  sync.Mutex // guards made and found
	made    []string   // directories to remove, if they stay unused and empty
	found   []string   // directories that were there already
	pending *claim     // the deletes that the transaction has recorded
	spared  []spared   // the deletes that it has found to be blocked

	lastWasFound atomic.Bool // by makeDir

	retried map[string]bool // the failed deletes that the call has tried again, in any attempt
}

func (c *Catalog) begin(ctx context.Context) *operation {
	session := SessionOf(ctx)
	return &operation{Catalog: c, ctx: warehouse.WithUser(ctx, session.User), session: session}
}

// run makes attempts until one has an outcome.
func (c *Catalog) run(ctx context.Context, attempt func(op *operation) error) error {
	retried := map[string]bool{}
	return c.persist(ctx, func() error {
		op := c.begin(ctx)
		op.retried = retried
		err := attempt(op)
		if err == nil {
			op.remakeFound()
			return nil
		}
		op.removeUnused(err)
		if met, ok := errors.AsType[*leftoverError](err); ok {
			return op.clearLeftovers(met)
		}
		return err
	})
}

// persist repeats a step while it returns errAgain.
func (c *Catalog) persist(ctx context.Context, step func() error) error {
	giveUp := time.Now().Add(4 * c.lease) // By then the claim of a dead server has been settled.
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := step()
		if !errors.Is(err, errAgain) {
			return err
		}
		if time.Now().After(giveUp) {
			return Refused.Errorf("another call is still changing this object or its directory; try again later")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// write is run for a change that needs no preparation.
func (c *Catalog) write(ctx context.Context, change func(op *operation, tx *store.Tx) error, hints ...store.Hint) error {
	return c.run(ctx, func(op *operation) error {
		return op.commit(func(tx *store.Tx) error { return change(op, tx) }, hints...)
	})
}

// commit writes a change, and then deletes what the change has asked for. It may call change more than once.
func (op *operation) commit(change func(tx *store.Tx) error, hints ...store.Hint) error {
	err := op.store.Write(op.ctx, func(tx *store.Tx) error {
		op.pending, op.spared = nil, nil
		return change(tx)
	}, hints...)
	if err := op.confirm(op.ctx, op.pending, err); err != nil {
		return err
	}
	op.reportSpared()
	if op.pending == nil {
		return nil
	}
	return op.finishDeletes(op.ctx, op.pending)
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (op *operation) on(setting *config.Setting) bool { return op.session.Settings.On(setting) }

// record adds an event. Its kind is Hive's name for it.
func (op *operation) record(tx *store.Tx, kind string, name TableName, change *records.Change) error {
	return tx.Record(store.Event{Type: kind, Name: name, User: op.session.User, Change: change})
}

// recordObject is recordOn for a catalog, database or function.
func (op *operation) recordObject(tx *store.Tx, kind string, name DatabaseName, before, after thrift.TStruct) error {
	return op.recordOn(tx, kind, TableName{DatabaseName: name}, before, after)
}

// recordOn is record for one object. before or after may be nil.
func (op *operation) recordOn(tx *store.Tx, kind string, table TableName, before, after thrift.TStruct) (err error) {
	change := &records.Change{}
	if before != nil {
		change.Before, err = wire.Encode(before)
	}
	if after != nil && err == nil {
		change.After, err = wire.Encode(after)
	}
	if err != nil {
		return err
	}
	return op.record(tx, kind, table, change)
}
