// Package migrations holds the schema as numbered SQL, in one folder for each kind of database.
//
// The folders have the same numbers, from 1 and without gaps, and the same tables, columns and index names.
// MySQL cannot roll back DDL, so a migration for it must give the same result when it is run again from its start.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed */*.sql
var embedded embed.FS

// Files holds the folders sqlite, postgres and mysql. Tests replace it to stand in for a later release.
var Files fs.FS = embedded
