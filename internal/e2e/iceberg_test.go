package e2e

import (
	"fmt"
	"maps"
	"strconv"
	"sync"
	"testing"

	"metastore/internal/client"
	"metastore/thrift/hms"
)

// icebergConflict is the text by which Iceberg knows that a commit failed and may be tried again.
const icebergConflict = "The table has been modified. The parameter value for key 'metadata_location' is"

// icebergFile names a metadata file, such as "00002-a", of the test's table.
func (e *env) icebergFile(version string) string {
	return "file:" + e.scratch + "/metadata/" + version + ".metadata.json"
}

// newIceberg describes the table "t" at version 00001-a.
func (e *env) newIceberg() *hms.Table {
	table := e.newExternalTable("t", e.scratch)
	table.Sd.Cols = columns("a int", "b string", "c int")
	table.Parameters["table_type"], table.Parameters["metadata_location"] = "ICEBERG", e.icebergFile("00001-a")
	return table
}

func (e *env) createIceberg() *hms.Table { return e.create(e.newIceberg()) }

// icebergCommit returns the table that a writer who has read base sends to commit the next version.
func (e *env) icebergCommit(base *hms.Table, version string) *hms.Table {
	next := *base
	next.Parameters = maps.Clone(base.Parameters)
	next.Parameters["previous_metadata_location"] = base.Parameters["metadata_location"]
	next.Parameters["metadata_location"] = e.icebergFile(version)
	return &next
}

// icebergSwap sends a commit on the condition that the table is still at the commit's previous version.
func (e *env) icebergSwap(c *client.Client, next *hms.Table) error {
	return c.AlterTableWithEnvironmentContext(e.ctx, e.db, "t", next, withContext("DO_NOT_UPDATE_STATS", "true",
		"expected_parameter_key", "metadata_location", "expected_parameter_value", next.Parameters["previous_metadata_location"]))
}

// icebergWrite sends a commit with no condition, as a writer does who believes that it holds the lock.
func (e *env) icebergWrite(next *hms.Table) error {
	return e.AlterTableWithEnvironmentContext(e.ctx, e.db, "t", next, withContext("DO_NOT_UPDATE_STATS", "true"))
}

// icebergAdvance commits each version on top of the last.
func (e *env) icebergAdvance(versions ...string) {
	e.t.Helper()
	for _, version := range versions {
		e.NoError(e.icebergWrite(e.icebergCommit(e.table("t"), version)))
	}
}

func (e *env) icebergIsAt(version string) {
	e.t.Helper()
	e.Equal(e.icebergFile(version), e.table("t").Parameters["metadata_location"])
}

func TestIcebergConditionalCommitNeedsTheExpectedValue(t *testing.T) {
	likeHive(t, func(e *env) {
		base := e.createIceberg()
		e.NoError(e.icebergSwap(e.Client, e.icebergCommit(base, "00002-a")))
		fails[*hms.MetaException](e, e.icebergSwap(e.Client, e.icebergCommit(base, "00002-b")), icebergConflict)
		e.icebergIsAt("00002-a")
	})
}

func TestIcebergConditionWorksForAnyParameterOfAnyTable(t *testing.T) {
	likeHive(t, func(e *env) {
		table := e.newTable("t")
		table.Parameters["v"] = "a"
		e.create(table)
		swap := func(from, to string) error {
			return e.alterStored("t", func(t *hms.Table) { t.Parameters["v"] = to }, "expected_parameter_key", "v", "expected_parameter_value", from)
		}
		fails[*hms.MetaException](e, swap("A", "b"), "The table has been modified. The parameter value for key 'v' is")
		e.NoError(swap("a", "b"))
		e.Equal("b", e.table("t").Parameters["v"])
	})
}

func TestIcebergConditionNeedsBothKeyAndValue(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createIceberg()
		e.NoError(e.alterStored("t", func(t *hms.Table) { t.Owner = new("bob") }, "expected_parameter_key", "metadata_location"))
		e.Equal("bob", e.table("t").GetOwner())
	})
}

func TestIcebergConditionalCommitMustSetTheParameter(t *testing.T) {
	likeHive(t, func(e *env) {
		commit := e.icebergCommit(e.createIceberg(), "00002-a")
		delete(commit.Parameters, "metadata_location")
		fails[*hms.MetaException](e, e.icebergSwap(e.Client, commit), "metadata_location")
		e.icebergIsAt("00001-a")
	})
}

func TestIcebergConditionMayBeInTheRequestsFields(t *testing.T) {
	each(t, func(e *env) {
		base := e.createIceberg()
		commit := func(version, expected string) error {
			_, err := e.AlterTableReq(e.ctx, &hms.AlterTableRequest{
				DbName: e.db, TableName: "t", Table: e.icebergCommit(base, version),
				ExpectedParameterKey: new("metadata_location"), ExpectedParameterValue: new(e.icebergFile(expected)),
			})
			return err
		}
		fails[*hms.MetaException](e, commit("00002-a", "00000-a"), icebergConflict)
		e.NoError(commit("00002-b", "00001-a"))
		e.icebergIsAt("00002-b")
	})
}

func TestIcebergRaceOverTwoServersHasOneWinner(t *testing.T) {
	each(t, func(e *env) {
		base := e.createIceberg()
		errs, start := make([]error, 32), make(chan struct{})
		var writers sync.WaitGroup
		for i := range errs {
			c := []func() *client.Client{e.connect, e.connectToPeer}[i%2]()
			writers.Go(func() {
				<-start
				errs[i] = e.icebergSwap(c, e.icebergCommit(base, "00002-"+strconv.Itoa(i)))
			})
		}
		close(start)
		writers.Wait()
		var winners []string
		for i, err := range errs {
			if err == nil {
				winners = append(winners, "00002-"+strconv.Itoa(i))
			} else {
				fails[*hms.MetaException](e, err, icebergConflict)
			}
		}
		e.Len(winners, 1)
		e.icebergIsAt(winners[0])
	})
}

func TestIcebergReplayOfACommitSucceeds(t *testing.T) {
	each(t, func(e *env) {
		commit := e.icebergCommit(e.createIceberg(), "00002-a")
		delete(commit.Parameters, tableDDLTime) // The server fills it in, so the stored table differs from the request.
		e.NoError(e.icebergSwap(e.Client, commit))
		e.NoError(e.icebergSwap(e.connectToPeer(), commit))
		e.NoError(e.icebergWrite(commit))
		e.icebergIsAt("00002-a")
	})
}

func TestIcebergReplayWithOtherContentIsAConflict(t *testing.T) {
	likeHive(t, func(e *env) {
		commit := e.icebergCommit(e.createIceberg(), "00002-a")
		e.NoError(e.icebergSwap(e.Client, commit))
		commit.Parameters["other"] = "1"
		fails[*hms.MetaException](e, e.icebergSwap(e.Client, commit), icebergConflict)
		e.NotContains(e.table("t").Parameters, "other")
	})
}

func TestIcebergCommitsInSequenceNeedNoCondition(t *testing.T) {
	likeHive(t, func(e *env) {
		e.createIceberg()
		for _, version := range []string{"00002-a", "00003-a"} {
			e.NoError(e.icebergWrite(e.icebergCommit(e.table("t"), version)))
			e.icebergIsAt(version)
		}
	})
}

func TestIcebergLateCommitDoesNotRewindTheTable(t *testing.T) {
	each(t, func(e *env) {
		e.createIceberg()
		var late []*hms.Table
		for i := 2; i < 6; i++ {
			late = append(late, e.icebergCommit(e.table("t"), fmt.Sprintf("%05d-late", i)))
			e.icebergAdvance(fmt.Sprintf("%05d-a", i))
		}
		late = append(late, e.icebergCommit(e.icebergCommit(late[0], "00008-unknown"), "00009-late"))
		for _, commit := range late {
			fails[*hms.MetaException](e, e.icebergWrite(commit), icebergConflict)
			fails[*hms.MetaException](e, e.icebergSwap(e.Client, commit), icebergConflict)
		}
		e.icebergIsAt("00005-a")
	})
}

func TestIcebergRivalCommitOfTheSameNumberIsRefused(t *testing.T) {
	each(t, func(e *env) {
		base := e.createIceberg()
		e.NoError(e.icebergWrite(e.icebergCommit(base, "00002-a")))
		fails[*hms.MetaException](e, e.icebergWrite(e.icebergCommit(base, "00002-b")), icebergConflict)
		e.icebergIsAt("00002-a")
	})
}

func TestIcebergStaleAlterDoesNotRevertACommit(t *testing.T) {
	each(t, func(e *env) {
		e.createIceberg()
		for _, version := range []string{"00002-a", "00003-a"} { // Only the second read has a previous location.
			stale := e.table("t")
			e.icebergAdvance(version)
			stale.Parameters["comment"] = "read before the commit"
			fails[*hms.MetaException](e, e.AlterTable(e.ctx, e.db, "t", stale), icebergConflict)
			e.icebergIsAt(version)
		}
	})
}

func TestIcebergTableCanBeRepointed(t *testing.T) {
	likeHive(t, func(e *env) {
		e.NoError(e.icebergWrite(e.icebergCommit(e.createIceberg(), "00002-a")))
		for _, version := range []string{"00001-a", "00007-z"} {
			e.NoError(e.alterStored("t", func(t *hms.Table) { t.Parameters["metadata_location"] = e.icebergFile(version) }))
			e.icebergIsAt(version)
		}
	})
}

func TestIcebergRulesDoNotBindOtherTables(t *testing.T) {
	likeHive(t, func(e *env) {
		table := e.newExternalTable("t", e.scratch)
		table.Parameters["metadata_location"] = e.icebergFile("00001-a")
		base := e.create(table)
		e.NoError(e.icebergWrite(e.icebergCommit(base, "00002-a")))
		e.NoError(e.icebergWrite(e.icebergCommit(base, "00002-b")))
		e.icebergIsAt("00002-b")
	})
}

func TestIcebergColumnsCanBeDroppedAndReordered(t *testing.T) {
	each(t, func(e *env) {
		e.createIceberg()
		for _, specs := range [][]string{{"a int", "c int"}, {"a int", "c int", "b string"}, {"b string", "a int", "c int"}} {
			e.NoError(e.alterStored("t", alterToColumns(specs...)))
			e.Equal(columns(specs...), e.table("t").Sd.Cols)
		}
	})
}

func TestIcebergTableMayLieWhereTheServerCannotMakeADirectory(t *testing.T) {
	each(t, func(e *env) {
		e.writeFile(e.scratch, "file")
		table := e.newExternalTable("t", e.scratch+"/file/t")
		fails[*hms.MetaException](e, e.CreateTable(e.ctx, table))
		table.Parameters = e.newIceberg().Parameters
		e.create(table)
		e.icebergAdvance("00002-a")
		e.icebergIsAt("00002-a")
	})
}
