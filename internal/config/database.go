package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	keyStoreProperty = "hadoop.security.credential.provider.path"
	derbyFolder      = "metastore_db"
	embedded         = "sqlite"
)

var urlScheme = regexp.MustCompile(`(?i)^\s*(?:jdbc:)?([a-z]\w+):`)

// databaseTypes translates a URL's scheme, and other spellings of $DB_DRIVER, to the types of Hive's schematool.
var databaseTypes = map[string]string{
	"postgresql": "postgres", "org.postgresql.driver": "postgres",
	"mariadb": "mysql", "org.mariadb.jdbc.driver": "mysql", "com.mysql.jdbc.driver": "mysql", "com.mysql.cj.jdbc.driver": "mysql",
	"sqlserver": "mssql",
}

func databaseType(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if known, found := databaseTypes[name]; found {
		return known
	}
	return name
}

// dropDerbyAccount keeps the stock user and password of a file from a URL that overrides that file's.
func (l *loader) dropDerbyAccount() {
	for s, stock := range map[*Setting]string{DatabaseUser: "APP", DatabasePassword: "mine"} {
		if p := l.properties[s.Name]; p.text() == stock && p.rank < l.properties[Database.Name].rank {
			delete(l.properties, s.Name)
		}
	}
}

// checkDatabase refuses settings that contradict the URL. Whether the URL can be used is for package store to say.
func (l *loader) checkDatabase() error {
	url, given := l.values.Get(Database), l.properties[Database.Name]
	if strings.TrimSpace(url) == "" {
		return fmt.Errorf("%s is empty; it must be a file path or a database URL", given)
	}
	kind := embedded
	if scheme := urlScheme.FindStringSubmatch(url); scheme != nil {
		kind = databaseType(scheme[1])
	}
	if kind == embedded && given.rank == fromDefaults {
		if sign := l.signOfAnotherDatabase(url); sign != "" {
			return fmt.Errorf("no database is named, but %s; set %s or --database, which takes a file path for a new SQLite catalog", sign, Database.Name)
		}
	}
	if asked := l.askedType(); asked != "" && asked != kind {
		return fmt.Errorf("$DB_DRIVER is %.50q, but the database in %s is %s", hidePasswords(asked), given.source, kind)
	}
	return l.checkKeyStore(url, kind)
}

// askedType passes over derby: that is the default of Hive's image, so it says nothing.
func (l *loader) askedType() string {
	if asked := databaseType(l.Env["DB_DRIVER"]); asked != "derby" {
		return asked
	}
	return ""
}

func (l *loader) signOfAnotherDatabase(file string) string {
	if asked := l.askedType(); asked != "" && asked != embedded {
		return fmt.Sprintf("$DB_DRIVER is %.50q", hidePasswords(asked))
	}
	for _, name := range []string{DatabaseDriver.Name, DatabaseUser.Name, DatabasePassword.Name} {
		if p := l.properties[name]; p.text() != "" {
			return p.String() + " is set"
		}
	}
	// Spark leaves such a folder wherever it runs, so it says nothing once our own catalog is there.
	if _, err := os.Stat(file); err != nil {
		if _, err := os.Stat(derbyFolder); err == nil {
			folder, _ := filepath.Abs(derbyFolder)
			return folder + " holds a Derby catalog, which cannot be read"
		}
	}
	return ""
}

// checkKeyStore says why there is no password, where the database would only say that it is wrong.
func (l *loader) checkKeyStore(url, kind string) error {
	store := l.properties[keyStoreProperty]
	hasPassword := l.values.Get(DatabasePassword) != "" || hidePasswords(url) != url || l.Env["PGPASSWORD"] != "" && kind == "postgres"
	if store.text() == "" || hasPassword || kind != "postgres" && kind != "mysql" {
		return nil
	}
	return fmt.Errorf("%s names a key store, which is not read, and the database has no other password; set %s, for example to ${env.NAME}, or clear the first if none is needed",
		store, DatabasePassword.Name)
}
