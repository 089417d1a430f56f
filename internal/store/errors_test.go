package store

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

// inOwnProcess runs a test that may limit the size of files, which holds for a whole process.
func inOwnProcess(t *testing.T, test func(limitFiles func(size uint64) (lift func()))) {
	const variable = "METASTORE_TEST_OWN_PROCESS"
	if os.Getenv(variable) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"=1")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	test(func(size uint64) func() {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
		return func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	})
}

func TestAFullDiskUnderSQLiteLosesNothingAndNeedsNoRestart(t *testing.T) {
	inOwnProcess(t, func(limitFiles func(uint64) func()) {
		file := t.TempDir() + "/metastore.db"
		s, made := open(t, file), []string{}
		add := func(size int) error {
			catalog := &hms.Catalog{Name: strconv.Itoa(len(made)), Description: new(strings.Repeat("x", size))}
			err := s.Write(t.Context(), func(tx *Tx) error { return tx.PutCatalog(catalog) })
			if err == nil {
				made = append(made, catalog.Name)
			}
			return err
		}
		lift := limitFiles(1 << 20)
		for _, size := range []int{8 << 20, 50 << 10} { // The first fails in its statement, and the second in its commit.
			err := add(size)
			for err == nil && len(made) < 100 {
				err = add(size)
			}
			require.ErrorIs(t, err, ErrDiskFull)
			require.NotErrorIs(t, err, ErrUnknownOutcome)
			require.ElementsMatch(t, made, catalogNames(t, s))
		}
		require.NotEmpty(t, made)
		lift()
		require.NoError(t, add(8<<20))
		require.NoError(t, s.Close())
		assert.ElementsMatch(t, made, catalogNames(t, open(t, file)))
	})
}

func TestAListWithoutRoomForItsFileIsAnErrorThatSaysSo(t *testing.T) {
	inOwnProcess(t, func(limitFiles func(uint64) func()) {
		spoolMemory = 1000
		s := open(t, t.TempDir()+"/metastore.db")
		table := numbered(t, s, "t", 500)
		defer limitFiles(4000)()
		_, err := s.Latest(t.Context()).PartitionList(table, PartitionQuery{})
		assert.ErrorIs(t, err, ErrSpool)
	})
}

func TestTheFullDiskOfADatabaseServerIsNamed(t *testing.T) {
	for _, err := range []error{
		&pgconn.PgError{Code: "53100"},
		&gomysql.MySQLError{Number: 1114, Message: "The table 'ms_tables' is full"},
		&gomysql.MySQLError{Number: 3, Message: "Error writing file 'MLfd=42' (OS errno 28 - No space left on device)"},
	} {
		assert.ErrorIs(t, failure(err), ErrDiskFull)
	}
	assert.NotErrorIs(t, failure(&pgconn.PgError{Code: "53300"}), ErrDiskFull)
}
