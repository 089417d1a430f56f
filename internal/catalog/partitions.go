package catalog

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"metastore/internal/config"
	"metastore/internal/partname"
	"metastore/internal/store"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// PartitionRef identifies a partition by its values or, if they are nil, by its name.
type PartitionRef struct {
	Values []string
	Name   string
}

// values picks a name's values out by key, so their order does not matter and other keys are ignored.
func (ref PartitionRef) values(t *store.Table) ([]string, error) {
	if ref.Values != nil {
		return ref.Values, nil
	}
	if ref.Name == "" {
		return nil, lacks("the partition's name or values")
	}
	keys, given := partname.Parse(ref.Name)
	values := make([]string, len(t.PartitionKeys))
	for i, key := range t.PartitionKeys {
		position := slices.IndexFunc(keys, func(k string) bool { return strings.EqualFold(k, key.Name) })
		if position < 0 {
			return nil, NotFound.Errorf("the partition name %.300s lacks the key %s", ref.Name, key.Name)
		}
		values[i] = given[position]
	}
	return values, nil
}

// name returns the stored spelling of the partition's name.
func (ref PartitionRef) name(t *store.Table) (string, error) {
	values, err := ref.values(t)
	if err != nil {
		return "", err
	}
	return partitionName(t, values)
}

func partitionName(t *store.Table, values []string) (string, error) {
	if len(t.PartitionKeys) == 0 {
		return "", notPartitioned(t)
	}
	if len(values) != len(t.PartitionKeys) {
		return "", wrongValueCount(t, values)
	}
	return partname.Make(t.KeyNames(), values), nil
}

func notPartitioned(t *store.Table) error {
	return Refused.Errorf("table %s is not partitioned", displayTable(t.Name()))
}

func wrongValueCount(t *store.Table, values []string) error {
	return Refused.Errorf("%d partition values were given for the %d keys of %s", len(values), len(t.PartitionKeys), displayTable(t.Name()))
}

func findPartition(r *store.Reader, t *store.Table, ref PartitionRef) (*store.Partition, error) {
	name, err := ref.name(t)
	if err != nil {
		return nil, err
	}
	found, err := findPartitions(r, t, []string{name})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// findPartitions returns the partitions in the order of names. All must exist.
func findPartitions(r *store.Reader, t *store.Table, names []string) ([]*store.Partition, error) {
	sorted, err := r.Partitions(t, store.PartitionQuery{Names: append([]string{}, names...)})
	if err != nil {
		return nil, err
	}
	found := make([]*store.Partition, len(names))
	for i, name := range names {
		position, exists := slices.BinarySearchFunc(sorted, name, func(p *store.Partition, name string) int { return cmp.Compare(p.Name, name) })
		if !exists {
			return nil, missingPartition(t.Name(), name)
		}
		found[i] = sorted[position]
	}
	return found, nil
}

func checkKeyNames(keys []*hms.FieldSchema) error {
	seen := map[string]bool{}
	for _, key := range keys {
		if key.Name == "" || seen[key.Name] || !utf8.ValidString(key.Name) {
			return InvalidObject.Errorf("the partition key %.300q is empty, repeated or not UTF-8", key.Name)
		}
		seen[key.Name] = true
	}
	return nil
}

// ValuePattern returns a check of partition values against the session's pattern for them.
func (s *Session) ValuePattern() func(values []string) error {
	text := s.Settings.Get(config.PartitionValues)
	if text == "" {
		return func([]string) error { return nil }
	}
	pattern, err := regexp.Compile("^(?:" + text + ")$")
	return func(values []string) error {
		for _, value := range values {
			if err != nil || !pattern.MatchString(value) {
				return Refused.Errorf("the partition value %.300q does not match %s, which is %q", value, config.PartitionValues.Name, text)
			}
		}
		return nil
	}
}

// normalizePartitions checks the partitions of a request, and returns copies in their stored form.
func (op *operation) normalizePartitions(t *store.Table, requested []*hms.Partition) ([]*store.Partition, error) {
	partitions := make([]*store.Partition, len(requested))
	checkValues := op.session.ValuePattern()
	for i, given := range requested {
		p, err := op.normalizePartition(t, given)
		if err != nil {
			return nil, err
		}
		if err := checkValues(p.Values); err != nil {
			return nil, err
		}
		partitions[i] = p
	}
	return partitions, nil
}

func (c *Catalog) normalizePartition(t *store.Table, given *hms.Partition) (*store.Partition, error) {
	if given == nil {
		return nil, lacks("the partition")
	}
	named := NameTable(NameDatabase(cmp.Or(given.GetCatName(), t.GetCatName()), cmp.Or(given.GetDbName(), t.DbName)), cmp.Or(given.GetTableName(), t.TableName))
	if named != t.Name() {
		return nil, Refused.Errorf("a partition names the table %s instead of %s", displayTable(named), displayTable(t.Name()))
	}
	name, err := partitionName(t, given.Values)
	switch {
	case err != nil:
		return nil, err
	case len(name) > store.MaxPartitionName:
		return nil, Refused.Errorf("the partition name %.100s... is longer than %d bytes", name, store.MaxPartitionName)
	case !utf8.ValidString(name):
		return nil, Refused.Errorf("the partition name %q is not UTF-8", name)
	}
	p := copyOfPartition(given, name)
	p.CatName, p.DbName, p.TableName, p.Privileges, p.IsStatsCompliant = t.CatName, &t.DbName, &t.TableName, nil, nil
	if p.Sd != nil || !isView(t) {
		if err := normalizeStorage(p.Sd); err != nil {
			return nil, err
		}
	}
	if p.Location() == "" {
		return p, nil
	}
	if isView(t) {
		return nil, Refused.Errorf("a partition of the view %s cannot have a location", displayTable(t.Name()))
	}
	location, err := c.qualify(p.Location())
	p.Sd.Location = &location
	return p, err
}

// copyOfPartition returns a copy whose fields, parameters and location can be changed.
func copyOfPartition(partition *hms.Partition, name string) *store.Partition {
	copied := *partition
	copied.Parameters = orEmpty(maps.Clone(partition.Parameters))
	if partition.Sd != nil {
		copied.Sd = new(*partition.Sd)
	}
	return &store.Partition{Partition: &copied, Name: name}
}

// changeParameters stores partitions with the parameters and write ids that change leaves them, and returns them.
func changeParameters(tx *store.Tx, t *store.Table, before []*store.Partition, change func(*store.Partition)) ([]*store.Partition, error) {
	after, layout := make([]*store.Partition, len(before)), newLayout(t)
	for i, p := range before {
		after[i] = copyOfPartition(p.Partition, p.Name)
		layout.keep(after[i], p)
		change(after[i])
	}
	return after, tx.ReplacePartitions(t, before, after)
}

func partitionChange(t *store.Table, before, after []*store.Partition) *records.Change {
	return &records.Change{After: t.Encoded, PartitionsBefore: store.Snapshot(before), PartitionsAfter: store.Snapshot(after)}
}

// prepareOn reads what a change of a table needs before its transaction, and returns the table. prepare may run twice.
func (op *operation) prepareOn(name TableName, prepare func(*store.Reader, *store.Table) error) (table *store.Table, _ error) {
	err := op.store.ReadTable(op.ctx, name, func(r *store.Reader, t *store.Table) error {
		if table = t; t == nil {
			return missingTable(name)
		}
		return prepare(r, t)
	})
	return table, err
}

// stillAs reads a table again. It returns errAgain if what was prepared for its partitions no longer holds.
func stillAs(r *store.Reader, prepared *store.Table) (*store.Table, error) {
	t, err := findTable(r, prepared.Name())
	if err == nil && (t.GetID() != prepared.GetID() || t.Location() != prepared.Location() || isView(t) != isView(prepared) ||
		!slices.Equal(t.KeyNames(), prepared.KeyNames())) {
		return nil, errAgain
	}
	return t, err
}

func plain(partitions []*store.Partition) []*hms.Partition {
	objects := make([]*hms.Partition, len(partitions))
	for i, p := range partitions {
		objects[i] = p.Partition
	}
	return objects
}

func locationsOf(partitions []*store.Partition) (locations []string) {
	for _, p := range partitions {
		if p.Location() != "" {
			locations = append(locations, p.Location())
		}
	}
	return locations
}
