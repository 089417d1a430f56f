package catalog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/store"
	"metastore/internal/store/storetest"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// The tests of this package need what a client cannot reach: faults, claims and events. The rest is in package e2e.

// faultyDisk calls a hook once, around the next move or delete. do is the real work.
type faultyDisk struct {
	warehouse.Local
	hook func(do func() error) error
	// afterMakeDir lets a rival act between a call's preparation and its commit.
	afterMakeDir func()
	// user is in whose name the hook was last called.
	user string
}

func (d *faultyDisk) around(ctx context.Context, do func() error) error {
	if hook := d.hook; hook != nil {
		d.hook, d.user = nil, warehouse.UserOf(ctx)
		return hook(do)
	}
	return do()
}

func (d *faultyDisk) MakeDir(ctx context.Context, dir string) ([]string, error) {
	if rival := d.afterMakeDir; rival != nil {
		d.afterMakeDir = nil
		defer rival()
	}
	return d.Local.MakeDir(ctx, dir)
}

func (d *faultyDisk) Move(ctx context.Context, from, to string) error {
	return d.around(ctx, func() error { return d.Local.Move(ctx, from, to) })
}

func (d *faultyDisk) Merge(ctx context.Context, from, to string) error {
	return d.around(ctx, func() error { return d.Local.Merge(ctx, from, to) })
}

func (d *faultyDisk) Empty(ctx context.Context, dir string, purge bool) error {
	return d.around(ctx, func() error { return d.Local.Empty(ctx, dir, purge) })
}

func (d *faultyDisk) Delete(ctx context.Context, deletion warehouse.Deletion) error {
	return d.around(ctx, func() error { return d.Local.Delete(ctx, deletion) })
}

type fixture struct {
	*Catalog
	*require.Assertions
	ctx  context.Context
	disk *faultyDisk
	root string // holds the warehouse "w"
}

var testDB = NameDatabase("", defaultDatabase)

func named(table string) TableName { return NameTable(testDB, table) }

func eachFixture(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) { test(newFixture(t, t.TempDir(), url)) })
}

func newFixture(t testing.TB, root, url string, more ...string) *fixture {
	f := &fixture{Assertions: require.New(t), ctx: WithSession(t.Context(), &Session{User: "ann"}), disk: &faultyDisk{}, root: root}
	settings := storetest.Settings(url, append([]string{config.Warehouse.Name, root + "/w"}, more...)...)
	objects, err := store.Open(f.ctx, settings)
	f.NoError(err)
	t.Cleanup(func() { f.NoError(objects.Close()) })
	files, err := warehouse.New(settings)
	f.NoError(err)
	files.FileSystems["file"] = f.disk
	f.Catalog, err = Open(f.ctx, objects, files, settings, zap.NewNop())
	f.NoError(err)
	return f
}

func testStorage(location string) *hms.StorageDescriptor {
	return &hms.StorageDescriptor{Location: &location, Cols: []*hms.FieldSchema{{Name: "id", Type: "int"}}, SerdeInfo: &hms.SerDeInfo{}}
}

func testTable(name, location string, keys ...string) *hms.Table {
	table := &hms.Table{DbName: testDB.Database, TableName: name, Sd: testStorage(location)}
	for _, key := range keys {
		table.PartitionKeys = append(table.PartitionKeys, &hms.FieldSchema{Name: key, Type: "string"})
	}
	return table
}

func (f *fixture) create(name, location string, keys ...string) {
	f.NoError(f.CreateTable(f.ctx, testTable(name, location, keys...), CreateOptions{}))
}

func (f *fixture) add(table, value string) error {
	_, err := f.AppendPartition(f.ctx, named(table), PartitionRef{Values: []string{value}}, Counting{})
	return err
}

func (f *fixture) rename(from, to string, keys ...string) error {
	return f.AlterTable(f.ctx, named(from), testTable(to, "", keys...), AlterOptions{})
}

func (f *fixture) drop(name string) error {
	return f.DropTable(f.ctx, named(name), DropOptions{DeleteData: true})
}

func (f *fixture) tables() []string {
	names, err := f.TableNames(f.ctx, testDB, TableSelection{})
	f.NoError(err)
	return names
}

func (f *fixture) writeFile(path string) {
	f.NoError(os.MkdirAll(filepath.Dir(f.root+"/"+path), 0o755))
	f.NoError(os.WriteFile(f.root+"/"+path, []byte("data"), 0o644))
}

func (f *fixture) files() (paths []string) {
	f.NoError(fs.WalkDir(os.DirFS(f.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// crash runs a call whose server dies at its first move or delete, before or after the work.
func (f *fixture) crash(afterWork bool, call func() error) {
	f.disk.hook = func(do func() error) error {
		if afterWork {
			f.NoError(do())
		}
		runtime.Goexit()
		return nil
	}
	outcome := make(chan error, 1)
	go func() {
		defer close(outcome)
		outcome <- errors.Join(call(), errors.New("the call did not reach the disk"))
	}()
	f.NoError(<-outcome)
}

func (f *fixture) claims() []store.Claim {
	claims, err := f.store.Latest(f.ctx).AllClaims()
	f.NoError(err)
	return claims
}

// recover does what any server does once the leases have ended.
func (f *fixture) recover() error {
	for _, row := range f.claims() {
		_, err := f.setLease(f.ctx, &claim{token: row.Token, holder: row.Holder}, 0)
		f.NoError(err)
	}
	return f.settleExpired()
}

func (f *fixture) settleExpired() (failure error) {
	for _, row := range f.claims() {
		cl, err := loadClaim(f.store.Latest(f.ctx), row.Token)
		f.NoError(err)
		if err := f.settle(f.ctx, cl); !errors.Is(err, errAgain) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// age lets what has happened become older than what comes next, as far as coarse file times can tell.
func (*fixture) age() { time.Sleep(warehouse.LocalDoubt) }

func (f *fixture) refused(err error, kind Kind, fragment string) {
	var refusal *Error
	f.ErrorAs(err, &refusal)
	f.Equal(kind, refusal.Kind)
	f.Contains(refusal.Message, fragment)
}
