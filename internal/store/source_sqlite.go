package store

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
)

func sqliteSource(path string) (source, error) {
	path, err := filepath.Abs(path)
	return source{name: path, file: path, dialect: sqliteDialect, openFile: func() (*sql.DB, error) { return openSQLite(path) }}, err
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
