package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"

	"metastore/migrations"
)

const versionTable = "ms_migrations"

var errSchemaBusy = errors.New("another process is still changing the schema")

// Migration is the creation or upgrade of a schema.
type Migration struct {
	To Version
	// Starting and Finished, if set, are told of each script.
	Starting, Finished func(script string)
	// Statements, if set, gets the SQL as it runs.
	Statements io.Writer
}

// Pending returns the scripts that lead to a version.
func (s Schema) Pending(to Version) []string {
	return s.source.dialect.scripts()[min(s.applied, to):to]
}

// Migrate creates or upgrades the schema, whichever it needs. Any number of processes may do so
// at once, and one that is killed leaves nothing that the next cannot finish.
func (s Schema) Migrate(ctx context.Context, m Migration) error {
	return s.source.use(ctx, func(objects *ObjectStore) error { return objects.migrate(ctx, s, m) })
}

func (s *ObjectStore) migrate(ctx context.Context, from Schema, m Migration) error {
	for i, script := range from.Pending(m.To) {
		if m.Starting != nil {
			m.Starting(script)
		}
		if err := whileBusy(ctx, func() error { return s.apply(ctx, from.applied+Version(i+1), m.Statements) }); err != nil {
			return fmt.Errorf("%s failed: %w", script, err)
		}
		if m.Finished != nil {
			m.Finished(script)
		}
	}
	if err := s.db.WithContext(ctx).Exec("UPDATE ms_state SET uuid = ? WHERE uuid = ''", uuid.NewString()).Error; err != nil {
		return err
	}
	reached, err := s.schema(ctx)
	if err == nil && reached.Version == 0 {
		return errors.New("the row of ms_state is missing; restore it from a backup")
	}
	return err
}

// apply runs one migration, unless another process is first.
func (s *ObjectStore) apply(ctx context.Context, version Version, statements io.Writer) error {
	provider, err := s.provider(statements)
	if err != nil {
		return err
	}
	if _, err = provider.ApplyVersion(ctx, int64(version), true); err != nil {
		if applied, _ := s.Latest(ctx).appliedVersion(); applied >= version {
			return nil
		}
	}
	return err
}

func (s *ObjectStore) provider(statements io.Writer) (*goose.Provider, error) {
	files, err := fs.Sub(migrations.Files, s.dialect.folder)
	if err != nil {
		return nil, err
	}
	logged := []goose.ProviderOption{goose.WithVerbose(true), goose.WithLogger(log.New(cmp.Or(statements, io.Discard), "", 0))}
	if s.dialect.lockSchema != "" {
		return goose.NewProvider(s.dialect.goose, s.pool, files, append(logged, goose.WithTableName(versionTable), goose.WithSessionLocker(schemaLock{s.dialect}))...)
	}
	versions, err := database.NewStore(s.dialect.goose, versionTable)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectCustom, s.pool, files, append(logged, goose.WithStore(onceOnly{versions}))...)
}

// whileBusy repeats work for as long as another process's migration could keep it waiting.
func whileBusy(ctx context.Context, work func() error) error {
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = work(); err != nil && !isTransient(err) && !errors.Is(err, errSchemaBusy) {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Hour))
	return err
}

// schemaLock is taken on the connection that runs the migration. So it never idles into a timeout,
// and if its process is killed, it lasts until the database has ended that process's last statement.
type schemaLock struct{ *dialect }

func (l schemaLock) SessionLock(ctx context.Context, conn *sql.Conn) error {
	var taken bool
	err := conn.QueryRowContext(ctx, l.lockSchema).Scan(&taken)
	if err == nil && !taken {
		return errSchemaBusy
	}
	return err
}

func (l schemaLock) SessionUnlock(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, l.unlockSchema)
	return err
}

// onceOnly stands in for a lock on SQLite: it rolls back a migration that another process has applied meanwhile.
type onceOnly struct{ database.Store }

func (o onceOnly) Insert(ctx context.Context, tx database.DBTxConn, request database.InsertRequest) error {
	if _, err := o.GetMigration(ctx, tx, request.Version); !errors.Is(err, database.ErrVersionNotFound) {
		return cmp.Or(err, goose.ErrAlreadyApplied)
	}
	return o.Store.Insert(ctx, tx, request)
}
