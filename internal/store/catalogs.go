package store

import "metastore/thrift/hms"

// Catalog returns the named catalog.
func (r *Reader) Catalog(name string) (*hms.Catalog, error) {
	return first(objects[hms.Catalog](r, sqlf("SELECT body FROM ms_catalogs WHERE name = ?", name)))
}

// CatalogNames returns all names in order.
func (r *Reader) CatalogNames() ([]string, error) {
	return values[string](r, sqlf("SELECT name FROM ms_catalogs ORDER BY name"))
}

// PutCatalog adds or replaces a catalog.
func (tx *Tx) PutCatalog(catalog *hms.Catalog) error {
	body, err := encode(catalog)
	if err != nil {
		return err
	}
	return tx.put(&catalogRow{catalog.Name, catalog.GetLocationUri(), body})
}

// DeleteCatalog removes a catalog that has no databases.
func (tx *Tx) DeleteCatalog(name string) error {
	return tx.exec(sqlf("DELETE FROM ms_catalogs WHERE name = ?", name))
}
