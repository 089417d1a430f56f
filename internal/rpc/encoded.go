package rpc

import (
	"context"
	"errors"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// encodedMethods returns the reads that answer with stored bytes, instead of decoding them for
// the generated processor to encode again.
func (h *Handler) encodedMethods() map[string]method {
	return map[string]method{
		"get_table":                       encoded(hms.NewThriftHiveMetastoreGetTableArgs, h.getTable),
		"get_table_req":                   encoded(hms.NewThriftHiveMetastoreGetTableReqArgs, h.getTableReq),
		"get_table_objects_by_name":       encoded(hms.NewThriftHiveMetastoreGetTableObjectsByNameArgs, h.getTableObjects),
		"get_table_objects_by_name_req":   encoded(hms.NewThriftHiveMetastoreGetTableObjectsByNameReqArgs, h.getTableObjectsReq),
		"get_partitions":                  encoded(hms.NewThriftHiveMetastoreGetPartitionsArgs, h.getPartitions),
		"get_partitions_with_auth":        encoded(hms.NewThriftHiveMetastoreGetPartitionsWithAuthArgs, h.getPartitionsWithAuth),
		"get_partitions_req":              encoded(hms.NewThriftHiveMetastoreGetPartitionsReqArgs, h.getPartitionsReq),
		"get_partitions_ps":               encoded(hms.NewThriftHiveMetastoreGetPartitionsPsArgs, h.getPartitionsPs),
		"get_partitions_ps_with_auth":     encoded(hms.NewThriftHiveMetastoreGetPartitionsPsWithAuthArgs, h.getPartitionsPsWithAuth),
		"get_partitions_ps_with_auth_req": encoded(hms.NewThriftHiveMetastoreGetPartitionsPsWithAuthReqArgs, h.getPartitionsPsReq),
		"get_partitions_by_filter":        encoded(hms.NewThriftHiveMetastoreGetPartitionsByFilterArgs, h.getPartitionsByFilter),
		"get_partitions_by_filter_req":    encoded(hms.NewThriftHiveMetastoreGetPartitionsByFilterReqArgs, h.getPartitionsByFilterReq),
		"get_partitions_by_expr":          encoded(hms.NewThriftHiveMetastoreGetPartitionsByExprArgs, h.getPartitionsByExpr),
		"get_partitions_by_names":         encoded(hms.NewThriftHiveMetastoreGetPartitionsByNamesArgs, h.getPartitionsByNames),
		"get_partitions_by_names_req":     encoded(hms.NewThriftHiveMetastoreGetPartitionsByNamesReqArgs, h.getPartitionsByNamesReq),

		"get_partition_names":        encoded(hms.NewThriftHiveMetastoreGetPartitionNamesArgs, h.getPartitionNames),
		"fetch_partition_names_req":  encoded(hms.NewThriftHiveMetastoreFetchPartitionNamesReqArgs, h.fetchPartitionNamesReq),
		"get_partition_names_ps":     encoded(hms.NewThriftHiveMetastoreGetPartitionNamesPsArgs, h.getPartitionNamesPs),
		"get_partition_names_ps_req": encoded(hms.NewThriftHiveMetastoreGetPartitionNamesPsReqArgs, h.getPartitionNamesPsReq),

		"get_table_statistics_req":      encoded(hms.NewThriftHiveMetastoreGetTableStatisticsReqArgs, h.getTableStatisticsReq),
		"get_partitions_statistics_req": encoded(hms.NewThriftHiveMetastoreGetPartitionsStatisticsReqArgs, h.getPartitionsStatisticsReq),
		"get_next_notification":         encoded(hms.NewThriftHiveMetastoreGetNextNotificationArgs, h.getNextNotification),

		// No generated struct can hold the reply to these.
		"get_open_txns":     encoded(hms.NewThriftHiveMetastoreGetOpenTxnsArgs, h.getOpenTxns),
		"get_open_txns_req": encoded(hms.NewThriftHiveMetastoreGetOpenTxnsReqArgs, h.getOpenTxnsReq),
	}
}

// value writes an encoded value as the field with this id. It is called exactly once, unless it comes with an error.
type value func(w io.Writer, id int16) error

func encoded[A thrift.TStruct](newArguments func() A, read func(context.Context, A) (value, error)) method {
	return func(ctx context.Context, call wire.Message, in *wire.Buffer) (reply, error) {
		arguments := newArguments()
		if err := arguments.Read(ctx, in); err != nil {
			return nil, malformed(err)
		}
		result, err := read(ctx, arguments)
		header := wire.AppendMessage(nil, call.Name, thrift.REPLY, call.Sequence) // The reply must not keep the call in memory.
		return func(w io.Writer) error {
			const success = 0
			return errors.Join(write(w, header), result(w, success), write(w, structEnd))
		}, err
	}
}

var structEnd = []byte{thrift.STOP}

func write(w io.Writer, parts ...[]byte) error {
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func structValue(body []byte) value {
	return func(w io.Writer, id int16) error { return write(w, wire.AppendField(nil, thrift.STRUCT, id), body) }
}

func listValue(size int, writeElements func(io.Writer) error) value {
	return func(w io.Writer, id int16) error {
		return errors.Join(write(w, wire.AppendListField(nil, id, thrift.STRUCT, size)), writeElements(w))
	}
}

func structsValue(bodies [][]byte) value {
	return listValue(len(bodies), func(w io.Writer) error { return write(w, bodies...) })
}

// response wraps a value as field 1 of a struct, which is how the _req methods return it.
func response(inner value, err error) (value, error) { return structOf(inner), err }

// structOf numbers its fields from 1.
func structOf(fields ...value) value {
	return func(w io.Writer, id int16) error {
		err := write(w, wire.AppendField(nil, thrift.STRUCT, id))
		for i, field := range fields {
			err = errors.Join(err, field(w, int16(i+1)))
		}
		return errors.Join(err, write(w, structEnd))
	}
}

func falseValue(w io.Writer, id int16) error {
	return write(w, wire.AppendField(nil, thrift.BOOL, id), []byte{0})
}
