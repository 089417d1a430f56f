package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"metastore/internal/store"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// normalizeStatistics checks the statistics of a request against their table, and returns their stored form.
func normalizeStatistics(t *store.Table, partition, engine string, columns []*hms.ColumnStatisticsObj) (_ *store.Statistics, err error) {
	if engine = engineName(engine); len(engine) > maxNameLength {
		return nil, Refused.Errorf("the engine's name is longer than %d bytes", maxNameLength)
	}
	known := setOf(store.ColumnNames(t.Sd.Cols))
	s := &store.Statistics{Partition: partition, Engine: engine, LastAnalyzed: int64(now()), Columns: make([]store.Column, len(columns))}
	for i, column := range columns {
		if column.ColName = strings.ToLower(column.ColName); !known[column.ColName] {
			return nil, Refused.Errorf("Column %.300s doesn't exist in table %s", column.ColName, displayTable(t.Name()))
		}
		if column.StatsData.CountSetFieldsColumnStatisticsData() != 1 {
			return nil, Refused.Errorf("the statistics of column %s must be of exactly one kind", column.ColName)
		}
		if s.Columns[i], err = store.EncodeColumn(column); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// takeEmbedded removes the statistics from a new table or partition, and returns them for storing beside it.
func takeEmbedded(t *store.Table, partition string, embedded **hms.ColumnStatistics, owner parameters) ([]*store.Statistics, error) {
	given := *embedded
	if *embedded = nil; given == nil || len(given.StatsObj) == 0 {
		return nil, nil
	}
	s, err := normalizeStatistics(t, partition, given.GetEngine(), given.StatsObj)
	if err != nil {
		return nil, err
	}
	s.Columns = sortedColumns(columnsByName(s.Columns))
	owner.markAccurate(statisticsColumns(s.Columns))
	return []*store.Statistics{s}, nil
}

// StatisticsOptions steers the writing of column statistics.
type StatisticsOptions struct {
	// Engine is for statistics that name none.
	Engine  string
	Merging Merging
	Writes  Writes
}

// WriteStatistics replaces or merges the statistics of the named columns, and records which are accurate.
// All must be of one table, and all of its own or all of its partitions.
func (c *Catalog) WriteStatistics(ctx context.Context, given []*hms.ColumnStatistics, options StatisticsOptions) error {
	if len(given) == 0 {
		return nil
	}
	if slices.Contains(given, nil) {
		return lacks("the statistics")
	}
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		t, err := findTableToChange(tx, statisticsTable(given[0]), !given[0].StatsDesc.IsTblLevel && options.Merging == Replace)
		if err != nil {
			return err
		}
		updates := make([]*store.Statistics, len(given))
		for i, statistics := range given {
			if statisticsTable(statistics) != t.Name() || statistics.StatsDesc.IsTblLevel != given[0].StatsDesc.IsTblLevel {
				return Refused.Errorf("one call takes the statistics of one table, or of its partitions")
			}
			if updates[i], err = normalizeUpdate(t, statistics, options.Engine); err != nil {
				return err
			}
		}
		return op.writeStatistics(tx, t, updates, options)
	}, hintOwners(given))
}

// findTableToChange is findTable, but where the statistics of partitions are replaced or deleted, Hive calls a missing table invalid.
func findTableToChange(tx *store.Tx, name TableName, ofPartitions bool) (*store.Table, error) {
	t, err := findTable(&tx.Reader, name)
	if missing, ok := errors.AsType[*Error](err); ok && missing.Kind == NotFound && ofPartitions {
		return nil, &Error{InvalidObject, missing.Message}
	}
	return t, err
}

func statisticsTable(statistics *hms.ColumnStatistics) TableName {
	desc := statistics.StatsDesc
	return NameTable(NameDatabase(desc.GetCatName(), desc.DbName), desc.TableName)
}

// ownerName returns the stored name of a partition, or "" for the table.
func ownerName(t *store.Table, desc *hms.ColumnStatisticsDesc) (string, error) {
	if desc.IsTblLevel {
		return "", nil
	}
	return PartitionRef{Name: desc.GetPartName()}.name(t)
}

func normalizeUpdate(t *store.Table, given *hms.ColumnStatistics, engine string) (*store.Statistics, error) {
	partition, err := ownerName(t, given.StatsDesc)
	if err != nil {
		return nil, err
	}
	return normalizeStatistics(t, partition, cmp.Or(given.GetEngine(), engine), given.StatsObj)
}

func (op *operation) writeStatistics(tx *store.Tx, t *store.Table, updates []*store.Statistics, options StatisticsOptions) error {
	names := make([]string, len(updates))
	for i, s := range updates {
		names[i] = s.Partition
	}
	owners, err := findOwners(&tx.Reader, t, names, options.Writes)
	if err != nil {
		return err
	}
	var written []*store.Statistics
	for _, update := range updates {
		s, err := owners.byName[update.Partition].write(update, options.Merging)
		if err != nil {
			return err
		}
		if len(s.Columns) > 0 {
			written = append(written, s)
		}
	}
	if t, err = owners.save(tx); err != nil || len(written) == 0 {
		return err
	}
	return op.recordStatistics(tx, "UPDATE", t, written)
}

// DeleteStatistics removes those in the scope. No columns, or no engine, stands for all.
func (c *Catalog) DeleteStatistics(ctx context.Context, scope StatisticsScope) error {
	return c.write(ctx, func(op *operation, tx *store.Tx) error {
		t, err := findTableToChange(tx, scope.Table, scope.Partitions != nil)
		if err != nil {
			return err
		}
		names, err := scope.owners(t)
		if err != nil {
			return err
		}
		owners, err := findOwners(&tx.Reader, t, names, scope.Writes)
		if err != nil {
			return err
		}
		var removed []*store.Statistics
		columns := setOf(askedColumns(scope.Columns))
		for _, name := range owners.names {
			removed = append(removed, owners.byName[name].remove(store.AsText(scope.Engine), columns)...)
		}
		if len(removed) == 0 {
			if len(scope.Columns) > 0 {
				return NotFound.Errorf("%s has no such statistics for %.300s", displayTable(scope.Table), strings.Join(scope.Columns, ", "))
			}
			return nil
		}
		if t, err = owners.save(tx); err != nil {
			return err
		}
		return op.recordStatistics(tx, "DELETE", t, removed)
	})
}

func (op *operation) recordStatistics(tx *store.Tx, verb string, t *store.Table, changed []*store.Statistics) error {
	change := &records.Change{After: t.Encoded}
	for _, s := range changed {
		encoded, err := encodeStatistics(t, s)
		if err != nil {
			return err
		}
		change.Statistics = append(change.Statistics, encoded)
	}
	if changed[0].Partition == "" {
		return op.record(tx, verb+"_TBL_COL_STAT_EVENT", t.Name(), change)
	}
	return op.record(tx, verb+"_PART_COL_STAT_EVENT", t.Name(), change)
}
