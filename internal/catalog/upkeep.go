package catalog

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"

	"metastore/internal/background"
	"metastore/internal/config"
)

// keepDropped is how long the rows of a dropped table stay in the database.
const keepDropped = 7 * 24 * time.Hour

// Jobs returns the background work that this server offers to do, and that one server at a time does.
func (c *Catalog) Jobs() []background.Job {
	jobs := []background.Job{
		{Name: "purge", Every: time.Hour, Run: c.hourly},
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

func (c *Catalog) hourly(ctx context.Context) error {
	return errors.Join(c.checkDurability(ctx), c.purgeDropped(ctx))
}

func (c *Catalog) checkDurability(ctx context.Context) error {
	unsafe, err := c.store.Latest(ctx).UnsafeSettings()
	if len(unsafe) > 0 {
		c.log.Warn("a crash of the database can lose acknowledged changes, as it is set not to flush each commit", zap.Strings("settings", unsafe))
	}
	return err
}

func (c *Catalog) purgeDropped(ctx context.Context) error {
	return c.store.PurgeDropped(ctx, time.Now().Add(-keepDropped))
}

func (c *Catalog) expireEvents(ctx context.Context) error {
	return c.store.ExpireEvents(ctx, time.Now().Add(-c.settings.Duration(config.KeepEvents)))
}
