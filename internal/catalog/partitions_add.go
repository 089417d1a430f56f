package catalog

import (
	"cmp"
	"context"
	"slices"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// PartitionOptions steers the adding or altering of partitions.
type PartitionOptions struct {
	// IfNotExists makes an add pass over those that exist.
	IfNotExists bool
	// SharedColumns says that the partitions come without columns. They get Columns, or else the table's.
	SharedColumns bool
	Columns       []*hms.FieldSchema
	Counting      Counting
	Writes        Writes
}

// AddPartitions adds all of the partitions or none, and returns those that it added.
func (c *Catalog) AddPartitions(ctx context.Context, name TableName, partitions []*hms.Partition, options PartitionOptions) ([]*hms.Partition, error) {
	if len(partitions) == 0 {
		return []*hms.Partition{}, nil
	}
	return c.addPartitions(ctx, name, options, func(t *store.Table) ([]*hms.Partition, error) {
		if options.SharedColumns {
			setColumns(partitions, options.Columns, t)
		}
		return partitions, nil
	})
}

func setColumns(partitions []*hms.Partition, columns []*hms.FieldSchema, t *store.Table) {
	if len(columns) == 0 {
		columns = t.Sd.Cols
	}
	for _, p := range partitions {
		if p != nil && p.Sd != nil {
			p.Sd.Cols = columns
		}
	}
}

// AppendPartition adds a partition that is stored like its table, at its default location.
func (c *Catalog) AppendPartition(ctx context.Context, name TableName, ref PartitionRef, counting Counting) (*hms.Partition, error) {
	added, err := c.addPartitions(ctx, name, PartitionOptions{Counting: counting}, func(t *store.Table) ([]*hms.Partition, error) {
		if isView(t) {
			return nil, Refused.Errorf("a partition cannot be appended to the view %s", displayTable(name))
		}
		sd := *t.Sd
		sd.Location = nil
		values, err := ref.values(t)
		return []*hms.Partition{{Values: values, Sd: &sd}}, err
	})
	if err != nil {
		return nil, err
	}
	return added[0], nil
}

func (c *Catalog) addPartitions(ctx context.Context, name TableName, options PartitionOptions, describe func(*store.Table) ([]*hms.Partition, error)) ([]*hms.Partition, error) {
	var added []*store.Partition
	err := c.run(ctx, func(op *operation) error {
		var grants map[string][]*store.Grant
		t, err := op.prepareOn(name, func(r *store.Reader, t *store.Table) error {
			requested, err := describe(t)
			if err != nil {
				return err
			}
			if added, err = op.normalizePartitions(t, requested); err != nil {
				return err
			}
			if err := checkDistinct(added); err != nil {
				return err
			}
			if grants, err = embeddedInPartitions(requested, added); err != nil {
				return err
			}
			added, err = withoutExisting(r, t, added, options.IfNotExists)
			return err
		})
		if err != nil || len(added) == 0 {
			return err
		}
		return op.addAbsent(t, added, grants, options)
	})
	if err != nil {
		return nil, err
	}
	return plain(added), nil
}

func checkDistinct(partitions []*store.Partition) error {
	seen := make(map[string]bool, len(partitions))
	for _, p := range partitions {
		if seen[p.Name] {
			return Refused.Errorf("the request has the duplicate partition %s", p.Name)
		}
		seen[p.Name] = true
	}
	return nil
}

// withoutExisting returns the partitions that are absent. Unless tolerant, that must be all.
func withoutExisting(r *store.Reader, t *store.Table, partitions []*store.Partition, tolerant bool) ([]*store.Partition, error) {
	names, err := r.PartitionNames(t, store.PartitionQuery{Names: store.PartitionNames(partitions)})
	if len(names) > 0 && !tolerant {
		return nil, AlreadyExists.Errorf("Partition already exists: %s of %s", names[0], displayTable(t.Name()))
	}
	existing := setOf(names)
	return slices.DeleteFunc(slices.Clone(partitions), func(p *store.Partition) bool { return existing[p.Name] }), err
}

func (op *operation) addAbsent(prepared *store.Table, partitions []*store.Partition, grants map[string][]*store.Grant, options PartitionOptions) error {
	if err := op.makePartitionDirs(prepared, partitions, options.Counting); err != nil {
		return err
	}
	var statistics []*store.Statistics
	for _, p := range partitions {
		p.CreateTime = now()
		parameters(p.Parameters).defaultDDLTime()
		embedded, err := takeEmbedded(prepared, p.Name, &p.ColStats, p.Parameters)
		if err != nil {
			return err
		}
		statistics = append(statistics, embedded...)
	}
	return op.commit(func(tx *store.Tx) error {
		t, err := stillAs(&tx.Reader, prepared)
		if err != nil {
			return err
		}
		if absent, err := withoutExisting(&tx.Reader, t, partitions, options.IfNotExists); len(absent) < len(partitions) || err != nil {
			return cmp.Or(err, errAgain)
		}
		return inOrder(
			func() error { return op.awaitClaims(tx, locationsOf(partitions)...) },
			func() error { return op.storeNew(tx, t, partitions, grants) },
			func() error { return tx.PutStatistics(t, statistics) },
		)
	}, hintTable(prepared.Name()), hintClaims, hintNewPartitions(prepared, partitions))
}

// storeNew writes partitions that a table lacks, with their grants and their event.
func (op *operation) storeNew(tx *store.Tx, t *store.Table, partitions []*store.Partition, grants map[string][]*store.Grant) error {
	return inOrder(
		func() error { return tx.ReplacePartitions(t, nil, partitions) },
		func() error { return grantOnNewPartitions(tx, t, partitions, grants) },
		func() error { return op.record(tx, "ADD_PARTITION", t.Name(), partitionChange(t, nil, partitions)) },
	)
}

// makePartitionDirs gives new partitions their locations, directories and file statistics.
func (op *operation) makePartitionDirs(t *store.Table, partitions []*store.Partition, counting Counting) error {
	if isView(t) {
		return nil
	}
	counts := op.on(config.CountFiles) && !counting.Skip && !parameters(t.Parameters).isTrue(skipCounting)
	dirs := make([]directory, len(partitions))
	err := eachDirectory(len(partitions), cmp.Or(partitions[0].Location(), t.Location()), func(i int) (err error) {
		p := partitions[i]
		count := counts && !parameters(p.Parameters).hasFileStatistics()
		dirs[i], err = op.makeDir(cmp.Or(p.Location(), warehouse.Join(t.Location(), p.Name)), count)
		if count && dirs[i].contents != nil {
			parameters(p.Parameters).setFileStatistics(dirs[i], Counting{}) // Hive takes no word on accuracy from an add.
		}
		return err
	})
	if err != nil {
		return err
	}
	layout := newLayout(t)
	for i, p := range partitions {
		layout.place(p, dirs[i])
	}
	return nil
}
