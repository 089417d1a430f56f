package faultnet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
)

var (
	// pgx prepares a statement under a hash of its text, and runs it by binding that name to the unnamed portal.
	commitHash     = sha256.Sum256([]byte("COMMIT"))
	postgresCommit = fmt.Appendf(nil, "\x00stmtcache_%x\x00", commitHash[:24])
	// The packet's length and number, and the command for a query.
	mysqlCommit = []byte("\x07\x00\x00\x00\x03COMMIT")
)

// IsCommit reports whether a chunk ends a write transaction of package store, on PostgreSQL or MySQL without TLS.
// The store ends its reads with a rollback.
func IsCommit(chunk []byte) bool {
	return bytes.Contains(chunk, postgresCommit) || bytes.Equal(chunk, mysqlCommit)
}
