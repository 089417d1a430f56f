package store

import (
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"metastore/internal/store/storetest"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

func open(t *testing.T, url string) *ObjectStore {
	s, err := Open(t.Context(), storetest.Settings(url))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func eachStore(t *testing.T, test func(t *testing.T, s *ObjectStore)) {
	storetest.Each(t, func(t *testing.T, url string) { test(t, open(t, url)) })
}

func TestModelsMatchTheMigratedSchema(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		for _, model := range []any{
			&stateRow{}, &catalogRow{}, &databaseRow{}, &tableRow{}, &descriptorRow{}, &partitionRow{},
			&statisticsRow{}, &functionRow{}, &locationRow{}, &Claim{}, &eventRow{}, &Attachment{},
			&Lock{}, &Txn{}, &TxnWrite{}, &WriteID{}, &WriteCounter{}, &Compaction{},
			&roleRow{}, &membershipRow{}, &grantRow{}, &constraintRow{}, &indexRow{}, &jobRow{},
		} {
			statement := &gorm.Statement{DB: s.db}
			require.NoError(t, statement.Parse(model))
			rows, err := s.pool.QueryContext(t.Context(), "SELECT * FROM "+statement.Schema.Table)
			require.NoError(t, err)
			columns, err := rows.Columns()
			require.NoError(t, errors.Join(err, rows.Close()))
			assert.Equal(t, statement.Schema.DBNames, columns)
		}
	})
}

func TestAFailedQueryIsNotAMissingObject(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		require.NoError(t, s.db.Exec("DROP TABLE ms_tables").Error)
		_, err := s.Latest(t.Context()).Table(TableName{})
		assert.ErrorIs(t, err, ErrDatabase)
	})
}

func addCatalog(tx *Tx, name string) error {
	return errors.Join(tx.PutCatalog(&hms.Catalog{Name: name}), tx.Record(Event{Type: name, Change: &records.Change{}}))
}

func TestAFailingChangeLeavesNoTraceAndSparesItsGroup(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		refusal := errors.New("refused")
		var group []*pendingWrite
		for _, change := range []func(*Tx) error{
			func(tx *Tx) error { return addCatalog(tx, "a") },
			func(*Tx) error { return refusal },
			func(tx *Tx) error { return errors.Join(addCatalog(tx, "late"), refusal) },
			func(tx *Tx) error { _, err := values[int](&tx.Reader, sqlf("not SQL")); return err },
			func(tx *Tx) error { panic(addCatalog(tx, "panic")) },
			func(tx *Tx) error { return addCatalog(tx, "b") },
		} {
			group = append(group, &pendingWrite{ctx: t.Context(), change: change})
		}
		s.commit(s.beginAgain(group), group)

		for i, write := range group {
			assert.Equal(t, i != 0 && i != 5, write.err != nil, "%d: %v", i, write.err)
		}
		names, err := s.Latest(t.Context()).CatalogNames()
		require.NoError(t, err)
		assert.Equal(t, []string{"a", "b"}, names)
		events, err := s.Latest(t.Context()).events(0, 10)
		require.NoError(t, err)
		require.Len(t, events, 2)
		assert.Equal(t, []any{int64(2), "b"}, []any{events[1].ID, events[1].Type})
	})
}

// Each write names itself after what it reads, so two that overlapped would collide.
// On a database server the statement is sent later, with those of the next change or with the commit.
func TestAStatementThatTheDatabaseRefusesFailsOnlyItsOwnChange(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		duplicate := func(tx *Tx) error { return tx.exec(sqlf("INSERT INTO ms_state VALUES (1, '', 0, 0, 0)")) }
		var group []*pendingWrite
		for _, change := range []func(*Tx) error{adding("a"), duplicate, adding("b"), duplicate} {
			group = append(group, &pendingWrite{ctx: t.Context(), change: change})
		}
		s.commit(s.beginAgain(group), group)
		for i, write := range group {
			assert.Equal(t, i%2 == 1, errors.Is(write.err, ErrDatabase), "%d: %v", i, write.err)
		}
		names, err := s.Latest(t.Context()).CatalogNames()
		require.NoError(t, err)
		assert.Equal(t, []string{"a", "b"}, names)
	})
}

func TestWritesOfTwoServersRunOneAfterAnother(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		const writers, writesEach = 8, 20
		servers := []*ObjectStore{open(t, url), open(t, url)}
		var running sync.WaitGroup
		for i := range writers {
			running.Go(func() {
				for range writesEach {
					assert.NoError(t, servers[i%2].Write(t.Context(), func(tx *Tx) error {
						names, err := tx.CatalogNames()
						return errors.Join(err, addCatalog(tx, strconv.Itoa(len(names)+1)))
					}))
				}
			})
		}
		running.Wait()
		events, err := servers[0].Latest(t.Context()).events(0, 1000)
		require.NoError(t, err)
		require.Len(t, events, writers*writesEach)
		for i, event := range events {
			require.Equal(t, []any{int64(i + 1), strconv.Itoa(i + 1)}, []any{event.ID, event.Type})
		}
	})
}

func TestAServerThatStallsInAWriteLosesItsTurn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		other := open(t, url)
		defer func(limit time.Duration) { stalledAfter = limit }(stalledAfter)
		stalledAfter = 3 * time.Second
		stalled := open(t, url)
		if stalled.File() != "" {
			t.Skip("SQLite has no server that could end a transaction")
		}
		assert.ErrorIs(t, stalled.Write(t.Context(), func(tx *Tx) error {
			assert.NoError(t, other.Write(t.Context(), func(tx *Tx) error { return addCatalog(tx, "other") }))
			return addCatalog(tx, "stalled")
		}), ErrDatabase)
		names, err := other.Latest(t.Context()).CatalogNames()
		require.NoError(t, err)
		assert.Equal(t, []string{"other"}, names)
	})
}

func TestAFailureAmongTheStatementsOfARoundTripIsReported(t *testing.T) {
	eachStore(t, func(t *testing.T, s *ObjectStore) {
		read := func(text string) statement {
			return statement{query: sqlf(text), columns: []any{new(int)}, visit: func() bool { return true }}
		}
		good, bad, write := read("SELECT id FROM ms_state"), read("SELECT nothing FROM ms_state"), statement{query: sqlf("UPDATE ms_state SET id = 1")}
		badWrite := statement{query: sqlf("UPDATE ms_state SET nothing = 1")}
		require.NoError(t, s.Latest(t.Context()).send([]statement{write, good, write, good, write}))
		for i, statements := range [][]statement{{bad, good}, {good, bad}, {good, bad, good}, {write, badWrite}, {badWrite, good}, {good, write, badWrite}, {good, badWrite, good}} {
			assert.ErrorContains(t, s.Latest(t.Context()).send(statements), "nothing", i)
		}
	})
}
