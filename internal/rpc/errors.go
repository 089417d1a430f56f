package rpc

import (
	"errors"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/internal/wire"
	idl "metastore/thrift"
)

const (
	metaException    = "MetaException"
	noSuchObject     = "NoSuchObjectException"
	invalidObject    = "InvalidObjectException"
	invalidOperation = "InvalidOperationException"
)

// A method can send only the exceptions that it declares. It sends the first of these that it does,
// which is Hive's choice for most, or else a MetaException.
var exceptionsFor = map[catalog.Kind][]string{
	catalog.NoDatabase:       {"UnknownDBException", noSuchObject, invalidObject, invalidOperation},
	catalog.NotFound:         {"UnknownTableException", noSuchObject, invalidObject, invalidOperation},
	catalog.AlreadyExists:    {"AlreadyExistsException", invalidOperation},
	catalog.InvalidObject:    {invalidObject, invalidOperation},
	catalog.InvalidOperation: {invalidOperation},
	catalog.Denied:           {"ConfigValSecurityException"},
	catalog.NoPartition:      {"UnknownPartitionException"},
	catalog.InvalidPartition: {"InvalidPartitionException"},
	catalog.NoLock:           {"NoSuchLockException"},
	catalog.NoTransaction:    {"NoSuchTxnException"},
	catalog.Aborted:          {"TxnAbortedException", "NoSuchTxnException"},
	catalog.InTransaction:    {"TxnOpenException"},
}

// neverSent holds the exceptions that a method declares and Hive does not use.
var neverSent = map[string][]string{
	"create_table":                          {noSuchObject},
	"create_table_with_environment_context": {noSuchObject},
	"create_table_req":                      {noSuchObject},
	"create_table_with_constraints":         {noSuchObject},
	"translate_table_dryrun":                {noSuchObject},
	"exchange_partition":                    {noSuchObject, invalidObject},
	"exchange_partitions":                   {noSuchObject, invalidObject},
	"alter_function":                        {invalidOperation},
}

// prunedByClients holds the calls after whose unknown-method reply Hive lists the names and prunes them itself.
var prunedByClients = []string{"get_partitions_by_expr", "get_partitions_spec_by_expr"}

// failureReply turns the error of any call into its reply.
func failureReply(call wire.Message, err error) reply {
	failure := publicError(err)
	if failure.Kind == catalog.Undecodable && slices.Contains(prunedByClients, call.Name) {
		return applicationException(call, thrift.UNKNOWN_METHOD, failure.Message)
	}
	id, declared := idl.Exceptions(call.Name)[exceptionFor(call.Name, failure.Kind)]
	if !declared {
		return applicationException(call, thrift.INTERNAL_ERROR, failure.Message)
	}
	message := wire.AppendField(wire.AppendMessage(nil, call.Name, thrift.REPLY, call.Sequence), thrift.STRUCT, id)
	return bytesReply(append(wire.AppendStringField(message, 1, failure.Message), thrift.STOP, thrift.STOP))
}

func exceptionFor(method string, kind catalog.Kind) string {
	for _, exception := range slices.Concat(exceptionsFor[kind], []string{metaException}) {
		if _, declared := idl.Exceptions(method)[exception]; declared && !slices.Contains(neverSent[method], exception) {
			return exception
		}
	}
	return "TApplicationException"
}

func applicationException(call wire.Message, kind int32, text string) reply {
	header := wire.AppendMessage(nil, call.Name, thrift.EXCEPTION, call.Sequence)
	message, _ := wire.Append(header, thrift.NewTApplicationException(kind, text)) // Writing to memory cannot fail.
	return bytesReply(message)
}

// publicError keeps SQL and other internals from the client. They are in the log.
func publicError(err error) catalog.Error {
	// These come first, as a client would take a refusal beside them for the state of the catalog.
	for _, cause := range []error{store.ErrUnknownOutcome, store.ErrDiskFull, store.ErrReadOnly, store.ErrSpool} {
		if errors.Is(err, cause) {
			return catalog.Error{Message: cause.Error()}
		}
	}
	if refusal, ok := errors.AsType[*catalog.Error](err); ok {
		return *refusal
	}
	switch {
	case errors.Is(err, store.ErrTooLarge):
		return catalog.Error{Message: err.Error()}
	case errors.Is(err, store.ErrDatabase):
		return catalog.Error{Message: store.ErrDatabase.Error() + "; the server's log has the cause"}
	default:
		return catalog.Error{Message: "the metastore failed; the server's log has the cause"}
	}
}

// malformed reports arguments that do not decode. The innermost cause is the one that names the field.
func malformed(err error) error {
	text := err.Error()
	return catalog.Refused.Errorf("the request is malformed: %s", strings.TrimSpace(text[strings.LastIndex(text, ":")+1:]))
}

func noRequest() error { return catalog.Refused.Errorf("the call lacks its request") }
