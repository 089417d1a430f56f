package cli

import (
	"testing"

	"metastore/thrift/hms"
)

// The damage adds up, so each piece is looked for before and after it is done.
func TestValidateFindsDamage(t *testing.T) {
	eachTool(t, func(s tool) {
		s.fillWithSales()
		s.Contains(s.succeeds("-validate"), "Done with metastore validation: [SUCCESS]\n")
		dropIndex := "DROP INDEX ms_tables_name"
		if s.kind() == "mysql" {
			dropIndex += " ON ms_tables"
		}
		before := ""
		for _, c := range [][2]string{
			{"INSERT INTO ms_write_ids VALUES ('sales', 'orders', 5, 1)", "table sales.orders has a write id above its counter"},
			{"UPDATE ms_state SET last_id = 1", "last_id of ms_state is 1, below the highest id in ms_descriptors"},
			{"UPDATE ms_state SET last_event = 1", "last_event of ms_state is 1"},
			{"UPDATE ms_databases SET location = '/plain'", `database hive.sales: the location "/plain" lacks a scheme`},
			{"UPDATE ms_descriptors SET base = 'relative'", "partitions of hive.sales.orders"},
			{"DELETE FROM ms_descriptors", "table hive.sales.orders has partitions without a storage descriptor"},
			{"DELETE FROM ms_locations", "table hive.sales.orders is missing from ms_locations"},
			{"DELETE FROM ms_databases WHERE name = 'sales'", "table hive.sales.orders has no database"},
			{"DELETE FROM ms_catalogs", "database hive.default has no catalog"},
			{"UPDATE ms_tables SET body = 'x'", "table hive.sales.orders cannot be decoded"},
			{"DELETE FROM ms_tables", "partitions of the missing table"},
			{dropIndex, "index ms_tables_name of table ms_tables is missing"},
			{"ALTER TABLE ms_claims DROP COLUMN holder", "column holder of table ms_claims is missing"},
			{"DROP TABLE ms_roles", "table ms_roles is missing"},
		} {
			s.NotContains(before, c[1])
			s.exec(c[0])
			status, stdout, stderr := runSchematool(s.args("-validate")...)
			s.Equal(1, status, c[0])
			s.Contains(stderr, c[1])
			s.Contains(stdout, "Done with metastore validation: [FAIL]\n")
			before = stderr
		}
		s.exec("DELETE FROM ms_migrations")
		s.fails("-initSchema", "records no version")
	})
}

func TestValidateHoldsRemoteLocationsAgainstTheServers(t *testing.T) {
	eachTool(t, func(s tool) {
		e := s.serveSales()
		e.NoError(e.CreateTable(e.ctx, &hms.Table{DbName: "sales", TableName: "view", TableType: new("VIRTUAL_VIEW"), Sd: storedAsORC("", "").Sd}))
		e.exec("UPDATE ms_tables SET location = 'gs://Bucket/orders' WHERE name = 'orders'")
		e.succeeds("-validate")
		e.succeeds("-validate -servers gs://other,gs://bucket")
		e.fails("-validate -servers gs://other", `table hive.sales.orders: the location "gs://Bucket/orders" is on none of the servers`)
	})
}
