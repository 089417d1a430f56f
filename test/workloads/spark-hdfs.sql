-- Spark on a warehouse in HDFS that has a trash and checks permissions: which files remain, and whose they are.

CREATE DATABASE lake;
CREATE DATABASE lake_archive;
USE lake;
CREATE TABLE blank (id int) STORED AS parquet;
CREATE TABLE orders STORED AS parquet AS SELECT 1 id, 'pen' item;
CREATE TABLE orders2 USING parquet AS SELECT 2 id, 'pad' item;
CREATE TABLE sales (amount bigint) PARTITIONED BY (country string, year int) STORED AS parquet;
INSERT INTO sales VALUES (1, 'US', 2023), (3, 'US', 2024), (9, 'DE', 2024), (5, 'a/b:c d', 2024);
ALTER TABLE sales ADD PARTITION (country = 'FR', year = 2024);
!files lake.db

-- Renames
ALTER TABLE orders RENAME TO purchases;
SELECT * FROM purchases;
ALTER TABLE orders2 RENAME TO purchases2;
SELECT * FROM purchases2;
ALTER TABLE sales PARTITION (country = 'DE', year = 2024) RENAME TO PARTITION (country = 'AT', year = 2024);
ALTER TABLE sales RENAME TO takings;
SELECT * FROM takings;
!files lake.db

-- Drops
ALTER TABLE takings DROP PARTITION (country = 'AT', year = 2024) PURGE;
ALTER TABLE takings DROP PARTITION (country = 'US', year = 2023);
SELECT * FROM takings;
CREATE TABLE outside STORED AS parquet LOCATION '${warehouse}/outside' AS SELECT 4 id;
ALTER TABLE outside RENAME TO beyond;
DROP TABLE beyond;
DROP TABLE purchases;
DROP TABLE purchases2 PURGE;
ALTER TABLE blank SET TBLPROPERTIES ('auto.purge' = 'true');
DROP TABLE blank;
CREATE TABLE purchases STORED AS parquet AS SELECT 5 id;
SELECT * FROM purchases;
!files lake.db
!files /user/engineer/.Trash

USE default;
DROP DATABASE lake CASCADE;
DROP DATABASE lake_archive;
!files .
