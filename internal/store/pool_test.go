package store

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// limitedAccount returns the URL for a new account that may have five connections, and is no superuser.
func limitedAccount(t *testing.T, admin *ObjectStore, direct string) string {
	address, err := url.Parse(direct)
	require.NoError(t, err)
	name := path.Base(address.Path)
	run := func(statements ...string) {
		for _, statement := range statements {
			require.NoError(t, admin.db.Exec(strings.ReplaceAll(statement, "NAME", name)).Error)
		}
	}
	if admin.dialect == postgresDialect {
		run("CREATE ROLE NAME LOGIN CONNECTION LIMIT 5", "GRANT ALL ON ALL TABLES IN SCHEMA public TO NAME")
		t.Cleanup(func() { run("DROP OWNED BY NAME", "DROP ROLE NAME") })
	} else {
		run("CREATE USER NAME WITH MAX_USER_CONNECTIONS 5", "GRANT ALL ON NAME.* TO NAME")
		t.Cleanup(func() { run("DROP USER NAME") })
	}
	address.User = url.User(name)
	return address.String()
}

func TestCallsShareTheConnectionsThatAFullDatabaseHasGiven(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, direct string) {
		limited := limitedAccount(t, open(t, direct), direct)
		s := open(t, limited)
		for _, conn := range takeConnections(t, s, 4) {
			require.NoError(t, conn.Close())
		}
		for _, outcome := range manyCalls(t, s) {
			require.NoError(t, await(t, outcome))
		}
	})
}

func TestAFullDatabaseIsWaitedFor(t *testing.T) {
	eachLockingEngine(t, func(t *testing.T, direct string) {
		limited := limitedAccount(t, open(t, direct), direct)
		takeConnections(t, open(t, limited), 4)
		waits := 0
		assert.True(t, isFull(Await(t.Context(), quickRetries(limited), func(error) { waits++ })))
		assert.Equal(t, 3, waits)
	})
}
