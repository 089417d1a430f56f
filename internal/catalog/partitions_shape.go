package catalog

import (
	"cmp"
	"context"
	"maps"

	"metastore/internal/filter"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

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

// list returns partitions in bounded memory. Mostly it need not decode them.
func (s Shape) list(ctx context.Context, r *store.Reader, t *store.Table, q store.PartitionQuery) (*store.PartitionList, error) {
	withoutColumns := s.WithoutColumns
	if s.WithoutColumns = false; !hasPartitionPrivileges(t) {
		s.Viewer = nil
	}
	if !isTransactional(t) {
		s.Writes = Writes{}
	}
	list, err := r.PartitionList(t, q)
	if err == nil && s != (Shape{}) {
		list, err = list.Reshape(t, func(page []*store.Partition) error { return s.apply(ctx, r, t, page) })
	}
	if err == nil && withoutColumns {
		return list.WithoutColumns()
	}
	return list, err
}

func (s Shape) read(ctx context.Context, r *store.Reader, t *store.Table, q store.PartitionQuery) ([]*hms.Partition, error) {
	partitions, err := r.Partitions(t, q)
	if err != nil {
		return nil, err
	}
	return plain(partitions), s.apply(ctx, r, t, partitions)
}

func (s Shape) apply(ctx context.Context, r *store.Reader, t *store.Table, partitions []*store.Partition) error {
	for _, p := range partitions {
		s.Writes.hide(t, p.WriteId, p.Parameters)
	}
	if s.WithStatistics {
		if err := attachStatistics(ctx, r, t, partitions, s.Engine); err != nil {
			return err
		}
	}
	if err := attachPrivileges(r, t, partitions, s.Viewer); err != nil {
		return err
	}
	return cmp.Or(ctx.Err(), s.Trim(plain(partitions)))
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
