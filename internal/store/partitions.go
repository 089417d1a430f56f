package store

import (
	"database/sql"
	"maps"
	"slices"
	"strconv"

	"metastore/internal/filter"
	"metastore/internal/partname"
	"metastore/internal/warehouse"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// MaxPartitionName limits the bytes in a partition's name, and in a location relative to its base.
const MaxPartitionName = 2048

// indexedKeys is how many partition keys have a column that can narrow a scan.
const indexedKeys = 3

// Partition is a partition and how it is stored.
type Partition struct {
	*hms.Partition
	Name string
	// Base is the directory that the location lies under and is stored relative to, or "".
	Base string
	// Dir is needed for writing: the key of Base or, without one, of the location.
	Dir warehouse.Key
	// Owned says that the directory was absent or empty when the partition was pointed at it.
	Owned bool

	row        *partitionRow
	descriptor *descriptor
}

// Location returns the partition's directory, or "" if it has none.
func (p *Partition) Location() string {
	if p.Sd == nil {
		return ""
	}
	return p.Sd.GetLocation()
}

// PartitionNames returns the names of partitions.
func PartitionNames(partitions []*Partition) []string {
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		names[i] = partition.Name
	}
	return names
}

// PartitionQuery selects partitions of one table. The zero value selects all.
type PartitionQuery struct {
	Names  []string // unless nil
	Filter *filter.Filter
	Limit  *int
}

func (q PartitionQuery) isAll() bool { return q.Names == nil && q.Filter == nil && q.Limit == nil }

// path returns the location if the descriptor has no base, and otherwise the way from there.
func (r *partitionRow) path() string {
	switch {
	case r.Location != nil:
		return *r.Location
	case r.Subpath != nil:
		return *r.Subpath
	default:
		return r.Name
	}
}

// scanPartitions reads the selected partitions into row, in the order of their names, and calls visit.
// Without withBody it reads names only. The body is valid until visit returns.
func (r *Reader) scanPartitions(t *Table, selection PartitionQuery, withBody bool, visit func(row *partitionRow) error) error {
	row := partitionRow{TableID: t.GetID()}
	list, columns := "name", []any{&row.Name}
	if withBody {
		list += ", descriptor_id, subpath, location, owned, body"
		columns = append(columns, &row.DescriptorID, &row.Subpath, &row.Location, &row.Owned, (*sql.RawBytes)(&row.Body))
	}
	q, order, possible := r.narrow(list, t, selection)
	if !possible {
		return nil
	}
	if selection.isAll() {
		if err := r.needSnapshot(); err != nil {
			return err
		}
	}
	var values []string
	count := 0
	run := func(q query) error {
		return r.scan(q.then(order.text, order.args...), func() error {
			if selection.Filter != nil {
				if values = partname.AppendValues(values[:0], row.Name); !selection.Filter.Match(values) {
					return nil
				}
			}
			err := visit(&row)
			if count++; err == nil && selection.Limit != nil && count == *selection.Limit {
				return errEnough
			}
			return err
		}, columns...)
	}
	var err error
	if selection.Names == nil {
		err = run(q)
	} else {
		err = forBatches(r, "name", storable(selection.Names), func(in query) error { return run(q.and(in)) })
	}
	return unlessEnough(err)
}

// narrow returns the query for some columns, with what SQL can do for a selection. The filter still decides on each row.
func (r *Reader) narrow(list string, t *Table, selection PartitionQuery) (q, order query, possible bool) {
	condition, indexes, order := sqlf("WHERE table_id = ?", t.GetID()), "", sqlf("ORDER BY name")
	if selection.Filter == nil && selection.Limit != nil {
		order = order.then("LIMIT ?", *selection.Limit)
	}
	for position := 0; selection.Filter != nil && position < min(indexedKeys, len(t.PartitionKeys)); position++ {
		ranges, narrowed := selection.Filter.Ranges(position)
		if len(ranges) == 0 {
			return q, order, false
		}
		if !narrowed {
			continue
		}
		condition, order = condition.and(within[[]byte]("key"+strconv.Itoa(position), ranges)), sqlf("ORDER BY "+r.dialect.unindexedName)
		if position <= 1 && selection.Names == nil {
			indexes = r.dialect.narrowIndexes
		}
	}
	return sqlf("SELECT " + list + " FROM ms_partitions" + indexes).join(condition), order, selection.Limit == nil || *selection.Limit > 0
}

// PartitionNames returns the names of the selected partitions, in order.
func (r *Reader) PartitionNames(t *Table, selection PartitionQuery) ([]string, error) {
	names := []string{}
	err := r.scanPartitions(t, selection, false, func(row *partitionRow) error { names = append(names, row.Name); return nil })
	return names, err
}

// CountPartitions returns the number of selected partitions.
func (r *Reader) CountPartitions(t *Table, selection PartitionQuery) (int, error) {
	count := 0
	err := r.scanPartitions(t, selection, false, func(*partitionRow) error { count++; return nil })
	return count, err
}

// Partitions returns the selected partitions, ordered by name. They share their columns and
// the other contents of their storage descriptors, which callers must not change.
func (r *Reader) Partitions(t *Table, selection PartitionQuery) ([]*Partition, error) {
	var rows []partitionRow
	ids := map[int64]bool{}
	err := r.scanPartitions(t, selection, true, func(row *partitionRow) error {
		rows, ids[row.DescriptorID] = append(rows, *row), true
		rows[len(rows)-1].Body = slices.Clone(row.Body)
		return nil
	})
	if err != nil {
		return nil, err
	}
	descriptors, err := r.descriptors(t, slices.Collect(maps.Keys(ids)))
	partitions := make([]*Partition, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		partitions[i], err = decodePartition(t, &rows[i], descriptors[rows[i].DescriptorID])
	}
	return partitions, err
}

func decodePartition(t *Table, row *partitionRow, shared *descriptor) (*Partition, error) {
	partition, err := wire.Decode[hms.Partition](row.Body)
	if err != nil {
		return nil, err
	}
	partition.CatName, partition.DbName, partition.TableName = t.CatName, &t.DbName, &t.TableName
	partition.Sd, err = shared.at(row.path())
	return &Partition{Partition: partition, Name: row.Name, Base: shared.Base, Owned: row.Owned, row: row, descriptor: shared}, err
}
