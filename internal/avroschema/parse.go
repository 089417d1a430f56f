package avroschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/jsonc"
	"github.com/twmb/avro"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNameLength limits names and namespaces, which the parser repeats for each type inside them.
const maxNameLength = 1000

// maxValues limits the JSON values in a schema, as the parser takes more than a kilobyte for each.
// An optional field with a default and a comment has seven.
const maxValues = 100_000

// logicalKey is the property under which a type's logicalType and its parameters pass through the parser.
const logicalKey = "logical"

// parse accepts what Java's parser does for Hive: a byte-order mark, comments, text after the end, defaults that do not fit
// their field and, in its older releases, any namespace.
func parse(text []byte) (*avro.SchemaNode, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("it is larger than %d bytes", MaxSize)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text")
	}
	plain := jsonc.ToJSON(text)
	if countValues(plain) > maxValues {
		return nil, fmt.Errorf("it has more than %d JSON values", maxValues)
	}
	var document any
	if err := json.NewDecoder(bytes.NewReader(plain)).Decode(&document); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			text = text[:min(int(syntax.Offset), len(text))]
		}
		return nil, fmt.Errorf("it is not JSON, from line %d on", 1+bytes.Count(text, []byte("\n")))
	}
	if record, _ := document.(map[string]any); record["type"] != "record" || record["fields"] == nil {
		return nil, errors.New("it does not declare an Avro record with fields")
	}
	if err := prune(document, 0); err != nil {
		return nil, err
	}
	var pruned strings.Builder
	encoder := json.NewEncoder(&pruned)
	encoder.SetEscapeHTML(false) // That would make a comment up to six times as long.
	_ = encoder.Encode(document) // What was decoded can be encoded.
	schema, err := avro.Parse(pruned.String(), avro.WithLaxNames(nil))
	if err != nil {
		return nil, fmt.Errorf("%.500s", err.Error())
	}
	return schema.Root(), nil
}

// countValues counts the places where a member of an array or object can start.
func countValues(text []byte) (count int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == '{' || c == ','):
			count++
		}
	}
	return count
}

// prune leaves the parser only what decides the columns. It would check the rest more strictly than Hive does.
func prune(value any, depth int) error {
	const levelsOfARecord = 3 // its object, the list of fields, and a field
	if depth > levelsOfARecord*maxDepth {
		return errTooDeep
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := prune(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		return pruneObject(value, depth)
	}
	return nil
}

func pruneObject(object map[string]any, depth int) error {
	logical := map[string]any{}
	for key, member := range object {
		switch key {
		case "type", "fields", "items", "values":
			if err := prune(member, depth+1); err != nil {
				return err
			}
		case "name", "namespace":
			if name, isText := member.(string); !isText {
				delete(object, key)
			} else if len(name) > maxNameLength {
				return fmt.Errorf("it has a name of more than %d bytes", maxNameLength)
			}
		case "doc", "symbols":
		case "size":
			if object["type"] != "fixed" {
				delete(object, key)
			}
		case "logicalType", "precision", "scale", "maxLength":
			logical[key] = member
			delete(object, key)
		default:
			delete(object, key)
		}
	}
	if len(logical) > 0 {
		object[logicalKey] = logical
	}
	return nil
}
