package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"metastore/internal/store"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// FindTable is for package txn, which looks inside transactions of its own.
func FindTable(r *store.Reader, name TableName) (*store.Table, error) { return findTable(r, name) }

func findTableByID(r *store.Reader, id int64) (*store.Table, error) {
	found, err := r.TablesByID(id)
	if err == nil && len(found) == 0 {
		err = NotFound.Errorf("no table has the id %d", id)
	}
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// acidName returns the name that a table's write ids go by.
func acidName(t *store.Table) store.ACIDTable {
	return store.ACIDTable{DatabaseName: t.DbName, Table: t.TableName}
}

func findTransactional(r *store.Reader, name store.ACIDTable) ([]*store.Table, error) {
	tables, err := r.Namesakes(name)
	return slices.DeleteFunc(tables, func(t *store.Table) bool { return !isTransactional(t) }), err
}

// checkSoleOwner keeps two catalogs from sharing write ids, which one would take from the other with its drop.
func checkSoleOwner(r *store.Reader, t *store.Table) error {
	if !isTransactional(t) {
		return nil
	}
	others, err := findTransactional(r, acidName(t))
	for _, other := range others {
		if other.GetCatName() != t.GetCatName() {
			return InvalidOperation.Errorf("%s cannot be transactional, as the table of that name in catalog %s is, and write ids know no catalogs", acidName(t), other.GetCatName())
		}
	}
	return err
}

// TransactionalWithFiles returns the transactional table of a name if it holds data, and otherwise nil.
func (c *Catalog) TransactionalWithFiles(ctx context.Context, name store.ACIDTable) (*hms.Table, error) {
	found, err := findTransactional(c.store.Latest(ctx), name)
	if len(found) == 0 {
		return nil, err
	}
	files := c.begin(ctx).look(found[0].Location(), true).contents
	if count, _ := strconv.Atoi(found[0].Parameters[fileCount]); files != nil && files.Files > 0 || files == nil && count > 0 {
		return found[0].Table, nil
	}
	return nil, nil
}

// ConvertedSeed is the write id after which a table starts that has turned ACID, as in Hive.
const ConvertedSeed = 10_000_000

// followWriteIDs keeps the write ids of an altered table in step with it.
func followWriteIDs(tx *store.Tx, before, after *store.Table) error {
	renamed, converted := acidName(before) != acidName(after), !isTransactional(before)
	if !isTransactional(after) || !renamed && !converted {
		return nil
	}
	switch err := checkSoleOwner(&tx.Reader, after); {
	case err != nil || converted && isInsertOnly(after):
		return err
	case converted:
		_, err := tx.SeedWriteIDs(acidName(after), ConvertedSeed) // If the name has ids already, they go on.
		return err
	default:
		return tx.RenameACIDTable(acidName(before), acidName(after))
	}
}

func dropWriteIDs(tx *store.Tx, tables []*store.Table) error {
	byDatabase := map[string][]string{}
	for _, t := range tables {
		if isTransactional(t) {
			byDatabase[t.DbName] = append(byDatabase[t.DbName], t.TableName)
		}
	}
	for database, names := range byDatabase {
		if err := tx.DropACIDTables(database, names...); err != nil {
			return err
		}
	}
	return nil
}

// SetCommitParameter stores, with its commit, a streaming writer's note of how far it has come.
func SetCommitParameter(ctx context.Context, tx *store.Tx, note *hms.CommitTxnKeyValue) error {
	const prefix = "_meta"
	if !strings.HasPrefix(note.Key, prefix) {
		return Refused.Errorf("the key %.300q of a commit must start with %s", note.Key, prefix)
	}
	before, err := findTableByID(&tx.Reader, note.TableId)
	if err != nil {
		return err
	}
	after := copyOf(before.Table)
	after.Parameters[note.Key] = note.Value
	if err := tx.UpdateTable(before, after); err != nil {
		return err
	}
	change := &records.Change{Before: before.Encoded, After: after.Encoded}
	return tx.Record(store.Event{Type: "ALTER_TABLE", Name: after.Name(), User: SessionOf(ctx).User, Change: change})
}

// ColumnsWithStatistics returns in order the columns of a table, or of its named partition, of which any engine has statistics.
func (c *Catalog) ColumnsWithStatistics(ctx context.Context, name TableName, partition string) ([]string, error) {
	return readTable(ctx, c, name, func(r *store.Reader, t *store.Table) ([]string, error) {
		all, err := r.Statistics(t, []string{partition})
		columns := []string{}
		for _, s := range all {
			columns = append(columns, statisticsColumns(s.Columns)...)
		}
		slices.Sort(columns)
		return slices.Compact(columns), err
	})
}
