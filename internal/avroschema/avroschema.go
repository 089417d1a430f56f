// Package avroschema gives the columns that Hive 2.3 derives from an Avro schema.
//
// The text may be that of any file, so an error quotes from it only if it declares an Avro record.
package avroschema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"metastore/thrift/hms"
)

const (
	// MaxSize limits the bytes of a schema, and of its columns' types once every named type is written out.
	MaxSize = 4 << 20
	// maxDepth limits the types inside one another.
	maxDepth = 100
)

var errTooDeep = fmt.Errorf("its types are nested more than %d deep", maxDepth)

// Columns returns those of a record's schema.
func Columns(text []byte) ([]*hms.FieldSchema, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	w := typeWriter{named: map[string]*avro.SchemaNode{}, resolved: map[*avro.SchemaNode]*avro.SchemaNode{}, open: []*avro.SchemaNode{root}}
	if err := w.define(root); err != nil {
		return nil, err
	}
	columns := make([]*hms.FieldSchema, len(root.Fields))
	for i, field := range root.Fields {
		start := w.Len()
		if err := w.write(&root.Fields[i].Type); err != nil {
			return nil, fmt.Errorf("field %.300s: %w", field.Name, err)
		}
		columns[i] = &hms.FieldSchema{Name: strings.ToLower(field.Name), Type: strings.Clone(w.String()[start:]), Comment: &root.Fields[i].Doc}
	}
	return columns, nil
}

// typeWriter spells Avro's types as Hive's, one after the other.
type typeWriter struct {
	strings.Builder
	named map[string]*avro.SchemaNode // by full name
	open  []*avro.SchemaNode          // the types that are being written, the outermost first
	// resolved spares the look-up of a long name each time that the type around it is written out.
	resolved map[*avro.SchemaNode]*avro.SchemaNode
}

func (w *typeWriter) write(node *avro.SchemaNode) error {
	if w.resolved[node] == nil {
		w.resolved[node] = w.resolve(node)
	}
	node = w.resolved[node]
	switch {
	case slices.Contains(w.open, node):
		return errors.New("it holds itself, and Hive has no recursive types")
	case len(w.open) > maxDepth:
		return errTooDeep
	case w.Len() > MaxSize:
		return fmt.Errorf("its types take more than %d bytes when they are written out", MaxSize)
	}
	w.open = append(w.open, node)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	switch node.Type {
	case "record", "error":
		return w.writeList("struct<", len(node.Fields), func(i int) *avro.SchemaNode {
			w.WriteString(strings.ToLower(node.Fields[i].Name) + ":")
			return &node.Fields[i].Type
		})
	case "array":
		return w.writeList("array<", 1, func(int) *avro.SchemaNode { return node.Items })
	case "map":
		return w.writeList("map<string,", 1, func(int) *avro.SchemaNode { return node.Values })
	case "union":
		return w.writeUnion(node)
	}
	name, err := simpleType(node)
	w.WriteString(name)
	return err
}

func (w *typeWriter) writeList(opening string, length int, member func(i int) *avro.SchemaNode) error {
	w.WriteString(opening)
	for i := range length {
		if i > 0 {
			w.WriteByte(',')
		}
		if err := w.write(member(i)); err != nil {
			return err
		}
	}
	return w.WriteByte('>')
}

// writeUnion leaves out null, which every type of Hive's allows.
func (w *typeWriter) writeUnion(union *avro.SchemaNode) error {
	var branches []*avro.SchemaNode
	for i := range union.Branches {
		if union.Branches[i].Type != "null" || len(union.Branches) == 1 {
			branches = append(branches, &union.Branches[i])
		}
	}
	if len(branches) == 1 && len(union.Branches) == 2 {
		return w.write(branches[0])
	}
	return w.writeList("uniontype<", len(branches), func(i int) *avro.SchemaNode { return branches[i] })
}

// fieldName is Java's rule. Other characters could change the meaning of a type such as struct<name:int>.
var fieldName = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`)

// define records the named types at and under node, and checks the names of their fields.
func (w *typeWriter) define(node *avro.SchemaNode) (err error) {
	if node == nil {
		return nil
	}
	if isDefinition(node) {
		w.named[fullName(node.Namespace, node.Name)] = node
	}
	for i, field := range node.Fields {
		if !fieldName.MatchString(field.Name) {
			return fmt.Errorf("the field name %.300q is not a word of letters, digits and underscores", field.Name)
		}
		err = cmp.Or(err, w.define(&node.Fields[i].Type))
	}
	for i := range node.Branches {
		err = cmp.Or(err, w.define(&node.Branches[i]))
	}
	return cmp.Or(err, w.define(node.Items), w.define(node.Values))
}

func fullName(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func isDefinition(node *avro.SchemaNode) bool {
	return node.Name != "" && slices.Contains([]string{"record", "error", "enum", "fixed"}, node.Type)
}

// resolve follows a reference, which is relative to the namespace of the record that it is in.
func (w *typeWriter) resolve(node *avro.SchemaNode) *avro.SchemaNode {
	if isDefinition(node) || node.Items != nil || node.Values != nil || node.Branches != nil {
		return node
	}
	var namespace string
	for _, outer := range slices.Backward(w.open) {
		if isDefinition(outer) {
			name := fullName(outer.Namespace, outer.Name)
			namespace = name[:max(0, strings.LastIndexByte(name, '.'))]
			break
		}
	}
	return cmp.Or(w.named[fullName(namespace, node.Type)], w.named[node.Type], node)
}
