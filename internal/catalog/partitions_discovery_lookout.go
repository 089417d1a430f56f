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
}

func (run *tableRun) postLookout() (l lookout, _ error) {
	err := run.store.Read(run.ctx, func(r *store.Reader) (err error) {
		if l.afterEvent, err = r.LastEventID(); err == nil {
			l.claimed, err = unsettledDirs(r)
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
	claimed, err := unsettledDirs(r)
	return func(dir warehouse.Key, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return changed[name] }) || overlaps(l.claimed, dir) || overlaps(claimed, dir)
	}, err
}

// unsettledDirs returns the sorted directories of all claims. A failed delete holds up no call, but
// what it has left is no partition.
func unsettledDirs(r *store.Reader) ([]warehouse.Key, error) {
	rows, err := r.AllClaims()
	if err != nil {
		return nil, err
	}
	return dirsOf(rows...)
}
