package cli

import (
	"errors"

	"metastore/internal/catalog"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

func (t *schematool) withCatalog(change func(*catalog.Catalog) error) error {
	err := useCatalog(t.ctx, t.schema, t.settings, newLogger(t.errOut, t.verbose, t.settings), change)
	if err == nil && t.dryRun {
		t.say("This was a dry run: nothing has changed")
	}
	return err
}

func requestedCatalog(name string, given arguments) *hms.Catalog {
	requested := &hms.Catalog{Name: name, LocationUri: new(given.value("catalogLocation"))}
	if given.has("catalogDescription") {
		requested.Description = new(given.value("catalogDescription"))
	}
	return requested
}

func (t *schematool) createCatalog(name string, given arguments) error {
	t.say("Create catalog %s at location %s", name, warehouse.Redact(given.value("catalogLocation")))
	return t.withCatalog(func(c *catalog.Catalog) error {
		create := c.CreateCatalog
		if t.dryRun {
			create = c.CheckNewCatalog
		}
		err := create(t.ctx, requestedCatalog(name, given))
		if refusal, ok := errors.AsType[*catalog.Error](err); ok && refusal.Kind == catalog.AlreadyExists && given.has("ifNotExists") {
			t.say("%s", refusal)
			return nil
		}
		return err
	})
}

func (t *schematool) alterCatalog(name string, given arguments) error {
	if given.value("catalogLocation") == "" && given.value("catalogDescription") == "" {
		return errors.New("-alterCatalog needs -catalogLocation or -catalogDescription")
	}
	t.say("Updating catalog %s", name)
	return t.withCatalog(func(c *catalog.Catalog) error {
		if t.dryRun {
			_, err := c.GetCatalog(t.ctx, name)
			return err
		}
		return c.AlterCatalog(t.ctx, name, requestedCatalog(name, given))
	})
}

func (t *schematool) mergeCatalog(name string, given arguments) error {
	to := given.value("toCatalog")
	t.say("Merging databases from %s to %s", name, to)
	return t.withCatalog(func(c *catalog.Catalog) error { return c.MergeCatalog(t.ctx, name, to, t.dryRun) })
}

func (t *schematool) moveDatabase(name string, given arguments) error {
	from, to := catalog.NameDatabase(given.value("fromCatalog"), name), given.value("toCatalog")
	t.say("Moving database %s from catalog %s to catalog %s", from.Database, from.Catalog, to)
	return t.withCatalog(func(c *catalog.Catalog) error { return c.TransferDatabase(t.ctx, from, to, t.dryRun) })
}

func (t *schematool) moveTable(name string, given arguments) error {
	from := catalog.NameDatabase(given.value("fromCatalog"), given.value("fromDatabase"))
	to := catalog.NameDatabase(given.value("toCatalog"), given.value("toDatabase"))
	t.say("Moving table %s from %s.%s to %s.%s", name, from.Catalog, from.Database, to.Catalog, to.Database)
	return t.withCatalog(func(c *catalog.Catalog) error {
		return c.TransferTable(t.ctx, catalog.NameTable(from, name), to, t.dryRun)
	})
}
