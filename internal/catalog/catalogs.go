package catalog

import (
	"cmp"
	"context"
	"errors"

	"go.uber.org/zap"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

func catalogPointer(name, before string, after directory) pointer {
	return pointer{kind: store.CatalogUse, item: name, before: before, after: after}
}

func findCatalog(r *store.Reader, name string) (*hms.Catalog, error) {
	catalog, err := r.Catalog(name)
	if catalog == nil && err == nil {
		return nil, NotFound.Errorf("catalog %s does not exist", name)
	}
	return catalog, err
}

// createDefaults records no events, so that the log starts with the first change by a user.
func (c *Catalog) createDefaults(ctx context.Context) error {
	if catalog, err := c.store.Latest(ctx).Catalog(DefaultCatalog); catalog != nil || err != nil {
		return err
	}
	catalog := &hms.Catalog{Name: DefaultCatalog, Description: new("Default catalog, for Hive"), LocationUri: new(c.warehouse.Root)}
	err := c.addCatalog(ctx, catalog, "Default Hive database", func(*operation, *store.Tx, *hms.Database) error { return nil })
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Kind == AlreadyExists {
		return nil // Another server was first.
	}
	return err
}

// CheckNewCatalog refuses what CreateCatalog would, as far as that needs no file system. It folds the name and qualifies the location.
func (c *Catalog) CheckNewCatalog(ctx context.Context, catalog *hms.Catalog) (err error) {
	if catalog == nil {
		return lacks("the catalog")
	}
	if err := plainNames.check("catalog", catalog.Name); err != nil {
		return err
	}
	if catalog.Name = fold(catalog.Name); catalog.GetLocationUri() == "" {
		return InvalidObject.Errorf("catalog %s needs a location", catalog.Name)
	}
	if *catalog.LocationUri, err = c.qualify(*catalog.LocationUri); err != nil {
		return err
	}
	return vacantCatalog(c.store.Latest(ctx), catalog.Name)
}

func vacantCatalog(r *store.Reader, name string) error {
	if existing, err := r.Catalog(name); existing != nil || err != nil {
		return cmp.Or(err, AlreadyExists.Errorf("Catalog %s already exists", name))
	}
	return nil
}

// CreateCatalog creates a catalog with a database "default".
func (c *Catalog) CreateCatalog(ctx context.Context, catalog *hms.Catalog) error {
	if err := c.CheckNewCatalog(ctx, catalog); err != nil {
		return err
	}
	return c.addCatalog(ctx, catalog, "Default database for catalog "+catalog.Name, func(op *operation, tx *store.Tx, db *hms.Database) error {
		if err := op.recordObject(tx, "CREATE_CATALOG", DatabaseName{Catalog: catalog.Name}, nil, catalog); err != nil {
			return err
		}
		return op.recordObject(tx, "CREATE_DATABASE", nameOf(db), nil, db)
	})
}

func (c *Catalog) addCatalog(ctx context.Context, catalog *hms.Catalog, description string, record func(*operation, *store.Tx, *hms.Database) error) error {
	catalog.CreateTime = new(now())
	db := &hms.Database{
		Name: defaultDatabase, CatalogName: &catalog.Name, Description: &description, LocationUri: catalog.LocationUri,
		OwnerName: new("public"), OwnerType: new(hms.PrincipalType_ROLE), CreateTime: catalog.CreateTime, Type: new(hms.DatabaseType_NATIVE),
	}
	return c.run(ctx, func(op *operation) error {
		dir, err := op.makeDir(*catalog.LocationUri, false)
		// A first start, like any later one, does not depend on a remote store.
		if err != nil && catalog.Name == DefaultCatalog && !warehouse.IsLocal(dir.location) {
			c.log.Warn("the warehouse has no directory yet", zap.Error(err))
		} else if err != nil {
			return err
		}
		pointers := append(databasePointers(nameOf(db), &hms.Database{}, dir, directory{}), catalogPointer(catalog.Name, "", dir))
		return op.commit(func(tx *store.Tx) error {
			return inOrder(
				func() error { return vacantCatalog(&tx.Reader, catalog.Name) },
				func() error { return op.awaitPointers(tx, pointers...) },
				func() error { return tx.PutCatalog(catalog) },
				func() error { return tx.PutDatabase(db) },
				func() error { return savePointers(tx, 0, pointers...) },
				func() error { return record(op, tx, db) },
			)
		})
	})
}

// GetCatalog returns a catalog.
func (c *Catalog) GetCatalog(ctx context.Context, name string) (*hms.Catalog, error) {
	return findCatalog(c.store.Latest(ctx), fold(name))
}

// CatalogNames returns all names in order.
func (c *Catalog) CatalogNames(ctx context.Context) ([]string, error) {
	return c.store.Latest(ctx).CatalogNames()
}

// AlterCatalog changes the description, location and parameters, as far as they are given. No files move.
func (c *Catalog) AlterCatalog(ctx context.Context, name string, change *hms.Catalog) error {
	if change == nil {
		return lacks("the new catalog")
	}
	if name = fold(name); fold(change.Name) != name {
		return InvalidOperation.Errorf("catalog %s cannot be renamed", name)
	}
	return c.run(ctx, func(op *operation) error {
		dir, err := op.lookIfGiven(change.GetLocationUri())
		if err != nil {
			return err
		}
		return op.commit(func(tx *store.Tx) error {
			before, err := findCatalog(&tx.Reader, name)
			if err != nil {
				return err
			}
			after := *before
			after.Description, after.LocationUri = unlessBlank(change.GetDescription(), before.Description), unlessBlank(dir.location, before.LocationUri)
			if change.Parameters != nil {
				after.Parameters = change.Parameters
			}
			location := catalogPointer(name, before.GetLocationUri(), dir.or(before.GetLocationUri()))
			return inOrder(
				func() error { return op.awaitPointers(tx, location) },
				func() error { return tx.PutCatalog(&after) },
				func() error { return savePointers(tx, 0, location) },
				func() error { return op.recordObject(tx, "ALTER_CATALOG", DatabaseName{Catalog: name}, before, &after) },
			)
		})
	})
}

// DropCatalog drops a catalog that holds nothing but an empty database "default".
func (c *Catalog) DropCatalog(ctx context.Context, name string) error {
	if name = fold(name); name == DefaultCatalog {
		return Refused.Errorf("the catalog %s cannot be dropped", name)
	}
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		catalog, err := findCatalog(&tx.Reader, name)
		if err != nil {
			return err
		}
		db, err := soleDatabase(tx, name)
		if err != nil {
			return err
		}
		leaving := exempt{Items: map[string]bool{name: true, databaseItem(DatabaseName{Catalog: name, Database: defaultDatabase}): true}}
		deletions, err := op.emptyDirectories(tx, leaving, catalog.GetLocationUri())
		if err == nil && db != nil {
			err = op.dropDatabase(tx, db, DropOptions{})
		}
		if err != nil {
			return err
		}
		return inOrder(
			func() error { return op.deleteAfterCommit(tx, TableName{}, deletions, 0) },
			func() error { return tx.DeleteCatalog(name) },
			func() error { return tx.DeleteUses(0, store.CatalogUse, name) },
			func() error { return op.recordObject(tx, "DROP_CATALOG", DatabaseName{Catalog: name}, catalog, nil) },
		)
	})
}

// soleDatabase returns a catalog's database "default" if it has one, and fails if it has any other.
func soleDatabase(tx *store.Tx, catalog string) (sole *hms.Database, _ error) {
	databases, err := tx.Databases(catalog)
	for _, sole = range databases {
		if sole.Name != defaultDatabase {
			return nil, InvalidOperation.Errorf("catalog %s is not empty: it holds the database %s", catalog, sole.Name)
		}
	}
	return sole, err
}
