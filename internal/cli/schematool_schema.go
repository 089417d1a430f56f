package cli

import (
	"context"
	"fmt"
	"io"

	"metastore/internal/config"
	"metastore/internal/store"
)

// upgradeSchema is `schematool -initOrUpgradeSchema`.
func upgradeSchema(ctx context.Context, settings config.Values, out io.Writer) error {
	t := &schematool{ctx: ctx, settings: settings, out: out, errOut: out}
	return t.run((*schematool).initOrUpgrade)
}

func (t *schematool) initLatest() error { return t.initTo(store.LatestVersion()) }

func (t *schematool) initOrUpgrade() error {
	if t.schema.Version == 0 {
		return t.initLatest()
	}
	return t.upgrade()
}

// initTo succeeds on a schema that is there already, as containers run it at every start.
// It fails on an older one, which is how scripts come to their upgrade.
func (t *schematool) initTo(version store.Version) error {
	switch {
	case t.schema.Version >= version:
		t.say("The schema already exists, at version %s", t.schema.Version)
	case t.schema.Version > 0:
		return fmt.Errorf("a schema already exists: %w", t.schema.Check())
	default:
		t.say("Starting metastore schema initialization to %s", version)
		if err := t.migrate(store.Migration{To: version, Starting: t.announce("Initialization script")}); err != nil {
			return err
		}
	}
	if !t.dryRun {
		t.say("Initialization script completed")
	}
	return nil
}

func (t *schematool) upgrade() error {
	from, to := t.schema.Version, store.LatestVersion()
	switch from {
	case 0:
		return t.noSchema()
	case to:
		t.say("No schema upgrade required from version %s", from)
		return nil
	}
	t.say("Starting upgrade metastore schema from version %s to %s", from, to)
	return t.migrate(store.Migration{To: to, Starting: t.announce("Upgrade script"), Finished: t.announce("Completed")})
}

func (t *schematool) announce(words string) func(script string) {
	return func(script string) { t.say("%s %s", words, script) }
}

func (t *schematool) migrate(m store.Migration) error {
	if t.dryRun {
		for _, script := range t.schema.Pending(m.To) {
			m.Starting(script)
		}
		return nil
	}
	if t.verbose {
		m.Statements = t.out
	}
	return t.schema.Migrate(t.ctx, m)
}

// noSchema must not say "Metastore schema version", by which scripts know that there is one.
func (t *schematool) noSchema() error {
	return fmt.Errorf("Failed to get schema version. Cause: %w", t.schema.Check()) //nolint:staticcheck // Hive's words.
}

func (t *schematool) info() error {
	if t.schema.Version == 0 {
		return t.noSchema()
	}
	t.say("Hive distribution version:\t %s", store.LatestVersion())
	t.say("Metastore schema version:\t %s", t.schema.Version)
	return t.schema.Check()
}
