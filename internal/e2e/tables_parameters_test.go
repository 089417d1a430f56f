package e2e

import (
	"testing"

	"metastore/thrift/hms"
)

func (e *env) setting(table string, pairs ...string) *hms.TableParamsUpdate {
	return &hms.TableParamsUpdate{DbName: e.db, TableName: table, Params: withContext(pairs...).Properties}
}

func expecting(update *hms.TableParamsUpdate, key, value string) *hms.TableParamsUpdate {
	update.ExpectedParamKey, update.ExpectedParamValue = &key, &value
	return update
}

func (e *env) updateParameters(updates ...*hms.TableParamsUpdate) error {
	return e.UpdateTableParams(e.ctx, updates)
}

func TestParameterUpdatesApplyInOrderAndKeepTheRest(t *testing.T) {
	each(t, func(e *env) {
		want := e.create(e.newTable("t"))
		e.eventsOf(func() error {
			return e.updateParameters(e.setting("T", "a", "1", "b", "1"), expecting(e.setting("t", "a", "2"), "a", "1"))
		}, "ALTER_TABLE", "ALTER_TABLE")
		want.Parameters["a"], want.Parameters["b"] = "2", "1"
		e.Equal(want, e.table("t"))
	})
}

func TestOneRefusedParameterUpdateUndoesAll(t *testing.T) {
	each(t, func(e *env) {
		want := e.create(e.newTable("t"))
		e.create(e.newTable("u"))
		e.NoError(e.updateParameters(e.setting("u", "numFiles", "1")))
		keyOnly := e.setting("u", "a", "1")
		keyOnly.ExpectedParamKey = new("a")
		for cause, bad := range map[string]*hms.TableParamsUpdate{
			"table not found":       e.setting("absent", "a", "1"),
			"for key 'a' is ''":     expecting(e.setting("u", "a", "2"), "a", "1"),
			"key 'numFiles' is '1'": expecting(e.setting("u", "numFiles", "3"), "numFiles", "2"),
			"ACID compliant":        e.setting("u", "transactional", "true"),
			"no expected value":     keyOnly,
		} {
			fails[*hms.MetaException](e, e.updateParameters(e.setting("t", "a", "1"), bad), cause)
		}
		e.Equal(want, e.table("t"))
	})
}

func TestAParameterUpdateCannotUndoAnIcebergCommit(t *testing.T) {
	each(t, func(e *env) {
		e.createIceberg()
		commit := func(version string) *hms.TableParamsUpdate {
			return e.setting("t", "metadata_location", e.icebergFile(version), "previous_metadata_location", e.icebergFile("00001-a"))
		}
		for range 2 { // The second is a replay.
			e.NoError(e.updateParameters(expecting(commit("00002-a"), "metadata_location", e.icebergFile("00001-a"))))
		}
		fails[*hms.MetaException](e, e.updateParameters(commit("00002-b")), icebergConflict)
		e.icebergIsAt("00002-a")
	})
}

func TestAParameterUpdateCanMakeATableExternal(t *testing.T) {
	each(t, func(e *env) {
		e.create(e.newTable("t"))
		e.NoError(e.updateParameters(e.setting("t", "EXTERNAL", "true")))
		e.Equal("EXTERNAL_TABLE", e.table("t").GetTableType())
	})
}

func TestAReplayedBatchOfIcebergCommitsSucceedsOnlyIfAllHadLanded(t *testing.T) {
	each(t, func(e *env) {
		e.createIceberg()
		e.create(e.newTable("u"))
		commit := expecting(e.setting("t", "metadata_location", e.icebergFile("00002-a")), "metadata_location", e.icebergFile("00001-a"))
		e.NoError(e.updateParameters(commit))
		e.icebergAdvance("00003-a")
		e.eventsOf(func() error { return e.updateParameters(commit) })
		fails[*hms.MetaException](e, e.updateParameters(commit, e.setting("u", "a", "1")), icebergConflict)
		e.icebergIsAt("00003-a")
	})
}
