-- +goose Up
-- The "C" collation makes names compare as bytes.

-- One row. Every write locks it, and takes its ids from it.
CREATE TABLE IF NOT EXISTS ms_state (
    id         INTEGER NOT NULL PRIMARY KEY,
    uuid       TEXT COLLATE "C" NOT NULL,
    last_id    BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    last_txn   BIGINT NOT NULL
);
INSERT INTO ms_state VALUES (1, '', 0, 0, 0) ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS ms_catalogs (
    name     TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    location TEXT NOT NULL,
    body     BYTEA NOT NULL
);

CREATE TABLE IF NOT EXISTS ms_databases (
    catalog_name TEXT COLLATE "C" NOT NULL,
    name         TEXT COLLATE "C" NOT NULL,
    owner        TEXT NOT NULL,
    location     TEXT NOT NULL,
    create_time  BIGINT NOT NULL,
    stamp        BIGINT NOT NULL, -- random, and new with each change of the names and types of its tables
    body         BYTEA NOT NULL,
    PRIMARY KEY (catalog_name, name)
);

CREATE TABLE IF NOT EXISTS ms_tables (
    id            BIGINT NOT NULL PRIMARY KEY,
    catalog_name  TEXT COLLATE "C" NOT NULL,
    database_name TEXT COLLATE "C" NOT NULL,
    name          TEXT COLLATE "C" NOT NULL,
    dropped       BIGINT NOT NULL, -- 0, or the id once the table is dropped, which frees its name
    drop_time     BIGINT,
    table_type    TEXT COLLATE "C" NOT NULL,
    owner         TEXT NOT NULL,
    location      TEXT NOT NULL,
    create_time   BIGINT NOT NULL,
    stamp         BIGINT NOT NULL, -- random, and new with each change of the table, its partitions or its statistics
    column_names  TEXT NOT NULL, -- one to a line
    has_index     BOOLEAN NOT NULL, -- whether ms_indexes may name it
    moves         BIGINT NOT NULL, -- how many claims may have taken files from their location
    body          BYTEA NOT NULL,
    -- Whether the table may ask for partition discovery. It narrows the search; the decoded body decides.
    may_discover  BOOLEAN GENERATED ALWAYS AS (POSITION('discover.partitions' IN body) > 0) STORED
) WITH (toast_tuple_target = 4000, fillfactor = 70); -- An update that finds room in its page leaves the indexes alone.
ALTER TABLE ms_tables ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX IF NOT EXISTS ms_tables_name ON ms_tables (catalog_name, database_name, dropped, name);
CREATE INDEX IF NOT EXISTS ms_tables_drop_time ON ms_tables (drop_time) WHERE drop_time IS NOT NULL;
CREATE INDEX IF NOT EXISTS ms_tables_discover ON ms_tables (may_discover) WHERE may_discover = TRUE;

-- A storage descriptor without its location, shared by partitions of one table.
CREATE TABLE IF NOT EXISTS ms_descriptors (
    id        BIGINT NOT NULL PRIMARY KEY,
    table_id  BIGINT NOT NULL,
    hash      BYTEA NOT NULL,
    base      TEXT NOT NULL, -- what the partitions' locations are relative to; empty if they are absolute
    ref_count BIGINT NOT NULL,
    body      BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_descriptors_hash ON ms_descriptors (table_id, hash);

CREATE TABLE IF NOT EXISTS ms_partitions (
    table_id      BIGINT NOT NULL,
    name          TEXT COLLATE "C" NOT NULL,
    descriptor_id BIGINT NOT NULL,
    subpath       TEXT COLLATE "C", -- under the descriptor's base; null if it is the name
    location      TEXT, -- if the descriptor has no base
    owned         BOOLEAN NOT NULL,
    key0          BYTEA, -- the first values, encoded so that they sort by their type
    key1          BYTEA,
    key2          BYTEA,
    create_time   BIGINT NOT NULL,
    body          BYTEA NOT NULL,
    PRIMARY KEY (table_id, name)
);
CREATE INDEX IF NOT EXISTS ms_partitions_key0 ON ms_partitions (table_id, key0, key1) WHERE key0 IS NOT NULL;
CREATE INDEX IF NOT EXISTS ms_partitions_key1 ON ms_partitions (table_id, key1) WHERE key1 IS NOT NULL;
CREATE INDEX IF NOT EXISTS ms_partitions_subpath ON ms_partitions (table_id, subpath) WHERE subpath IS NOT NULL;

CREATE TABLE IF NOT EXISTS ms_statistics (
    table_id       BIGINT NOT NULL,
    partition_name TEXT COLLATE "C" NOT NULL, -- empty for the table's own
    engine         TEXT COLLATE "C" NOT NULL,
    body           BYTEA NOT NULL,
    PRIMARY KEY (table_id, partition_name, engine)
) WITH (toast_tuple_target = 8160);
-- The body comes compressed. Compressing it again, or storing a few kilobytes apart from their row, would only slow writes.
ALTER TABLE ms_statistics ALTER COLUMN body SET STORAGE EXTERNAL;

CREATE TABLE IF NOT EXISTS ms_functions (
    catalog_name  TEXT COLLATE "C" NOT NULL,
    database_name TEXT COLLATE "C" NOT NULL,
    name          TEXT COLLATE "C" NOT NULL,
    body          BYTEA NOT NULL,
    PRIMARY KEY (catalog_name, database_name, name)
);

-- The directories that objects point at. Partitions under a base are covered by the row of that base.
CREATE TABLE IF NOT EXISTS ms_locations (
    table_id  BIGINT NOT NULL, -- 0 for catalogs and databases
    kind      TEXT COLLATE "C" NOT NULL,
    item      TEXT COLLATE "C" NOT NULL,
    literal   BOOLEAN NOT NULL, -- a second row for the path as it is spelled, if a link leads elsewhere
    dir_start BYTEA NOT NULL, -- as much of dir as an index can hold
    dir       BYTEA NOT NULL,
    owned     BOOLEAN NOT NULL,
    PRIMARY KEY (table_id, kind, item, literal)
);
CREATE INDEX IF NOT EXISTS ms_locations_dir ON ms_locations (dir_start);

-- Moves and deletes that are not finished. Times are milliseconds on the database's clock.
CREATE TABLE IF NOT EXISTS ms_claims (
    token       TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    holder      TEXT COLLATE "C" NOT NULL,
    lease_until BIGINT NOT NULL,
    made        BIGINT NOT NULL,
    is_move     BOOLEAN NOT NULL,
    subject     TEXT COLLATE "C" NOT NULL, -- the table or database whose readers may have to wait
    target      TEXT COLLATE "C" NOT NULL, -- a second such table, for a move
    body        BYTEA NOT NULL
);

-- Background work. The holder does a job until the lease ends. Times are milliseconds on the database's clock.
CREATE TABLE IF NOT EXISTS ms_jobs (
    name        TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    holder      TEXT COLLATE "C" NOT NULL,
    lease_until BIGINT NOT NULL,
    last_run    BIGINT NOT NULL -- when it last came to its end, or 0
);

CREATE TABLE IF NOT EXISTS ms_events (
    id            BIGINT NOT NULL PRIMARY KEY, -- the last of the row's ids
    event_count   BIGINT NOT NULL, -- how many ids it has: a change of many partitions is one row, and an event for each
    event_time    BIGINT NOT NULL,
    event_type    TEXT COLLATE "C" NOT NULL,
    catalog_name  TEXT COLLATE "C" NOT NULL,
    database_name TEXT COLLATE "C" NOT NULL,
    table_name    TEXT COLLATE "C" NOT NULL,
    user_name     TEXT NOT NULL,
    txn_id        BIGINT, -- of an ACID_WRITE_EVENT
    body          BYTEA NOT NULL
) WITH (toast_tuple_target = 8160);
-- As in ms_statistics.
ALTER TABLE ms_events ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE INDEX IF NOT EXISTS ms_events_txn ON ms_events (txn_id) WHERE txn_id IS NOT NULL;

-- Small things that belong to a table and go with it.
CREATE TABLE IF NOT EXISTS ms_attachments (
    table_id BIGINT NOT NULL,
    kind     TEXT COLLATE "C" NOT NULL,
    item     TEXT COLLATE "C" NOT NULL,
    body     BYTEA NOT NULL,
    PRIMARY KEY (table_id, kind, item)
);

CREATE TABLE IF NOT EXISTS ms_roles (
    name TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    body BYTEA NOT NULL
);

CREATE TABLE IF NOT EXISTS ms_memberships (
    principal_type BIGINT NOT NULL,
    principal_name TEXT COLLATE "C" NOT NULL,
    role_name      TEXT COLLATE "C" NOT NULL,
    body           BYTEA NOT NULL,
    PRIMARY KEY (principal_type, principal_name, role_name)
);
CREATE INDEX IF NOT EXISTS ms_memberships_role ON ms_memberships (role_name);

-- One row for each privilege that a principal holds on an object or on one of its columns.
CREATE TABLE IF NOT EXISTS ms_grants (
    id             BIGINT NOT NULL PRIMARY KEY,
    table_id       BIGINT NOT NULL, -- 0 for a global grant, and for one on a database
    item           TEXT COLLATE "C" NOT NULL, -- a partition's name, catalog.database, or empty
    principal_type BIGINT NOT NULL,
    principal_name TEXT COLLATE "C" NOT NULL,
    body           BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_grants_object ON ms_grants (table_id, item);
CREATE INDEX IF NOT EXISTS ms_grants_principal ON ms_grants (principal_type, principal_name);

-- A row of the next two tables counts only while neither of its tables is dropped.
CREATE TABLE IF NOT EXISTS ms_constraints (
    id        BIGINT NOT NULL PRIMARY KEY,
    table_id  BIGINT NOT NULL,
    parent_id BIGINT NOT NULL, -- the table that a foreign key refers to; otherwise table_id
    body      BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_constraints_table ON ms_constraints (table_id);
CREATE INDEX IF NOT EXISTS ms_constraints_parent ON ms_constraints (parent_id);

CREATE TABLE IF NOT EXISTS ms_indexes (
    data_id  BIGINT NOT NULL PRIMARY KEY, -- the table that holds the index's data
    table_id BIGINT NOT NULL,
    body     BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_indexes_table ON ms_indexes (table_id);

-- The tables below go by names, as clients lock and write to tables that they have yet to create.
-- Their times are milliseconds on the database's clock.

-- One row for each component of a request.
CREATE TABLE IF NOT EXISTS ms_locks (
    id             BIGINT NOT NULL,
    component      BIGINT NOT NULL,
    txn_id         BIGINT NOT NULL, -- or 0
    catalog_name   TEXT COLLATE "C" NOT NULL,
    database_name  TEXT COLLATE "C" NOT NULL,
    table_name     TEXT COLLATE "C" NOT NULL, -- empty for the whole database
    partition_name TEXT COLLATE "C" NOT NULL, -- empty for the whole table
    lock_type      BIGINT NOT NULL,
    acquired_time  BIGINT NOT NULL, -- 0 while it waits
    heartbeat_time BIGINT NOT NULL,
    expiry_time    BIGINT NOT NULL, -- in a transaction, the same as that one's
    user_name      TEXT NOT NULL,
    host           TEXT NOT NULL,
    agent          TEXT NOT NULL,
    PRIMARY KEY (id, component)
);
CREATE INDEX IF NOT EXISTS ms_locks_object ON ms_locks (database_name, table_name);
CREATE INDEX IF NOT EXISTS ms_locks_txn ON ms_locks (txn_id);

CREATE TABLE IF NOT EXISTS ms_txns (
    id             BIGINT NOT NULL PRIMARY KEY,
    state          TEXT COLLATE "C" NOT NULL,
    txn_type       BIGINT NOT NULL,
    start_time     BIGINT NOT NULL,
    heartbeat_time BIGINT NOT NULL,
    expiry_time    BIGINT NOT NULL, -- when it is aborted or, once it has ended, may be forgotten
    commit_mark    BIGINT NOT NULL, -- the last id that was given out when it committed, or 0
    user_name      TEXT NOT NULL,
    host           TEXT NOT NULL,
    agent          TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_txns_state ON ms_txns (state, expiry_time);
CREATE INDEX IF NOT EXISTS ms_txns_commit ON ms_txns (commit_mark);

-- What a transaction has said that it writes.
CREATE TABLE IF NOT EXISTS ms_txn_writes (
    txn_id         BIGINT NOT NULL,
    database_name  TEXT COLLATE "C" NOT NULL,
    table_name     TEXT COLLATE "C" NOT NULL,
    partition_name TEXT COLLATE "C" NOT NULL, -- empty for the whole table
    rewrites       BOOLEAN NOT NULL, -- it updates or deletes rows
    pending        BOOLEAN NOT NULL, -- it has yet to name the partitions
    locked         BOOLEAN NOT NULL, -- under a lock that keeps other writers out
    PRIMARY KEY (txn_id, database_name, table_name, partition_name, rewrites, pending)
);
CREATE INDEX IF NOT EXISTS ms_txn_writes_table ON ms_txn_writes (database_name, table_name);

CREATE TABLE IF NOT EXISTS ms_write_ids (
    database_name TEXT COLLATE "C" NOT NULL,
    table_name    TEXT COLLATE "C" NOT NULL,
    write_id      BIGINT NOT NULL,
    txn_id        BIGINT NOT NULL,
    PRIMARY KEY (database_name, table_name, write_id)
);
CREATE INDEX IF NOT EXISTS ms_write_ids_txn ON ms_write_ids (txn_id);

CREATE TABLE IF NOT EXISTS ms_write_counters (
    database_name      TEXT COLLATE "C" NOT NULL,
    table_name         TEXT COLLATE "C" NOT NULL,
    last_id            BIGINT NOT NULL,
    settled_id         BIGINT NOT NULL, -- the highest whose transaction is forgotten
    settled_rewrite_id BIGINT NOT NULL, -- the highest of those that updated or deleted rows
    PRIMARY KEY (database_name, table_name)
);

CREATE TABLE IF NOT EXISTS ms_compactions (
    id             BIGINT NOT NULL PRIMARY KEY,
    database_name  TEXT COLLATE "C" NOT NULL,
    table_name     TEXT COLLATE "C" NOT NULL,
    partition_name TEXT COLLATE "C" NOT NULL,
    state          TEXT COLLATE "C" NOT NULL,
    body           BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS ms_compactions_table ON ms_compactions (database_name, table_name);
CREATE INDEX IF NOT EXISTS ms_compactions_state ON ms_compactions (state);
