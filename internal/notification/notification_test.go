package notification

import (
	"encoding/json"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"

	"metastore/internal/store"
	"metastore/internal/wire"
	"metastore/thrift/hms"
	"metastore/thrift/records"
)

// The events that need stored tables and partitions are tested in package e2e.

func TestEachTypeHasTheFieldsThatHivesReadersTake(t *testing.T) {
	encode := func(object thrift.TStruct) []byte {
		encoded, err := wire.Encode(object)
		require.NoError(t, err)
		return encoded
	}
	embed := func(object thrift.TStruct) string { return libraryJSON(t, object) }
	type all = hms.SQLAllTableConstraints
	added := func(constraints all) records.Change { return records.Change{After: encode(&constraints)} }
	primary, foreign := &hms.SQLPrimaryKey{TableName: "p"}, &hms.SQLForeignKey{FktableName: "f"}
	unique, notNull := &hms.SQLUniqueConstraint{TableName: "u"}, &hms.SQLNotNullConstraint{TableName: "n"}
	byDefault, check := &hms.SQLDefaultConstraint{TableName: "d"}, &hms.SQLCheckConstraint{TableName: "c"}
	index, alteredIndex := &hms.Index{IndexName: "i", OrigTableName: "t", IndexTableName: new("it")}, &hms.Index{IndexName: "i", CreateTime: 1}
	db, alteredDB := &hms.Database{Name: "d"}, &hms.Database{Name: "d", OwnerName: new("ann")}
	catalog, alteredCatalog := &hms.Catalog{Name: "c"}, &hms.Catalog{Name: "c", Description: new("text")}
	function := &hms.Function{FunctionName: "f"}
	compaction := &hms.CompactionInfoStruct{ID: 4, Dbname: "d", Tablename: "t", Partitionname: new("p=1"), Type: hms.CompactionType_MAJOR}

	for kind, test := range map[string]struct {
		change records.Change
		want   fields
	}{
		"CREATE_CATALOG":  {records.Change{After: encode(catalog)}, fields{"catalog": "c"}},
		"ALTER_CATALOG":   {records.Change{Before: encode(catalog), After: encode(alteredCatalog)}, fields{"catObjBeforeJson": embed(catalog), "catObjAfterJson": embed(alteredCatalog)}},
		"DROP_CATALOG":    {records.Change{Before: encode(catalog)}, fields{"catalog": "c"}},
		"CREATE_DATABASE": {records.Change{After: encode(db)}, fields{"db": "d", "dbJson": embed(db)}},
		"ALTER_DATABASE":  {records.Change{Before: encode(db), After: encode(alteredDB)}, fields{"db": "d", "dbObjBeforeJson": embed(db), "dbObjAfterJson": embed(alteredDB)}},
		"DROP_DATABASE":   {records.Change{Before: encode(db)}, fields{"db": "d", "dbJson": embed(db)}},
		"CREATE_FUNCTION": {records.Change{After: encode(function)}, fields{"db": "d", "functionObjJson": embed(function)}},
		"DROP_FUNCTION":   {records.Change{Before: encode(function)}, fields{"db": "d", "functionName": "f"}},

		"CREATE_INDEX": {records.Change{After: encode(index)}, fields{"db": "d", "indexObjJson": embed(index)}},
		"ALTER_INDEX":  {records.Change{Before: encode(index), After: encode(alteredIndex)}, fields{"db": "d", "beforeIndexObjJson": embed(index), "afterIndexObjJson": embed(alteredIndex)}},
		"DROP_INDEX":   {records.Change{Before: encode(index)}, fields{"db": "d", "indexName": "i", "origTableName": "t", "indexTableName": "it"}},

		"ADD_PRIMARYKEY":        {added(all{PrimaryKeys: []*hms.SQLPrimaryKey{primary, primary}}), fields{"primaryKeyListJson": []string{embed(primary), embed(primary)}}},
		"ADD_FOREIGNKEY":        {added(all{ForeignKeys: []*hms.SQLForeignKey{foreign}}), fields{"foreignKeyListJson": []string{embed(foreign)}}},
		"ADD_UNIQUECONSTRAINT":  {added(all{UniqueConstraints: []*hms.SQLUniqueConstraint{unique}}), fields{"uniqueConstraintListJson": []string{embed(unique)}}},
		"ADD_NOTNULLCONSTRAINT": {added(all{NotNullConstraints: []*hms.SQLNotNullConstraint{notNull}}), fields{"notNullConstraintListJson": []string{embed(notNull)}}},
		"ADD_DEFAULTCONSTRAINT": {added(all{DefaultConstraints: []*hms.SQLDefaultConstraint{byDefault}}), fields{"defaultConstraintListJson": []string{embed(byDefault)}}},
		"ADD_CHECKCONSTRAINT":   {added(all{CheckConstraints: []*hms.SQLCheckConstraint{check}}), fields{"checkConstraintListJson": []string{embed(check)}}},
		"DROP_CONSTRAINT":       {records.Change{Before: encode(&hms.DropConstraintRequest{Constraintname: "k"})}, fields{"dbName": "d", "tableName": "t", "constraintName": "k"}},

		"OPEN_TXN":   {records.Change{TxnIds: []int64{7, 8, 9}}, fields{"txnIds": []int{7, 8, 9}, "fromTxnId": 7, "toTxnId": 9}},
		"COMMIT_TXN": {records.Change{TxnIds: []int64{7}}, fields{"txnid": 7}},
		"ABORT_TXN":  {records.Change{TxnIds: []int64{8}}, fields{"txnid": 8}},
		"ALLOC_WRITE_ID_EVENT": {
			records.Change{TxnIds: []int64{7, 8}, WriteIds: []int64{1, 2}},
			fields{"dbName": "d", "tableName": "t", "txnIdList": []int{7, 8}, "writeIdList": []int{1, 2}},
		},
		"COMMIT_COMPACTION_EVENT": {
			records.Change{TxnIds: []int64{7}, After: encode(compaction)},
			fields{"txnid": 7, "compactionId": 4, "type": "MAJOR", "dbname": "d", "tableName": "t", "partName": "p=1"},
		},
	} {
		name := store.TableName{DatabaseName: store.DatabaseName{Catalog: "c", Database: "d"}, Table: "t"}
		event, err := new(Renderer).Render(store.Event{Type: kind, Time: 5, Name: name, Change: &test.change})
		require.NoError(t, err)
		test.want["server"], test.want["servicePrincipal"], test.want["timestamp"] = "", "", 5
		want, err := json.Marshal(test.want)
		require.NoError(t, err)
		require.JSONEq(t, string(want), event.Message, kind)
	}
}

func TestAnEventOfNoObjectHasNoNames(t *testing.T) {
	event, err := new(Renderer).Render(store.Event{Type: "COMMIT_TXN", Change: &records.Change{TxnIds: []int64{1}}})
	require.NoError(t, err)
	require.Equal(t, []*string{nil, nil, nil}, []*string{event.CatName, event.DbName, event.TableName})
}

func TestAMessageIsUTF8WhateverItsObjectsHold(t *testing.T) {
	db, err := wire.Encode(&hms.Database{Name: "a\xffb"})
	require.NoError(t, err)
	event, err := new(Renderer).Render(store.Event{Type: "CREATE_DATABASE", Change: &records.Change{After: db}})
	require.NoError(t, err)
	require.Contains(t, event.Message, "a\ufffdb")
}

func TestARecordThatCannotBeRenderedIsAnErrorThatNamesIt(t *testing.T) {
	for _, kind := range []string{"FROM_THE_FUTURE", "ALTER_TABLE", "ALTER_PARTITION", "INSERT", "COMMIT_TXN", "UPDATE_PART_COL_STAT_EVENT", "DELETE_TBL_COL_STAT_EVENT"} {
		_, err := new(Renderer).Render(store.Event{ID: 3, Type: kind, Change: &records.Change{}})
		require.ErrorContains(t, err, "event 3 of type "+kind)
	}
}
