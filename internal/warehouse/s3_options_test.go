package warehouse

import (
	"encoding/base64"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/internal/warehouse/warehousetest"
)

func TestS3ReadsAnEndpoint(t *testing.T) {
	for given, want := range map[string][2]string{
		"":                                  {"", ""},
		"s3.amazonaws.com":                  {"", ""},
		"minio:9000":                        {"https://minio:9000", ""},
		"http://minio:9000/":                {"http://minio:9000/", ""},
		"s3.eu-west-1.amazonaws.com":        {"https://s3.eu-west-1.amazonaws.com", "eu-west-1"},
		"s3-us-gov-west-1.amazonaws.com":    {"https://s3-us-gov-west-1.amazonaws.com", "us-gov-west-1"},
		"s3.cn-north-1.amazonaws.com.cn":    {"https://s3.cn-north-1.amazonaws.com.cn", "cn-north-1"},
		"e.s3.us-east-2.vpce.amazonaws.com": {"https://e.s3.us-east-2.vpce.amazonaws.com", "us-east-2"},
	} {
		options, err := readS3Options(storetest.Settings("", "fs.s3a.endpoint", given))
		require.NoError(t, err)
		require.Equal(t, want, [2]string{aws.ToString(options.endpoint), options.region}, given)
	}
}

func TestS3RefusesBadSettingsWithoutShowingSecrets(t *testing.T) {
	for want, settings := range map[string][]string{
		"fs.s3a.endpoint":                       {"fs.s3a.endpoint", "http://ann:hush@127.0.0.1"},
		"fs.s3a.proxy.host":                     {"fs.s3a.proxy.host", "ann:hush@127.0.0.1"},
		"canned ACL":                            {"fs.s3a.acl.default", "Everyone"},
		"kind of encryption":                    {"fs.s3a.encryption.algorithm", "ROT13"},
		"32 bytes":                              {"fs.s3a.encryption.algorithm", "SSE-C", "fs.s3a.encryption.key", "hush"},
		"com.acme.SimpleAWSCredentialsProvider": {"fs.s3a.aws.credentials.provider", "com.acme.SimpleAWSCredentialsProvider"},
	} {
		_, err := NewS3(storetest.Settings("", settings...))
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hush")
	}
}

func TestS3GivesABucketItsOwnSettings(t *testing.T) {
	own := warehousetest.NewS3Mock(t)
	s := newS3Trial(t, "fs.s3a.bucket.lab.endpoint", strings.TrimPrefix(own.URL, "http://"), "fs.s3a.bucket.lab.connection.ssl.enabled", "false",
		"fs.s3a.bucket.lab.access.key", "own", "fs.s3a.bucket.lab.endpoint.region", "eu-west-1")
	s.NoError(s.makeDir("t"))
	s.Regexp(`Credential=own/\d+/eu-west-1/`, own.Requests("PutObject")[0].Header.Get("Authorization"))
	_, err := s.files.Exists(s.ctx, "s3://other/t")
	s.ErrorContains(err, "NoSuchBucket")
	s.Len(s.Requests(""), 1)
	s.Regexp(`Credential=lab/\d+/us-east-1/`, s.Requests("")[0].Header.Get("Authorization"))
}

func TestS3LearnsABucketsRegion(t *testing.T) {
	for _, refusal := range []*s3Error{
		{Status: http.StatusMovedPermanently, Code: "PermanentRedirect", Region: "eu-west-1"},
		{Status: http.StatusBadRequest, Code: "AuthorizationHeaderMalformed"},
	} {
		s := newS3Trial(t)
		s.Intercept(func(r s3Request) *s3Error {
			switch {
			case strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
				return nil
			case r.Action == "HeadObject" && r.Key == "": // of the bucket
				return &s3Error{Status: refusal.Status, Region: "eu-west-1"}
			default:
				return refusal
			}
		})
		s.NoError(s.makeDir("t"))
		s.hasKeys("t/")
	}
}

func TestS3GoesThroughAProxy(t *testing.T) {
	proxy := warehousetest.NewS3Mock(t) // It answers for any host.
	host, port, err := net.SplitHostPort(strings.TrimPrefix(proxy.URL, "http://"))
	require.NoError(t, err)
	s := newS3Trial(t, "fs.s3a.proxy.host", host, "fs.s3a.proxy.port", port, "fs.s3a.proxy.username", "ann", "fs.s3a.proxy.password", "p@ss")
	s.NoError(s.makeDir("t"))
	s.Empty(s.Requests(""))
	s.Equal("Basic "+base64.StdEncoding.EncodeToString([]byte("ann:p@ss")), proxy.Requests("PutObject")[0].Header.Get("Proxy-Authorization"))
}

func TestS3WritesMarkersAndCopiesAsTheSettingsSay(t *testing.T) {
	for _, c := range []struct {
		settings []string
		want     map[string]string
	}{
		{[]string{"fs.s3a.acl.default", "BucketOwnerFullControl"}, map[string]string{"X-Amz-Acl": "bucket-owner-full-control"}},
		{[]string{"fs.s3a.encryption.algorithm", "AES256"}, map[string]string{encryptionHeader: "AES256"}},
		{
			[]string{"fs.s3a.encryption.algorithm", "SSE-KMS", "fs.s3a.encryption.key", "key", "fs.s3a.encryption.context", "a = 1"},
			map[string]string{encryptionHeader: "aws:kms", kmsKeyHeader: "key", encryptionHeader + "-Context": base64.StdEncoding.EncodeToString([]byte(`{"a":"1"}`))},
		},
	} {
		s := newS3Trial(t, c.settings...)
		s.put("t/")
		s.putOld("t/small", 4, nil)
		s.putOld("t/large", 6<<30, nil)
		s.NoError(s.move())
		for _, key := range []string{"u/", "u/small", "u/large"} {
			s.Subset(s.Object(mockRoot+key).Headers, c.want, key)
		}
	}
}

func TestS3PresentsTheCustomersKey(t *testing.T) {
	s := newS3Trial(t, "fs.s3a.encryption.algorithm", "SSE-C", "fs.s3a.encryption.key", base64.StdEncoding.EncodeToString(make([]byte, 32)))
	locked := map[string]string{encryptionHeader + "-Customer-Key-Md5": "cLyPS3KoaSFGi/joRB3OUQ=="}
	s.putOld("t/small", 4, locked)
	s.putOld("t/large", 6<<30, locked)
	s.NoError(s.move())
	s.Subset(s.Object(mockRoot+"u/small").Headers, locked)
	s.Subset(s.Object(mockRoot+"u/large").Headers, locked)
	data, err := s.files.ReadFile(s.ctx, s.at("u/small"), 4)
	s.NoError(err)
	s.Equal("data", string(data))
}

func TestS3MovesButDoesNotReadWhatClientsEncrypt(t *testing.T) {
	s := newS3Trial(t, "fs.s3a.encryption.algorithm", "CSE-KMS")
	s.put("t/a")
	s.NoError(s.move())
	_, err := s.files.ReadFile(s.ctx, s.at("u/a"), 4)
	s.ErrorContains(err, "client-side encryption")
}

func TestS3PaysForEachRequest(t *testing.T) {
	s := newS3Trial(t, "fs.s3a.requester.pays.enabled", "true")
	s.put("t/", "t/a")
	s.NoError(s.move())
	s.NoError(s.deleteOriginals())
	for _, r := range s.Requests("") {
		s.Equal("requester", r.Header.Get("X-Amz-Request-Payer"), r.Action)
		s.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
	}
}
