package e2e

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/client"
	"metastore/thrift/hms"
)

// Tools such as dbt list a database and then get each of its tables.
func BenchmarkListAndGetFiveThousandTables(b *testing.B) {
	const count = 5000
	for _, target := range targets {
		b.Run(target.name, func(b *testing.B) {
			c, err := client.Dial(b.Context(), target.uri)
			require.NoError(b, err)
			defer func() { _ = c.Close() }()
			db := uniqueName()
			require.NoError(b, c.CreateDatabase(b.Context(), &hms.Database{Name: db}))
			for i := range count {
				require.NoError(b, c.CreateTable(b.Context(), &hms.Table{DbName: db, TableName: "t" + strconv.Itoa(i), Sd: textStorage()}))
			}
			for b.Loop() {
				names, err := c.GetAllTables(b.Context(), db)
				require.NoError(b, err)
				require.Len(b, names, count)
				for _, name := range names {
					_, err := c.GetTable(b.Context(), db, name)
					require.NoError(b, err)
				}
			}
		})
	}
}
