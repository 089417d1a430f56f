package store

import "metastore/thrift/hms"

func functionsOf(db DatabaseName) query {
	return sqlf("SELECT body FROM ms_functions WHERE catalog_name = ? AND database_name = ?", db.Catalog, db.Database)
}

// Function returns the named function.
func (r *Reader) Function(db DatabaseName, name string) (*hms.Function, error) {
	return first(objects[hms.Function](r, functionsOf(db).then("AND name = ?", name)))
}

// Functions returns those of a database, ordered by name.
func (r *Reader) Functions(db DatabaseName) ([]*hms.Function, error) {
	return objects[hms.Function](r, functionsOf(db).then("ORDER BY name"))
}

// AllFunctions returns those of a catalog, ordered by database and name.
func (r *Reader) AllFunctions(catalog string) ([]*hms.Function, error) {
	return objects[hms.Function](r, sqlf("SELECT body FROM ms_functions WHERE catalog_name = ? ORDER BY database_name, name", catalog))
}

// AddFunction adds a function.
func (tx *Tx) AddFunction(function *hms.Function) error {
	body, err := encode(function)
	if err != nil {
		return err
	}
	return add(tx, nil, &functionRow{function.GetCatName(), function.DbName, function.FunctionName, body})
}

// DeleteFunctions removes functions of a database.
func (tx *Tx) DeleteFunctions(db DatabaseName, names ...string) error {
	q := sqlf("DELETE FROM ms_functions WHERE catalog_name = ? AND database_name = ?", db.Catalog, db.Database)
	return execFor(tx, q, "name", names)
}
