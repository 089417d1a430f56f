-- Trino on ACID tables. Hive 2.3 has no write ids and cannot run this file, so its recording
-- was not made from a server: each answer follows from the statements. Do not use --record.
CREATE SCHEMA hive.trino_bank;
USE hive.trino_bank;

-- Unpartitioned
CREATE TABLE accounts (id integer, owner varchar, balance integer) WITH (transactional = true);
SELECT * FROM accounts;
INSERT INTO accounts VALUES (1, 'Ada', 10), (2, 'Grace', 20);
INSERT INTO accounts VALUES (3, 'Edsger', 30);
UPDATE accounts SET balance = balance + 5 WHERE id < 3;
DELETE FROM accounts WHERE owner = 'Grace';
SELECT * FROM accounts;
MERGE INTO accounts a USING (VALUES (1, 0), (3, 3), (4, 40)) AS c (id, amount) ON a.id = c.id WHEN MATCHED AND amount = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET balance = balance + amount WHEN NOT MATCHED THEN INSERT VALUES (c.id, 'Alan', amount);
SELECT * FROM accounts;

-- Write ids follow a rename: were they lost, the old rows would vanish or the new ones collide.
ALTER TABLE accounts RENAME TO ledger;
SELECT * FROM ledger;
UPDATE ledger SET balance = 0 WHERE id = 4;
SELECT * FROM ledger;
CREATE TABLE accounts WITH (transactional = true) AS SELECT id FROM ledger;
DELETE FROM accounts WHERE id = 3;
SELECT * FROM accounts;

-- Partitioned and bucketed
CREATE TABLE loans (id integer, amount integer, branch varchar) WITH (transactional = true, partitioned_by = ARRAY['branch'], bucketed_by = ARRAY['id'], bucket_count = 2);
INSERT INTO loans VALUES (1, 100, 'north'), (2, 200, 'north'), (3, 300, 'south');
INSERT INTO loans VALUES (4, 400, 'south'), (5, 500, 'west');
UPDATE loans SET amount = amount + 1 WHERE id IN (2, 3);
DELETE FROM loans WHERE branch = 'south' AND id = 4;
MERGE INTO loans l USING (VALUES 1, 6) AS c (id) ON l.id = c.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (c.id, 600, 'east');
SELECT * FROM loans;
SELECT id FROM loans WHERE branch = 'south';

-- A statement that fails changes nothing. It fails on every row: Trino commits its transaction all the same,
-- and may leave the files of other rows behind.
UPDATE loans SET amount = 1 / (id - id);
SELECT sum(amount) FROM loans;

-- Insert-only. Trino would compress the text, yet name the file so that it cannot tell.
SET SESSION hive.compression_codec = 'NONE';
CREATE TABLE notes (line varchar) WITH (format = 'TEXTFILE', transactional = true, extra_properties = MAP(ARRAY['transactional_properties'], ARRAY['insert_only']));
INSERT INTO notes VALUES 'first';
SELECT * FROM notes;

-- Other writers leave files beside Trino's. Only the metastore knows which of them count.
!python aborted, slow = thrift("open_txns", OpenTxnRequest(2, "rival", "elsewhere")).txn_ids
!python ids = thrift("allocate_table_write_ids", AllocateTableWriteIdsRequest("trino_bank", "notes", [aborted, slow])).txnToWriteIds
!python deltas = {pair.txnId: f"trino_bank.db/notes/delta_{pair.writeId:07}_{pair.writeId:07}_0000" for pair in ids}
!python for delta in deltas.values(): (warehouse / delta).mkdir()
!python _ = (warehouse / deltas[aborted] / "000000_0").write_text("aborted\n")
!python _ = (warehouse / deltas[slow] / "000000_0").write_text("slow\n")
!python thrift("abort_txn", AbortTxnRequest(aborted))
INSERT INTO notes VALUES 'second';
SELECT * FROM notes;
!python thrift("commit_txn", CommitTxnRequest(slow))
SELECT * FROM notes;

!python thrift("show_locks", ShowLocksRequest("trino_bank")).locks
DROP SCHEMA trino_bank CASCADE;
!ls trino_bank.db
