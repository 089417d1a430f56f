package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"metastore/internal/filter"
	"metastore/internal/partname"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// listDirs returns the paths, from the table's directory, of all directories that are named like its partitions.
func (run *tableRun) listDirs(passed *passedOver) ([]string, error) {
	root := run.table.Location()
	files := run.warehouse.For(root)
	if files == nil {
		return nil, fmt.Errorf("this server cannot reach %s", warehouse.Redact(root))
	}
	level := []string{""}
	for _, key := range run.table.PartitionKeys {
		children := make([][]string, len(level))
		err := eachDirectory(len(level), root, func(i int) (err error) {
			children[i], err = files.Subdirs(run.ctx, warehouse.Join(root, level[i]))
			if level[i] != "" && errors.Is(err, fs.ErrNotExist) { // It has gone since its parent was listed.
				err = nil
			}
			return errors.Join(err, run.ctx.Err())
		})
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", warehouse.Redact(root), err)
		}
		var next []string
		for i, parent := range level {
			for _, name := range children[i] {
				if isNamedFor(key, name) {
					next = append(next, path.Join(parent, name))
				} else if !warehouse.IsHidden(name) {
					passed.note(path.Join(parent, name), fmt.Errorf("it is not named %s=value", key.Name))
				}
			}
		}
		level = next
	}
	return level, nil
}

func isNamedFor(key *hms.FieldSchema, dir string) bool {
	keys, _ := partname.Parse(dir)
	return len(keys) == 1 && strings.EqualFold(keys[0], key.Name) && strings.Count(dir, "=") == 1
}

// typedValues returns a directory's values as Hive 4 stores them, which is without the zeros in month=01.
func typedValues(keys []*hms.FieldSchema, spelled []string) ([]string, error) {
	values := slices.Clone(spelled)
	for i, key := range keys {
		if !checkedTypes[baseType(key)] || values[i] == partname.Default {
			continue
		}
		if !filter.TypeOf(key.Type).Fits(values[i]) {
			return nil, fmt.Errorf("%.100q is not a value of the type %s", values[i], key.Type)
		}
		if number, err := strconv.ParseInt(values[i], 10, 64); err == nil && strings.Contains(baseType(key), "int") {
			values[i] = strconv.FormatInt(number, 10)
		}
	}
	return values, nil
}

// checkedTypes are those of which a wrong value would make an engine fail on the whole table.
var checkedTypes = setOf([]string{"tinyint", "smallint", "int", "integer", "bigint", "decimal", "float", "double", "boolean", "date", "timestamp"})

func baseType(key *hms.FieldSchema) string {
	base, _, _ := strings.Cut(fold(key.Type), "(")
	return strings.TrimSpace(base)
}

// passedOver sums up the directories that cannot be partitions, for one line in the log.
type passedOver struct {
	count  int
	first  string
	reason error
}

func (p *passedOver) note(dir string, reason error) {
	if p.count++; p.count == 1 {
		p.first, p.reason = dir, reason
	}
}

func (p *passedOver) report(log *zap.Logger, table TableName) {
	if p.count > 0 {
		log.Warn("partition discovery has passed over directories", loggedTable(table),
			zap.Int("count", p.count), zap.String("first", ForLog(p.first)), zap.String("reason", ForLog(p.reason.Error())))
	}
}
