package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Selection picks partitions of a table. The zero value picks all.
type Selection struct {
	names []string
	expr  func(*store.Table) (filter.Expr, error)
	limit *int
	// misfit is the kind of error for an expression that cannot be tied to the table's keys.
	misfit Kind
}

// ByNames picks the partitions that have these exact names. Names that none has are passed over.
func ByNames(names []string) Selection { return Selection{names: append([]string{}, names...)} }

// BySpec picks by the values of the first keys, where an empty value stands for any.
func BySpec(values []string) Selection {
	return Selection{expr: func(t *store.Table) (filter.Expr, error) {
		if len(values) == 0 || len(values) > len(t.PartitionKeys) {
			return nil, wrongValueCount(t, values)
		}
		var all filter.And
		for i, value := range values {
			if value != "" {
				all = append(all, filter.Spelled{Key: t.PartitionKeys[i].Name, Text: value})
			}
		}
		return all, nil
	}}
}

// ByFilter picks by Hive's filter language, whose LIKE differs between generations.
func ByFilter(text string, generation Generation) Selection {
	like := filter.DotStar
	if generation == Hive4 {
		like = filter.SQL
	}
	return byParsed(filter.Parse(text, like))
}

// ByFilters picks by all of several filters of Hive 4.
func ByFilters(texts []string) Selection { return byParsed(filter.ParseAll(texts, filter.SQL)) }

func byParsed(expr filter.Expr, err error) Selection {
	if err != nil {
		err = Refused.Errorf("Error parsing partition filter: %v", err)
	}
	return Selection{expr: func(*store.Table) (filter.Expr, error) { return expr, err }}
}

func expressionsOf(t *store.Table, selections []Selection) (terms []filter.Expr, err error) {
	terms = make([]filter.Expr, len(selections))
	for i := 0; i < len(selections) && err == nil; i++ {
		terms[i], err = selections[i].expr(t)
	}
	return terms, err
}

// First keeps the first partitions by name. A negative count keeps all.
func (s Selection) First(count int) Selection {
	if count >= 0 {
		s.limit = &count
	}
	return s
}

func (s Selection) query(t *store.Table) (store.PartitionQuery, error) {
	q := store.PartitionQuery{Names: s.names, Limit: s.limit}
	if s.expr == nil {
		return q, nil
	}
	expr, err := s.expr(t)
	if all, isAnd := expr.(filter.And); err != nil || isAnd && len(all) == 0 {
		return q, err
	}
	q.Filter, err = filter.Bind(expr, func(name string) (filter.Key, error) { return findKey(t, name) })
	if err != nil {
		return q, s.misfit.Errorf("the partition filter does not fit %s: %v", displayTable(t.Name()), err)
	}
	return q, nil
}

func findKey(t *store.Table, name string) (filter.Key, error) {
	position := slices.Index(t.KeyNames(), strings.ToLower(name))
	if position < 0 {
		return filter.Key{}, Refused.Errorf("%.300s is not a partitioning key for the table", name)
	}
	return keyAt(t, position), nil
}

func keyAt(t *store.Table, position int) filter.Key {
	return filter.Key{Position: position, Type: filter.TypeOf(t.PartitionKeys[position].Type)}
}

func readSelected[T any](ctx context.Context, c *Catalog, name TableName, selection Selection,
	query func(*store.Reader, *store.Table, store.PartitionQuery) (T, error),
) (T, error) {
	var lists []string
	result, err := readTable(ctx, c, name, func(r *store.Reader, t *store.Table) (none T, _ error) {
		q, err := selection.query(t)
		if err != nil {
			return none, err
		}
		q.Filter.StopWith(ctx)
		found, err := query(r, t, q)
		lists = c.listsToAwait(r, listIn(name))
		return found, err
	})
	if err != nil {
		return result, err
	}
	if err = cmp.Or(ctx.Err(), c.awaitLists(ctx, lists...)); err == nil { // Once ctx has ended, the filter passes over the rest.
		return result, nil
	}
	if list, ok := any(result).(*store.PartitionList); ok {
		_ = list.Close()
	}
	var none T
	return none, err
}

// GetPartition returns one partition.
func (c *Catalog) GetPartition(ctx context.Context, name TableName, ref PartitionRef) (*hms.Partition, error) {
	return readTable(ctx, c, name, func(r *store.Reader, t *store.Table) (*hms.Partition, error) {
		p, err := findPartition(r, t, ref)
		if err != nil {
			return nil, err
		}
		return p.Partition, nil
	})
}

// PartitionNames returns the selected names in order.
func (c *Catalog) PartitionNames(ctx context.Context, name TableName, selection Selection) ([]string, error) {
	return readSelected(ctx, c, name, selection, (*store.Reader).PartitionNames)
}

// CountPartitions returns the number of selected partitions.
func (c *Catalog) CountPartitions(ctx context.Context, name TableName, selection Selection) (int, error) {
	return readSelected(ctx, c, name, selection, (*store.Reader).CountPartitions)
}

// ErrNotAsStored tells the caller of PartitionList to use Partitions instead.
var ErrNotAsStored = errors.New("the shape changes the partitions")

// PartitionList is Partitions for a shape that leaves them as they are stored, which needs no decoding. The caller closes the list.
func (c *Catalog) PartitionList(ctx context.Context, name TableName, selection Selection, shape Shape) (*store.PartitionList, error) {
	viewer := shape.Viewer // It matters in few tables.
	if shape.Viewer = nil; shape != (Shape{}) {
		return nil, ErrNotAsStored
	}
	return readSelected(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) (*store.PartitionList, error) {
		if viewer != nil && hasPartitionPrivileges(t) {
			return nil, ErrNotAsStored
		}
		return r.PartitionList(t, q)
	})
}

// Shape says what to leave out of partitions, or add to them. The zero value changes nothing.
type Shape struct {
	WithoutColumns bool
	// IncludeKeys and ExcludeKeys are SQL LIKE patterns for the keys of parameters, unless they are empty.
	IncludeKeys, ExcludeKeys string
	// WithStatistics attaches those of Engine's column statistics that are accurate.
	WithStatistics bool
	Engine         string
	// Viewer, if set, gets its privileges on each partition of a table that keeps them.
	Viewer *Viewer
	Writes Writes
}

// Partitions returns the selected partitions, ordered by name.
func (c *Catalog) Partitions(ctx context.Context, name TableName, selection Selection, shape Shape) ([]*hms.Partition, error) {
	return readSelected(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) ([]*hms.Partition, error) {
		return shape.read(ctx, r, t, q)
	})
}

func (s Shape) read(ctx context.Context, r *store.Reader, t *store.Table, q store.PartitionQuery) ([]*hms.Partition, error) {
	partitions, err := r.Partitions(t, q)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		s.Writes.hide(t, p.WriteId, p.Parameters)
	}
	if s.WithStatistics {
		err = attachStatistics(ctx, r, t, partitions, s.Engine)
	}
	if err == nil {
		err = attachPrivileges(r, t, partitions, s.Viewer)
	}
	if err != nil {
		return nil, err
	}
	objects := plain(partitions)
	return objects, s.Trim(objects)
}

// Trim takes out of partitions what the shape leaves out.
func (s Shape) Trim(partitions []*hms.Partition) error {
	trimParameters, err := s.parameterTrimmer()
	if err != nil {
		return err
	}
	for _, p := range partitions {
		if s.WithoutColumns && p.Sd != nil {
			p.Sd.Cols = []*hms.FieldSchema{}
		}
		trimParameters(p.Parameters)
	}
	return nil
}

func (s Shape) parameterTrimmer() (func(parameters), error) {
	include, includeErr := filter.SQL.Compile(cmp.Or(s.IncludeKeys, "%"))
	exclude, excludeErr := filter.SQL.Compile(s.ExcludeKeys)
	if err := cmp.Or(includeErr, excludeErr); err != nil {
		return nil, Refused.Errorf("%v", err)
	}
	return func(p parameters) {
		maps.DeleteFunc(p, func(key, _ string) bool { return !include.Match(key) || s.ExcludeKeys != "" && exclude.Match(key) })
	}, nil
}
