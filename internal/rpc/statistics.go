package rpc

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/catalog"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func (h *Handler) UpdateTableColumnStatistics(ctx context.Context, statistics *hms.ColumnStatistics) (bool, error) {
	return true, h.core.WriteStatistics(ctx, []*hms.ColumnStatistics{statistics}, catalog.StatisticsOptions{})
}

// UpdatePartitionColumnStatistics is the same call: the statistics say whose they are.
func (h *Handler) UpdatePartitionColumnStatistics(ctx context.Context, statistics *hms.ColumnStatistics) (bool, error) {
	return h.UpdateTableColumnStatistics(ctx, statistics)
}

func (h *Handler) SetAggrStatsFor(ctx context.Context, req *hms.SetPartitionsStatsRequest) (bool, error) {
	if req == nil {
		return false, noRequest()
	}
	return true, h.core.WriteStatistics(ctx, req.ColStats, catalog.StatisticsOptions{Engine: req.GetEngine(), Merging: merging(req), Writes: writesOf(req)})
}

// merging tells Hive 2 from its successors by the catalog, which they always name.
func merging(req *hms.SetPartitionsStatsRequest) catalog.Merging {
	switch {
	case !req.GetNeedMerge() || len(req.ColStats) == 0:
		return catalog.Replace
	case req.ColStats[0].StatsDesc.IsSetCatName():
		return catalog.MergeAccurate
	default:
		return catalog.MergeAll
	}
}

func (h *Handler) UpdateTableColumnStatisticsReq(ctx context.Context, req *hms.SetPartitionsStatsRequest) (*hms.SetPartitionsStatsResponse, error) {
	done, err := h.SetAggrStatsFor(ctx, req)
	return &hms.SetPartitionsStatsResponse{Result_: done}, err
}

func (h *Handler) UpdatePartitionColumnStatisticsReq(ctx context.Context, req *hms.SetPartitionsStatsRequest) (*hms.SetPartitionsStatsResponse, error) {
	return h.UpdateTableColumnStatisticsReq(ctx, req)
}

// oneColumn returns no result for a column without statistics, as Hive does.
func (h *Handler) oneColumn(ctx context.Context, name catalog.TableName, partitions []string, column string) (*hms.ColumnStatistics, error) {
	return h.core.DescribedStatistics(ctx, catalog.StatisticsScope{Table: name, Partitions: partitions, Columns: []string{column}})
}

func (h *Handler) GetTableColumnStatistics(ctx context.Context, db, table, column string) (*hms.ColumnStatistics, error) {
	return h.oneColumn(ctx, tableName("", db, table), nil, column)
}

func (h *Handler) GetPartitionColumnStatistics(ctx context.Context, db, table, partition, column string) (*hms.ColumnStatistics, error) {
	return h.oneColumn(ctx, tableName("", db, table), []string{partition}, column)
}

func (h *Handler) getTableStatisticsReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetTableStatisticsReqArgs) (value, error) {
	req := args.Request
	if req == nil {
		return nil, noRequest()
	}
	found, err := h.core.Statistics(ctx, catalog.StatisticsScope{
		Table: tableName(req.GetCatName(), req.DbName, req.TblName), Columns: req.ColNames, Engine: req.GetEngine(), Writes: writesOf(req),
	})
	if len(found) == 0 {
		return response(structsValue(nil), err)
	}
	return response(listValue(len(found[0].Columns), func(w io.Writer) error { return writeColumns(w, found[0]) }), err)
}

func writeColumns(w io.Writer, s *catalog.ColumnStatistics) error {
	for _, column := range s.Columns {
		if _, err := w.Write(column); err != nil {
			return err
		}
	}
	return nil
}

func partitionsScope(req *hms.PartitionsStatsRequest) catalog.StatisticsScope {
	return catalog.StatisticsScope{
		Table: tableName(req.GetCatName(), req.DbName, req.TblName), Partitions: req.PartNames, Columns: req.ColNames, Engine: req.GetEngine(),
		Writes: writesOf(req),
	}
}

func (h *Handler) GetAggrStatsFor(ctx context.Context, req *hms.PartitionsStatsRequest) (*hms.AggrStats, error) {
	if req == nil {
		return nil, noRequest()
	}
	return h.core.AggregateStatistics(ctx, partitionsScope(req))
}

func (h *Handler) getPartitionsStatisticsReq(ctx context.Context, args *hms.ThriftHiveMetastoreGetPartitionsStatisticsReqArgs) (value, error) {
	if args.Request == nil {
		return nil, noRequest()
	}
	found, err := h.core.Statistics(ctx, partitionsScope(args.Request))
	return response(byPartition(found), err)
}

// byPartition is a map from names to lists of columns.
func byPartition(all []*catalog.ColumnStatistics) value {
	appendSize := func(dst []byte, size int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(size)) }
	return func(w io.Writer, id int16) error {
		header := appendSize(append(wire.AppendField(nil, thrift.MAP, id), thrift.STRING, thrift.LIST), len(all))
		err := write(w, header)
		for i := 0; i < len(all) && err == nil; i++ {
			header = append(appendSize(header[:0], len(all[i].Partition)), all[i].Partition...)
			header = appendSize(append(header, thrift.STRUCT), len(all[i].Columns))
			err = errors.Join(write(w, header), writeColumns(w, all[i]))
		}
		return err
	}
}

// deleteColumn takes a null column, which arrives as "", for all.
func (h *Handler) deleteColumn(ctx context.Context, name catalog.TableName, partitions []string, column, engine string) (bool, error) {
	scope := catalog.StatisticsScope{Table: name, Partitions: partitions, Engine: engine}
	if column != "" {
		scope.Columns = []string{column}
	}
	return true, h.core.DeleteStatistics(ctx, scope)
}

func (h *Handler) DeleteTableColumnStatistics(ctx context.Context, db, table, column, engine string) (bool, error) {
	return h.deleteColumn(ctx, tableName("", db, table), nil, column, engine)
}

func (h *Handler) DeletePartitionColumnStatistics(ctx context.Context, db, table, partition, column, engine string) (bool, error) {
	return h.deleteColumn(ctx, tableName("", db, table), []string{partition}, column, engine)
}

// DeleteColumnStatisticsReq means all partitions if it is not for the table and names none.
func (h *Handler) DeleteColumnStatisticsReq(ctx context.Context, req *hms.DeleteColumnStatisticsRequest) (_ bool, err error) {
	if req == nil {
		return false, noRequest()
	}
	scope := catalog.StatisticsScope{Table: tableName(req.GetCatName(), req.DbName, req.TblName), Columns: req.ColNames, Engine: req.GetEngine()}
	if !req.TableLevel {
		if scope.Partitions = req.PartNames; len(scope.Partitions) == 0 {
			if scope.Partitions, err = h.core.PartitionNames(ctx, scope.Table, catalog.Selection{}); err != nil {
				return false, err
			}
		}
	}
	if len(scope.Partitions) == 0 {
		scope.Partitions = nil
	}
	return true, h.core.DeleteStatistics(ctx, scope)
}
