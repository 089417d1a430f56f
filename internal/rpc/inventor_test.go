package rpc

import (
	"encoding/binary"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"metastore/internal/wire"
	idl "metastore/thrift"
	"metastore/thrift/hms"
)

var rounds = flag.Int("rounds", 6, "how many invented calls of each method to send")

// furnishing returns the calls that make the objects that an inventor names.
func furnishing() [][]byte {
	call := func(method string, arguments thrift.TStruct) []byte {
		encoded, _ := wire.Append(wire.AppendMessage(nil, method, thrift.CALL, 0), arguments)
		return encoded
	}
	sd := &hms.StorageDescriptor{Cols: []*hms.FieldSchema{{Name: "c", Type: "int"}}, SerdeInfo: &hms.SerDeInfo{}}
	keys := []*hms.FieldSchema{{Name: "p", Type: "int"}}
	lock := &hms.LockComponent{Type: hms.LockType_EXCLUSIVE, Level: hms.LockLevel_DB, Dbname: "d"}
	return [][]byte{
		call("create_database", &hms.CallsCreateDatabaseArgs{Database: &hms.Database{Name: "d"}}),
		call("create_table", &hms.CallsCreateTableArgs{Tbl: &hms.Table{DbName: "d", TableName: "t", Sd: sd, PartitionKeys: keys}}),
		call("create_table", &hms.CallsCreateTableArgs{Tbl: &hms.Table{DbName: "d", TableName: "u", Sd: sd}}),
		call("append_partition", &hms.CallsAppendPartitionArgs{DbName: "d", TblName: "t", PartVals: []string{"1"}}),
		call("create_role", &hms.CallsCreateRoleArgs{Role: &hms.Role{RoleName: "t"}}),
		call("create_function", &hms.CallsCreateFunctionArgs{Func: &hms.Function{DbName: "d", FunctionName: "t", ClassName: new("C"), FunctionType: hms.FunctionType_JAVA, OwnerType: hms.PrincipalType_USER}}),
		call("compact", &hms.CallsCompactArgs{Rqst: &hms.CompactionRequest{Dbname: "d", Tablename: "u", Type: hms.CompactionType_MAJOR}}),
		call("open_txns", &hms.CallsOpenTxnsArgs{Rqst: &hms.OpenTxnRequest{NumTxns: 2}}),
		call("lock", &hms.CallsLockArgs{Rqst: &hms.LockRequest{Component: []*hms.LockComponent{lock}}}),
	}
}

// inventor makes calls from the IDL. Most of their names are those of the furnishing, so that they get past the first checks.
type inventor struct {
	*rand.Rand
	odd float64 // the chance that a field is left out, and that a value is unfitting
}

func newInventor(seed uint64, odd float64) inventor {
	return inventor{rand.New(rand.NewPCG(seed, 0)), odd}
}

func (in inventor) isOdd() bool { return in.Float64() < in.odd }

func (in inventor) call(method string) []byte {
	return in.fields(wire.AppendMessage(nil, method, thrift.CALL, in.Int32()), method, 0)
}

func (in inventor) fields(dst []byte, owner string, depth int) []byte {
	fields := idl.Fields(owner)
	ids := slices.Sorted(maps.Keys(fields))
	if unions.MatchString(owner) && !in.isOdd() {
		ids = ids[in.IntN(len(ids)):][:1]
	}
	for _, id := range ids {
		field, name := fields[id], strings.ToLower(owner+"."+fields[id].Name)
		switch {
		case in.isOdd() || depth > 6 || rareFields.MatchString(name) && in.IntN(8) > 0:
			continue
		case field.IsList:
			field.Type = "list<" + field.Type + ">"
		}
		dst = in.value(wire.AppendField(dst, kindOf(field.Type), id), field.Type, name, depth)
	}
	return append(dst, thrift.STOP)
}

var (
	unions = regexp.MustCompile(`^(ColumnStatisticsData|RequestPartsSpec|FireEventRequestData)$`)
	// rareFields get most calls refused.
	rareFields = regexp.MustCompile(`\.(repl[ps]|order|projection|expected|creationmeta|srctxn)|^(table|partition\w*|\w*database\w*)\.(privileges|colstats|id)$`)
)

func kindOf(name string) thrift.TType {
	name, _, _ = strings.Cut(name, "<")
	kind, isBasic := map[string]thrift.TType{
		"bool": thrift.BOOL, "i8": thrift.BYTE, "i16": thrift.I16, "i64": thrift.I64, "double": thrift.DOUBLE, "string": thrift.STRING,
		"binary": thrift.STRING, "list": thrift.LIST, "set": thrift.SET, "map": thrift.MAP, "handwritten.SkewedInfo": thrift.STRUCT,
	}[name]
	switch {
	case isBasic:
		return kind
	case idl.Fields(name) != nil:
		return thrift.STRUCT
	default:
		return thrift.I32 // or an enum
	}
}

func (in inventor) value(dst []byte, typeName, field string, depth int) []byte {
	switch kind := kindOf(typeName); kind {
	case thrift.STRUCT:
		return in.fields(dst, typeName, depth+1)
	case thrift.STRING:
		text := in.text(field)
		return append(binary.BigEndian.AppendUint32(dst, uint32(len(text))), text...)
	case thrift.LIST, thrift.SET, thrift.MAP:
		return in.container(dst, typeName, field, depth)
	default:
		number := int64(1 + in.IntN(2))
		if in.isOdd() {
			number = []int64{0, -1, 3, 4, 5, math.MaxInt32, math.MaxInt64, math.MinInt64}[in.IntN(8)]
		}
		size := map[thrift.TType]int{thrift.BOOL: 1, thrift.BYTE: 1, thrift.I16: 2, thrift.I32: 4, thrift.I64: 8, thrift.DOUBLE: 8}[kind]
		return append(dst, binary.BigEndian.AppendUint64(nil, uint64(number))[8-size:]...)
	}
}

func (in inventor) container(dst []byte, typeName, field string, depth int) []byte {
	parts, length := strings.SplitN(typeName[strings.Index(typeName, "<")+1:len(typeName)-1], ", ", 2), 1
	if in.isOdd() {
		length = in.IntN(4)
	}
	for _, part := range parts {
		dst = append(dst, byte(kindOf(part)))
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(length))
	for _, part := range slices.Repeat(parts, length) {
		dst = in.value(dst, part, field, depth)
	}
	return dst
}

// fitting holds parts of the names of fields, each with values for them. The first that a name has counts.
var fitting = [][]string{
	{".cat", "hive"}, {"db", "d"}, {"database.name", "d", "n"}, {"tablety", "MANAGED_TABLE", "EXTERNAL_TABLE", "VIRTUAL_VIEW", "MATERIALIZED_VIEW"},
	{"writeidlist", "", "d.t:1:9223372036854775807::"}, {"location", "", "/w/d.db/t", "/x"}, {"filter", "p = 1"}, {"expr", "p = 1"},
	{"fulltable", "d.t"}, {"catalog", "hive"}, {"properties", "CASCADE", "true", "ifPurge"}, {"val", "1", "2"}, {"schema.name", "c", "c", "p"}, {"type", "int"}, {"col", "c"}, {"param", "EXTERNAL", "TRUE", "transactional"},
	{"table.tablename", "t", "u", "n"}, {"functionname", "t", "n"}, {"tbl", "t", "t", "u"}, {"table", "t", "t", "u"}, {"database", "d"}, {"part", "p=1"}, {"", "t"},
}

func (in inventor) text(field string) string {
	_, name, _ := strings.Cut(field, ".")
	choices := []string{"", "*", "@", "@hive#", "new", "a\x00", "\xff", "p=", "/", "(", "gs://b/k"}
	if !in.isOdd() {
		choices = fitting[slices.IndexFunc(fitting, func(f []string) bool {
			return strings.Contains(name, f[0]) || strings.Contains(f[0], ".") && strings.Contains(field, f[0])
		})][1:]
	}
	return choices[in.IntN(len(choices))]
}
