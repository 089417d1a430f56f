package store

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
)

// manyRows has more than any buffer between the database and a reader holds.
func manyRows(t *testing.T, s *ObjectStore) query {
	numbered(t, s, "t", 150)
	return sqlf("SELECT a.name FROM ms_partitions a, ms_partitions b, ms_partitions c")
}

func TestAResultThatIsCutShortIsAnError(t *testing.T) {
	eachProxied(t, func(t *testing.T, s *ObjectStore, proxy *faultnet.Proxy) {
		q := manyRows(t, s)
		assert.ErrorIs(t, s.Latest(t.Context()).scan(q, func() error { proxy.Cut(); return nil }, new(string)), ErrDatabase)
	})
}

func TestALongReadStopsWithItsContext(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		q := manyRows(t, s)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := s.Read(ctx, func(r *Reader) error { return r.scan(q, func() error { cancel(); return nil }, new(string)) })
		assert.ErrorIs(t, err, context.Canceled)
		require.NoError(t, s.Write(t.Context(), adding("a")))
		assert.Equal(t, []string{"a"}, catalogNames(t, s))
	})
}

func TestNothingIsConcludedFromAQueryThatFailed(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		for _, conclusion := range []error{nil, errors.New("not found")} {
			careless := func(r *Reader) error { _, _ = values[int](r, sqlf("not SQL")); return conclusion }
			assert.ErrorIs(t, s.Read(t.Context(), careless), ErrDatabase)
			assert.ErrorIs(t, s.Write(t.Context(), func(tx *Tx) error { return careless(&tx.Reader) }), ErrDatabase)
		}
	})
}
