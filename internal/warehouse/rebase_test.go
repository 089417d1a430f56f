package warehouse

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARebaseMatchesWholeNamesInAnySpelling(t *testing.T) {
	for _, c := range []struct{ from, to, location, want string }{
		{"s3a://a/w", "s3a://b/x/", "s3a://a/w/t/p=%20", "s3a://b/x/t/p=%20"},
		{"s3a://a/w/", "s3a://b/x", "S3://A/w", "s3a://b/x"},
		{"s3a://a/w", "s3a://b", "s3a://a/w/t/", "s3a://b/t/"},
		{"s3a://a/w", "s3a://b", "s3a://a/w", "s3a://b/"},
		{"s3a://a/w", "s3a://b", "s3a://a/w2/t", ""},
		{"s3a://a", "s3a://b", "s3a://a2/t", ""},
		{"s3a://a", "s3a://b", "gs://a/t", ""},
		{"hdfs://a:8020", "hdfs://ha", "hdfs://a:8020/t", "hdfs://ha/t"},
		{"hdfs://a:8020", "hdfs://ha", "hdfs://a:9000/t", ""},
		{"hdfs://a", "hdfs://b", "hdfs://a:9000/t", "hdfs://b:9000/t"},
		{"hdfs://a", "hdfs://b:1", "hdfs://a:9000/t", "hdfs://b:1/t"},
		{"hdfs://a", "s3a://b", "hdfs://a:9000/t", "s3a://b/t"},
		{"file:///a", "file:///b", "file:/a/t", "file:/b/t"},
	} {
		rebase, err := NewRebase(c.from, c.to)
		require.NoError(t, err)
		got, _ := rebase.Apply(c.location)
		assert.Equal(t, c.want, got, c)
	}
}
