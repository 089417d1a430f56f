package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// Relocation points all that lies in one directory at another. No files move.
type Relocation struct {
	Rebase warehouse.Rebase
	// TableKey and SerdeKey name one more property that holds a location.
	TableKey, SerdeKey string
	DryRun             bool
}

// Holder is a kind of object, or part of one, that holds locations.
type Holder int

// The holders. The last three are sets of properties.
const (
	InDatabase Holder = iota
	InStorage
	InCatalog
	InSkew
	InTableProperty
	InStorageProperty
	InSerdeProperty
)

// Field is where a location is kept. Key is for a property.
type Field struct {
	Holder Holder
	Key    string
}

// Relocated is what a relocation has changed, or would change.
type Relocated struct {
	// Locations holds the new one for each old one.
	Locations map[Field]map[string]string
	// IcebergTables counts those among the changed tables, as their metadata files still name the old place.
	IcebergTables int
}

// DatabaseLocations returns the distinct ones of all catalogs, in order.
func (c *Catalog) DatabaseLocations(ctx context.Context) ([]string, error) {
	return store.Find(ctx, c.store, func(r *store.Reader) ([]string, error) {
		locations := map[string]bool{}
		err := eachDatabaseOfAll(r, func(db *hms.Database) error { locations[db.GetLocationUri()] = true; return nil })
		return slices.Sorted(maps.Keys(locations)), err
	})
}

func eachDatabaseOfAll(r *store.Reader, visit func(*hms.Database) error) error {
	catalogs, err := r.CatalogNames()
	return forAll(catalogs, err, func(catalog string) error {
		databases, err := r.Databases(catalog)
		return forAll(databases, err, visit)
	})
}

// forAll visits what a query has returned, unless it has failed.
func forAll[T any](items []T, err error, visit func(T) error) error {
	for i := 0; i < len(items) && err == nil; i++ {
		err = visit(items[i])
	}
	return err
}

// Relocate is one transaction: half-way, a table would not protect the files that it shares with another.
func (c *Catalog) Relocate(ctx context.Context, request Relocation) (done Relocated, err error) {
	if request.DryRun {
		return store.Find(ctx, c.store, func(r *store.Reader) (Relocated, error) {
			return (&relocator{operation: c.begin(ctx), Relocation: request, reader: r}).relocateAll()
		})
	}
	err = c.write(ctx, func(op *operation, tx *store.Tx) error {
		claims, err := op.standingClaims(tx)
		if err == nil {
			done, err = (&relocator{operation: op, Relocation: request, reader: &tx.Reader, tx: tx, claims: claims}).relocateAll()
		}
		return err
	})
	return done, err
}

// relocator is one attempt at a relocation. Its methods for fields note a change or a failure, on which save acts.
type relocator struct {
	*operation
	Relocation
	reader *store.Reader
	tx     *store.Tx // nil in a dry run
	claims []standingClaim

	done    Relocated
	changes int // since the last save
	err     error
}

// save runs the steps that store an object, if one of its fields has changed.
func (r *relocator) save(steps ...func() error) error {
	changes := r.changes
	if r.changes = 0; changes == 0 || r.err != nil || r.DryRun {
		return r.err
	}
	return inOrder(steps...)
}

// location returns what a field is to hold.
func (r *relocator) location(field Field, old string) string {
	qualified, err := r.qualify(old)
	if err != nil { // It is empty, or a property that holds something else.
		return old
	}
	moved, inside := r.Rebase.Apply(qualified)
	if !inside || moved == qualified {
		return old
	}
	if _, err := r.qualify(moved); err != nil {
		r.err = cmp.Or(r.err, Refused.Errorf("cannot relocate %.300s: %v", warehouse.Redact(old), err))
	}
	if len(r.claims) > 0 && r.needOf(forNaming, qualified, moved).isBound(r.claims, "") {
		r.err = cmp.Or(r.err, errAgain)
	}
	if r.done.Locations[field] == nil {
		r.done.Locations[field] = map[string]string{}
	}
	r.done.Locations[field][old] = moved
	r.changes++
	return moved
}

func (r *relocator) optional(holder Holder, old *string) *string {
	if old == nil {
		return nil
	}
	return new(r.location(Field{Holder: holder}, *old))
}

// properties leaves its argument as it is, which partitions share.
func (r *relocator) properties(holder Holder, old map[string]string, named string) map[string]string {
	properties := old
	for key, value := range old {
		if key == named && named != "" || key == "avro.schema.url" || holder == InSerdeProperty && strings.EqualFold(key, "path") {
			if moved := r.location(Field{holder, key}, value); moved != value {
				properties = maps.Clone(properties)
				properties[key] = moved
			}
		}
	}
	return properties
}

// storage returns a copy.
func (r *relocator) storage(old *hms.StorageDescriptor) *hms.StorageDescriptor {
	if old == nil {
		return nil
	}
	sd, serde, skew := *old, *old.SerdeInfo, *old.SkewedInfo
	sd.Location, sd.SerdeInfo, sd.SkewedInfo = r.optional(InStorage, sd.Location), &serde, &skew
	sd.Parameters = r.properties(InStorageProperty, sd.Parameters, r.TableKey)
	serde.Parameters = r.properties(InSerdeProperty, serde.Parameters, r.SerdeKey)
	skew.Locations = slices.Clone(skew.Locations)
	for i, skewed := range skew.Locations {
		skew.Locations[i].Location = r.location(Field{Holder: InSkew}, skewed.Location)
	}
	return &sd
}
