package cli

import (
	"context"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// useCatalog opens an existing catalog for one job. It creates nothing.
func useCatalog(ctx context.Context, schema store.Schema, settings config.Values, log *zap.Logger, job func(*catalog.Catalog) error) error {
	if err := schema.Check(); err != nil {
		return fmt.Errorf("cannot use %s: %w", schema.Database(), err)
	}
	files, err := warehouse.New(settings)
	if err != nil {
		return err
	}
	objects, err := store.Open(ctx, settings)
	if err != nil {
		return err
	}
	return errors.Join(job(catalog.Attach(objects, files, settings, log)), objects.Close(), files.Close())
}
