package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"metastore/internal/client"
	"metastore/internal/server"
	"metastore/thrift/hms"
)

// env is one test's view of a server that other tests use at the same time.
type env struct {
	*client.Client
	*require.Assertions
	t         *testing.T
	ctx       context.Context
	target    *target
	warehouse string // a path on this disk
	scratch   string // an empty directory outside the warehouse
	db        string // an empty database of the test's own
	dbDir     string // its directory
}

// likeHive runs a test of behaviour that Hive 2.3.10 shares.
func likeHive(t *testing.T, test func(e *env)) {
	t.Parallel()
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) { test(newEnv(t, target)) })
	}
}

// each runs a test of behaviour that Hive 2.3.10 lacks or gets wrong.
func each(t *testing.T, test func(e *env)) {
	if hiveURI != "" {
		t.Skip("Hive 2.3.10 behaves differently")
	}
	likeHive(t, test)
}

func newEnv(t *testing.T, target *target) *env {
	e := &env{Assertions: require.New(t), t: t, ctx: t.Context(), target: target}
	e.Client = e.connect()
	root, err := e.GetDatabase(e.ctx, "default")
	e.NoError(err)
	e.warehouse = strings.TrimPrefix(root.GetLocationUri(), "file:")
	e.scratch, err = filepath.EvalSymlinks(t.TempDir())
	e.NoError(err)
	e.db = uniqueName()
	e.dbDir = filepath.Join(e.warehouse, e.db+".db")
	e.NoError(e.CreateDatabase(e.ctx, &hms.Database{Name: e.db}))
	return e
}

// serve starts a server for one test, and returns its URI. Without a logger in the options, it logs nothing.
func serve(t *testing.T, options server.Options) string {
	options.Log = cmp.Or(options.Log, zap.NewNop())
	running, err := server.Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, running.Stop()) })
	return running.URI()
}

// connect opens another connection to the same server.
func (e *env) connect() *client.Client { return e.dial(e.target.uri) }

// connectToPeer opens a connection to a second server on the same database and warehouse.
func (e *env) connectToPeer() *client.Client { return e.dial(e.target.peerURI) }

func (e *env) dial(uri string) *client.Client {
	c, err := client.Dial(e.ctx, uri)
	e.NoError(err)
	e.t.Cleanup(func() { _ = c.Close() })
	return c
}

// uniqueName returns a name for a database or catalog that no other test uses.
func uniqueName() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// columns turns "name type" into fields.
func columns(specs ...string) []*hms.FieldSchema {
	fields := []*hms.FieldSchema{}
	for _, spec := range specs {
		name, kind, _ := strings.Cut(spec, " ")
		fields = append(fields, &hms.FieldSchema{Name: name, Type: kind})
	}
	return fields
}

func textStorage() *hms.StorageDescriptor {
	return &hms.StorageDescriptor{
		Cols:         columns("id int", "note string"),
		InputFormat:  new("org.apache.hadoop.mapred.TextInputFormat"),
		OutputFormat: new("org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"),
		SerdeInfo:    &hms.SerDeInfo{SerializationLib: new("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe")},
	}
}

// newTable describes a managed text table in the test's database, with partition keys as "name type".
func (e *env) newTable(name string, keys ...string) *hms.Table {
	return &hms.Table{
		DbName: e.db, TableName: name, TableType: new("MANAGED_TABLE"),
		Sd: textStorage(), PartitionKeys: columns(keys...), Parameters: map[string]string{},
	}
}

// newExternalTable is newTable for an external table at dir.
func (e *env) newExternalTable(name, dir string, keys ...string) *hms.Table {
	table := e.newTable(name, keys...)
	table.TableType, table.Parameters["EXTERNAL"], table.Sd.Location = new("EXTERNAL_TABLE"), "TRUE", new("file:"+dir)
	return table
}

// create creates the table and returns it as stored.
func (e *env) create(table *hms.Table) *hms.Table {
	e.t.Helper()
	e.NoError(e.CreateTable(e.ctx, table))
	stored, err := e.GetTable(e.ctx, table.DbName, table.TableName)
	e.NoError(err)
	return stored
}

func (e *env) table(name string) *hms.Table {
	e.t.Helper()
	table, err := e.GetTable(e.ctx, e.db, name)
	e.NoError(err)
	return table
}

func (e *env) newPartition(table string, values ...string) *hms.Partition {
	return &hms.Partition{DbName: new(e.db), TableName: new(table), Values: values, Sd: textStorage()}
}

// add adds a partition at its default location and returns it as stored.
func (e *env) add(table string, values ...string) *hms.Partition {
	e.t.Helper()
	_, err := e.AddPartition(e.ctx, e.newPartition(table, values...))
	e.NoError(err)
	return e.partition(table, values...)
}

func (e *env) partition(table string, values ...string) *hms.Partition {
	e.t.Helper()
	partition, err := e.GetPartition(e.ctx, e.db, table, values)
	e.NoError(err)
	return partition
}

func (e *env) partitionNames(table string) []string {
	e.t.Helper()
	names, err := e.GetPartitionNames(e.ctx, e.db, table, -1)
	e.NoError(err)
	return names
}

// writeFile puts a four-byte file at the joined path, as an engine would.
func (e *env) writeFile(path ...string) {
	e.t.Helper()
	file := filepath.Join(path...)
	e.NoError(os.MkdirAll(filepath.Dir(file), 0o755))
	e.NoError(os.WriteFile(file, []byte("data"), 0o644))
}

// tree lists everything under dir in order, directories with a final slash. It is nil if dir is absent.
func (e *env) tree(dir string) []string {
	e.t.Helper()
	entries := []string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			entries = append(entries, path+"/")
		default:
			entries = append(entries, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	e.NoError(err)
	return entries
}

func withContext(pairs ...string) *hms.EnvironmentContext {
	properties := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		properties[pairs[i]] = pairs[i+1]
	}
	return &hms.EnvironmentContext{Properties: properties}
}

// fails asserts that err is the exception E, and that its message holds each of the fragments.
func fails[E error](e *env, err error, fragments ...string) {
	e.t.Helper()
	var exception E
	e.ErrorAs(err, &exception)
	for _, fragment := range fragments {
		e.Contains(err.Error(), fragment)
	}
}
