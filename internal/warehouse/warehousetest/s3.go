package warehousetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"
)

// The mock and `lab s3` agree in these.
const (
	S3Bucket    = "lab"
	S3AccessKey = "lab"
	s3SecretKey = "lab-secret"
	s3Region    = "us-east-1"
)

func s3Settings(endpoint string) []string {
	return []string{
		"fs.s3a.endpoint", endpoint, "fs.s3a.endpoint.region", s3Region, "fs.s3a.path.style.access", "true",
		"fs.s3a.access.key", S3AccessKey, "fs.s3a.secret.key", s3SecretKey,
	}
}

// markersAreEmpty returns the contents that Storage.Put gives a key.
func markersAreEmpty(key, contents string) string {
	if strings.HasSuffix(key, "/") {
		return ""
	}
	return contents
}

// treeOf returns relative keys with each of their prefixes.
func treeOf(keys []string) (paths []string) {
	for _, key := range keys {
		for i := range len(key) {
			if key[i] == '/' || i == len(key)-1 {
				paths = append(paths, key[:i+1])
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// LabS3 returns a prefix of its own on the server that METASTORE_TEST_S3 names, or nil if it names none.
func LabS3(t *testing.T) *Storage {
	endpoint := os.Getenv("METASTORE_TEST_S3")
	if endpoint == "" {
		return nil
	}
	client := s3.New(s3.Options{
		BaseEndpoint: &endpoint, Region: s3Region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(S3AccessKey, s3SecretKey, ""),
	})
	ctx, bucket, root := context.Background(), new(S3Bucket), "test-"+strings.ToLower(rand.Text())
	put := func(path, contents string) {
		key := root + "/" + path
		_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: bucket, Key: &key, Body: strings.NewReader(markersAreEmpty(key, contents))})
		require.NoError(t, err)
	}
	keys := func() (relative []string) {
		pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: bucket, Prefix: new(root + "/"), EncodingType: types.EncodingTypeUrl})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			require.NoError(t, err)
			for _, object := range page.Contents {
				key, err := url.QueryUnescape(aws.ToString(object.Key))
				require.NoError(t, err)
				relative = append(relative, strings.TrimPrefix(key, root+"/"))
			}
		}
		return relative
	}
	t.Cleanup(func() {
		for _, path := range slices.Backward(keys()) {
			_, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: bucket, Key: new(root + "/" + path)})
			require.NoError(t, err)
		}
	})
	return &Storage{Root: "s3a://" + S3Bucket + "/" + root, Settings: s3Settings(endpoint), Put: put, Tree: func() []string { return treeOf(keys()) }}
}
