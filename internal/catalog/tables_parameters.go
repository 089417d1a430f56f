package catalog

import (
	"context"
	"maps"

	"metastore/internal/store"
)

// ParameterUpdate sets some parameters of a table, and leaves its others.
type ParameterUpdate struct {
	Table      TableName
	Parameters map[string]string
	Expected   *Expectation
}

// UpdateParameters applies all of the updates in order, or none. Each is an alter of its table that counts no files.
func (c *Catalog) UpdateParameters(ctx context.Context, updates []ParameterUpdate) error {
	outcome := c.write(ctx, func(op *operation, tx *store.Tx) error {
		for _, update := range updates {
			if err := op.updateParameters(tx, update); err != nil {
				return err
			}
		}
		return nil
	})
	if !isLate(outcome) {
		return outcome
	}
	for _, update := range updates {
		if err := c.unlessLanded(ctx, outcome, update.Table, baseOf(update.Parameters, update.Expected), update.isIn); err != nil {
			return err
		}
	}
	return nil
}

// isIn reports whether a table has all that the update sets.
func (u ParameterUpdate) isIn(t *store.Table) bool {
	updated := copyOf(t.Table).Parameters
	maps.Copy(updated, u.Parameters)
	return maps.Equal(updated, t.Parameters)
}

func (op *operation) updateParameters(tx *store.Tx, update ParameterUpdate) error {
	before, err := findTable(&tx.Reader, update.Table)
	if err != nil {
		return err
	}
	a := &alteration{operation: op, AlterOptions: AlterOptions{Expected: update.Expected}, name: update.Table, requested: copyOf(before.Table)}
	maps.Copy(a.requested.Parameters, update.Parameters)
	// An alter takes a difference in statistics alone for a replay. Here they may be all that is asked for.
	if e := update.Expected; e != nil && before.Parameters[e.Key] != e.Value && !update.isIn(before) {
		return e.unmet(before, a.requested)
	}
	p, err := a.planFrom(&tx.Reader, before)
	if err != nil {
		return err
	}
	return p.write(tx)
}
