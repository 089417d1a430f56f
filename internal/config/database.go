package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

var derbyAccount = map[*Setting]string{DatabaseUser: "APP", DatabasePassword: "mine"}

// dropDerbyAccount keeps the stock user and password of a file from a URL that overrides that file's.
func (l *loader) dropDerbyAccount() {
	for s, stock := range derbyAccount {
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
	if p, found := l.serverAccount(given.rank); found && kind == embedded {
		return fmt.Errorf("%s is %.100q, which would be a SQLite file, but %s is for a database server; give a URL, or the file with --database", given, hidePasswords(url), p)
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
	// The other signs are weaker, and say nothing once our own catalog is there. Spark leaves Derby's folder wherever it runs.
	if _, err := os.Stat(file); err == nil {
		return ""
	}
	if _, err := os.Stat(derbyFolder); err == nil {
		folder, _ := filepath.Abs(derbyFolder)
		return folder + " holds a Derby catalog, which cannot be read"
	}
	if l.ConfDir != "" && len(l.values.files) == 0 {
		return "--conf-dir holds none of " + strings.Join(siteFiles, ", ")
	}
	return l.strayURL()
}

var (
	serverURL     = regexp.MustCompile(`(?i)jdbc:(postgresql|mysql|mariadb|oracle|sqlserver):`)
	meantForStore = regexp.MustCompile(`(?i)hive|metastore|hms|jdo`)
)

// strayURL finds one under a misspelled name, or in a variable from which another image fills in its files.
func (l *loader) strayURL() string {
	for _, name := range slices.Sorted(maps.Keys(l.properties)) {
		if p := l.properties[name]; strings.Contains(strings.ToLower(name), "jdo") && serverURL.MatchString(p.value) {
			return p.String() + ", which is not read, holds a JDBC URL"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		if meantForStore.MatchString(name) && serverURL.MatchString(l.Env[name]) {
			return "$" + name + " holds a JDBC URL that is not read"
		}
	}
	return ""
}

// serverAccount finds a driver, user or password that is not Derby's, from a source at least as strong as the URL's.
// Beside those, a file path is most likely a placeholder that was not filled in.
func (l *loader) serverAccount(urlRank rank) (property, bool) {
	for _, s := range []*Setting{DatabaseDriver, DatabaseUser, DatabasePassword} {
		if p := l.properties[s.Name]; p.rank >= urlRank && l.values.Get(s) != "" && p.text() != derbyAccount[s] && !strings.HasPrefix(p.text(), "org.apache.derby.") {
			return p, true
		}
	}
	return property{}, false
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
