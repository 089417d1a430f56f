package catalog

import (
	"context"
	"errors"
	"strings"

	"metastore/internal/config"
	"metastore/internal/filter"
	"metastore/internal/store"
	"metastore/thrift/hms"
)

// repairs reports whether the client has announced, as MSCK does, that its expressions are text.
func (s *Session) repairs() bool {
	return strings.HasSuffix(s.Settings.Get(config.ExpressionProxy), "MsckPartitionExpressionProxy")
}

// dropForRepair serves Hive 4's MSCK, which spells the names of partitions as "(a='1' AND b='x%2Fy') OR ...".
// They are names, not comparisons: a=01 has lost its directory, and a=1 may still have one.
func (c *Catalog) dropForRepair(ctx context.Context, name TableName, exprs []*hms.DropPartitionsExpr, options DropPartitionOptions) ([]*hms.Partition, error) {
	var refs []PartitionRef
	for _, e := range exprs {
		expr, err := parseExpressionText(e.Expr)
		if err != nil {
			return nil, undecodable(err)
		}
		for _, alternative := range termsOf[filter.Or](expr) {
			refs = append(refs, PartitionRef{Name: spelledName(alternative)})
		}
	}
	return c.dropPartitions(ctx, name, options, func(r *store.Reader, t *store.Table) (_ []*store.Partition, err error) {
		names := make([]string, len(refs))
		for i, ref := range refs {
			if names[i], err = ref.name(t); err != nil || strings.Count(ref.Name, "/") != len(t.PartitionKeys)-1 {
				return nil, undecodable(errors.New("as text, it must give each key of a partition one value"))
			}
		}
		return findNamed(r, t, names, options.IfExists)
	})
}

// spelledName returns "" unless expr only gives keys their values.
func spelledName(expr filter.Expr) string {
	var parts []string
	for _, term := range termsOf[filter.And](expr) {
		equality, ok := term.(filter.Compare)
		if !ok || equality.Op != filter.Equal || strings.Contains(equality.Key+equality.Literal, "/") {
			return ""
		}
		parts = append(parts, equality.Key+"="+equality.Literal)
	}
	return strings.Join(parts, "/")
}

func termsOf[Joined filter.And | filter.Or](expr filter.Expr) []filter.Expr {
	if terms, ok := expr.(Joined); ok {
		return terms
	}
	return []filter.Expr{expr}
}
