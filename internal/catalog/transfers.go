package catalog

import (
	"context"
	"errors"
	"slices"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// A transfer gives databases or tables another catalog or database. It happens whole or not at all, and no files move.

// errRehearsed rolls back a dry run that has succeeded.
var errRehearsed = errors.New("the dry run is over")

func (c *Catalog) transfer(ctx context.Context, dryRun bool, change func(*operation, *store.Tx) error) error {
	err := c.write(ctx, func(op *operation, tx *store.Tx) error {
		if err := change(op, tx); err != nil || !dryRun {
			return err
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

// TransferTable puts a table into another database, which may be in another catalog.
func (c *Catalog) TransferTable(ctx context.Context, name TableName, to DatabaseName, dryRun bool) error {
	return c.transfer(ctx, dryRun, func(op *operation, tx *store.Tx) error {
		t, err := findTable(&tx.Reader, name)
		if err != nil {
			return err
		}
		if _, err := vacantName(&tx.Reader, NameTable(to, name.Table)); err != nil {
			return err
		}
		if err := checkUnlocked(tx, name.DatabaseName, name.Table); err != nil {
			return err
		}
		return op.transferTables(tx, []*store.Table{t}, to.Catalog, func(string) string { return to.Database })
	})
}

// TransferDatabase puts a database, with all that it holds, into another catalog.
func (c *Catalog) TransferDatabase(ctx context.Context, name DatabaseName, toCatalog string, dryRun bool) error {
	return c.transfer(ctx, dryRun, func(op *operation, tx *store.Tx) error {
		db, err := findDatabase(&tx.Reader, name)
		if err != nil {
			return err
		}
		return op.transferDatabases(tx, []*hms.Database{db}, fold(toCatalog))
	})
}

// MergeCatalog transfers all databases of a catalog. An empty "default" stays, as every catalog starts with one.
func (c *Catalog) MergeCatalog(ctx context.Context, from, to string, dryRun bool) error {
	if from, to = fold(from), fold(to); from == to {
		return InvalidOperation.Errorf("catalog %s cannot be merged into itself", from)
	}
	return c.transfer(ctx, dryRun, func(op *operation, tx *store.Tx) error {
		if _, err := findCatalog(&tx.Reader, from); err != nil {
			return err
		}
		tables, functions, err := contents(tx, NameDatabase(from, defaultDatabase), true)
		if err != nil {
			return err
		}
		databases, err := tx.Databases(from)
		if err != nil {
			return err
		}
		stays := func(db *hms.Database) bool { return db.Name == defaultDatabase && len(tables)+len(functions) == 0 }
		return op.transferDatabases(tx, slices.DeleteFunc(databases, stays), to)
	})
}

func (op *operation) transferDatabases(tx *store.Tx, databases []*hms.Database, catalog string) error {
	if _, err := findCatalog(&tx.Reader, catalog); err != nil {
		return err
	}
	var ids []int64
	for _, db := range databases {
		err := inOrder(
			func() error { return checkMayLeave(tx, nameOf(db), catalog) },
			func() error { return op.transferDatabase(tx, db, catalog) },
			func() error { return op.transferFunctions(tx, nameOf(db), catalog) },
			func() error {
				return tx.EachTable(store.TableQuery{DatabaseName: nameOf(db)}, func(t *store.Table) { ids = append(ids, t.GetID()) })
			},
		)
		if err != nil {
			return err
		}
	}
	tables, err := tx.TablesByID(ids...)
	if err != nil {
		return err
	}
	return op.transferTables(tx, tables, catalog, func(database string) string { return database })
}

func checkMayLeave(tx *store.Tx, name DatabaseName, catalog string) error {
	if name == NameDatabase(DefaultCatalog, defaultDatabase) {
		return Refused.Errorf("the database default cannot leave the catalog %s; move its tables instead", DefaultCatalog)
	}
	existing, err := tx.Database(NameDatabase(catalog, name.Database))
	if err != nil {
		return err
	}
	if existing != nil {
		return AlreadyExists.Errorf("catalog %s already has a database %s", catalog, name.Database)
	}
	return checkUnlocked(tx, name, "")
}

// checkUnlocked spares the holder of a lock on a table, or on any in the database, from finding it gone.
// Most clients name no catalog in a lock, so that is not compared.
func checkUnlocked(tx *store.Tx, db DatabaseName, table string) error {
	locks, err := tx.LiveLocks(db.Database)
	for _, l := range locks {
		if table == "" || l.Table == "" || l.Table == table {
			return InvalidOperation.Errorf("lock %d is held in the database %s; try again when it is released", l.ID, db.Database)
		}
	}
	return err
}

// transferDatabase records an alter. From a create and a drop, a reader of events that knows no catalogs would drop its copy.
func (op *operation) transferDatabase(tx *store.Tx, before *hms.Database, catalog string) error {
	after := *before
	after.CatalogName = &catalog
	from, to := databaseItem(nameOf(before)), databaseItem(nameOf(&after))
	grants, err := tx.GrantsOn(0, from)
	if err != nil {
		return err
	}
	for _, g := range grants {
		g.Item, g.HiveObject.CatName = to, &catalog
	}
	return inOrder(
		func() error { return tx.DeleteDatabase(nameOf(before)) },
		func() error { return tx.PutDatabase(&after) },
		func() error { return tx.RenameDatabaseUses(from, to) },
		func() error { return tx.DeleteGrants(grants) },
		func() error { return tx.AddGrants(grants) },
		func() error { return op.recordObject(tx, "ALTER_DATABASE", nameOf(&after), before, &after) },
	)
}

func (op *operation) transferFunctions(tx *store.Tx, from DatabaseName, catalog string) error {
	functions, err := tx.Functions(from)
	if err == nil {
		err = op.dropFunctions(tx, from, functions)
	}
	for i := 0; i < len(functions) && err == nil; i++ {
		functions[i].CatName = &catalog
		err = op.addFunction(tx, NameDatabase(catalog, from.Database), functions[i])
	}
	return err
}
