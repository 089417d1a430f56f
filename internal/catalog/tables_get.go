package catalog

import (
	"bytes"
	"context"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
)

// TableReader is what a client says of itself when it asks for a table. The zero value gets it as it is stored.
type TableReader struct {
	// ReadsInsertOnly says that it can tell the committed files of an insert-only transactional table from the others.
	ReadsInsertOnly bool
	Capabilities    Capabilities
	Writes          Writes
	// WithStatistics attaches those of Engine's column statistics that are accurate.
	WithStatistics bool
	Engine         string
}

// GetTable returns a table in Thrift's binary encoding.
func (c *Catalog) GetTable(ctx context.Context, name TableName, reader TableReader) (encoded []byte, _ error) {
	err := c.whenSettled(ctx, name, c.longestDelete(), func(patient bool) (err error) {
		encoded, err = c.getTable(ctx, name, reader, patient)
		return err
	})
	return encoded, err
}

func (c *Catalog) getTable(ctx context.Context, name TableName, reader TableReader, patient bool) ([]byte, error) {
	if reader.WithStatistics {
		return readTable(ctx, c, name, func(r *store.Reader, t *store.Table) ([]byte, error) { return reader.encode(ctx, r, t) })
	}
	r := c.store.Latest(ctx)
	encoded, moving, err := r.EncodedTableMoving(name)
	if encoded == nil && err == nil {
		return nil, missingTable(name)
	}
	if moving && patient {
		return nil, errMoving
	}
	if err != nil || reader.takesAsStored(encoded) {
		return encoded, err
	}
	table, err := wire.Decode[hms.Table](encoded)
	if err != nil {
		return nil, err
	}
	return reader.encode(ctx, r, &store.Table{Table: table})
}

// takesAsStored spares most tables their decoding.
func (reader TableReader) takesAsStored(encoded []byte) bool {
	return reader.Writes == (Writes{}) && len(reader.Capabilities) == 0 && (reader.ReadsInsertOnly || !bytes.Contains(encoded, []byte(transactionalKind)))
}

func (reader TableReader) encode(ctx context.Context, r *store.Reader, t *store.Table) ([]byte, error) {
	if isTransactional(t) && isInsertOnly(t) && !reader.ReadsInsertOnly && SessionOf(ctx).Settings.On(config.CheckCapabilities) {
		return nil, Refused.Errorf("Your client does not appear to support insert-only tables, such as %s. To skip capability checks, set %s to false.",
			displayTable(t.Name()), config.CheckCapabilities.Name)
	}
	if reader.Writes.visible != nil && isTransactional(t) {
		t.IsStatsCompliant = new(reader.Writes.hide(t, t.WriteId, t.Parameters))
	}
	if reader.Capabilities.describe(t); reader.WithStatistics {
		if err := attachTableStatistics(ctx, r, t, reader.Engine); err != nil {
			return nil, err
		}
	}
	return wire.Encode(t.Table)
}
