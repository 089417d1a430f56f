package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"metastore/internal/filter"
	"metastore/internal/store"
)

const (
	// DefaultCatalog is meant wherever no catalog is named.
	DefaultCatalog  = "hive"
	defaultDatabase = "default"
	maxNameLength   = store.MaxName
)

type (
	// DatabaseName is a full name in lower case. An empty Catalog marks a name that could not be parsed.
	DatabaseName = store.DatabaseName
	// TableName is a full name in lower case.
	TableName = store.TableName
)

// fold returns a name as it is stored and looked up.
func fold(name string) string { return store.AsText(strings.ToLower(strings.TrimSpace(name))) }

func foldAll(names []string) []string {
	folded := slices.Clone(names)
	for i, name := range names {
		folded[i] = fold(name)
	}
	return folded
}

// NameDatabase returns the full name of a database.
func NameDatabase(catalog, database string) DatabaseName {
	return DatabaseName{Catalog: cmp.Or(fold(catalog), DefaultCatalog), Database: fold(database)}
}

// NameTable returns the full name of a table.
func NameTable(db DatabaseName, table string) TableName {
	return TableName{DatabaseName: db, Table: fold(table)}
}

func wellFormed(name DatabaseName) error {
	if name.Catalog == "" {
		return Refused.Errorf("%.300q starts with @ but is not of the form @catalog#database", name.Database)
	}
	return nil
}

func display(name DatabaseName) string {
	if name.Catalog == DefaultCatalog {
		return name.Database
	}
	return name.Catalog + "." + name.Database
}

func displayTable(name TableName) string { return display(name.DatabaseName) + "." + name.Table }

// alphabet is the characters that a kind of name may hold.
type alphabet struct {
	has     func(c rune) bool
	inWords string
}

var (
	plainNames = alphabet{isInWord, "ASCII letters, digits and _"}
	slashNames = alphabet{func(c rune) bool { return isInWord(c) || c == '/' }, "ASCII letters, digits, _ and /"}
	wideNames  = alphabet{func(c rune) bool { return ' ' <= c && c <= '~' && c != '\\' }, "printable ASCII other than a backslash"}
)

func isInWord(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

// in returns the alphabet for a client of that generation.
func (a alphabet) in(generation Generation) alphabet {
	if generation == Hive4 {
		return wideNames
	}
	return a
}

func (a alphabet) check(kind, name string) error {
	switch {
	case name == "" || strings.TrimLeftFunc(name, a.has) != "":
		return InvalidObject.Errorf("%.300q is not a valid %s name: use %s", name, kind, a.inWords)
	case len(name) > maxNameLength:
		return InvalidObject.Errorf("the %s name is longer than %d characters", kind, maxNameLength)
	default:
		return nil
	}
}

func escapeForDirectory(character string) string { return "-" + strconv.Itoa(int(character[0])) + "-" }

func tableDirectory(name string) string {
	var dir strings.Builder
	for i, c := range name {
		if isInWord(c) {
			dir.WriteRune(c)
		} else {
			dir.WriteString(escapeForDirectory(name[i:]))
		}
	}
	return dir.String()
}

// databaseDirectory escapes only what would lead out of the warehouse; Hive escapes nothing here.
func databaseDirectory(name string) string {
	return strings.ReplaceAll(name, "/", escapeForDirectory("/")) + ".db"
}

// namePattern compiles the pattern of a listing. It returns nil for one that matches all names.
func namePattern(text string) (*filter.Pattern, error) {
	if text == "*" {
		return nil, nil
	}
	pattern, err := filter.Names.Compile(fold(text))
	if err != nil {
		return nil, Refused.Errorf("%v", err)
	}
	return pattern, nil
}

// keepMatching removes the items whose name does not match a listing's pattern.
func keepMatching[T any](items []T, text string, name func(T) string) ([]T, error) {
	pattern, err := namePattern(text)
	if pattern == nil {
		return items, err
	}
	return slices.DeleteFunc(items, func(item T) bool { return !pattern.Match(name(item)) }), nil
}
