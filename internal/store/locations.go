package store

import (
	"database/sql"
	"maps"
	"slices"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/warehouse"
)

// UseKind says what points at a directory.
type UseKind string

// The kinds of use, each with the meaning of its Item.
const (
	CatalogUse   UseKind = "catalog"   // the catalog's name
	DatabaseUse  UseKind = "database"  // catalog.database
	ManagedUse   UseKind = "managed"   // catalog.database, for its directory of managed tables
	TableUse     UseKind = "table"     // none
	PathUse      UseKind = "path"      // none; the table's SerDe property "path"
	BaseUse      UseKind = "base"      // a hash of the base, which partitions lie inside
	PartitionUse UseKind = "partition" // the name of a partition that has no base
)

// Use records that an object points at a directory.
type Use struct {
	TableID int64 // 0 for catalogs and databases
	Kind    UseKind
	Item    string
	Dir     warehouse.Key
	// Owned says that the catalog may delete the directory.
	Owned bool

	// Location is given for writing. If a link makes it differ from Dir, it is read back as a second, Literal use.
	Location string
	Literal  bool
}

func dirStart(dir warehouse.Key) string {
	const indexed = 1024
	return string(dir[:min(len(dir), indexed)])
}

// AddUses records new uses.
func (tx *Tx) AddUses(uses ...Use) error {
	var rows []*locationRow
	for _, use := range uses {
		add := func(literal bool, dir warehouse.Key, owned bool) {
			rows = append(rows, &locationRow{use.TableID, string(use.Kind), use.Item, literal, []byte(dirStart(dir)), []byte(dir), owned})
		}
		add(false, use.Dir, use.Owned)
		if literal := warehouse.LiteralKeyOf(use.Location); literal != use.Dir {
			add(true, literal, false)
		}
	}
	return insert(tx, rows)
}

// DeleteUses removes the uses of one kind that have these items.
func (tx *Tx) DeleteUses(tableID int64, kind UseKind, items ...string) error {
	return execFor(tx, sqlf("DELETE FROM ms_locations WHERE table_id = ? AND kind = ?", tableID, string(kind)), "item", items)
}

func (r *Reader) appendUses(uses *[]Use, condition query) error {
	var use Use
	var dir sql.RawBytes
	q := sqlf("SELECT table_id, kind, item, literal, dir, owned FROM ms_locations WHERE "+condition.text, condition.args...)
	return r.scan(q, func() error {
		use.Dir = warehouse.Key(dir)
		*uses = append(*uses, use)
		return nil
	}, &use.TableID, (*string)(&use.Kind), &use.Item, &use.Literal, &dir, &use.Owned)
}

// Uses returns the uses of these kinds by these tables.
func (r *Reader) Uses(tableIDs []int64, kinds ...UseKind) (uses []Use, _ error) {
	err := forBatches(r, "table_id", tableIDs, func(in query) error { return r.appendUses(&uses, in.and(among("kind", kinds...))) })
	return uses, err
}

// UsesAround returns the uses at, inside and above dirs. It may return others too, and some twice.
func (r *Reader) UsesAround(dirs []warehouse.Key) (uses []Use, _ error) {
	var inside []filter.Range
	var above [][]byte
	listed := map[string]bool{}
	for _, dir := range dirs {
		inside = append(inside, filter.Range{Low: dirStart(dir), High: dirStart(dir) + "\xff"})
		for _, ancestor := range dir.Ancestors() {
			if start := dirStart(ancestor); !listed[start] {
				above, listed[start] = append(above, []byte(start)), true
			}
		}
	}
	if err := r.appendUses(&uses, within[[]byte]("dir_start", filter.Cover(inside))); err != nil {
		return nil, err
	}
	err := forBatches(r, "dir_start", above, func(in query) error { return r.appendUses(&uses, in) })
	return uses, err
}

// PartitionUsesAround is UsesAround for the partitions of one table that are covered by its bases.
// Those at their default path are left out unless withDefaults is set.
func (r *Reader) PartitionUsesAround(bases []Use, dirs []warehouse.Key, withDefaults bool) (uses []Use, _ error) {
	baseDirs := map[string]warehouse.Key{}
	for _, base := range bases {
		baseDirs[base.Item] = base.Dir
	}
	inside, above := subpathsAround(slices.Compact(slices.Sorted(maps.Values(baseDirs))), dirs)
	if len(inside) == 0 {
		return nil, nil
	}
	var row partitionRow
	var base string
	run := func(condition query) error {
		q := sqlf("SELECT name, subpath, (SELECT base FROM ms_descriptors WHERE id = descriptor_id) "+
			"FROM ms_partitions WHERE table_id = ? AND location IS NULL", bases[0].TableID)
		return r.scan(q.and(condition), func() error {
			if dir, found := baseDirs[baseItem(base)]; found {
				uses = append(uses, Use{TableID: bases[0].TableID, Kind: PartitionUse, Item: row.Name, Dir: dir.Child(row.path())})
			}
			return nil
		}, &row.Name, &row.Subpath, &base)
	}
	columns := []string{"subpath"}
	if withDefaults {
		columns = append(columns, "name")
	}
	for _, column := range columns {
		if err := run(within[string](column, inside)); err != nil {
			return nil, err
		}
		if err := forBatches(r, column, above, run); err != nil {
			return nil, err
		}
	}
	return uses, nil
}

// subpathsAround returns where dirs lie relative to the bases: ranges for all inside them, and the paths above them.
func subpathsAround(bases, dirs []warehouse.Key) (inside []filter.Range, above []string) {
	for _, base := range bases {
		for _, dir := range dirs {
			if !base.Holds(dir) || base == dir {
				continue
			}
			path := AsText(base.PathTo(dir))
			inside = append(inside, filter.Range{Low: path, High: path + "0"}) // "0" follows "/".
			for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
				above = append(above, path[:end])
			}
		}
	}
	return filter.Cover(inside), storable(above)
}
