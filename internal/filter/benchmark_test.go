package filter

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/partname"
)

func BenchmarkMatchFiveThousandNames(b *testing.B) {
	names := make([]string, 5000)
	for i := range names {
		day := time.Date(2024, 1, 1+i/24, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		names[i] = partname.Make([]string{"day", "hour", "region"}, []string{day, fmt.Sprint(i % 24), fmt.Sprint("region", i%7)})
	}
	keys := map[string]Key{"day": {Type: TypeOf("date")}, "hour": {Position: 1, Type: TypeOf("int")}, "region": {Position: 2, Type: TypeOf("string")}}
	pattern, err := DotStar.Compile("r.*n3")
	require.NoError(b, err)
	for name, expr := range map[string]Expr{
		"date": Compare{"day", Greater, "2024-03-01"}, "int": Compare{"hour", Equal, "3"},
		"string": Compare{"region", Equal, "region3"}, "like": Like{"region", pattern},
	} {
		b.Run(name, func(b *testing.B) {
			f, err := Bind(expr, func(name string) (Key, error) { return keys[name], nil })
			require.NoError(b, err)
			f.StopWith(b.Context())
			b.ReportAllocs()
			var values []string
			for b.Loop() {
				for _, name := range names {
					values = partname.AppendValues(values[:0], name)
					f.Match(values)
				}
			}
		})
	}
}
