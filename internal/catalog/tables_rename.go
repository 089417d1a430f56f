package catalog

import (
	"cmp"
	"path"
	"strings"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// planRename checks a new name, and returns the move that goes with it, if any.
func (a *alteration) planRename(r *store.Reader, before, after *store.Table) (*movement, error) {
	if after.Name() == a.name {
		return nil, nil
	}
	newDB, err := a.checkNewName(r, after.Name())
	if err != nil {
		return nil, err
	}
	oldDB, err := findDatabase(r, a.name.DatabaseName)
	if err != nil {
		return nil, err
	}
	if after.Location() == "" {
		after.Sd.Location = before.Sd.Location
	}
	from, to := before.Location(), defaultLocation(newDB, after)
	// A table that was at its default path before its database was pointed elsewhere stays, as in Hive,
	// unless Spark says by its property "path" that it will look for the files at the new one.
	expected := path.Base(from) == tableDirectory(before.TableName) && sameDir(a.serdePath(after), to)
	atDefault := atManagedDefault(oldDB, before) || expected
	if !followsName(before) || !followsName(after) || !atDefault || !sameDir(from, after.Location()) || sameDir(from, to) {
		return nil, nil
	}
	return newMovement(before, after, placeOf(from), to, exemptTable(before), exemptTable(before)), nil
}

// followsName reports whether a table at its default location moves when it is renamed.
func followsName(t *store.Table) bool { return !isView(t) && !isExternal(t) && !isIceberg(t) }

// onlyRenamed reports a managed table that changes its name and not its location. Hive does not count its files again.
func onlyRenamed(before, after *store.Table) bool {
	return before.Name() != after.Name() && !isExternal(before) && sameDir(before.Location(), after.Location())
}

// sameDir asks whether two locations name one path. A link to a directory is another path, and moves by itself.
func sameDir(a, b string) bool { return warehouse.LiteralKeyOf(a) == warehouse.LiteralKeyOf(b) }

// checkNewName returns the database of the new name. Iceberg looks for "new table ... already exists".
func (a *alteration) checkNewName(r *store.Reader, name TableName) (*hms.Database, error) {
	if name.Catalog != a.name.Catalog {
		return nil, InvalidOperation.Errorf("a table cannot move from catalog %s to %s", a.name.Catalog, name.Catalog)
	}
	if name.Table != a.name.Table {
		if err := slashNames.in(a.Generation).check("table", name.Table); err != nil {
			return nil, err
		}
	}
	return vacantName(r, name)
}

func vacantName(r *store.Reader, name TableName) (*hms.Database, error) {
	r.Ahead(hintVacancy(name))
	if existing, err := r.EncodedTable(name); existing != nil || err != nil {
		return nil, cmp.Or(err, AlreadyExists.Errorf("new table %s.%s already exists", name.Database, name.Table))
	}
	return findDatabase(r, name.DatabaseName)
}

// followMove rewrites the locations of the partitions that have moved with their table.
func followMove(tx *store.Tx, t *store.Table, move *movement) error {
	if move == nil || len(t.PartitionKeys) == 0 {
		return nil
	}
	from := placeOf(move.From.Location)
	moved := func(location string) (string, warehouse.Key) {
		if relative, inside := from.pathTo(placeOf(location).keys()...); inside {
			location = strings.TrimSuffix(warehouse.Join(move.To.Location, relative), "/")
		}
		return location, warehouse.KeyOf(location)
	}
	if err := tx.MoveBases(t, moved); err != nil {
		return err
	}
	before, err := partitionsWithoutBase(&tx.Reader, t, from)
	if err != nil {
		return err
	}
	after, layout := make([]*store.Partition, len(before)), newLayout(t)
	for i, p := range before {
		location, _ := moved(p.Location())
		after[i] = copyOfPartition(p.Partition, p.Name)
		layout.place(after[i], directory{location: location, owned: p.Owned})
	}
	return tx.ReplacePartitions(t, before, after)
}

// partitionsWithoutBase returns the partitions that have an absolute location inside a directory.
func partitionsWithoutBase(r *store.Reader, t *store.Table, dir place) ([]*store.Partition, error) {
	uses, err := r.Uses([]int64{t.GetID()}, store.PartitionUse)
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, use := range uses {
		if _, inside := dir.pathTo(use.Dir); inside {
			names = append(names, use.Item)
		}
	}
	return r.Partitions(t, store.PartitionQuery{Names: names})
}
