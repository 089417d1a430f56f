package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"go.uber.org/zap"

	"metastore/internal/avroschema"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

const (
	avroSerde = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
	csvSerde  = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
)

// serdeColumns returns the columns that Hive would get from the table's SerDe. Most give back those stored.
// It may change the stored ones in t.
func (c *Catalog) serdeColumns(ctx context.Context, t *store.Table) ([]*hms.FieldSchema, error) {
	switch t.Sd.SerdeInfo.GetSerializationLib() {
	case avroSerde:
		columns, err := c.avroColumns(ctx, t)
		if err != nil {
			return nil, Refused.Errorf("the Avro schema of %s is not usable: %v", displayTable(t.Name()), err)
		}
		return columns, nil
	case csvSerde:
		for _, field := range t.Sd.Cols {
			field.Type, field.Comment = "string", new("from deserializer")
		}
	}
	return t.Sd.Cols, nil
}

// smallIntegers matches those types, but not the fields of a struct that are named so.
var smallIntegers = regexp.MustCompile(`\b(?:tiny|small)int([,>]|$)`)

func (c *Catalog) avroColumns(ctx context.Context, t *store.Table) ([]*hms.FieldSchema, error) {
	if literal := avroProperty(t, "avro.schema.literal"); literal != "" {
		return avroschema.Columns([]byte(literal))
	}
	if url := avroProperty(t, "avro.schema.url"); url != "" {
		text, err := c.readSchemaFile(ctx, url)
		// No engine can read the table then, but Trino cannot even drop one without its fields.
		if errors.Is(err, fs.ErrNotExist) && len(t.Sd.Cols) > 0 {
			c.log.Warn("an Avro schema is missing, and the stored columns stand in for it", zap.String("url", warehouse.Redact(url)))
			return t.Sd.Cols, nil
		}
		if err != nil {
			return nil, Refused.Errorf("%.300s cannot be read: %v", warehouse.Redact(url), err)
		}
		return avroschema.Columns(text)
	}
	if len(t.Sd.Cols) == 0 {
		return nil, errors.New("the table has neither avro.schema.literal, avro.schema.url nor columns")
	}
	for _, field := range t.Sd.Cols { // The schema is made from the columns, and Avro has no small integers.
		field.Type, field.Comment = smallIntegers.ReplaceAllString(field.Type, "int$1"), cmp.Or(field.Comment, new(""))
	}
	return t.Sd.Cols, nil
}

// avroProperty prefers the table's parameter to the SerDe's. The value "none" unsets it.
func avroProperty(t *store.Table, key string) string {
	if value := cmp.Or(t.Parameters[key], t.Sd.SerdeInfo.Parameters[key]); value != "none" {
		return value
	}
	return ""
}

func (c *Catalog) readSchemaFile(ctx context.Context, url string) ([]byte, error) {
	location, err := c.warehouse.Qualify(url)
	if err != nil {
		return nil, err
	}
	files := c.warehouse.For(location)
	switch {
	case files == nil:
		return nil, errors.New("the server does not reach that kind of location; put the schema in avro.schema.literal")
	case c.isDatabaseFile(location):
		return nil, errors.New("it is the server's own database")
	default:
		return files.ReadFile(warehouse.WithUser(ctx, SessionOf(ctx).User), location, avroschema.MaxSize)
	}
}

// isDatabaseFile reports SQLite's files. To close one that was opened beside SQLite would release its locks.
func (c *Catalog) isDatabaseFile(location string) bool {
	if c.store.File() == "" {
		return false
	}
	database := strings.TrimSuffix(string(warehouse.KeyOf(c.store.File())), "/")
	suffix, found := strings.CutPrefix(string(warehouse.KeyOf(location)), database)
	return found && (suffix == "/" || suffix == "-wal/" || suffix == "-shm/")
}
