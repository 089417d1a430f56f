package catalog

import (
	"slices"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// lookout tells which partitions others have been at work on, from before a look at the directories until a commit.
type lookout struct {
	afterEvent int64
	claimed    []warehouse.Key
	catalog    *Catalog
}

func (run *tableRun) postLookout() (l lookout, _ error) {
	l.catalog = run.Catalog
	err := run.store.Read(run.ctx, func(r *store.Reader) (err error) {
		if l.afterEvent, err = r.LastEventID(); err == nil {
			l.claimed, err = run.unsettledDirs(r)
		}
		return err
	})
	return l, err
}

// disturbed returns a test of whether what was seen of a partition's directory may be out of date.
func (l lookout) disturbed(r *store.Reader, t *store.Table) (func(dir warehouse.Key, names ...string) bool, error) {
	changed, err := r.PartitionsChangedSince(t, l.afterEvent)
	if err != nil {
		return nil, err
	}
	claimed, err := l.catalog.unsettledDirs(r)
	return func(dir warehouse.Key, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return changed[name] }) || overlaps(l.claimed, dir) || overlaps(claimed, dir)
	}, err
}

// unsettledDirs returns the sorted directories of all claims. What a failed delete has left is no partition either.
func (c *Catalog) unsettledDirs(r *store.Reader) (dirs []warehouse.Key, _ error) {
	rows, err := r.AllClaims()
	err = forAll(rows, err, func(row store.Claim) error {
		cl, err := decodeClaim(row)
		dirs = append(dirs, cl.dirs()...)
		return err
	})
	return c.withAliases(dirs), err
}
