package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"

	"metastore/internal/client"
	"metastore/internal/server"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/migrations"
)

// laterMigrations change a table that has rows, and fill a new one from it. MySQL's can be repeated, as it must.
var laterMigrations = map[string]string{
	"sqlite":   "ALTER TABLE ms_tables ADD COLUMN remark TEXT;\n" + fillRemarks,
	"postgres": "ALTER TABLE ms_tables ADD COLUMN remark TEXT;\n" + fillRemarks,
	"mysql": `SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND column_name = 'remark'),
		'DO 0', 'ALTER TABLE ms_tables ADD COLUMN remark BLOB');
		PREPARE change_tables FROM @change;
		EXECUTE change_tables;
		` + fillRemarks,
}

const fillRemarks = `UPDATE ms_tables SET remark = name;
	CREATE TABLE IF NOT EXISTS ms_remarks (table_id BIGINT NOT NULL PRIMARY KEY);
	INSERT INTO ms_remarks SELECT id FROM ms_tables WHERE id NOT IN (SELECT table_id FROM ms_remarks);`

var releasedMigrations = migrations.Files

func laterRelease() fs.FS {
	files := fstest.MapFS{}
	scripts, _ := fs.Glob(releasedMigrations, "*/*.sql")
	for _, script := range scripts {
		data, _ := fs.ReadFile(releasedMigrations, script)
		files[script] = &fstest.MapFile{Data: data}
	}
	for folder, statements := range laterMigrations {
		files[folder+"/00002_remarks.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statements)}
	}
	return files
}

func (s tool) becomeLaterRelease() {
	migrations.Files = laterRelease()
	s.t.Cleanup(func() { migrations.Files = releasedMigrations })
}

// With this variable the test binary is the later release, and is killed when it prints a match of the value.
const killedAt = "METASTORE_TEST_KILLED_AT"

const never = "^$"

type fuse struct{ *regexp.Regexp }

func (f fuse) Write(message []byte) (int, error) {
	if f.Match(message) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return len(message), nil
}

func init() {
	if lastWords, set := os.LookupEnv(killedAt); set {
		migrations.Files = laterRelease()
		os.Exit(Run(os.Args[1:], fuse{regexp.MustCompile(lastWords)}, os.Stderr))
	}
}

// spawn reports whether the process was killed. -verbose prints each statement before it runs.
func (s tool) spawn(line, lastWords string) (killed bool) {
	command := exec.CommandContext(s.t.Context(), os.Args[0], append([]string{"schematool", "-verbose"}, s.args(line)...)...)
	command.Env = append(os.Environ(), killedAt+"="+lastWords)
	output, err := command.CombinedOutput()
	killed = command.ProcessState != nil && !command.ProcessState.Exited()
	assert.True(s.t, killed || err == nil, "%v: %s", err, output)
	return killed
}

func (s tool) start() error {
	objects, err := store.Open(s.t.Context(), storetest.Settings(s.url))
	if err != nil {
		return err
	}
	return objects.Close()
}

func TestInitSchemaSucceedsAtEveryStart(t *testing.T) {
	eachTool(t, func(s tool) {
		for _, line := range []string{"-initSchema", "-initSchema", "-initSchemaTo 3.1.0"} {
			s.Contains(s.succeeds(line+" -dbType "+s.kind()), "Initialization script completed\n")
		}
		for _, line := range []string{"-upgradeSchema", "-upgradeSchemaFrom 2.3.0", "-initOrUpgradeSchema"} {
			s.Contains(s.succeeds(line), "No schema upgrade required from version 4.0.0-ms1\n")
		}
		s.Contains(s.succeeds("-info"), "Hive distribution version:\t 4.0.0-ms1\nMetastore schema version:\t 4.0.0-ms1\n")
	})
}

func TestOnlyInitTouchesAnEmptyDatabase(t *testing.T) {
	eachTool(t, func(s tool) {
		s.NotContains(s.succeeds("-initSchema -dryRun"), "Initialization script completed")
		s.Contains(s.succeeds("-initOrUpgradeSchema -dryRun"), "Initialization script "+s.kind()+"/00001_catalog.sql\n")
		s.Contains(s.fails("-validate", "no schema"), "Done with metastore validation: [FAIL]\n")
		s.fails("-createCatalog c -catalogLocation /c", "-initSchema")
		for _, line := range []string{"-upgradeSchema", "-upgradeSchemaFrom 2.3.0", "-info"} {
			s.NotContains(s.fails(line, "Failed to get schema version"), "Metastore schema version")
		}
		s.NoFileExists(s.url)
		s.exec("CREATE TABLE ms_migrations (id INTEGER)")
	})
}

var everyAction = []string{
	"-initSchema", "-initSchemaTo 3.1.0", "-upgradeSchema", "-upgradeSchemaFrom 2.3.0", "-initOrUpgradeSchema", "-info", "-validate",
	"-createCatalog c -catalogLocation /c", "-alterCatalog c -catalogLocation /c", "-mergeCatalog c -toCatalog hive",
	"-moveDatabase d -fromCatalog c -toCatalog hive", "-moveTable t -fromCatalog c -toCatalog c -fromDatabase d -toDatabase e",
}

func TestEveryActionRefusesADatabaseOfHives(t *testing.T) {
	eachTool(t, func(s tool) {
		s.exec("CREATE TABLE DBS (id INTEGER)")
		for _, line := range everyAction {
			s.fails(line, "Apache Hive's tables")
		}
		s.exec("CREATE TABLE ms_migrations (id INTEGER)")
	})
}

func TestEveryActionRefusesANewerSchema(t *testing.T) {
	eachTool(t, func(s tool) {
		s.False(s.spawn("-initSchema", never))
		for _, line := range everyAction {
			s.fails(line, "has version 4.0.0-ms2, and this program knows only up to 4.0.0-ms1")
		}
	})
}

func TestAnOlderSchemaWaitsForItsUpgrade(t *testing.T) {
	eachTool(t, func(s tool) {
		s.becomeLaterRelease()
		s.succeeds("-initSchemaTo 4.0.0-ms1")
		s.Contains(s.succeeds("-upgradeSchema -dryRun"), "Upgrade script "+s.kind()+"/00002_remarks.sql\n")

		const advice = "`metastore schematool -upgradeSchema`"
		s.ErrorContains(s.start(), advice)
		s.fails("-initSchema", advice)
		s.fails("-initSchemaTo 4.0.0", advice)
		s.fails("-validate", advice)
		s.Contains(s.fails("-info", advice), "Hive distribution version:\t 4.0.0-ms2\nMetastore schema version:\t 4.0.0-ms1\n")
		s.NoError(upgradeSchema(s.t.Context(), storetest.Settings(s.url), io.Discard))
		s.NoError(s.start())
	})
}

func (s tool) requireUpgradedSales() {
	s.Equal(1, s.count("ms_tables WHERE remark = 'orders' AND id IN (SELECT table_id FROM ms_remarks)"))
	s.Equal(1, s.count("ms_migrations WHERE version_id = 2"))
	s.Equal(1, s.count("ms_partitions WHERE name = 'day=1'"))
	s.succeeds("-validate")
}

func TestAnUpgradeKeepsTheData(t *testing.T) {
	for _, line := range []string{"-upgradeSchema", "-upgradeSchemaFrom 2.3.0", "-initOrUpgradeSchema"} {
		eachTool(t, func(s tool) {
			s.fillWithSales()
			s.becomeLaterRelease()
			s.Contains(s.succeeds(line), "Completed "+s.kind()+"/00002_remarks.sql\n")
			s.requireUpgradedSales()
			running, err := server.Start(s.t.Context(), server.Options{Settings: storetest.Settings(s.url), Log: zap.NewNop()})
			s.NoError(err)
			defer func() { s.NoError(running.Stop()) }()
			c, err := client.Dial(s.t.Context(), running.URI())
			s.NoError(err)
			_, err = c.GetPartitionByName(s.t.Context(), "sales", "orders", "day=1")
			s.NoError(errors.Join(err, c.Close()))
		})
	}
}

func TestAnUpgradeThatWasKilledCanBeRunAgain(t *testing.T) {
	eachTool(t, func(s tool) {
		s.fillWithSales()
		s.becomeLaterRelease()
		for _, lastWords := range []string{"ADD COLUMN", "UPDATE ms_tables", "CREATE TABLE", "INSERT INTO", "Completed"} {
			s.True(s.spawn("-upgradeSchema", lastWords))
			s.succeeds("-upgradeSchema")
			s.requireUpgradedSales()
			s.exec("DROP TABLE ms_remarks", "ALTER TABLE ms_tables DROP COLUMN remark", "DELETE FROM ms_migrations WHERE version_id = 2")
		}
	})
}

func TestAServerFinishesACreationThatWasKilled(t *testing.T) {
	for _, lastWords := range []string{"EXISTS ms_partitions", "script .*00002", "INSERT INTO ms_remarks"} {
		eachTool(t, func(s tool) {
			s.becomeLaterRelease()
			s.True(s.spawn("-initSchema", lastWords))
			s.fails("-info", "no schema yet")
			s.NoError(s.start())
			s.succeeds("-validate")
		})
	}
}

func TestProcessesThatCreateASchemaTogetherAllSucceed(t *testing.T) {
	eachTool(t, func(s tool) {
		var running sync.WaitGroup
		for _, line := range []string{"-initSchema", "-initSchema", "-initOrUpgradeSchema", "-initOrUpgradeSchema"} {
			running.Go(func() { s.spawn(line, never) })
		}
		running.Wait()
		s.Equal(2, s.count("ms_migrations WHERE version_id > 0"))
	})
}
