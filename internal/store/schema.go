package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"metastore/internal/config"
	"metastore/migrations"
)

// Version is the number of a migration, and of the schema that it leaves.
type Version int

// versionPrefix makes a version look like one of Hive's to the scripts that search for it.
const versionPrefix = "4.0.0-ms"

func (v Version) String() string { return versionPrefix + strconv.Itoa(int(v)) }

// LatestVersion returns the one that this program needs.
func LatestVersion() Version { return Version(len(sqliteDialect.scripts())) }

var hiveVersion = regexp.MustCompile(`^\d+\.\d+\.\d+[\w.-]*$`)

// ParseVersion takes any of Hive's versions for the latest, as a script names the one that its server needs.
func ParseVersion(text string) (Version, error) {
	number, ours := strings.CutPrefix(text, versionPrefix)
	if !ours && hiveVersion.MatchString(text) {
		return LatestVersion(), nil
	}
	if v, err := strconv.Atoi(number); err == nil && ours && 1 <= v && Version(v) <= LatestVersion() {
		return Version(v), nil
	}
	return 0, fmt.Errorf("expected a version of Hive's, such as 3.1.0, or one of this program's, up to %s", LatestVersion())
}

// scripts returns the paths of the migrations, in order.
func (d *dialect) scripts() []string {
	paths, _ := fs.Glob(migrations.Files, d.folder+"/*.sql") // Only a bad pattern fails.
	return paths
}

var errHiveSchema = errors.New("it holds Apache Hive's tables and none of this server's. " +
	"This server cannot read them and will not serve an empty catalog in their place; give --database an empty database")

// Schema is what a database held when it was looked at. It keeps no connection.
type Schema struct {
	// Version is 0 until the creation of the schema has finished, and never above the latest.
	Version Version
	applied Version // the last migration that has finished
	source  source
}

// KindOf returns "sqlite", "postgres" or "mysql" for the database that the settings name, without connecting.
func KindOf(settings config.Values) (string, error) {
	source, err := parseSource(settings)
	if err != nil {
		return "", err
	}
	return source.dialect.folder, nil
}

// ReadSchema changes nothing, and makes no file or database. It refuses Hive's schema, and one that is newer than this program.
func ReadSchema(ctx context.Context, settings config.Values) (Schema, error) {
	source, err := parseSource(settings)
	if err != nil || source.file != "" && isBlank(source.file) {
		return Schema{source: source}, err
	}
	var schema Schema
	looking := source
	if source.existing != nil {
		looking.connector = source.existing
	}
	err = looking.use(ctx, func(s *ObjectStore) (err error) {
		schema, err = s.schema(ctx)
		return err
	})
	if schema.source = source; source.existing != nil && isUnknownDatabase(err) {
		return schema, nil
	}
	return schema, err
}

func isBlank(file string) bool {
	info, err := os.Stat(file)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// Database names the database, without any password.
func (s Schema) Database() string { return s.source.name }

// Check returns an error, with the command that helps, unless the schema is the one that this program needs.
func (s Schema) Check() error {
	switch s.Version {
	case LatestVersion():
		return nil
	case 0:
		return errors.New("the database has no schema yet; create it with `metastore schematool -initSchema`")
	default:
		return fmt.Errorf("the schema has version %s, and this program needs %s; upgrade it with `metastore schematool -upgradeSchema`", s.Version, LatestVersion())
	}
}

// prepare creates the schema if there is none. On a current one it only reads.
func (s *ObjectStore) prepare(ctx context.Context) error {
	schema, err := s.schema(ctx)
	switch {
	case err != nil:
		return err
	case schema.Version == 0:
		return s.migrate(ctx, schema, Migration{To: LatestVersion()})
	default:
		return schema.Check()
	}
}

// schema tells a creation that stopped between two migrations from an older schema by the UUID, which is set last.
// It reads that first, so that it cannot go with an earlier version while another server is at work.
func (s *ObjectStore) schema(ctx context.Context) (Schema, error) {
	r, schema := s.Latest(ctx), Schema{source: s.source}
	has, err := r.hasTable()
	switch {
	case err != nil:
		return schema, err
	case !has("ms_state") && (has("DBS") || has("TBLS")):
		return schema, errHiveSchema
	case !has("ms_state"):
		return schema, nil
	}
	id, err := r.UUID()
	if err == nil {
		schema.applied, err = r.appliedVersion()
	}
	switch {
	case err != nil:
	case schema.applied > LatestVersion():
		err = fmt.Errorf("its schema has version %s, and this program knows only up to %s; use a newer one", schema.applied, LatestVersion())
	case id != "" && schema.applied == 0:
		err = errors.New("its schema is in use, but ms_migrations records no version; restore that table from a backup")
	case id != "":
		schema.Version = schema.applied
	}
	return schema, err
}

// hasTable returns a test for the tables that the database holds now.
func (r *Reader) hasTable() (func(name string) bool, error) {
	tables, err := values[string](r, sqlf(r.dialect.listTables))
	return func(name string) bool {
		return slices.ContainsFunc(tables, func(table string) bool { return strings.EqualFold(table, name) })
	}, err
}

func (r *Reader) appliedVersion() (Version, error) {
	return first(values[Version](r, sqlf("SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable)))
}

// UUID returns the identity that the database got when its schema was made.
func (r *Reader) UUID() (string, error) {
	return first(values[string](r, sqlf("SELECT uuid FROM ms_state")))
}
