package rpc

import (
	"context"
	"io"
	"math"

	"metastore/internal/catalog"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

func (h *Handler) GetCurrentNotificationEventId(ctx context.Context) (*hms.CurrentNotificationEventId, error) {
	id, err := h.core.LastEventID(ctx)
	return &hms.CurrentNotificationEventId{EventId: id}, err
}

func (h *Handler) getNextNotification(ctx context.Context, args *hms.ThriftHiveMetastoreGetNextNotificationArgs) (value, error) {
	req := args.Rqst
	if req == nil {
		return nil, noRequest()
	}
	selection := catalog.EventQuery{After: req.LastEvent, Tables: req.TableNames, Types: req.EventTypeList, NotTypes: req.EventTypeSkipList}
	selection.Catalog, selection.Database = req.GetCatName(), req.GetDbName()
	events, err := h.core.Events(ctx, selection, int(req.GetMaxEvents()))
	// One at a time, as the messages together may take many megabytes.
	return response(listValue(len(events), func(w io.Writer) (err error) {
		var encoded []byte
		for i := 0; i < len(events) && err == nil; i++ {
			if encoded, err = wire.Append(encoded[:0], events[i]); err == nil {
				_, err = w.Write(encoded)
			}
		}
		return err
	}), err)
}

func (h *Handler) GetNotificationEventsCount(ctx context.Context, req *hms.NotificationEventsCountRequest) (*hms.NotificationEventsCountResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	selection := catalog.EventQuery{After: req.FromEventId, DatabaseName: databaseName(req.GetCatName(), req.DbName), Tables: req.TableNames}
	selection.Database = unlessStar(selection.Database)
	count, err := h.core.CountEvents(ctx, selection, orUnbounded(req.ToEventId), orUnbounded(req.Limit))
	return &hms.NotificationEventsCountResponse{EventsCount: count}, err
}

// unlessStar turns the name that stands for all into the empty one, which selects all.
func unlessStar(name string) string {
	if name == "*" {
		return ""
	}
	return name
}

func orUnbounded(bound *int64) int64 {
	if bound == nil {
		return math.MaxInt64
	}
	return *bound
}

func (h *Handler) FireListenerEvent(ctx context.Context, req *hms.FireEventRequest) (*hms.FireEventResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	ids, err := h.fire(ctx, tableName(req.GetCatName(), req.GetDbName(), req.GetTableName()), req)
	return &hms.FireEventResponse{EventIds: append([]int64{}, ids...)}, err
}

func (h *Handler) fire(ctx context.Context, table catalog.TableName, req *hms.FireEventRequest) ([]int64, error) {
	switch data := req.Data; {
	case data.CountSetFieldsFireEventRequestData() != 1:
		return nil, catalog.Refused.Errorf("the request must have exactly one of insertData, insertDatas and refreshEvent")
	case data.IsSetInsertData():
		return h.core.ReportInserts(ctx, table, []catalog.Insertion{{Files: data.InsertData, Partition: req.PartitionVals}})
	case data.IsSetInsertDatas():
		insertions := make([]catalog.Insertion, len(data.InsertDatas))
		for i, files := range data.InsertDatas {
			insertions[i] = catalog.Insertion{Files: files, Partition: files.PartitionVal}
		}
		return h.core.ReportInserts(ctx, table, insertions)
	default:
		reload := catalog.Reload{Partitions: req.BatchPartitionValsForRefresh, Refresh: data.GetRefreshEvent(), Parameters: req.TblParams}
		if len(req.PartitionVals) > 0 {
			reload.Partitions = append(reload.Partitions, req.PartitionVals)
		}
		return h.core.ReportReload(ctx, table, reload)
	}
}

func (h *Handler) AddWriteNotificationLog(ctx context.Context, req *hms.WriteNotificationLogRequest) (*hms.WriteNotificationLogResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	return &hms.WriteNotificationLogResponse{}, h.core.ReportWrites(ctx, tableName("", req.Db, req.Table), []catalog.Insertion{insertionOf(req)})
}

func (h *Handler) AddWriteNotificationLogInBatch(ctx context.Context, req *hms.WriteNotificationLogBatchRequest) (*hms.WriteNotificationLogBatchResponse, error) {
	if req == nil {
		return nil, noRequest()
	}
	table := tableName(req.Catalog, req.Db, req.Table)
	insertions := make([]catalog.Insertion, len(req.RequestList))
	for i, write := range req.RequestList {
		if tableName(table.Catalog, write.Db, write.Table) != table {
			return nil, catalog.Refused.Errorf("a write names the table %.300s.%.300s, which is not that of its batch", write.Db, write.Table)
		}
		insertions[i] = insertionOf(write)
	}
	return &hms.WriteNotificationLogBatchResponse{}, h.core.ReportWrites(ctx, table, insertions)
}

func insertionOf(req *hms.WriteNotificationLogRequest) catalog.Insertion {
	return catalog.Insertion{Files: req.FileInfo, Partition: req.PartitionVals, Txn: req.TxnId, WriteID: req.WriteId}
}

func (h *Handler) GetAllWriteEventInfo(ctx context.Context, req *hms.GetAllWriteEventInfoRequest) ([]*hms.WriteEventInfo, error) {
	if req == nil {
		return nil, noRequest()
	}
	var selection catalog.EventQuery
	selection.Database = unlessStar(req.GetDbName())
	if table := unlessStar(req.GetTableName()); table != "" {
		selection.Tables = []string{table}
	}
	return h.core.ReportedWrites(ctx, req.TxnId, selection)
}
