package catalog

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"metastore/internal/config"
	"metastore/internal/filter"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// Selection picks partitions of a table. The zero value picks all.
type Selection struct {
	names []string
	expr  func(*store.Table) (filter.Expr, error)
	limit *int
	// exempt ones are not held to the limit on the partitions of a call, as in Hive 2.3.
	exempt bool
	// misfit is the kind of error for an expression that cannot be tied to the table's keys.
	misfit Kind
}

// ByNames picks the partitions that have these exact names. Names that none has are passed over.
func ByNames(names []string) Selection {
	return Selection{names: append([]string{}, names...), exempt: true}
}

// BySpec picks by the values of the first keys, where an empty value stands for any.
func BySpec(values []string) Selection {
	return Selection{exempt: true, expr: func(t *store.Table) (filter.Expr, error) {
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
	if list, ok := any(result).(io.Closer); ok {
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

// NameList is PartitionNames in bounded memory. The caller closes the list.
func (c *Catalog) NameList(ctx context.Context, name TableName, selection Selection) (*store.NameList, error) {
	return readSelected(ctx, c, name, selection, (*store.Reader).NameList)
}

// CountPartitions returns the number of selected partitions.
func (c *Catalog) CountPartitions(ctx context.Context, name TableName, selection Selection) (int, error) {
	return readSelected(ctx, c, name, selection, (*store.Reader).CountPartitions)
}

// PartitionList returns the selected partitions, ordered by name. The caller closes the list.
func (c *Catalog) PartitionList(ctx context.Context, name TableName, selection Selection, shape Shape) (*store.PartitionList, error) {
	return readObjects(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) (*store.PartitionList, error) {
		return shape.list(ctx, r, t, q)
	})
}

// readObjects is readSelected for whole partitions, of which a setting may limit the number.
func readObjects[T any](ctx context.Context, c *Catalog, name TableName, selection Selection,
	query func(*store.Reader, *store.Table, store.PartitionQuery) (T, error),
) (T, error) {
	limit := SessionOf(ctx).Settings.Number(config.PartitionLimit)
	return readSelected(ctx, c, name, selection, func(r *store.Reader, t *store.Table, q store.PartitionQuery) (none T, _ error) {
		if limit < 0 || selection.exempt || q.Limit != nil && *q.Limit <= limit {
			return query(r, t, q)
		}
		count, err := r.CountPartitions(t, store.PartitionQuery{Filter: q.Filter, Limit: new(limit + 1)})
		if err == nil && count > limit {
			err = Refused.Errorf("the call asks for more than %d partitions of %s, which exceeds the limit in %s", limit, displayTable(name), config.PartitionLimit.Name)
		}
		if err != nil {
			return none, err
		}
		return query(r, t, q)
	})
}
