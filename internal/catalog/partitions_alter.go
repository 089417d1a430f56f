package catalog

import (
	"context"
	"slices"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// AlterPartitions replaces all of the partitions or none. No files move.
func (c *Catalog) AlterPartitions(ctx context.Context, name TableName, requested []*hms.Partition, options PartitionOptions) error {
	return c.run(ctx, func(op *operation) error {
		var seen, after []*store.Partition
		t, err := op.prepareOn(name, func(r *store.Reader, t *store.Table) (err error) {
			if options.SharedColumns {
				setColumns(requested, options.Columns, t)
			}
			if after, err = op.normalizePartitions(t, requested); err != nil {
				return err
			}
			after = lastOfEach(after)
			seen, err = findPartitions(r, t, store.PartitionNames(after))
			return err
		})
		if err != nil || len(requested) == 0 {
			return err
		}
		layout := newLayout(t)
		if err := eachDirectory(len(after), after[0].Location(), func(i int) error { return op.prepareAlter(layout, seen[i], after[i], options.Counting) }); err != nil {
			return err
		}
		return op.commit(func(tx *store.Tx) error { return op.alterPartitions(tx, t, seen, after, options.Writes) },
			hintPartitions(name, store.PartitionNames(after)))
	})
}

// lastOfEach gives a request that names a partition twice the result of applying it in order.
func lastOfEach(partitions []*store.Partition) []*store.Partition {
	last := make(map[string]*store.Partition, len(partitions))
	for _, p := range partitions {
		last[p.Name] = p
	}
	return slices.DeleteFunc(partitions, func(p *store.Partition) bool { return last[p.Name] != p })
}

// prepareAlter gives an altered partition its times, its place and its file statistics.
func (op *operation) prepareAlter(layout *layout, before, after *store.Partition, counting Counting) error {
	touch(after)
	if isView(layout.table) {
		return nil
	}
	if after.Location() == "" {
		return lacks("the location of partition " + after.Name)
	}
	count, moved := op.needsCount(before.Parameters, after.Parameters, counting), after.Location() != before.Location()
	var dir directory
	if count || moved {
		dir = op.look(after.Location(), count)
	}
	if moved {
		layout.place(after, dir)
	} else {
		layout.keep(after, before)
	}
	if count {
		parameters(after.Parameters).setFileStatistics(dir, counting)
	} else if !counting.Skip && (counting.ByTask || counting.ByUser) {
		parameters(after.Parameters).setBasicAccuracy(counting.ByTask)
	}
	return nil
}

// touch gives an altered partition a time unless it brings one. Statistics change by calls of their own.
func touch(p *store.Partition) {
	if given := parameters(p.Parameters); given[ddlTime] == "0" || !given.has(ddlTime) {
		given.setDDLTime()
	}
	p.ColStats = nil
}

// needsCount is false for an alter that repeats the stored file statistics.
func (op *operation) needsCount(stored, given parameters, counting Counting) bool {
	repeats := stored.hasFileStatistics() && stored[fileCount] == given[fileCount] && stored[totalSize] == given[totalSize]
	return op.on(config.CountFiles) && !counting.Skip && !repeats
}

func (op *operation) alterPartitions(tx *store.Tx, prepared *store.Table, seen, after []*store.Partition, writes Writes) error {
	t, err := stillAs(&tx.Reader, prepared)
	if err != nil {
		return err
	}
	before, err := findPartitions(&tx.Reader, t, store.PartitionNames(after))
	if err != nil {
		return err
	}
	var named []string
	for i, p := range before {
		if p.Location() != seen[i].Location() {
			return errAgain
		}
		if p.Location() != after[i].Location() {
			named = append(named, after[i].Location())
		}
		after[i].WriteId = writes.stamp(t, p.WriteId, after[i].WriteId, after[i].Parameters)
	}
	record := func() error { return op.record(tx, "ALTER_PARTITION", t.Name(), partitionChange(t, before, after)) }
	return inOrder(
		func() error { return op.awaitClaims(tx, named...) },
		func() error { return dropChangedStatistics(tx, t, before, after) },
		func() error { return tx.ReplaceAndRecord(t, before, after, record) },
	)
}

// RenamePartition gives a partition new values. In a managed table, its directory moves to their default path.
func (c *Catalog) RenamePartition(ctx context.Context, name TableName, values []string, requested *hms.Partition) error {
	if len(values) == 0 { // Hive's alter_partition is a rename without old values.
		return c.AlterPartitions(ctx, name, []*hms.Partition{requested}, PartitionOptions{})
	}
	return c.run(ctx, func(op *operation) error {
		seen, err := c.GetPartition(ctx, name, PartitionRef{Values: values})
		if err != nil {
			return err
		}
		var files directory
		if seen.Sd != nil {
			files = op.look(seen.Sd.GetLocation(), true)
		}
		return op.moveAndCommit(func(r *store.Reader) (plan, error) { return op.planPartitionRename(r, name, values, requested, files) })
	})
}

func (op *operation) planPartitionRename(r *store.Reader, name TableName, values []string, requested *hms.Partition, files directory) (plan, error) {
	t, err := findTable(r, name)
	if err != nil {
		return plan{}, err
	}
	after, err := op.normalizePartitions(t, []*hms.Partition{requested})
	if err != nil {
		return plan{}, err
	}
	old, err := findPartition(r, t, PartitionRef{Values: values})
	if err != nil {
		return plan{}, err
	}
	if _, err := withoutExisting(r, t, after, false); err != nil {
		return plan{}, err
	}
	before, renamed := []*store.Partition{old}, after[0]
	if touch(renamed); !isView(t) && !isExternal(t) && op.needsCount(old.Parameters, renamed.Parameters, Counting{}) {
		parameters(renamed.Parameters).setFileStatistics(files, Counting{})
	}
	move := placeRenamed(t, old, renamed)
	return plan{move, func(tx *store.Tx) error {
		return inOrder(
			func() error { return tx.RenameStatistics(t, old.Name, renamed.Name) },
			func() error { return tx.RenameGrants(t, old.Name, renamed.Name) },
			func() error { return dropChangedStatistics(tx, t, before, after) },
			func() error { return tx.ReplacePartitions(t, before, after) },
			func() error { return op.record(tx, "ALTER_PARTITION", name, partitionChange(t, before, after)) },
		)
	}}, nil
}

// placeRenamed gives a renamed partition its location, and returns the move to there, if any.
func placeRenamed(t *store.Table, before, after *store.Partition) *movement {
	if before.Location() == "" || after.Sd == nil {
		return nil
	}
	to := warehouse.Join(t.Location(), after.Name)
	if !followsName(t) || sameDir(before.Location(), to) {
		after.Sd.Location = before.Sd.Location
		newLayout(t).keep(after, before)
		return nil
	}
	newLayout(t).place(after, directory{location: to, owned: true})
	old := []*store.Partition{before}
	return newMovement(t, t, partitionPlaces(t, old)[0], to, exemptPartitions(t, old), exempt{Parent: t.GetID()})
}
