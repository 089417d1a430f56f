package rpc

import (
	"context"
	"errors"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/catalog"
	"metastore/internal/partname"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func (h *Handler) partitionNames(ctx context.Context, name catalog.TableName, selection catalog.Selection) (value, error) {
	list, err := h.core.NameList(ctx, name, selection)
	return func(w io.Writer, id int16) error {
		return errors.Join(write(w, wire.AppendListField(nil, id, thrift.STRING, list.Len())), list.Encode(w), list.Close())
	}, err
}

func (h *Handler) getPartitionNames(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionNamesArgs) (value, error) {
	return h.partitionNames(ctx, tableName("", args.DbName, args.TblName), firstOfAll(args.MaxParts))
}

func (h *Handler) fetchPartitionNamesReq(ctx context.Context, args *hms.ThriftHiveMetastoreFetchPartitionNamesReqArgs) (value, error) {
	req := args.PartitionReq
	if req == nil {
		return nil, noRequest()
	}
	return h.partitionNames(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), firstOfAll(req.MaxParts))
}

func (h *Handler) getPartitionNamesPs(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionNamesPsArgs) (value, error) {
	return h.partitionNames(ctx, tableName("", args.DbName, args.TblName), firstBySpec(args.PartVals, args.MaxParts))
}

func (h *Handler) getPartitionNamesPsReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionNamesPsReqArgs) (value, error) {
	req := args.Req
	if req == nil {
		return nil, noRequest()
	}
	return response(h.partitionNames(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), firstBySpec(req.PartValues, req.MaxParts)))
}

func (h *Handler) GetPartitionNamesReq(ctx context.Context, req *hms.PartitionsByExprRequest) ([]string, error) {
	if req == nil {
		return nil, noRequest()
	}
	return h.core.OrderedPartitionNames(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), byExpression(req), req.GetOrder())
}

func (h *Handler) GetPartitionValues(ctx context.Context, req *hms.PartitionValuesRequest) (*hms.PartitionValuesResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	selection := catalog.ByFilter(req.GetFilter(), catalog.Hive2)
	if req.MaxParts != nil {
		selection = selection.First(int(*req.MaxParts))
	}
	rows, err := h.core.PartitionValues(ctx, tableName(req.GetCatName(), req.DbName, req.TblName), selection, catalog.ValuesQuery{
		Keys: req.PartitionKeys, Distinct: req.ApplyDistinct, OrderBy: req.PartitionOrder, Descending: !req.Ascending,
	})
	return &hms.PartitionValuesResponse{PartitionValues: rows}, err
}

func (h *Handler) PartitionNameToVals(_ context.Context, name string) ([]string, error) {
	_, values := partname.Parse(name)
	return values, nil
}

func (h *Handler) PartitionNameToSpec(_ context.Context, name string) (map[string]string, error) {
	keys, values := partname.Parse(name)
	spec := make(map[string]string, len(keys))
	for i, key := range keys {
		spec[key] = values[i]
	}
	return spec, nil
}

func (h *Handler) PartitionNameHasValidCharacters(ctx context.Context, values []string, throw bool) (bool, error) {
	err := catalog.SessionOf(ctx).ValuePattern()(values)
	if throw {
		return err == nil, err
	}
	return err == nil, nil
}
