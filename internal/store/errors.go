package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	gosqlite "github.com/glebarez/go-sqlite"
	gomysql "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrDatabase marks a failure of the database. Its cause may quote SQL, and is for the log only.
	ErrDatabase = errors.New("the metastore's database failed")
	// ErrUnknownOutcome marks a write whose commit got no clear answer. It is an ErrDatabase too. After any other error, nothing has changed.
	ErrUnknownOutcome = errors.New("the metastore's database did not confirm the commit, so the change may have been made")
	// ErrDiskFull is the cause of an ErrDatabase.
	ErrDiskFull = errors.New("the disk of the metastore's database is full or cannot be written")
	// ErrReadOnly is the cause of an ErrDatabase.
	ErrReadOnly = errors.New("the metastore's database is read-only")
	// ErrSpool marks a reply that is too large for memory and has found no room in a file.
	ErrSpool = errors.New("the server's temporary directory is full or cannot be written")
	// ErrTooLarge marks an object past MaxObjectSize, or past what the database takes in one statement.
	ErrTooLarge = errors.New("too large to store")
)

// failure marks the error of a statement.
func failure(err error) error {
	switch {
	case err == nil:
		return nil
	case isPacketTooLarge(err):
		return fmt.Errorf("the change is %w: it exceeds MySQL's max_allowed_packet", ErrTooLarge)
	case isDiskFull(err):
		err = fmt.Errorf("%w: %w", ErrDiskFull, err)
	case isReadOnly(err):
		err = fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return fmt.Errorf("%w: %w", ErrDatabase, err)
}

// codes holds the names that the databases have for one kind of error.
type codes struct {
	postgres []string
	mysql    []uint16
	sqlite   []int // primary or extended
}

func (c codes) match(err error) bool {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.Contains(c.postgres, cause.Code)
	}
	if cause, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		return slices.Contains(c.mysql, cause.Number)
	}
	cause, ok := errors.AsType[*gosqlite.Error](err)
	return ok && (slices.Contains(c.sqlite, cause.Code()) || slices.Contains(c.sqlite, cause.Code()&0xff))
}

const sqliteBusy, sqliteFull, sqliteWriteFailed, sqliteIndexCannotGrow = 5, 13, 778, 4874

// isTransient reports a transaction that was undone and may succeed if it is run again.
func isTransient(err error) bool {
	const serializationFailure, deadlockDetected, mysqlDeadlock = "40001", "40P01", 1213
	return codes{[]string{serializationFailure, deadlockDetected}, []uint16{mysqlDeadlock}, []int{sqliteBusy}}.match(err) || isReadOnly(err)
}

func isLockTimeout(err error) bool {
	const lockNotAvailable, lockWaitTimeout = "55P03", 1205
	return codes{postgres: []string{lockNotAvailable}, mysql: []uint16{lockWaitTimeout}}.match(err)
}

// isReadOnly reports a database server that takes no writes.
func isReadOnly(err error) bool {
	const readOnlyTransaction, optionPrevents, inReadOnlyTransaction, readOnlyMode = "25006", 1290, 1792, 1836
	return codes{postgres: []string{readOnlyTransaction}, mysql: []uint16{optionPrevents, inReadOnlyTransaction, readOnlyMode}}.match(err)
}

// isFull reports a database server, or an account, that has as many connections as it may.
func isFull(err error) bool {
	const tooManyConnections, serverFull, tooManyOfUser, userLimitReached = "53300", 1040, 1203, 1226
	return codes{postgres: []string{tooManyConnections}, mysql: []uint16{serverFull, tooManyOfUser, userLimitReached}}.match(err)
}

func isDiskFull(err error) bool {
	const postgresFull, mysqlFull, tableFull, fullAndNotWaiting = "53100", 1021, 1114, 3675
	if cause, ok := errors.AsType[*gomysql.MySQLError](err); ok && strings.Contains(cause.Message, "No space left on device") { // It has many numbers for a failed write.
		return true
	}
	return codes{[]string{postgresFull}, []uint16{mysqlFull, tableFull, fullAndNotWaiting}, []int{sqliteFull, sqliteWriteFailed, sqliteIndexCannotGrow}}.match(err)
}

// isRefusal reports that PostgreSQL has answered a statement with an error, after which the transaction cannot have committed.
// A proxy reports its own lost connection in class 08.
func isRefusal(err error) bool {
	const completionUnknown = "40003"
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.SeverityUnlocalized == "ERROR" && !strings.HasPrefix(cause.Code, "08") && cause.Code != completionUnknown
}

// isRejection reports a failure of a statement, rather than of the connection.
func isRejection(err error) bool {
	_, byMySQL := errors.AsType[*gomysql.MySQLError](err)
	return byMySQL || isRefusal(err) || errors.Is(err, ErrTooLarge)
}

// isUndone reports an error of a commit that proves that it was not made.
func isUndone(err error) bool {
	return isRefusal(err) || isTransient(err) || errors.Is(err, ErrTooLarge) || codes{sqlite: []int{sqliteFull, sqliteWriteFailed}}.match(err)
}

func isPacketTooLarge(err error) bool {
	const packetTooLarge = 1153
	cause, ok := errors.AsType[*gomysql.MySQLError](err)
	return errors.Is(err, gomysql.ErrPktTooLarge) || ok && (cause.Number == packetTooLarge || strings.Contains(cause.Message, "max_allowed_packet")) // MariaDB has other numbers for it.
}

func isUnknownDatabase(err error) bool {
	const unknownDatabase = 1049
	return errors.Is(err, &gomysql.MySQLError{Number: unknownDatabase})
}
