package rpc

import (
	"context"

	"metastore/internal/catalog"
	"metastore/thrift/hms"
)

func (h *Handler) DropPartition(ctx context.Context, db, table string, values []string, deleteData bool) (bool, error) {
	return h.DropPartitionWithEnvironmentContext(ctx, db, table, values, deleteData, nil)
}

func (h *Handler) DropPartitionWithEnvironmentContext(ctx context.Context, db, table string, values []string, deleteData bool, env *hms.EnvironmentContext) (bool, error) {
	return h.DropPartitionReq(ctx, &hms.DropPartitionRequest{DbName: db, TblName: table, PartVals: values, DeleteData: &deleteData, EnvironmentContext: env})
}

func (h *Handler) DropPartitionByName(ctx context.Context, db, table, name string, deleteData bool) (bool, error) {
	return h.DropPartitionByNameWithEnvironmentContext(ctx, db, table, name, deleteData, nil)
}

func (h *Handler) DropPartitionByNameWithEnvironmentContext(ctx context.Context, db, table, name string, deleteData bool, env *hms.EnvironmentContext) (bool, error) {
	return h.DropPartitionReq(ctx, &hms.DropPartitionRequest{DbName: db, TblName: table, PartName: &name, DeleteData: &deleteData, EnvironmentContext: env})
}

func (h *Handler) DropPartitionReq(ctx context.Context, req *hms.DropPartitionRequest) (bool, error) {
	if req == nil {
		return false, noRequest()
	}
	ref := catalog.PartitionRef{Values: req.PartVals, Name: req.GetPartName()}
	options := catalog.DropPartitionOptions{DeleteData: req.GetDeleteData(), Purge: wantsPurge(req.EnvironmentContext)}
	return true, h.core.DropPartition(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), ref, options)
}

func (h *Handler) DropPartitionsReq(ctx context.Context, req *hms.DropPartitionsRequest) (*hms.DropPartitionsResult_, error) {
	if req == nil {
		return nil, noRequest()
	}
	dropped, err := h.dropPartitions(ctx, req)
	if err != nil || !req.NeedResult_ {
		return &hms.DropPartitionsResult_{}, err
	}
	return &hms.DropPartitionsResult_{Partitions: dropped}, catalog.Shape{WithoutColumns: req.GetSkipColumnSchemaForPartition()}.Trim(dropped)
}

func (h *Handler) dropPartitions(ctx context.Context, req *hms.DropPartitionsRequest) ([]*hms.Partition, error) {
	name := tableName(req.GetCatName(), req.DbName, req.TblName)
	options := catalog.DropPartitionOptions{
		DeleteData: req.GetDeleteData(), Purge: wantsPurge(req.EnvironmentContext), IfExists: req.IfExists, IgnoreArchives: req.GetIgnoreProtection(),
	}
	switch {
	case req.Parts.CountSetFieldsRequestPartsSpec() != 1:
		return nil, catalog.Refused.Errorf("the request must have either names or expressions")
	case req.Parts.IsSetExprs():
		return h.core.DropPartitionsByExpressions(ctx, name, req.Parts.Exprs, options)
	default:
		return h.core.DropPartitions(ctx, name, req.Parts.Names, options)
	}
}
