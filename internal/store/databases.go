package store

import "metastore/thrift/hms"

// DatabaseName is the full name of a database.
type DatabaseName struct{ Catalog, Database string }

// Database returns the named database.
func (r *Reader) Database(name DatabaseName) (*hms.Database, error) {
	q := sqlf("SELECT body FROM ms_databases WHERE catalog_name = ? AND name = ?", name.Catalog, name.Database)
	return first(objects[hms.Database](r, q.about(name)))
}

// Databases returns those of a catalog, ordered by name.
func (r *Reader) Databases(catalog string) ([]*hms.Database, error) {
	return objects[hms.Database](r, sqlf("SELECT body FROM ms_databases WHERE catalog_name = ? ORDER BY name", catalog))
}

// DatabaseNames returns the names in a catalog, in order.
func (r *Reader) DatabaseNames(catalog string) ([]string, error) {
	return values[string](r, sqlf("SELECT name FROM ms_databases WHERE catalog_name = ? ORDER BY name", catalog))
}

// PutDatabase adds or replaces a database.
func (tx *Tx) PutDatabase(db *hms.Database) error {
	body, err := encode(db)
	if err != nil {
		return err
	}
	return tx.put(&databaseRow{
		CatalogName: db.GetCatalogName(), Name: db.Name, Owner: AsText(db.GetOwnerName()),
		Location: db.GetLocationUri(), CreateTime: int64(db.GetCreateTime()), Stamp: newStamp(), Body: body,
	})
}

// DeleteDatabase removes a database that has no tables or functions.
func (tx *Tx) DeleteDatabase(name DatabaseName) error {
	return tx.exec(sqlf("DELETE FROM ms_databases WHERE catalog_name = ? AND name = ?", name.Catalog, name.Database))
}

// RenameDatabaseUses gives a database's directories its new item. They keep their ownership.
func (tx *Tx) RenameDatabaseUses(from, to string) error {
	return tx.exec(sqlf("UPDATE ms_locations SET item = ? WHERE table_id = 0 AND item = ?", to, from).and(among("kind", DatabaseUse, ManagedUse)))
}
