package catalog

import (
	"cmp"
	"context"
	"strings"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

func nameOf(db *hms.Database) DatabaseName {
	return DatabaseName{Catalog: db.GetCatalogName(), Database: db.Name}
}

// databaseItem is unique because a catalog's name holds no dot.
func databaseItem(name DatabaseName) string { return name.Catalog + "." + name.Database }

func databasePointers(name DatabaseName, before *hms.Database, dir, managed directory) []pointer {
	return []pointer{
		{kind: store.DatabaseUse, item: databaseItem(name), before: before.GetLocationUri(), after: dir},
		{kind: store.ManagedUse, item: databaseItem(name), before: before.GetManagedLocationUri(), after: managed},
	}
}

func findDatabase(r *store.Reader, name DatabaseName) (*hms.Database, error) {
	db, err := r.Database(name)
	if db == nil && err == nil {
		return nil, missingDatabase(name)
	}
	return db, err
}

func unlessBlank(text string, otherwise *string) *string {
	if strings.TrimSpace(text) == "" {
		return otherwise
	}
	return &text
}

// CreateDatabase creates a database and its directory.
func (c *Catalog) CreateDatabase(ctx context.Context, db *hms.Database, generation Generation) error {
	if db == nil {
		return lacks("the database")
	}
	name := NameDatabase(db.GetCatalogName(), db.Name)
	if err := cmp.Or(plainNames.in(generation).check("database", db.Name), wideNames.check("database", name.Database)); err != nil {
		return err
	}
	if db.GetType() == hms.DatabaseType_REMOTE {
		return Refused.Errorf("database %s is remote, and this server has no data connectors", name.Database)
	}
	db.CatalogName, db.Name, db.CreateTime, db.Privileges = &name.Catalog, name.Database, new(now()), nil
	db.OwnerType, db.Type = cmp.Or(db.OwnerType, new(hms.PrincipalType_USER)), new(hms.DatabaseType_NATIVE)
	if generation == Hive4 {
		db.OwnerName = unlessBlank(db.GetOwnerName(), unlessBlank(SessionOf(ctx).User, nil))
	}
	return c.run(ctx, func(op *operation) error { return op.createDatabase(*db) })
}

func (op *operation) createDatabase(db hms.Database) error {
	name := nameOf(&db)
	root, err := op.vacantDatabase(op.store.Latest(op.ctx), name)
	if err != nil {
		return err
	}
	dir, err := op.makeIfGiven(cmp.Or(db.GetLocationUri(), warehouse.Join(root, databaseDirectory(db.Name))))
	if err != nil {
		return err
	}
	managed, err := op.makeIfGiven(db.GetManagedLocationUri())
	if err != nil {
		return err
	}
	db.LocationUri, db.ManagedLocationUri = &dir.location, unlessBlank(managed.location, nil)
	pointers := databasePointers(name, &hms.Database{}, dir, managed)
	return op.commit(func(tx *store.Tx) error {
		if current, err := op.vacantDatabase(&tx.Reader, name); current != root {
			return cmp.Or(err, errAgain)
		}
		return inOrder(
			func() error { return op.awaitPointers(tx, pointers...) },
			func() error { return tx.PutDatabase(&db) },
			func() error { return savePointers(tx, 0, pointers...) },
			func() error { return op.recordObject(tx, "CREATE_DATABASE", name, nil, &db) },
		)
	})
}

// vacantDatabase checks that a database can be created, and returns where its catalog keeps databases.
func (c *Catalog) vacantDatabase(r *store.Reader, name DatabaseName) (root string, _ error) {
	if existing, err := r.Database(name); existing != nil || err != nil {
		return "", cmp.Or(err, AlreadyExists.Errorf("Database %s already exists", name.Database))
	}
	if name.Catalog == DefaultCatalog {
		return c.warehouse.Root, nil
	}
	catalog, err := findCatalog(r, name.Catalog)
	if err != nil {
		return "", err
	}
	return catalog.GetLocationUri(), nil
}

// GetDatabase returns a database.
func (c *Catalog) GetDatabase(ctx context.Context, name DatabaseName) (*hms.Database, error) {
	return findDatabase(c.store.Latest(ctx), name)
}

// DatabaseNames returns in order the names in a catalog that match the pattern in Database.
func (c *Catalog) DatabaseNames(ctx context.Context, pattern DatabaseName) ([]string, error) {
	return databaseNames(c.store.Latest(ctx), pattern)
}

func databaseNames(r *store.Reader, pattern DatabaseName) ([]string, error) {
	names, err := r.DatabaseNames(pattern.Catalog)
	if err = cmp.Or(err, wellFormed(pattern)); err != nil {
		return nil, err
	}
	return keepMatching(names, pattern.Database, func(name string) string { return name })
}

// Databases is DatabaseNames for whole objects.
func (c *Catalog) Databases(ctx context.Context, pattern DatabaseName) ([]*hms.Database, error) {
	databases, err := c.store.Latest(ctx).Databases(pattern.Catalog)
	if err != nil {
		return nil, err
	}
	return keepMatching(databases, pattern.Database, (*hms.Database).GetName)
}

// AlterDatabase replaces the parameters and owner, and the description and locations unless they are blank.
// It never renames, and no files move.
func (c *Catalog) AlterDatabase(ctx context.Context, name DatabaseName, change *hms.Database) error {
	if change == nil {
		return lacks("the new database")
	}
	return c.run(ctx, func(op *operation) error {
		dir, err := op.lookIfGiven(change.GetLocationUri())
		managed, managedErr := op.lookIfGiven(change.GetManagedLocationUri())
		if err = cmp.Or(err, managedErr); err != nil {
			return err
		}
		return op.commit(func(tx *store.Tx) error {
			before, err := findDatabase(&tx.Reader, name)
			if err != nil {
				return err
			}
			after := *before
			after.Parameters, after.Description = change.Parameters, unlessBlank(change.GetDescription(), before.Description)
			after.OwnerName, after.OwnerType = change.OwnerName, cmp.Or(change.OwnerType, before.OwnerType)
			after.LocationUri = unlessBlank(dir.location, before.LocationUri)
			after.ManagedLocationUri = unlessBlank(managed.location, before.ManagedLocationUri)
			pointers := databasePointers(name, before, dir.or(before.GetLocationUri()), managed.or(before.GetManagedLocationUri()))
			return inOrder(
				func() error { return op.awaitPointers(tx, pointers...) },
				func() error { return tx.PutDatabase(&after) },
				func() error { return savePointers(tx, 0, pointers...) },
				func() error { return op.recordObject(tx, "ALTER_DATABASE", name, before, &after) },
			)
		})
	})
}

// DropOptions says what goes with a dropped object.
type DropOptions struct {
	DeleteData bool
	// Purge passes by the trash.
	Purge bool
	// Cascade drops a database's tables and functions.
	Cascade bool
}

// DropDatabase drops a database. Of its own directory, only what holds no files is removed.
func (c *Catalog) DropDatabase(ctx context.Context, name DatabaseName, options DropOptions) error {
	if name == NameDatabase(DefaultCatalog, defaultDatabase) {
		return Refused.Errorf("the database default cannot be dropped")
	}
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		db, err := findDatabase(&tx.Reader, name)
		if err != nil {
			return err
		}
		return op.dropDatabase(tx, db, options)
	})
}

func (op *operation) dropDatabase(tx *store.Tx, db *hms.Database, options DropOptions) error {
	name := nameOf(db)
	tables, functions, err := contents(tx, name, options.Cascade)
	if err != nil {
		return err
	}
	indexes, tables, err := withIndexes(&tx.Reader, tables)
	if err != nil {
		return err
	}
	var deletions []deletion
	if options.DeleteData {
		if deletions, err = op.databaseData(tx, db, tables); err != nil {
			return err
		}
	}
	return inOrder(
		func() error { return op.deleteAfterCommit(tx, TableName{DatabaseName: name}, deletions, 0) },
		func() error { return op.dropTables(tx, indexes, tables) },
		func() error { return op.dropFunctions(tx, name, functions) },
		func() error { return tx.DeleteGrantsOn(0, databaseItem(name)) },
		func() error { return tx.DeleteDatabase(name) },
		func() error { return savePointers(tx, 0, databasePointers(name, db, directory{}, directory{})...) },
		func() error { return op.recordObject(tx, "DROP_DATABASE", name, db, nil) },
	)
}

// contents returns what a database holds, for a drop. Without cascade that must be nothing; Spark looks for the text.
func contents(tx *store.Tx, name DatabaseName, cascade bool) (tables []*store.Table, _ []*hms.Function, _ error) {
	keep := func(t *store.Table) {
		t.Sd, tables = &hms.StorageDescriptor{Location: t.Sd.Location}, append(tables, t) // The columns would take most of the memory.
	}
	if err := tx.EachTable(store.TableQuery{DatabaseName: name}, keep); err != nil {
		return nil, nil, err
	}
	functions, err := tx.Functions(name)
	if err == nil && !cascade && len(tables)+len(functions) > 0 {
		err = InvalidOperation.Errorf("Database %s is not empty. It holds %d tables and %d functions.", name.Database, len(tables), len(functions))
	}
	return tables, functions, err
}

func (op *operation) databaseData(tx *store.Tx, db *hms.Database, tables []*store.Table) ([]deletion, error) {
	deletions, err := op.tableData(tx, tables, false)
	if err != nil {
		return nil, err
	}
	leaving := exempt{Tables: setOf(tableIDs(tables)), Items: map[string]bool{databaseItem(nameOf(db)): true}}
	empty, err := op.emptyDirectories(tx, leaving, db.GetLocationUri(), db.GetManagedLocationUri())
	return append(deletions, empty...), err
}

// emptyDirectories returns the deletions for the directories of a database or catalog.
// No data is at stake, so one that cannot be reached is simply left.
func (op *operation) emptyDirectories(tx *store.Tx, leaving exempt, locations ...string) ([]deletion, error) {
	var places []place
	for _, location := range locations {
		if op.warehouse.For(location) != nil {
			places = append(places, placeOf(location))
		}
	}
	return op.permitted(tx, deleteEmpty, leaving, places)
}
