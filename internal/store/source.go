package store

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"regexp"
	"strings"
	"time"

	"metastore/internal/config"
)

// minConnections leaves some for the calls while others hold a lock, as a migration's does.
const minConnections = 4

const connectTimeout = 10 * time.Second

// stalledAfter is when the database ends the transaction of a silent server, which would hold up all other writers.
var stalledAfter = 30 * time.Second

// source is a parsed database location. Neither its name nor an error about it holds a password.
type source struct {
	name        string
	file        string
	dialect     *dialect
	connections int // at most

	openFile func() (*sql.DB, error) // for SQLite

	// The rest is for a database server.
	connector driver.Connector
	// existing is set if connector would create a missing database, and does not.
	existing    driver.Connector
	sockets     *sockets
	maxIdleTime time.Duration // or 0
	patience    time.Duration // with a database that does not answer
}

// A mistyped URL, another driver's connection string or a template's placeholder must not become the name of a new, empty file.
var notAFile = regexp.MustCompile(`(?i)^[a-z][\w+]*:|://|:.*@|@tcp\(|:\d+(/|$)|^(postgres|postgresql|mysql|mariadb|jdbc)\W*//|` +
	`\bjdbc[\w-]*:|\b(host|dbname|password)=|\$[{(]|^[$<]|\{\{|^:memory:$|^-|^$`)

func parseSource(settings config.Values) (source, error) {
	parsed, err := parseLocation(strings.TrimSpace(settings.Get(config.Database)), settings)
	parsed.connections = max(settings.Number(config.DatabaseConnections), minConnections)
	parsed.patience = settings.Duration(config.DatabaseTimeout)
	return parsed, cmp.Or(err, refuseTrustStore(settings))
}

func parseLocation(location string, settings config.Values) (source, error) {
	if !notAFile.MatchString(location) {
		return sqliteSource(location)
	}
	address, err := parseURL(location, settings)
	if err != nil {
		return source{}, err
	}
	if address.isPostgres() {
		return postgresSource(address)
	}
	return mysqlSource(address)
}

func refuseTrustStore(settings config.Values) error {
	const text = "the setting %s asks for a Java trust store, which this server cannot read; remove it, and %s"
	switch {
	case settings.On(config.DatabaseTrustStore):
		return fmt.Errorf(text, config.DatabaseTrustStore.Name, usePEM)
	case settings.Get(config.DatabaseTLSProperties) != "":
		return fmt.Errorf(text, config.DatabaseTLSProperties.Name, usePEM)
	default:
		return nil
	}
}
