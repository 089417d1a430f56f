//go:build soak

package soak

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

const acidDB = "acid"

var acidTables = []string{"a", "b"}

// transaction is an update of one table, as its client saw it.
type transaction struct {
	id, writeID int64
	table       string
	outcome     hms.TxnState // or 0 if the client was not told
	// It was certainly open from the first moment to the second.
	opened, ending time.Time
}

type transactionLog struct {
	mu  sync.Mutex
	all []*transaction
}

// transactions has clients update two ACID tables, and commit or abort.
func transactions(c *caller) workload {
	require.NoError(c.t, c.CreateDatabase(c.ctx, &hms.Database{Name: acidDB}))
	for _, name := range acidTables {
		table := newTable(acidDB, name, name)
		table.Parameters["transactional"] = "true"
		require.NoError(c.t, c.CreateTable(c.ctx, table))
	}
	log := &transactionLog{}
	return workload{clients: 3, pause: 80 * time.Millisecond, turn: log.turn, check: log.check}
}

func (log *transactionLog) turn(c *caller) {
	opened, err := c.OpenTxns(c.ctx, &hms.OpenTxnRequest{NumTxns: 1, User: "soak", Hostname: "soak"})
	if err != nil {
		return
	}
	txn := &transaction{id: opened.TxnIds[0], table: oneOf(c.random, acidTables...), opened: time.Now()}
	err = txn.write(c)
	txn.ending = time.Now()
	if err != nil || c.random.IntN(10) == 0 {
		if c.AbortTxn(c.ctx, &hms.AbortTxnRequest{Txnid: txn.id}) == nil {
			txn.outcome = hms.TxnState_ABORTED
		}
	} else if err := c.CommitTxn(c.ctx, &hms.CommitTxnRequest{Txnid: txn.id}); err == nil {
		txn.outcome = hms.TxnState_COMMITTED
	} else if is[*hms.TxnAbortedException](err) {
		txn.outcome = hms.TxnState_ABORTED
	}
	c.done.add(fmt.Sprint("transactions: ", txn.outcome))
	log.mu.Lock()
	defer log.mu.Unlock()
	log.all = append(log.all, txn)
}

// write takes a read lock for an update, as Trino does, so only the commit can find the conflict.
func (txn *transaction) write(c *caller) error {
	_, err := c.Lock(c.ctx, &hms.LockRequest{Txnid: &txn.id, User: "soak", Hostname: "soak", Component: []*hms.LockComponent{{
		Type: hms.LockType_SHARED_READ, Level: hms.LockLevel_TABLE, Dbname: acidDB, Tablename: &txn.table,
		OperationType: new(hms.DataOperationType_UPDATE), IsTransactional: new(true),
	}}})
	if err != nil {
		return err
	}
	allocated, err := c.AllocateTableWriteIds(c.ctx, &hms.AllocateTableWriteIdsRequest{DbName: acidDB, TableName: txn.table, TxnIds: []int64{txn.id}})
	if err == nil {
		txn.writeID = allocated.TxnToWriteIds[0].WriteId
	}
	return err
}

func (log *transactionLog) check(c *caller) {
	c.requireWork("transactions: COMMITTED", "transactions: ABORTED")
	log.checkIDs(c)
	log.checkOutcomes(c)
	log.checkOverlaps(c)
}

func (log *transactionLog) checkIDs(c *caller) {
	var given tally
	for _, txn := range log.all {
		if given.add(fmt.Sprint(txn.id)) > 1 || txn.writeID != 0 && given.add(fmt.Sprint(txn.table, txn.writeID)) > 1 {
			c.fail("acknowledged", "transaction %d or write id %d was given twice", txn.id, txn.writeID)
		}
	}
}

func (log *transactionLog) checkOutcomes(c *caller) {
	info := insist(c, func() (*hms.GetOpenTxnsInfoResponse, error) { return c.GetOpenTxnsInfo(c.ctx) })
	states := map[int64]hms.TxnState{}
	for _, txn := range info.OpenTxns {
		states[txn.ID] = txn.State
	}
	for _, txn := range log.all {
		// One that has written nothing may be forgotten, and then reads as committed.
		told := txn.outcome != 0 && txn.writeID != 0
		if state := cmp.Or(states[txn.id], hms.TxnState_COMMITTED); told && state != txn.outcome || txn.id > info.TxnHighWaterMark {
			c.fail("acknowledged", "transaction %d was %v, and is now %v of %d", txn.id, txn.outcome, state, info.TxnHighWaterMark)
		}
	}
}

func (log *transactionLog) checkOverlaps(c *caller) {
	last := map[string]*transaction{}
	for _, txn := range slices.SortedFunc(slices.Values(log.all), func(a, b *transaction) int { return a.opened.Compare(b.opened) }) {
		if txn.outcome != hms.TxnState_COMMITTED {
			continue
		}
		if other := last[txn.table]; other != nil && txn.opened.Before(other.ending) {
			c.fail("first committer wins", "transactions %d and %d updated %s at once, and both committed", other.id, txn.id, txn.table)
		}
		last[txn.table] = txn
	}
}
