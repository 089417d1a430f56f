package catalog

import (
	"path"
	"strings"
	"sync"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// layout decides how the locations of a table's partitions are stored.
type layout struct {
	table *store.Table
	mutex sync.Mutex
	keys  map[string]warehouse.Key // of bases, and of the directories that hold partitions
}

func newLayout(t *store.Table) *layout { return &layout{table: t, keys: map[string]warehouse.Key{}} }

func (l *layout) keyOf(dir string) warehouse.Key {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	key, known := l.keys[dir]
	if !known {
		key = warehouse.KeyOf(dir)
		l.keys[dir] = key
	}
	return key
}

// keyInBase returns the key of a location that subpath accepts. It resolves the parent once for all that share it.
func (l *layout) keyInBase(location string) warehouse.Key {
	parent, name := path.Split(location)
	return l.keyOf(parent).Follow(name)
}

// subpath returns the way from base to location, if location is spelled as base and a clean path.
func subpath(base, location string) (string, bool) {
	rest, inside := strings.CutPrefix(location, warehouse.Join(base, ""))
	return rest, inside && rest != "" && len(rest) <= store.MaxPartitionName && path.Clean("/"+rest) == "/"+rest
}

// place points a partition at a directory. Inside the table's, the location is relative and follows a rename.
func (l *layout) place(p *store.Partition, dir directory) {
	p.Sd.Location, p.Owned, p.Base = &dir.location, dir.owned, ""
	if rest, inside := subpath(l.table.Location(), dir.location); inside {
		p.Base, p.Dir = l.table.Location(), l.keyOf(l.table.Location())
		// A link that leads out of the table's directory must be recorded by its target.
		if l.keyInBase(dir.location) == p.Dir.Child(rest) {
			return
		}
	}
	p.Base, p.Dir = "", warehouse.KeyOf(dir.location)
}

// keep stores after as before is stored. They have the same location.
func (l *layout) keep(after, before *store.Partition) {
	if after.Base, after.Owned = before.Base, before.Owned; after.Base != "" {
		after.Dir = l.keyOf(after.Base)
	} else if after.Location() != "" {
		after.Dir = warehouse.KeyOf(after.Location())
	}
}

func (l *layout) placeOf(partition *store.Partition) place {
	if partition.Base == "" {
		return placeOf(partition.Location())
	}
	base := l.keyOf(partition.Base)
	rest, _ := subpath(partition.Base, partition.Location())
	p := place{Location: partition.Location(), Dir: l.keyInBase(partition.Location())}
	if p.Dir == base.Child(rest) { // The partition's own mark counts only while no link leads elsewhere.
		p.owned, p.atDefault = partition.Owned, rest == partition.Name
	}
	return p
}

// partitionPlaces describes the directories of partitions.
func partitionPlaces(t *store.Table, partitions []*store.Partition) (places []place) {
	layout := newLayout(t)
	for _, partition := range partitions {
		if partition.Location() != "" {
			places = append(places, layout.placeOf(partition))
		}
	}
	return places
}
