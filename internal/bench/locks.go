package bench

import (
	"cmp"
	"fmt"

	"metastore/thrift/hms"
)

const user, host = "bench", "localhost"

func (s *server) lock(table string, kind hms.LockType, operation hms.DataOperationType, txn *int64) (*hms.LockResponse, error) {
	return s.Lock(uncancelled, &hms.LockRequest{User: user, Hostname: host, Txnid: txn, Component: []*hms.LockComponent{{
		Type: kind, Level: hms.LockLevel_TABLE, Dbname: s.db, Tablename: &table, OperationType: &operation, IsTransactional: new(txn != nil),
	}}})
}

func (s *server) commitToIceberg() error {
	lock, err := s.lock(icebergTable, hms.LockType_EXCLUSIVE, hms.DataOperationType_NO_TXN, nil)
	if err != nil {
		return err
	}
	location, err := s.swapMetadata()
	err = cmp.Or(expect("the lock", lock.State, hms.LockState_ACQUIRED), err, s.Unlock(uncancelled, &hms.UnlockRequest{Lockid: lock.Lockid}))
	if err != nil {
		return err
	}
	return s.checkProperty(icebergTable, "metadata_location", location)
}

// swapMetadata points the table at the next file, which no metastore reads.
func (s *server) swapMetadata() (location string, _ error) {
	table, err := s.table(icebergTable)
	if err != nil {
		return "", err
	}
	location = fmt.Sprintf("%s/metadata/%s-bench.metadata.json", table.Sd.GetLocation(), s.change())
	properties := map[string]string{"DO_NOT_UPDATE_STATS": "true"}
	if previous, ok := table.Parameters["metadata_location"]; ok {
		table.Parameters["previous_metadata_location"] = previous
	}
	table.Parameters = with(table.Parameters, "metadata_location", location)
	return location, s.AlterTableWithEnvironmentContext(uncancelled, s.db, icebergTable, table, &hms.EnvironmentContext{Properties: properties})
}

// transact opens a transaction, locks a table for an update, and commits. It ends the transaction even if the lock fails.
func (s *server) transact() error {
	opened, err := s.OpenTxns(uncancelled, &hms.OpenTxnRequest{NumTxns: 1, User: user, Hostname: host})
	if err != nil {
		return err
	}
	if err := expect("the number of transactions", len(opened.TxnIds), 1); err != nil {
		return err
	}
	lock, err := s.lock(s.anyTable(), hms.LockType_SHARED_WRITE, hms.DataOperationType_UPDATE, &opened.TxnIds[0])
	if err = cmp.Or(err, s.CommitTxn(uncancelled, &hms.CommitTxnRequest{Txnid: opened.TxnIds[0]})); err != nil {
		return err
	}
	return expect("the lock", lock.State, hms.LockState_ACQUIRED)
}
