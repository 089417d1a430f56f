package catalog

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	"metastore/internal/store"
	"metastore/thrift/hms"
)

// statisticsOwners are a table, under the name "", or some of its partitions, while their column statistics change.
type statisticsOwners struct {
	table      *store.Table
	writes     Writes
	partitions []*store.Partition
	names      []string // in order
	byName     map[string]*statisticsOwner
}

// statisticsOwner keeps the statistics of one in step with its list of accurate columns, which all engines share.
type statisticsOwner struct {
	parameters parameters
	writeID    *int64
	engines    map[string]*store.Statistics
	changed    map[string]bool // by engine
}

// findOwners requires that they exist.
func findOwners(r *store.Reader, t *store.Table, names []string, writes Writes) (_ *statisticsOwners, err error) {
	o := &statisticsOwners{table: t, writes: writes, names: slices.Compact(slices.Sorted(slices.Values(names))), byName: map[string]*statisticsOwner{}}
	if slices.Equal(o.names, []string{""}) {
		o.byName[""] = o.newOwner(t.Parameters, t.WriteId)
	} else if o.partitions, err = findPartitions(r, t, o.names); err != nil {
		return nil, err
	}
	for _, p := range o.partitions {
		o.byName[p.Name] = o.newOwner(p.Parameters, p.WriteId)
	}
	all, err := r.Statistics(t, o.names)
	for _, s := range all {
		o.byName[s.Partition].engines[s.Engine] = s
	}
	return o, err
}

// hintOwners names the queries of a write of statistics.
func hintOwners(given []*hms.ColumnStatistics) store.Hint {
	return hintWithTable(statisticsTable(given[0]), func(r *store.Reader, t *store.Table) {
		names := make([]string, len(given))
		for i, statistics := range given {
			names[i], _ = ownerName(t, statistics.StatsDesc)
		}
		if _, _ = r.Statistics(t, names); !given[0].StatsDesc.IsTblLevel {
			_, _ = findPartitions(r, t, names)
		}
	})
}

func (o *statisticsOwners) newOwner(stored parameters, writeID *int64) *statisticsOwner {
	p := orEmpty(maps.Clone(stored))
	o.writes.hide(o.table, writeID, p) // Nothing may be merged into what another write has left.
	return &statisticsOwner{parameters: p, engines: map[string]*store.Statistics{}, changed: map[string]bool{}}
}

// save stores what has changed, and returns the table as it is then.
func (o *statisticsOwners) save(tx *store.Tx) (*store.Table, error) {
	var changed []*store.Statistics
	for _, name := range o.names {
		for engine := range o.byName[name].changed {
			changed = append(changed, o.byName[name].engines[engine])
		}
	}
	if err := tx.PutStatistics(o.table, changed); err != nil {
		return nil, err
	}
	if own := o.byName[""]; own != nil {
		if !o.stamp(own, o.table.Parameters, o.table.WriteId) {
			return o.table, nil
		}
		after := copyOf(o.table.Table)
		after.Parameters, after.WriteId = own.parameters, own.writeID
		return after, tx.UpdateTable(o.table, after)
	}
	altered := slices.DeleteFunc(o.partitions, func(p *store.Partition) bool { return !o.stamp(o.byName[p.Name], p.Parameters, p.WriteId) })
	if len(altered) == 0 {
		return o.table, nil
	}
	_, err := changeParameters(tx, o.table, altered, func(p *store.Partition) {
		p.Parameters, p.WriteId = o.byName[p.Name].parameters, o.byName[p.Name].writeID
	})
	return o.table, err
}

// stamp gives an owner its write id, and reports whether it differs from what is stored. Mostly, a repeated analysis leaves it as it is.
func (o *statisticsOwners) stamp(owner *statisticsOwner, stored parameters, writeID *int64) (altered bool) {
	owner.writeID = o.writes.stamp(o.table, writeID, writeID, owner.parameters)
	return !maps.Equal(owner.parameters, stored) || !reflect.DeepEqual(owner.writeID, writeID)
}

// measured returns the columns for which some engine has statistics.
func (o *statisticsOwner) measured() map[string]bool {
	names := map[string]bool{}
	for _, s := range o.engines {
		for _, column := range s.Columns {
			names[string(column.Name())] = true
		}
	}
	return names
}

// write returns the columns that it has written, as they are to be stored.
func (o *statisticsOwner) write(update *store.Statistics, merging Merging) (*store.Statistics, error) {
	columns := columnsByName(cmp.Or(o.engines[update.Engine], &store.Statistics{}).Columns)
	listed, measured := o.parameters.accurateColumns(), o.measured()
	var written []store.Column
	var fresh, stale []string
	for _, column := range update.Columns {
		name := string(column.Name())
		result, accurate, err := merging.apply(priorColumn{columns[name], listed[name], measured[name]}, column)
		if err != nil {
			return nil, err
		}
		if result != nil {
			columns[name], written = result, append(written, result)
		}
		if !accurate {
			stale = append(stale, name)
		} else if !listed[name] {
			fresh = append(fresh, name)
		}
	}
	if len(written) > 0 {
		o.put(update, sortedColumns(columns))
	}
	o.parameters.markAccurate(fresh)
	o.parameters.markInaccurate(stale)
	return withColumns(update, written), nil
}

// remove takes out the named columns, or else all, of one engine, or else all, and returns what it has removed.
// A column without statistics must not stay listed as accurate, or the next merge would take the table for empty.
func (o *statisticsOwner) remove(engine string, named map[string]bool) (removed []*store.Statistics) {
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(o.engines)) {
		s := o.engines[name]
		if taken := keepColumns(s, named, len(named) > 0); len(taken) > 0 && (engine == "" || engine == name) {
			removed, lost = append(removed, withColumns(s, taken)), append(lost, statisticsColumns(taken)...)
			o.put(s, keepColumns(s, named, len(named) == 0))
		}
	}
	measured := o.measured()
	o.parameters.markInaccurate(slices.DeleteFunc(lost, func(name string) bool { return measured[name] }))
	return removed
}

func (o *statisticsOwner) put(s *store.Statistics, columns []store.Column) {
	o.engines[s.Engine], o.changed[s.Engine] = withColumns(s, columns), true
}

func withColumns(s *store.Statistics, columns []store.Column) *store.Statistics {
	copied := *s
	copied.Columns = columns
	return &copied
}

func columnsByName(columns []store.Column) map[string]store.Column {
	byName := make(map[string]store.Column, len(columns))
	for _, column := range columns {
		byName[string(column.Name())] = column
	}
	return byName
}

func sortedColumns(byName map[string]store.Column) []store.Column {
	return slices.SortedFunc(maps.Values(byName), func(a, b store.Column) int { return bytes.Compare(a.Name(), b.Name()) })
}
