-- +goose Up
-- Text is stored as bytes, so the database's character set and collation play no part.
-- MySQL cannot roll back DDL, so every statement can be repeated.

-- One row. Every write locks it, and takes its ids from it.
CREATE TABLE IF NOT EXISTS ms_state (
    id         INTEGER NOT NULL PRIMARY KEY,
    uuid       VARBINARY(36) NOT NULL,
    last_id    BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    last_txn   BIGINT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
INSERT IGNORE INTO ms_state VALUES (1, '', 0, 0, 0);

CREATE TABLE IF NOT EXISTS ms_catalogs (
    name     VARBINARY(256) NOT NULL PRIMARY KEY,
    location LONGBLOB NOT NULL,
    body     LONGBLOB NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_databases (
    catalog_name VARBINARY(256) NOT NULL,
    name         VARBINARY(256) NOT NULL,
    owner        LONGBLOB NOT NULL,
    location     LONGBLOB NOT NULL,
    create_time  BIGINT NOT NULL,
    stamp        BIGINT NOT NULL, -- random, and new with each change of the names and types of its tables
    body         LONGBLOB NOT NULL,
    PRIMARY KEY (catalog_name, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_tables (
    id            BIGINT NOT NULL PRIMARY KEY,
    catalog_name  VARBINARY(256) NOT NULL,
    database_name VARBINARY(256) NOT NULL,
    name          VARBINARY(256) NOT NULL,
    dropped       BIGINT NOT NULL, -- 0, or the id once the table is dropped, which frees its name
    drop_time     BIGINT,
    table_type    VARBINARY(256) NOT NULL,
    owner         LONGBLOB NOT NULL,
    location      LONGBLOB NOT NULL,
    create_time   BIGINT NOT NULL,
    stamp         BIGINT NOT NULL, -- random, and new with each change of the table, its partitions or its statistics
    column_names  LONGBLOB NOT NULL, -- one to a line
    has_index     BOOLEAN NOT NULL, -- whether ms_indexes may name it
    moves         BIGINT NOT NULL, -- how many claims may have taken files from their location
    body          LONGBLOB NOT NULL,
    -- Whether the table may ask for partition discovery. It narrows the search; the decoded body decides.
    may_discover  BOOLEAN GENERATED ALWAYS AS (INSTR(body, _binary'discover.partitions') > 0) STORED,
    UNIQUE INDEX ms_tables_name (catalog_name, database_name, dropped, name),
    INDEX ms_tables_drop_time (drop_time),
    INDEX ms_tables_discover (may_discover)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- A storage descriptor without its location, shared by partitions of one table.
CREATE TABLE IF NOT EXISTS ms_descriptors (
    id        BIGINT NOT NULL PRIMARY KEY,
    table_id  BIGINT NOT NULL,
    hash      VARBINARY(32) NOT NULL,
    base      LONGBLOB NOT NULL, -- what the partitions' locations are relative to; empty if they are absolute
    ref_count BIGINT NOT NULL,
    body      LONGBLOB NOT NULL,
    INDEX ms_descriptors_hash (table_id, hash)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_partitions (
    table_id      BIGINT NOT NULL,
    name          VARBINARY(2048) NOT NULL,
    descriptor_id BIGINT NOT NULL,
    subpath       VARBINARY(2048), -- under the descriptor's base; null if it is the name
    location      LONGBLOB, -- if the descriptor has no base
    owned         BOOLEAN NOT NULL,
    key0          VARBINARY(128), -- the first values, encoded so that they sort by their type
    key1          VARBINARY(128),
    key2          VARBINARY(128),
    create_time   BIGINT NOT NULL,
    body          LONGBLOB NOT NULL,
    PRIMARY KEY (table_id, name),
    INDEX ms_partitions_key0 (table_id, key0, key1),
    INDEX ms_partitions_key1 (table_id, key1),
    INDEX ms_partitions_subpath (table_id, subpath)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_statistics (
    table_id       BIGINT NOT NULL,
    partition_name VARBINARY(2048) NOT NULL, -- empty for the table's own
    engine         VARBINARY(256) NOT NULL,
    body           LONGBLOB NOT NULL,
    PRIMARY KEY (table_id, partition_name, engine)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_functions (
    catalog_name  VARBINARY(256) NOT NULL,
    database_name VARBINARY(256) NOT NULL,
    name          VARBINARY(256) NOT NULL,
    body          LONGBLOB NOT NULL,
    PRIMARY KEY (catalog_name, database_name, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- The directories that objects point at. Partitions under a base are covered by the row of that base.
CREATE TABLE IF NOT EXISTS ms_locations (
    table_id  BIGINT NOT NULL, -- 0 for catalogs and databases
    kind      VARBINARY(16) NOT NULL,
    item      VARBINARY(2048) NOT NULL,
    literal   BOOLEAN NOT NULL, -- a second row for the path as it is spelled, if a link leads elsewhere
    dir_start VARBINARY(1024) NOT NULL, -- as much of dir as an index can hold
    dir       LONGBLOB NOT NULL,
    owned     BOOLEAN NOT NULL,
    PRIMARY KEY (table_id, kind, item, literal),
    INDEX ms_locations_dir (dir_start)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Moves and deletes that are not finished. Times are milliseconds on the database's clock.
CREATE TABLE IF NOT EXISTS ms_claims (
    token       VARBINARY(32) NOT NULL PRIMARY KEY,
    holder      VARBINARY(32) NOT NULL,
    lease_until BIGINT NOT NULL,
    made        BIGINT NOT NULL,
    is_move     BOOLEAN NOT NULL,
    subject     VARBINARY(1024) NOT NULL, -- the table or database whose readers may have to wait
    target      VARBINARY(1024) NOT NULL, -- a second such table, for a move
    body        LONGBLOB NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Background work. The holder does a job until the lease ends. Times are milliseconds on the database's clock.
CREATE TABLE IF NOT EXISTS ms_jobs (
    name        VARBINARY(64) NOT NULL PRIMARY KEY,
    holder      VARBINARY(64) NOT NULL,
    lease_until BIGINT NOT NULL,
    last_run    BIGINT NOT NULL -- when it last came to its end, or 0
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_events (
    id            BIGINT NOT NULL PRIMARY KEY, -- the last of the row's ids
    event_count   BIGINT NOT NULL, -- how many ids it has: a change of many partitions is one row, and an event for each
    event_time    BIGINT NOT NULL,
    event_type    VARBINARY(32) NOT NULL,
    catalog_name  VARBINARY(256) NOT NULL,
    database_name VARBINARY(256) NOT NULL,
    table_name    VARBINARY(256) NOT NULL,
    user_name     LONGBLOB NOT NULL,
    txn_id        BIGINT, -- of an ACID_WRITE_EVENT
    body          LONGBLOB NOT NULL,
    INDEX ms_events_txn (txn_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- Small things that belong to a table and go with it.
CREATE TABLE IF NOT EXISTS ms_attachments (
    table_id BIGINT NOT NULL,
    kind     VARBINARY(16) NOT NULL,
    item     VARBINARY(2048) NOT NULL,
    body     LONGBLOB NOT NULL,
    PRIMARY KEY (table_id, kind, item)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_roles (
    name VARBINARY(1024) NOT NULL PRIMARY KEY,
    body LONGBLOB NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_memberships (
    principal_type BIGINT NOT NULL,
    principal_name VARBINARY(1024) NOT NULL,
    role_name      VARBINARY(1024) NOT NULL,
    body           LONGBLOB NOT NULL,
    PRIMARY KEY (principal_type, principal_name, role_name),
    INDEX ms_memberships_role (role_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- One row for each privilege that a principal holds on an object or on one of its columns.
CREATE TABLE IF NOT EXISTS ms_grants (
    id             BIGINT NOT NULL PRIMARY KEY,
    table_id       BIGINT NOT NULL, -- 0 for a global grant, and for one on a database
    item           VARBINARY(2048) NOT NULL, -- a partition's name, catalog.database, or empty
    principal_type BIGINT NOT NULL,
    principal_name VARBINARY(1024) NOT NULL,
    body           LONGBLOB NOT NULL,
    INDEX ms_grants_object (table_id, item),
    INDEX ms_grants_principal (principal_type, principal_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- A row of the next two tables counts only while neither of its tables is dropped.
CREATE TABLE IF NOT EXISTS ms_constraints (
    id        BIGINT NOT NULL PRIMARY KEY,
    table_id  BIGINT NOT NULL,
    parent_id BIGINT NOT NULL, -- the table that a foreign key refers to; otherwise table_id
    body      LONGBLOB NOT NULL,
    INDEX ms_constraints_table (table_id),
    INDEX ms_constraints_parent (parent_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_indexes (
    data_id  BIGINT NOT NULL PRIMARY KEY, -- the table that holds the index's data
    table_id BIGINT NOT NULL,
    body     LONGBLOB NOT NULL,
    INDEX ms_indexes_table (table_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- The tables below go by names, as clients lock and write to tables that they have yet to create.
-- Their times are milliseconds on the database's clock.

-- One row for each component of a request.
CREATE TABLE IF NOT EXISTS ms_locks (
    id             BIGINT NOT NULL,
    component      BIGINT NOT NULL,
    txn_id         BIGINT NOT NULL, -- or 0
    catalog_name   VARBINARY(256) NOT NULL,
    database_name  VARBINARY(256) NOT NULL,
    table_name     VARBINARY(256) NOT NULL, -- empty for the whole database
    partition_name VARBINARY(2048) NOT NULL, -- empty for the whole table
    lock_type      BIGINT NOT NULL,
    acquired_time  BIGINT NOT NULL, -- 0 while it waits
    heartbeat_time BIGINT NOT NULL,
    expiry_time    BIGINT NOT NULL, -- in a transaction, the same as that one's
    user_name      LONGBLOB NOT NULL,
    host           LONGBLOB NOT NULL,
    agent          LONGBLOB NOT NULL,
    PRIMARY KEY (id, component),
    INDEX ms_locks_object (database_name, table_name),
    INDEX ms_locks_txn (txn_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_txns (
    id             BIGINT NOT NULL PRIMARY KEY,
    state          VARBINARY(16) NOT NULL,
    txn_type       BIGINT NOT NULL,
    start_time     BIGINT NOT NULL,
    heartbeat_time BIGINT NOT NULL,
    expiry_time    BIGINT NOT NULL, -- when it is aborted or, once it has ended, may be forgotten
    commit_mark    BIGINT NOT NULL, -- the last id that was given out when it committed, or 0
    user_name      LONGBLOB NOT NULL,
    host           LONGBLOB NOT NULL,
    agent          LONGBLOB NOT NULL,
    INDEX ms_txns_state (state, expiry_time),
    INDEX ms_txns_commit (commit_mark)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- What a transaction has said that it writes.
CREATE TABLE IF NOT EXISTS ms_txn_writes (
    txn_id         BIGINT NOT NULL,
    database_name  VARBINARY(256) NOT NULL,
    table_name     VARBINARY(256) NOT NULL,
    partition_name VARBINARY(2048) NOT NULL, -- empty for the whole table
    rewrites       BOOLEAN NOT NULL, -- it updates or deletes rows
    pending        BOOLEAN NOT NULL, -- it has yet to name the partitions
    locked         BOOLEAN NOT NULL, -- under a lock that keeps other writers out
    PRIMARY KEY (txn_id, database_name, table_name, partition_name, rewrites, pending),
    INDEX ms_txn_writes_table (database_name, table_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_write_ids (
    database_name VARBINARY(256) NOT NULL,
    table_name    VARBINARY(256) NOT NULL,
    write_id      BIGINT NOT NULL,
    txn_id        BIGINT NOT NULL,
    PRIMARY KEY (database_name, table_name, write_id),
    INDEX ms_write_ids_txn (txn_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_write_counters (
    database_name      VARBINARY(256) NOT NULL,
    table_name         VARBINARY(256) NOT NULL,
    last_id            BIGINT NOT NULL,
    settled_id         BIGINT NOT NULL, -- the highest whose transaction is forgotten
    settled_rewrite_id BIGINT NOT NULL, -- the highest of those that updated or deleted rows
    PRIMARY KEY (database_name, table_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS ms_compactions (
    id             BIGINT NOT NULL PRIMARY KEY,
    database_name  VARBINARY(256) NOT NULL,
    table_name     VARBINARY(256) NOT NULL,
    partition_name VARBINARY(2048) NOT NULL,
    state          VARBINARY(32) NOT NULL,
    body           LONGBLOB NOT NULL,
    INDEX ms_compactions_table (database_name, table_name),
    INDEX ms_compactions_state (state)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
