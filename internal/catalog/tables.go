package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// Table types.
const (
	managedTable     = "MANAGED_TABLE"
	externalTable    = "EXTERNAL_TABLE"
	virtualView      = "VIRTUAL_VIEW"
	materializedView = "MATERIALIZED_VIEW"
)

var tableTypes = setOf([]string{managedTable, externalTable, virtualView, materializedView, "INDEX_TABLE"})

const externalKey = "EXTERNAL"

func isView(t *store.Table) bool     { return t.GetTableType() == virtualView }
func isExternal(t *store.Table) bool { return parameters(t.Parameters).isTrue(externalKey) }
func isIceberg(t *store.Table) bool  { return strings.EqualFold(t.Parameters["table_type"], "ICEBERG") }

// ownsData reports whether the table's files may go with it.
func ownsData(t *store.Table) bool {
	return !isView(t) && (!isExternal(t) || parameters(t.Parameters).isTrue("external.table.purge"))
}

func findTable(r *store.Reader, name TableName) (*store.Table, error) {
	table, err := r.Table(name)
	if table == nil && err == nil {
		return nil, missingTable(name)
	}
	return table, err
}

// copyOf returns a copy whose fields, parameters and location can be changed.
func copyOf(table *hms.Table) *store.Table {
	copied, sd := *table, *table.Sd
	copied.Sd, copied.Parameters = &sd, orEmpty(maps.Clone(table.Parameters))
	return &store.Table{Table: &copied}
}

// normalizeTable checks what can be checked without the store, and gives the table its stored form.
func (c *Catalog) normalizeTable(table *hms.Table, defaultCatalog string) (err error) {
	switch {
	case table == nil:
		return lacks("the table")
	case table.Sd != nil && table.Sd.Cols == nil:
		return lacks("the table's columns")
	}
	if err := normalizeStorage(table.Sd); err != nil {
		return err
	}
	foldColumns(table.PartitionKeys)
	name := NameTable(NameDatabase(cmp.Or(table.GetCatName(), defaultCatalog), table.DbName), table.TableName)
	table.CatName, table.DbName, table.TableName = &name.Catalog, name.Database, name.Table
	table.OwnerType, table.RewriteEnabled = cmp.Or(table.OwnerType, new(hms.PrincipalType_USER)), cmp.Or(table.RewriteEnabled, new(false))
	// These describe a request or a reply, not the table.
	table.Privileges, table.Temporary, table.IsStatsCompliant, table.AccessType, table.TxnId = nil, nil, nil, nil, nil
	table.RequiredReadCapabilities, table.RequiredWriteCapabilities = nil, nil
	if kind := table.GetTableType(); kind == "" && table.ViewOriginalText != nil {
		table.TableType = new(virtualView)
	} else if !store.IsText(kind) || len(kind) > maxNameLength {
		return InvalidObject.Errorf("%.300q is not a table type", kind)
	}
	if metadata := table.CreationMetadata; metadata != nil {
		metadata.TablesUsed = slices.Compact(slices.Sorted(slices.Values(metadata.TablesUsed))) // A set with a duplicate cannot be encoded.
	}
	if table.Sd.GetLocation() != "" {
		*table.Sd.Location, err = c.qualify(*table.Sd.Location)
	}
	return cmp.Or(checkTypes(table.Sd.Cols), checkSkew(table.Sd), err)
}

// saysExternal reports whether the parameter EXTERNAL has this value, with both in any letter case.
func saysExternal(t *store.Table, value string) bool {
	for key, given := range t.Parameters {
		if strings.EqualFold(key, externalKey) && strings.EqualFold(given, value) {
			return true
		}
	}
	return false
}

// setExternal makes the type and the parameter agree, so that every client sees the same.
func setExternal(t *store.Table, external bool) {
	if external && !isExternal(t) {
		t.Parameters[externalKey] = "TRUE"
	}
	if kind := t.GetTableType(); kind == "" || kind == managedTable || kind == externalTable {
		if t.TableType = new(managedTable); external {
			t.TableType = new(externalTable)
		}
	}
}

func defaultLocation(db *hms.Database, t *store.Table) string {
	root := db.GetLocationUri()
	if !isExternal(t) {
		root = cmp.Or(db.GetManagedLocationUri(), root)
	}
	return warehouse.Join(root, tableDirectory(t.TableName))
}

// atManagedDefault reports a directory that is the table's even if it held files before:
// Spark writes the result of a CREATE TABLE AS before it creates the table.
func atManagedDefault(db *hms.Database, t *store.Table) bool {
	return !isExternal(t) && sameDir(t.Location(), defaultLocation(db, t))
}

// serdePath returns the location in the SerDe property "path", where Spark keeps a table's real one.
func (c *Catalog) serdePath(t *store.Table) string {
	properties := t.Sd.SerdeInfo.Parameters
	path := properties["path"]
	for key, value := range properties {
		if path == "" && strings.EqualFold(key, "path") {
			path = value
		}
	}
	location, _ := c.warehouse.Qualify(path) // To other SerDes it may be anything.
	return location
}

// tablePointers describes a table's locations. before is nil for a new table.
func (c *Catalog) tablePointers(before, after *store.Table, dir directory) []pointer {
	pointers := []pointer{{kind: store.TableUse, after: dir}, {kind: store.PathUse, after: directory{location: c.serdePath(after)}}}
	if before != nil {
		pointers[0].before, pointers[1].before = before.Location(), c.serdePath(before)
	}
	return pointers
}

// takeSkipCounting reports whether the files are not to be counted. As a parameter, the wish is not stored.
func (op *operation) takeSkipCounting(t *store.Table, counting Counting) bool {
	if counting.Skip || !op.on(config.CountFiles) || isView(t) || len(t.PartitionKeys) > 0 {
		return true
	}
	defer delete(t.Parameters, skipCounting)
	return parameters(t.Parameters).isTrue(skipCounting)
}

// CreateOptions steers the creation of a table.
type CreateOptions struct {
	Generation Generation
	Counting   Counting
	// Constraints must be on the new table.
	Constraints hms.SQLAllTableConstraints
}

// companion checks something that is created together with a table, and returns how to write it once the table has its id.
type companion func(r *store.Reader) (write func(tx *store.Tx) error, _ error)

// CreateTable creates a table or view, and its directory.
func (c *Catalog) CreateTable(ctx context.Context, table *hms.Table, options CreateOptions) error {
	grants, err := c.normalizeNewTable(table, options.Generation)
	if err != nil {
		return err
	}
	constraints, err := groupConstraints(&options.Constraints, table.GetCatName())
	if err != nil {
		return err
	}
	err = c.run(ctx, func(op *operation) error {
		t := newTable(table)
		return op.createTable(t, grants, options.Counting, op.planConstraints(t, constraints))
	})
	return c.unlessCreated(ctx, err, table)
}

// PreviewTable returns a table as CreateTable would store it, but for its id and file statistics. Its name may be taken.
func (c *Catalog) PreviewTable(ctx context.Context, table *hms.Table, generation Generation) (*hms.Table, error) {
	if _, err := c.normalizeNewTable(table, generation); err != nil {
		return nil, err
	}
	t := newTable(table)
	db, err := findDatabase(c.store.Latest(ctx), t.Name().DatabaseName)
	if err = cmp.Or(settleTransactional(t), err); err != nil {
		return nil, err
	}
	return t.Table, c.placeTable(db, t)
}

// normalizeNewTable returns the grants that were inside the table.
func (c *Catalog) normalizeNewTable(table *hms.Table, generation Generation) ([]*store.Grant, error) {
	if table == nil {
		return nil, lacks("the table")
	}
	names := slashNames.in(generation)
	if err := cmp.Or(names.check("table", table.TableName), names.check("table", fold(table.TableName))); err != nil {
		return nil, err
	}
	grants, grantsErr := embeddedGrants(table.Privileges, hms.HiveObjectType_TABLE)
	if err := c.normalizeTable(table, DefaultCatalog); err != nil {
		return nil, err
	}
	return grants, cmp.Or(checkTypes(table.PartitionKeys), checkKeyNames(table.PartitionKeys), grantsErr)
}

func newTable(table *hms.Table) *store.Table {
	t := copyOf(table)
	t.CreateTime = now()
	parameters(t.Parameters).defaultDDLTime()
	setExternal(t, t.GetTableType() == externalTable || saysExternal(t, "true"))
	if t.CreationMetadata != nil {
		t.CreationMetadata.MaterializationTime = new(time.Now().UnixMilli())
	}
	return t
}

func (op *operation) createTable(t *store.Table, grants []*store.Grant, counting Counting, with companion) error {
	if err := settleTransactional(t); err != nil {
		return err
	}
	db, err := vacantTable(op.store.Latest(op.ctx), t.Name())
	if err != nil {
		return err
	}
	dir, err := op.makeTableDir(db, t, counting)
	if err != nil {
		return err
	}
	statistics, err := takeEmbedded(t, "", &t.ColStats, t.Parameters)
	if err != nil {
		return err
	}
	pointers := op.tablePointers(nil, t, dir)
	return op.commit(func(tx *store.Tx) error {
		current, err := vacantTable(&tx.Reader, t.Name())
		if err != nil || defaultLocation(current, t) != defaultLocation(db, t) {
			return cmp.Or(err, errAgain)
		}
		writeCompanion, err := with(&tx.Reader)
		if err != nil {
			return err
		}
		return inOrder(
			func() error { return op.awaitPointers(tx, pointers...) },
			func() error { return checkSoleOwner(&tx.Reader, t) },
			func() error { return tx.AddTable(t) },
			func() error { return savePointers(tx, t.GetID(), pointers...) },
			func() error { return tx.PutStatistics(t, statistics) },
			func() error { return linkSources(tx, t) },
			func() error { return tx.AddGrants(grantsAt(store.Scope{TableID: t.GetID()}, grants)) },
			func() error { return op.record(tx, "CREATE_TABLE", t.Name(), &records.Change{After: t.Encoded}) },
			func() error { return writeCompanion(tx) },
		)
	}, hintVacancy(t.Name()), hintClaims)
}

// vacantTable checks that a table can be created, and returns its database.
func vacantTable(r *store.Reader, name TableName) (*hms.Database, error) {
	r.Ahead(hintVacancy(name))
	if existing, err := r.EncodedTable(name); existing != nil || err != nil {
		return nil, cmp.Or(err, AlreadyExists.Errorf("Table %s already exists", name.Table))
	}
	return findDatabase(r, name.DatabaseName)
}

// placeTable gives a new table its location, unless it is a view.
func (c *Catalog) placeTable(db *hms.Database, t *store.Table) error {
	if isView(t) {
		return nil
	}
	location, err := c.qualify(cmp.Or(t.Location(), defaultLocation(db, t)))
	t.Sd.Location = &location
	return err
}

// makeTableDir gives a new table its location, directory and file statistics.
func (op *operation) makeTableDir(db *hms.Database, t *store.Table, counting Counting) (directory, error) {
	if err := op.placeTable(db, t); err != nil || isView(t) {
		return directory{location: t.Location()}, err
	}
	count := !op.takeSkipCounting(t, counting) && !parameters(t.Parameters).hasFileStatistics()
	dir, err := op.makeDir(t.Location(), count)
	if err != nil && !isIceberg(t) { // Iceberg's clients write all its files, perhaps where the server cannot.
		return dir, err
	}
	if count && dir.contents != nil {
		parameters(t.Parameters).setFileStatistics(dir, counting)
	}
	dir.owned = dir.owned || atManagedDefault(db, t) // Recorded now, as the database may be pointed elsewhere later.
	return dir, nil
}
