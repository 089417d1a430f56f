package rpc

import (
	"context"
	"errors"
	"io"

	"metastore/internal/catalog"
	"metastore/thrift/hms"
)

func (h *Handler) GetPartition(ctx context.Context, db, table string, values []string) (*hms.Partition, error) {
	return h.core.GetPartition(ctx, tableName("", db, table), catalog.PartitionRef{Values: values})
}

func (h *Handler) GetPartitionWithAuth(ctx context.Context, db, table string, values []string, user string, groups []string) (*hms.Partition, error) {
	return h.core.GetPartitionAs(ctx, tableName("", db, table), catalog.PartitionRef{Values: values}, &catalog.Viewer{User: user, Groups: groups})
}

func (h *Handler) GetPartitionByName(ctx context.Context, db, table, name string) (*hms.Partition, error) {
	return h.core.GetPartition(ctx, tableName("", db, table), catalog.PartitionRef{Name: name})
}

func (h *Handler) GetPartitionReq(ctx context.Context, req *hms.GetPartitionRequest) (*hms.GetPartitionResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	partition, err := h.core.GetPartition(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), catalog.PartitionRef{Values: req.PartVals})
	return &hms.GetPartitionResponse{Partition: partition}, err
}

// partitions serves every call that returns a selection of partitions.
func (h *Handler) partitions(ctx context.Context, name catalog.TableName, selection catalog.Selection, shape catalog.Shape) (value, error) {
	list, err := h.core.PartitionList(ctx, name, selection, shape)
	if err != nil {
		return nil, err
	}
	return listValue(list.Len(), func(w io.Writer) error { return errors.Join(list.Encode(w), list.Close()) }), nil
}

// withAuth adds a viewer to a shape, if the call names one.
func withAuth(shape catalog.Shape, user string, groups []string) catalog.Shape {
	if user != "" || len(groups) > 0 {
		shape.Viewer = &catalog.Viewer{User: user, Groups: groups}
	}
	return shape
}

// shapedRequest is a Hive 4 request for partitions.
type shapedRequest interface {
	GetSkipColumnSchemaForPartition() bool
	GetIncludeParamKeyPattern() string
	GetExcludeParamKeyPattern() string
}

func shapeOf(req shapedRequest) catalog.Shape {
	shape := catalog.Shape{
		WithoutColumns: req.GetSkipColumnSchemaForPartition(),
		IncludeKeys:    req.GetIncludeParamKeyPattern(), ExcludeKeys: req.GetExcludeParamKeyPattern(),
	}
	if reader, ok := req.(snapshotRequest); ok {
		shape.Writes = writesOf(reader)
	}
	return shape
}

func firstOfAll(limit int16) catalog.Selection { return catalog.Selection{}.First(int(limit)) }

func firstBySpec(values []string, limit int16) catalog.Selection {
	return catalog.BySpec(values).First(int(limit))
}

func (h *Handler) getPartitions(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsArgs) (value, error) {
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), firstOfAll(args.MaxParts), catalog.Shape{})
}

func (h *Handler) getPartitionsWithAuth(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsWithAuthArgs) (value, error) {
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), firstOfAll(args.MaxParts), withAuth(catalog.Shape{}, args.UserName, args.GroupNames))
}

func (h *Handler) getPartitionsReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsReqArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	return response(h.partitions(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), firstOfAll(req.MaxParts), shapeOf(req)))
}

func (h *Handler) getPartitionsPs(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsPsArgs) (value, error) {
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), firstBySpec(args.PartVals, args.MaxParts), catalog.Shape{})
}

func (h *Handler) getPartitionsPsWithAuth(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsPsWithAuthArgs) (value, error) {
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), firstBySpec(args.PartVals, args.MaxParts), withAuth(catalog.Shape{}, args.UserName, args.GroupNames))
}

func (h *Handler) getPartitionsPsReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsPsWithAuthReqArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	var selection catalog.Selection // Hive 4 also lists all partitions by this call.
	if req.PartNames != nil {
		selection = catalog.ByNames(req.PartNames)
	} else if req.PartVals != nil {
		selection = catalog.BySpec(req.PartVals)
	}
	shape := withAuth(shapeOf(req), req.GetUserName(), req.GroupNames)
	return response(h.partitions(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), selection.First(int(req.MaxParts)), shape))
}

func (h *Handler) getPartitionsByFilter(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsByFilterArgs) (value, error) {
	selection := catalog.ByFilter(args.Filter, catalog.Hive2).First(int(args.MaxParts))
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), selection, catalog.Shape{})
}

func (h *Handler) getPartitionsByFilterReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsByFilterReqArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	selection := catalog.ByFilter(req.Filter, catalog.Hive4).First(int(req.MaxParts))
	return h.partitions(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), selection, shapeOf(req))
}

func byExpression(req *hms.PartitionsByExprRequest) catalog.Selection {
	return catalog.ByExpression(req.Expr, req.GetDefaultPartitionName()).First(int(req.MaxParts))
}

func (h *Handler) getPartitionsByExpr(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsByExprArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	partitions, err := h.partitions(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), byExpression(req), shapeOf(req))
	return structOf(partitions, falseValue), err // No partition is "unknown": an expression decides on all, or is refused.
}

func (h *Handler) getPartitionsByNames(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsByNamesArgs) (value, error) {
	return h.partitions(ctx, tableName("", args.DbName, args.TblName), catalog.ByNames(args.Names), catalog.Shape{})
}

func (h *Handler) getPartitionsByNamesReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsByNamesReqArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	shape := shapeOf(req)
	if req.GetGetColStats() {
		shape.WithStatistics, shape.Engine = true, req.GetEngine()
	}
	return response(h.partitions(ctx, tableName("", req.DbName, req.TblName), catalog.ByNames(req.Names), shape))
}

func (h *Handler) GetNumPartitionsByFilter(ctx context.Context, db, table, filter string) (int32, error) {
	count, err := h.core.CountPartitions(ctx, tableName("", db, table), catalog.ByFilter(filter, catalog.Hive2))
	return int32(count), err
}
