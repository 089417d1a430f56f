package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/hiveexpr"
	"metastore/internal/partname"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// maxDropTerms limits the conditions of one drop together. One expression for each of 40,000 partitions is ordinary.
const maxDropTerms = 500_000

// DropPartitionsByExpressions drops the partitions that any of the expressions selects, and returns them.
// If one expression cannot be decoded, nothing is dropped.
//
// It selects before its turn to write, as that can take minutes. A partition that is added meanwhile stays.
func (c *Catalog) DropPartitionsByExpressions(ctx context.Context, name TableName, exprs []*hms.DropPartitionsExpr, options DropPartitionOptions) ([]*hms.Partition, error) {
	if SessionOf(ctx).repairs() && len(exprs) > 0 && !hiveexpr.IsKryo(exprs[0].Expr) {
		return c.dropForRepair(ctx, name, exprs, options)
	}
	if slices.ContainsFunc(exprs, func(e *hms.DropPartitionsExpr) bool { return !hiveexpr.IsKryo(e.Expr) }) { // Hive 4 would take no bytes for all partitions.
		return nil, undecodable(errors.New("it is empty, or not in Kryo's encoding"))
	}
	var seen *store.Table
	var names []string
	err := c.whenSettled(ctx, name, c.longestDelete(), func(bool) error {
		return c.store.Read(ctx, func(r *store.Reader) (err error) {
			if seen, err = findTable(r, name); err != nil {
				return err
			}
			found, err := selectToDrop(ctx, r, seen, exprs, options)
			names = store.PartitionNames(found)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return c.dropPartitions(ctx, name, options, func(r *store.Reader, t *store.Table) ([]*store.Partition, error) {
		if t.GetID() != seen.GetID() || !maps.Equal(typesOf(t.PartitionKeys), typesOf(seen.PartitionKeys)) {
			return selectToDrop(ctx, r, t, exprs, options)
		}
		return findNamed(r, t, names, options.IfExists)
	})
}

func selectToDrop(ctx context.Context, r *store.Reader, t *store.Table, exprs []*hms.DropPartitionsExpr, options DropPartitionOptions) ([]*store.Partition, error) {
	terms, err := decodeAll(t, exprs)
	if err != nil {
		return nil, err
	}
	q, err := byDecoded(filter.Or(terms)).query(t)
	if err != nil {
		return nil, err
	}
	q.Filter.StopWith(ctx)
	found, err := r.Partitions(t, q)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if err := checkCertain(t, found, exprs, terms); err != nil {
		return nil, err
	}
	return found, checkEachExpression(ctx, t, found, exprs, terms, options)
}

// decodeAll holds the objects of one expression at a time.
func decodeAll(t *store.Table, exprs []*hms.DropPartitionsExpr) ([]filter.Expr, error) {
	selections, size := make([]Selection, len(exprs)), 0
	for i, e := range exprs {
		selections[i].expr = func(t *store.Table) (filter.Expr, error) {
			term, err := byKryo(e.Expr, partname.Default).expr(t)
			if size += filter.Size(term); size > maxDropTerms {
				return nil, Refused.Errorf("the expressions of the drop have more than %d terms together", maxDropTerms)
			}
			return term, err
		}
	}
	return expressionsOf(t, selections)
}

func byDecoded(expr filter.Expr) Selection {
	return Selection{misfit: Undecodable, expr: func(*store.Table) (filter.Expr, error) { return expr, nil }}
}

// checkCertain refuses a drop where Hive's compiler or its own metastore would read a constant or a value otherwise.
func checkCertain(t *store.Table, found []*store.Partition, exprs []*hms.DropPartitionsExpr, terms []filter.Expr) (err error) {
	types, compared := typesOf(t.PartitionKeys), map[string]bool{}
	for i := 0; i < len(terms) && err == nil; i++ {
		filter.EachComparison(terms[i], func(c filter.Compare) {
			if compared[c.Key] = true; strings.EqualFold(types[c.Key], "boolean") && c.Literal == "true" && !hiveexpr.IsOfHive4(exprs[i].Expr) {
				err = undecodable(fmt.Errorf("it compares key %s with true, which is also what Hive 2 makes of 'false'", c.Key))
			}
		})
	}
	for position, key := range t.PartitionKeys {
		kind := filter.TypeOf(key.Type)
		for i := 0; compared[key.Name] && i < len(found) && err == nil; i++ {
			if value := cmp.Or(found[i].Values[position], partname.Default); value != partname.Default && !kind.Fits(value) {
				err = Refused.Errorf("partition %.300s has a value that does not fit the type %s, so it is not certain that the expression means it", found[i].Name, key.Type)
			}
		}
	}
	return err
}

func checkEachExpression(ctx context.Context, t *store.Table, found []*store.Partition, exprs []*hms.DropPartitionsExpr, terms []filter.Expr, options DropPartitionOptions) error {
	all, archived := newValueIndex(t), newValueIndex(t)
	for _, p := range found {
		if all.add(p); parameters(p.Parameters).isTrue("is_archived") && !options.IgnoreArchives {
			archived.add(p)
		}
	}
	for i, term := range terms {
		q, err := byDecoded(term).query(t)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		q.Filter.StopWith(ctx)
		if !options.IfExists && all.find(q.Filter, func(*store.Partition) bool { return true }) == nil {
			return cmp.Or(ctx.Err(), NotFound.Errorf("Some partitions to drop are missing: none of %s matches expression %d", displayTable(t.Name()), i+1))
		}
		if p := archived.find(q.Filter, func(p *store.Partition) bool { return archiveLevel(p) < int(exprs[i].GetPartArchiveLevel()) }); p != nil {
			return Refused.Errorf("partition %.300s cannot be dropped without the others in its archive", p.Name)
		}
	}
	return ctx.Err()
}

// archiveLevel returns how many keys the partitions in an archive have in common.
func archiveLevel(p *store.Partition) int {
	if level, err := strconv.Atoi(p.Parameters["archiving_level"]); err == nil {
		return level
	}
	return len(p.Values)
}

// valueIndex keeps a request with an expression for each partition from testing each against all.
type valueIndex struct {
	types   []filter.Type
	all     []*store.Partition
	byValue map[keyValue][]*store.Partition
}

type keyValue struct {
	position int
	indexed  string
}

func newValueIndex(t *store.Table) *valueIndex {
	index := &valueIndex{byValue: map[keyValue][]*store.Partition{}}
	for _, key := range t.PartitionKeys {
		index.types = append(index.types, filter.TypeOf(key.Type))
	}
	return index
}

func (x *valueIndex) add(p *store.Partition) {
	x.all = append(x.all, p)
	for position, text := range partname.AppendValues(nil, p.Name) {
		value := keyValue{position, string(x.types[position].Indexed(text))}
		x.byValue[value] = append(x.byValue[value], p)
	}
}

// find returns a wanted partition that matches f, which may be nil for all.
func (x *valueIndex) find(f *filter.Filter, wanted func(*store.Partition) bool) *store.Partition {
	candidates := x.all
	for position := 0; f != nil && position < len(x.types); position++ {
		if ranges, _ := f.Ranges(position); len(ranges) == 1 && ranges[0].Low == ranges[0].High {
			if equal := x.byValue[keyValue{position, ranges[0].Low}]; len(equal) < len(candidates) {
				candidates = equal
			}
		}
	}
	var values []string
	for _, p := range candidates {
		if values = partname.AppendValues(values[:0], p.Name); wanted(p) && (f == nil || f.Match(values)) {
			return p
		}
	}
	return nil
}
