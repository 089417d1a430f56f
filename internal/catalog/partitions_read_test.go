package catalog

import (
	"context"
	"testing"

	"metastore/internal/store"
)

func TestACancelledReadStopsItsFilterAndGivesNoPartialAnswer(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "", "p")
		ctx, cancel := context.WithCancel(f.ctx)
		defer cancel()
		_, err := readSelected(ctx, f.Catalog, named("t"), ByFilter("p = 'a'", Hive2), func(_ *store.Reader, _ *store.Table, q store.PartitionQuery) (int, error) {
			f.True(q.Filter.Match([]string{"a"}))
			cancel()
			f.False(q.Filter.Match([]string{"a"}))
			return 0, nil
		})
		f.ErrorIs(err, context.Canceled)
	})
}
