package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"metastore/internal/config"
)

const maxConnections = 16

const connectTimeout = 10 * time.Second

// stalledAfter is when the database ends the transaction of a silent server, which would hold up all other writers.
var stalledAfter = 30 * time.Second

// source is a parsed database location. Neither its name nor an error about it holds a password.
type source struct {
	name    string
	file    string
	dialect *dialect
	open    func() (*sql.DB, error)

	connections int // at most
}

// A mistyped URL or another driver's connection string must not become the name of a new, empty file.
var notAFile = regexp.MustCompile(`(?i)^[a-z][\w+]*:|://|:.*@|@tcp\(|:\d+(/|$)|^(postgres|postgresql|mysql|jdbc)\W*//|\b(host|dbname|password)=|^:memory:$|^-|^$`)

func parseSource(settings config.Values) (source, error) {
	parsed, err := parseLocation(settings.Get(config.Database))
	parsed.connections = maxConnections
	return parsed, err
}

func parseLocation(location string) (source, error) {
	location = strings.TrimSpace(location)
	if !notAFile.MatchString(location) {
		return sqliteSource(location)
	}
	address, err := url.Parse(strings.TrimPrefix(location, "jdbc:"))
	if err != nil || address.Fragment != "" || strings.ContainsAny(address.Host+address.Path, "@;&=") ||
		address.User == nil && address.Path == "" && strings.Contains(address.RawQuery, "@") {
		return source{}, errors.New("the database is neither a file path nor a valid URL; special characters in a password need %-escapes")
	}
	options, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return source{}, errors.New("the options of the database URL are malformed; special characters need %-escapes")
	}
	name := address.Scheme + "://" + address.Host + address.Path
	switch {
	case address.Opaque == "" && (address.Scheme == "postgres" || address.Scheme == "postgresql"):
		return source{name: name, dialect: postgresDialect, open: func() (*sql.DB, error) { return openPostgres(*address, options) }}, nil
	case address.Opaque == "" && (address.Scheme == "mysql" || address.Scheme == "mariadb"):
		return source{name: name, dialect: mysqlDialect, open: func() (*sql.DB, error) { return openMySQL(address, options) }}, nil
	default:
		return source{}, errors.New("the database must be a file path, or a URL that starts with postgres://, mysql://, jdbc:postgresql:// or jdbc:mysql://")
	}
}

func sqliteSource(path string) (source, error) {
	path, err := filepath.Abs(path)
	return source{name: path, file: path, dialect: sqliteDialect, open: func() (*sql.DB, error) { return openSQLite(path) }}, err
}

func openSQLite(path string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errors.New("it is a directory")
	}
	// Table properties can hold secrets, so a new file is private. An existing one is not opened:
	// closing it would drop the locks that SQLite holds on it in this process.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); !errors.Is(err, os.ErrExist) {
		if err != nil {
			return nil, err
		}
		_ = file.Close()
	}
	options := url.Values{
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"},
		"_txlock": {"immediate"},
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
}

func openPostgres(address url.URL, options url.Values) (*sql.DB, error) {
	for jdbc, native := range map[string]string{"currentSchema": "search_path", "ApplicationName": "application_name"} {
		if options.Has(jdbc) {
			options[native] = options[jdbc]
			options.Del(jdbc)
		}
	}
	if options.Get("ssl") == "true" && !options.Has("sslmode") {
		options.Set("sslmode", "verify-full")
	}
	options.Del("ssl")
	address.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		// The outer error quotes the URL.
		return nil, fmt.Errorf("an option of the URL is not valid: %w", cmp.Or(errors.Unwrap(err), errors.New("see libpq's list")))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	limit := stalledAfter.Milliseconds()
	return stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf("SET idle_in_transaction_session_timeout = %d; SET lock_timeout = %d", limit, 4*limit))
		return err
	})), nil
}

var mysqlTLSModes = map[string]string{
	"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_ca": "true", "verify_identity": "true",
}

func openMySQL(address *url.URL, options url.Values) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	if config.DBName = strings.TrimPrefix(address.Path, "/"); config.DBName == "" {
		return nil, errors.New("the URL names no database")
	}
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.Timeout, config.Logger = connectTimeout, &mysql.NopLogger{}
	config.InterpolateParams = true // One round trip for a statement instead of three.
	config.ClientFoundRows = true   // Count the rows that an update matches, as the others do.
	config.MaxAllowedPacket = 0     // Ask the server.
	config.Params = map[string]string{"wait_timeout": fmt.Sprint(stalledAfter.Seconds())}
	if err := applyMySQLOptions(config, options); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetConnMaxIdleTime(stalledAfter / 3) // MySQL's timeout ends idle connections too.
	return pool, nil
}

// applyMySQLOptions refuses an option that it does not know, as that might ask for protection.
func applyMySQLOptions(config *mysql.Config, options url.Values) error {
	config.TLSConfig = "preferred"
	if options.Get("useSSL") == "false" {
		config.TLSConfig = "false"
	}
	for name := range options {
		switch value := options.Get(name); name {
		case "user":
			config.User = value
		case "password":
			config.Passwd = value
		case "useSSL", "sslMode": // Read around the loop.
		case "allowPublicKeyRetrieval", "characterEncoding", "useUnicode", "serverTimezone", "autoReconnect": // These matter to Java only.
		default:
			return fmt.Errorf("the option %q of the URL is not supported", name)
		}
	}
	mode := strings.ToLower(options.Get("sslMode"))
	if mode == "" && options.Get("useSSL") == "true" {
		mode = "required"
	}
	if mode != "" {
		if config.TLSConfig = mysqlTLSModes[mode]; config.TLSConfig == "" {
			return fmt.Errorf("sslMode %q is not one of MySQL's", mode)
		}
	}
	return nil
}
