package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"go.uber.org/zap"

	"metastore/internal/background"
	"metastore/internal/store"
)

// Maintain settles abandoned claims until ctx ends. It is not one of Jobs: calls wait for a claim,
// and must not also wait for a dead server's lease on the job.
func (c *Catalog) Maintain(ctx context.Context) {
	notBefore := map[string]time.Time{}
	background.Poll(ctx, c.lease/4,
		func(ctx context.Context) error { return c.settleClaims(ctx, notBefore) },
		func(err error) { c.log.Error("cannot check or settle half-done moves and deletes", zap.Error(err)) })
}

// settleClaims finishes the deletes and undoes the moves whose lease has ended.
// notBefore spaces out the attempts at one that keeps failing.
func (c *Catalog) settleClaims(ctx context.Context, notBefore map[string]time.Time) error {
	rows, err := c.store.Latest(ctx).ExpiredClaims(time.Now())
	for _, row := range rows {
		if time.Now().Before(notBefore[row.Token]) {
			continue
		}
		cl, failure := decodeClaim(row)
		if failure == nil {
			failure = c.settle(ctx, cl)
		}
		if delete(notBefore, row.Token); failure != nil {
			notBefore[row.Token] = time.Now().Add(min(time.Since(cl.Made)/2, 10*time.Minute))
			err = errors.Join(err, failure)
		}
	}
	return err
}

// settleMoves holds up the start while a move may be half done, as its table would be served
// without its files. It waits one lease at most, and leaves what it cannot undo to Maintain.
func (c *Catalog) settleMoves(ctx context.Context) error {
	rows, err := c.store.Latest(ctx).Moves()
	for _, row := range rows {
		c.log.Info("waiting for a move that was under way")
		cl, failure := decodeClaim(row)
		if failure == nil && c.outlivesLease(ctx, row) {
			_ = c.settle(ctx, cl)
		}
	}
	return err
}

// outlivesLease waits for the end of a claim's lease. It is false if a live holder releases or renews it first.
func (c *Catalog) outlivesLease(ctx context.Context, row store.Claim) bool {
	for ; time.Now().UnixMilli() <= row.LeaseUntil; time.Sleep(50 * time.Millisecond) {
		if current, err := c.store.Latest(ctx).Claim(row.Token); err != nil || current.LeaseUntil != row.LeaseUntil {
			return false
		}
	}
	return true
}

func (c *Catalog) settle(ctx context.Context, cl *claim) error {
	var taken bool
	cl.holder = rand.Text()
	cl.until.Store(time.Now().Add(c.lease).UnixMilli())
	err := c.store.Write(ctx, func(tx *store.Tx) (err error) {
		taken, err = tx.TakeClaim(cl.token, cl.holder, time.Now(), time.Now().Add(c.lease))
		return err
	})
	switch {
	case err != nil || !taken:
		return err
	case cl.Move != nil:
		return c.undoMove(ctx, cl)
	default:
		return c.resumeDeletes(ctx, cl)
	}
}
