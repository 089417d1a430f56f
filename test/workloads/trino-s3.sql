-- Trino on a warehouse in S3: which objects remain after each change.
-- The lab's Hive cannot drop a partition there, so that is left to the tests in Go.

CREATE SCHEMA hive.lake;
CREATE SCHEMA hive.lake_archive;
USE hive.lake;
CREATE TABLE blank (id integer);
SELECT * FROM blank;
CREATE TABLE orders AS SELECT 1 id, 'pen' item;
CREATE TABLE orders2 AS SELECT 2 id, 'pad' item;
INSERT INTO orders VALUES (3, 'cup');
CREATE TABLE sales (amount bigint, country varchar, year integer) WITH (partitioned_by = ARRAY['country', 'year']);
INSERT INTO sales VALUES (1, 'US', 2023), (3, 'US', 2024), (9, 'DE', 2024), (5, 'a/b c+d', 2024);
!files lake.db

-- Renames
ALTER TABLE orders RENAME TO purchases;
SELECT * FROM purchases;
ALTER TABLE blank RENAME TO void;
SELECT * FROM void;
ALTER TABLE sales RENAME TO lake_archive.sales;
SELECT *, regexp_replace("$path", '[^/]*$') FROM lake_archive.sales;
INSERT INTO lake_archive.sales VALUES (7, 'US', 2024);
!files lake.db
!files lake_archive.db

-- Drops
DROP TABLE lake_archive.sales;
!files lake_archive.db
CREATE TABLE outside WITH (external_location = '${warehouse}/outside') AS SELECT 4 id;
ALTER TABLE outside RENAME TO beyond;
DROP TABLE beyond;
DROP TABLE purchases;
DROP TABLE void;
CREATE TABLE purchases AS SELECT 5 id;
SELECT * FROM purchases;
SELECT * FROM orders2;
!files lake.db

-- Iceberg and Delta Lake
CREATE TABLE iceberg.lake.events WITH (location = '${warehouse}/lake.db/events') AS SELECT 1 id;
ALTER TABLE iceberg.lake.events RENAME TO iceberg.lake.history;
INSERT INTO iceberg.lake.history VALUES 2;
SELECT * FROM iceberg.lake.history;
DROP TABLE iceberg.lake.history;
CREATE TABLE delta.lake.changes AS SELECT 1 id;
SELECT * FROM delta.lake.changes;
DROP TABLE delta.lake.changes;
!files lake.db

DROP SCHEMA lake CASCADE;
DROP SCHEMA lake_archive CASCADE;
!files .
