package store

import (
	"maps"
	"slices"
)

// TablesThatMayDiscover returns, in no order, the tables that hold the text "discover.partitions" anywhere.
func (r *Reader) TablesThatMayDiscover() (names []TableName, _ error) {
	var name TableName
	q := sqlf("SELECT catalog_name, database_name, name FROM ms_tables WHERE may_discover = TRUE AND dropped = 0")
	err := r.scan(q, func() error { names = append(names, name); return nil }, &name.Catalog, &name.Database, &name.Table)
	return names, err
}

// PartitionOutline is the little of a partition that can be held for all of a large table.
type PartitionOutline struct {
	Name, Location string
	CreateTime     int32
}

// PartitionOutlines returns those of all partitions, ordered by name. It needs a snapshot.
func (r *Reader) PartitionOutlines(t *Table) (outlines []PartitionOutline, _ error) {
	var row partitionRow
	positions := map[int64][]int{} // by descriptor
	q := sqlf("SELECT name, descriptor_id, subpath, location, create_time FROM ms_partitions WHERE table_id = ? ORDER BY name", t.GetID())
	err := r.scan(q, func() error {
		positions[row.DescriptorID] = append(positions[row.DescriptorID], len(outlines))
		outlines = append(outlines, PartitionOutline{row.Name, row.path(), int32(row.CreateTime)})
		return nil
	}, &row.Name, &row.DescriptorID, &row.Subpath, &row.Location, &row.CreateTime)
	if err != nil {
		return nil, err
	}
	descriptors, err := r.descriptors(t, slices.Collect(maps.Keys(positions)))
	for id, d := range descriptors {
		for _, i := range positions[id] {
			outlines[i].Location = d.location(outlines[i].Location)
		}
	}
	return outlines, err
}

// PartitionsChangedSince returns the names of those that were added, altered, renamed or dropped after an event.
func (r *Reader) PartitionsChangedSince(t *Table, eventID int64) (map[string]bool, error) {
	changed := map[string]bool{}
	err := r.EachEvent(EventQuery{
		After: eventID, DatabaseName: t.Name().DatabaseName, Tables: []string{t.TableName},
		Types: []string{"ADD_PARTITION", "ALTER_PARTITION", "DROP_PARTITION"},
	}, func(event Event) (bool, error) {
		for _, p := range slices.Concat(partitionsIn(event.Change.PartitionsBefore), partitionsIn(event.Change.PartitionsAfter)) {
			changed[p.Name] = true
		}
		return true, nil
	})
	return changed, err
}
