package store

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALeaseDoesNotWaitForTheLockOfOtherWrites(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		if s.dialect == sqliteDialect {
			t.Skip("SQLite has one writer")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		require.NoError(t, s.Write(ctx, func(*Tx) error {
			return errors.Join(s.AddJob(ctx, "a"), s.LeaseJobs(ctx, []string{"a"}, "me", time.Hour), s.RecordRun(ctx, "a", "me"))
		}))
		jobs, err := s.Latest(ctx).Jobs()
		require.NoError(t, err)
		require.Equal(t, "me", jobs["a"].Holder)
	})
}
