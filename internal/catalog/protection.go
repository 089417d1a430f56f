package catalog

import (
	"cmp"
	"slices"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// place is a directory that is to be moved, deleted or moved to.
type place struct {
	Location string
	Dir      warehouse.Key

	// owned is for a partition inside a base, whose ownership is in its own row and not in the index.
	owned bool
	// atDefault marks a partition at its default path, where no other default path of that base can overlap it.
	atDefault bool
	// Purge marks one whose files are not to go to the trash.
	Purge bool `json:",omitempty"`
}

func placeOf(location string) place { return place{Location: location, Dir: warehouse.KeyOf(location)} }

// keys returns the keys under which others may have recorded the directory.
func (p place) keys() []warehouse.Key {
	return slices.Compact([]warehouse.Key{p.Dir, warehouse.LiteralKeyOf(p.Location)})
}

// pathTo returns the way from the place to the first of dirs that it holds.
func (p place) pathTo(dirs ...warehouse.Key) (relative string, inside bool) {
	for _, dir := range dirs {
		for _, key := range p.keys() {
			if key.Holds(dir) {
				return key.PathTo(dir), true
			}
		}
	}
	return "", false
}

// exempt names the objects that an operation is about. Their pointers protect nothing.
type exempt struct {
	Tables map[int64]bool
	Items  map[string]bool // of catalogs and databases

	// Parent is a table that stays. A directory inside it is not protected for that alone.
	Parent     int64
	Partitions map[string]bool // of Parent
}

func exemptTable(t *store.Table) exempt { return exempt{Tables: map[int64]bool{t.GetID(): true}} }

func exemptPartitions(t *store.Table, partitions []*store.Partition) exempt {
	return exempt{Parent: t.GetID(), Partitions: setOf(store.PartitionNames(partitions))}
}

func (e exempt) covers(use store.Use) bool {
	if use.TableID == 0 {
		return e.Items[use.Item]
	}
	return e.Tables[use.TableID] || use.TableID == e.Parent && use.Kind == store.PartitionUse && e.Partitions[use.Item]
}

// survey holds who points at, into or above some places.
type survey struct {
	warehouse *warehouse.Warehouse
	exempt    exempt
	others    []store.Use // ordered by directory
	owned     map[warehouse.Key]bool
}

func (c *Catalog) takeSurvey(r *store.Reader, exempt exempt, places []place) (*survey, error) {
	s := &survey{warehouse: c.warehouse, exempt: exempt, owned: map[warehouse.Key]bool{}}
	var dirs []warehouse.Key
	for _, p := range places {
		dirs = append(dirs, s.keys(p)...)
	}
	uses, err := r.UsesAround(dirs)
	if err != nil {
		return nil, err
	}
	bases := map[int64][]store.Use{}
	for _, use := range uses {
		s.owned[use.Dir] = s.owned[use.Dir] || use.Owned
		if use.Kind == store.BaseUse && !use.Literal && !exempt.covers(use) {
			bases[use.TableID] = append(bases[use.TableID], use)
		}
	}
	for table, bases := range bases {
		partitions, err := r.PartitionUsesAround(bases, dirs, table != exempt.Parent || !allAtDefault(places, bases))
		if err != nil {
			return nil, err
		}
		uses = append(uses, partitions...)
	}
	s.others = slices.DeleteFunc(uses, exempt.covers)
	slices.SortFunc(s.others, func(a, b store.Use) int { return cmp.Compare(a.Dir, b.Dir) })
	return s, nil
}

func allAtDefault(places []place, bases []store.Use) bool {
	return !slices.ContainsFunc(places, func(p place) bool { return !p.atDefault }) &&
		!slices.ContainsFunc(bases, func(base store.Use) bool { return base.Dir != bases[0].Dir })
}

// keys returns every key under which the place may be in the index.
func (s *survey) keys(p place) []warehouse.Key {
	return append(p.keys(), s.warehouse.Aliases(p.Dir)[1:]...)
}

// from returns the uses whose directory does not sort before dir.
func (s *survey) from(dir warehouse.Key) []store.Use {
	i, _ := slices.BinarySearchFunc(s.others, dir, func(use store.Use, dir warehouse.Key) int { return cmp.Compare(use.Dir, dir) })
	return s.others[i:]
}

// pointingInto returns an object that points at the place or inside it, if there is one.
func (s *survey) pointingInto(p place) *store.Use {
	for _, dir := range s.keys(p) {
		if uses := s.from(dir); len(uses) > 0 && dir.Holds(uses[0].Dir) {
			return &uses[0]
		}
	}
	return nil
}

// enclosing returns a table or partition whose files include those of the place, if there is one.
func (s *survey) enclosing(p place) *store.Use {
	for _, dir := range s.keys(p) {
		for _, ancestor := range dir.Ancestors() {
			for _, use := range s.from(ancestor) {
				if use.Dir != ancestor {
					break
				}
				if use.TableID != 0 && (use.TableID != s.exempt.Parent || use.Kind == store.PartitionUse) {
					return &use
				}
			}
		}
	}
	return nil
}

// levelsBelowParent counts the directories between a place and the nearest one of the parent table.
func (s *survey) levelsBelowParent(p place) int {
	ancestors := p.Dir.Ancestors()
	for i, ancestor := range slices.Backward(ancestors) {
		if uses := s.from(ancestor); len(uses) > 0 && uses[0].Dir == ancestor {
			if uses[0].TableID == s.exempt.Parent {
				return len(ancestors) - 1 - i
			}
			break
		}
	}
	return 0
}

// sharedWith says which other object has a part in the place, or returns "".
func (s *survey) sharedWith(p place) string {
	if use := s.pointingInto(p); use != nil {
		return "a " + owner(use) + " that stays points at it or into it"
	}
	if use := s.enclosing(p); use != nil {
		return "it lies inside the directory of a " + owner(use) + " that stays"
	}
	return ""
}

func owner(use *store.Use) string {
	switch use.Kind {
	case store.CatalogUse:
		return "catalog (" + use.Item + ")"
	case store.DatabaseUse, store.ManagedUse:
		return "database (" + use.Item + ")"
	case store.PartitionUse:
		return "partition (" + use.Item + ")"
	default:
		return "table"
	}
}

// guard decides whether the files of a place may be moved or deleted.
type guard struct {
	*survey
	root warehouse.Key
	own  []warehouse.Key // the files of the server's database and settings
}

func (c *Catalog) newGuard(r *store.Reader, exempt exempt, places []place) (g guard, err error) {
	g.root = warehouse.KeyOf(c.warehouse.Root)
	for _, file := range append(slices.Clone(c.settings.Files()), c.store.File()) {
		if file != "" {
			g.own = append(g.own, placeOf(file).keys()...)
		}
	}
	g.survey, err = c.takeSurvey(r, exempt, places)
	return g, err
}

// protects says why the place must be left alone, or returns "".
func (g guard) protects(p place) string {
	switch {
	case slices.ContainsFunc(g.warehouse.Aliases(g.root), p.Dir.Holds) || len(p.Dir.Ancestors()) == 0:
		return "it is or holds the root of a warehouse, bucket or file system"
	case slices.ContainsFunc(g.own, p.Dir.Holds):
		return "it holds the server's own database or settings"
	case warehouse.IsLocal(p.Location) && !g.owns(p):
		return "it is outside the warehouse and held files before the catalog named it"
	default:
		return g.sharedWith(p)
	}
}

func (g guard) owns(p place) bool {
	return p.owned || g.root.Holds(p.Dir) || slices.ContainsFunc(append(p.Dir.Ancestors(), p.Dir), func(dir warehouse.Key) bool { return g.owned[dir] })
}
