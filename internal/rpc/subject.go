package rpc

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	"go.uber.org/zap"

	"metastore/internal/catalog"
	"metastore/internal/wire"
	idl "metastore/thrift"
	"metastore/thrift/hms"
)

// maxListed is how many values of one kind a line of the log holds.
const maxListed = 5

// subject is what a call is about. It is read from the encoded arguments by the names of their
// fields, so it serves every method, and holds nothing but what subject_fields.go lists.
type subject struct {
	in      *wire.Cursor
	names   []objectName
	details [roleCount]listing
}

// objectName holds the parts of a name by their role, as the client gave them.
type objectName [roleLeaf + 1]string

// listing holds the first few distinct values, and counts the entries that came after.
type listing struct {
	values  []string
	leftOut int
}

// describe returns the name of the first object in a call, and fields for the rest that it names.
func describe(call wire.Message) (object string, details []zap.Field) {
	s := &subject{in: wire.NewCursor(call.Body)}
	s.readStruct(call.Name)
	for _, name := range slices.Compact(s.names) {
		if text := name.String(); object == "" {
			object = text
		} else if text != object {
			s.details[roleOtherObject].add(text)
		}
	}
	if roles := s.details[roleRole].values; object == "" && len(roles) > 0 {
		object = roles[0]
	}
	for role, l := range s.details {
		if len(l.values) > 0 {
			details = append(details, zap.Strings(roleKeys[role], l.values))
		}
		if l.leftOut > 0 {
			details = append(details, zap.Int(roleKeys[role]+"_left_out", l.leftOut))
		}
	}
	return object, details
}

// readStruct adds the name that a struct gives, and then those inside it, which take from it the parts that they lack.
func (s *subject) readStruct(owner string) {
	var own objectName
	start, fields := len(s.names), loggedFields(owner)
	for kind, id := s.in.Field(); kind != thrift.STOP; kind, id = s.in.Field() {
		if field, logged := fields[id]; !logged || field.IsList != (kind == thrift.LIST) {
			s.in.Skip(kind)
		} else if kind == thrift.LIST {
			s.readList(field, &own)
		} else {
			s.readValue(field, kind, &own)
		}
	}
	if own == (objectName{}) {
		return
	}
	for i := start; i < len(s.names); i++ {
		for part, text := range own {
			s.names[i][part] = cmp.Or(s.names[i][part], text)
		}
	}
	s.names = slices.Insert(s.names, start, own)
	if own[roleToLeaf] != "" {
		s.names = append(s.names, objectName{roleDatabase: own[roleToDatabase], roleLeaf: own[roleToLeaf]})
	}
}

func (s *subject) readList(field loggedField, own *objectName) {
	kind, size := s.in.List()
	if field.role != rolePartitionValues || kind != thrift.STRING {
		for range size {
			s.readValue(field, kind, own)
		}
		return
	}
	values := make([]string, size)
	for i := range values {
		values[i] = s.readString()
	}
	s.details[rolePartition].add(strings.Join(values, "/"))
}

func (s *subject) readValue(field loggedField, kind thrift.TType, own *objectName) {
	switch {
	case kind == thrift.STRUCT:
		s.readStruct(field.Type)
	case kind != wireTypes[field.Type] || field.role == rolePartitionValues: // The decoder ignores it too.
		s.in.Skip(kind)
	case field.role <= roleLeaf:
		own[field.role] = s.readString()
	default:
		s.details[field.role].add(s.readText(field.Field, kind))
	}
}

// wireTypes holds the types that a field with a role can have.
var wireTypes = map[string]thrift.TType{"string": thrift.STRING, "i64": thrift.I64, "bool": thrift.BOOL, "GrantRevokeType": thrift.I32}

func (s *subject) readText(field idl.Field, kind thrift.TType) string {
	switch kind {
	case thrift.STRING:
		return s.readString()
	case thrift.BOOL:
		return field.Name + "=" + strconv.FormatBool(s.in.Number(kind) == 1)
	case thrift.I32:
		return hms.GrantRevokeType(s.in.Number(kind)).String()
	default:
		return strconv.FormatInt(s.in.Number(kind), 10)
	}
}

// readString trims before it cuts, as the catalog would find an object behind any number of spaces.
func (s *subject) readString() string {
	text := bytes.TrimSpace(s.in.Bytes())
	return string(text[:min(len(text), catalog.MaxLogged+1)])
}

func (l *listing) add(text string) {
	switch text = catalog.ForLog(text); {
	case text == "" || slices.Contains(l.values, text):
	case len(l.values) < maxListed:
		l.values = append(l.values, text)
	default:
		l.leftOut++
	}
}

// String folds the name as the catalog does, and leaves out the default catalog before a database or table.
func (n objectName) String() string {
	name := tableName(n[roleCatalog], n[roleDatabase], n[roleLeaf])
	parts := slices.DeleteFunc([]string{name.Catalog, name.Database, name.Table}, func(part string) bool { return part == "" })
	if len(parts) > 1 && name.Catalog == catalog.DefaultCatalog {
		parts = parts[1:]
	}
	return strings.Join(parts, ".")
}
