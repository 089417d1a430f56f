// Package storetest hands tests an empty database of each kind.
//
// SQLite is always used. METASTORE_TEST_POSTGRES, METASTORE_TEST_MYSQL and METASTORE_TEST_MARIADB add
// a server each, as host:port; `make test-all` starts them. A server that is named and does not answer fails the test.
package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // Registers the driver.
	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver.
	"github.com/stretchr/testify/require"

	"metastore/internal/config"
)

// Engine is a kind of database.
type Engine struct {
	Name string
	// Create makes an empty database. It returns a value for --database, and a function that removes it.
	Create func() (url string, remove func() error, err error)
}

// Engines returns the kinds of database at hand.
func Engines() []Engine {
	engines := []Engine{{"sqlite", createFile}}
	if address := os.Getenv("METASTORE_TEST_POSTGRES"); address != "" {
		url := "postgres://postgres@" + address + "/"
		engines = append(engines, Engine{"postgres", onServer("pgx", url, url, "", " WITH (FORCE)")})
	}
	if address := os.Getenv("METASTORE_TEST_MYSQL"); address != "" {
		admin, url := "root@tcp("+address+")/", "mysql://root@"+address+"/"
		engines = append(engines, Engine{"mysql", onServer("mysql", admin, url, " CHARACTER SET latin1", "")}) // as Hive's often is
	}
	if address := os.Getenv("METASTORE_TEST_MARIADB"); address != "" {
		engines = append(engines, Engine{"mariadb", onServer("mysql", "root@tcp("+address+")/", "mariadb://root@"+address+"/", " CHARACTER SET utf8mb4", "")})
	}
	return engines
}

// Each runs test on an empty database of each kind.
func Each(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	for _, engine := range Engines() {
		t.Run(engine.Name, func(t *testing.T) {
			url, remove, err := engine.Create()
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, remove()) })
			test(t, url)
		})
	}
}

// Settings returns those of a server on the database at url that takes a free port, and more as names and values.
func Settings(url string, more ...string) config.Values {
	properties := map[string]string{config.Database.Name: url, config.Port.Name: "0", config.HTTPPort.Name: "0"}
	for i := 0; i < len(more); i += 2 {
		properties[more[i]] = more[i+1]
	}
	return config.Of(properties)
}

func createFile() (string, func() error, error) {
	dir, err := os.MkdirTemp("", "metastore-test-")
	return filepath.Join(dir, "metastore.db"), func() error { return os.RemoveAll(dir) }, err
}

func onServer(driver, admin, url, createOptions, dropOptions string) func() (string, func() error, error) {
	run := func(statement string) error {
		db, err := sql.Open(driver, admin)
		if err != nil {
			return err
		}
		_, err = db.ExecContext(context.Background(), statement)
		return errors.Join(err, db.Close())
	}
	return func() (string, func() error, error) {
		name := "test_" + strings.ToLower(rand.Text())
		remove := func() error { return run("DROP DATABASE " + name + dropOptions) }
		return url + name, remove, run("CREATE DATABASE " + name + createOptions)
	}
}
