package rpc

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"

	"metastore/internal/wire"
	idl "metastore/thrift"
	"metastore/thrift/hms"
)

var served = hms.NewThriftHiveMetastoreProcessor(nil).ProcessorMap()

// filled encodes a struct in which every text and number is set, and every list has one element.
func filled(dst []byte, owner string, depth int) []byte {
	for id, field := range idl.Fields(owner) {
		kind := wireTypes[field.Type]
		if idl.Fields(field.Type) != nil && depth < 6 {
			kind = thrift.STRUCT
		}
		switch {
		case kind == thrift.STOP:
			continue
		case field.IsList:
			dst = wire.AppendListField(dst, id, kind, 1)
		default:
			dst = wire.AppendField(dst, kind, id)
		}
		if kind == thrift.STRUCT {
			dst = filled(dst, field.Type, depth+1)
		} else {
			dst = append(dst, map[thrift.TType]string{
				thrift.STRING: "\x00\x00\x00\x01x", thrift.I64: "\x00\x00\x00\x00\x00\x00\x00\x07", thrift.I32: "\x00\x00\x00\x01", thrift.BOOL: "\x01",
			}[kind]...)
		}
	}
	return append(dst, thrift.STOP)
}

// A method that fails here has a field that belongs in fieldsByRole.
func TestEveryAuditedMethodNamesItsObject(t *testing.T) {
	for method := range served {
		if !isAudited(method) {
			continue
		}
		object, details := describe(wire.Message{Name: method, Body: filled(nil, method, 0)})
		switch {
		case slices.Contains([]string{"abort_txns", "abort_Compactions", "seed_txn_id"}, method):
			assert.Equal(t, "ids", details[0].Key, method)
		case strings.Contains(method, "catalog") || strings.Contains(method, "role"):
			assert.Equal(t, "x", object, method)
		case strings.Contains(method, "database"):
			assert.Regexp(t, `^(x\.)?x$`, object, method)
		default:
			assert.Regexp(t, `^(x\.)?x\.x$`, object, method)
		}
	}
}

func TestMethodsThatAreNotAuditedExist(t *testing.T) {
	for _, method := range slices.Concat(otherReads, bookkeeping) {
		assert.Contains(t, served, method)
	}
}

func TestFieldsWithARoleExist(t *testing.T) {
	known := map[string]bool{}
	var visit func(owner string)
	visit = func(owner string) {
		for _, field := range idl.Fields(owner) {
			if name := spelling(field); !known[owner+"."+name] {
				known[name], known[owner+"."+name] = true, true
				visit(field.Type)
			}
		}
	}
	for method := range served {
		visit(method)
	}
	for _, list := range fieldsByRole {
		for name := range strings.FieldsSeq(list) {
			assert.True(t, known[name], name)
		}
	}
}

func TestTheIDLGivesTheArgumentsOfEveryMethod(t *testing.T) {
	var read, generated int
	for method := range served {
		assert.NotNil(t, idl.Fields(method), method)
		read += len(idl.Fields(method))
	}
	for method := range reflect.TypeFor[hms.ThriftHiveMetastore]().Methods() {
		generated += method.Type.NumIn() - 1 // The context is no argument.
	}
	assert.Equal(t, generated, read)
}

func TestAFieldThatTheDecoderIgnoresDoesNotRenameTheObject(t *testing.T) {
	body := wire.AppendStringField(wire.AppendStringField(nil, 1, "sales"), 2, "orders")
	body = append(wire.AppendListField(body, 2, thrift.STRING, 1), "\x00\x00\x00\x01x"...)
	body = append(wire.AppendField(body, thrift.BOOL, 1), 1, thrift.STOP)
	object, _ := describe(wire.Message{Name: "drop_table", Body: body})
	assert.Equal(t, "sales.orders", object)
}
