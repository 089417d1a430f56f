package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"

	"metastore/internal/background"
	"metastore/internal/config"
	"metastore/internal/store"
)

// keepDropped is how long the rows of a dropped table stay in the database.
const keepDropped = 7 * 24 * time.Hour

// Jobs returns the background work that this server offers to do, and that one server at a time does.
func (c *Catalog) Jobs() []background.Job {
	jobs := []background.Job{
		{Name: "purge", Every: time.Hour, Run: c.purgeDropped},
		{Name: "events", Every: min(c.settings.Duration(config.KeepEvents), time.Minute), Run: c.expireEvents},
	}
	if setting := partitionJobOff(c.settings); setting != nil {
		c.log.Info("this server does no partition discovery or retention", zap.String("setting", setting.Name))
		return jobs
	}
	return append(jobs, background.Job{Name: "partitions", Every: c.settings.Duration(config.DiscoveryInterval), Run: c.managePartitions})
}

// partitionJobOff returns the setting that would keep a server of Hive's from discovery and retention, or nil.
func partitionJobOff(settings config.Values) *config.Setting {
	switch {
	case !settings.On(config.Housekeeping):
		return config.Housekeeping
	case !strings.Contains(settings.Get(config.HousekeepingTasks), config.DiscoveryTask):
		return config.HousekeepingTasks
	case settings.Duration(config.DiscoveryInterval) == 0:
		return config.DiscoveryInterval
	default:
		return nil
	}
}

// Maintain settles abandoned claims until ctx ends. It is not one of Jobs: calls wait for a claim,
// and must not also wait for a dead server's lease on the job.
func (c *Catalog) Maintain(ctx context.Context) {
	notBefore := map[string]time.Time{}
	for {
		if err := c.settleClaims(ctx, notBefore); err != nil && ctx.Err() == nil {
			c.log.Error("a move or delete could not be settled", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.lease / 4):
		}
	}
}

func (c *Catalog) purgeDropped(ctx context.Context) error {
	return c.store.PurgeDropped(ctx, time.Now().Add(-keepDropped))
}

func (c *Catalog) expireEvents(ctx context.Context) error {
	return c.store.ExpireEvents(ctx, time.Now().Add(-c.settings.Duration(config.KeepEvents)))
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
