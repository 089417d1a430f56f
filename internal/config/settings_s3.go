package config

import (
	"fmt"
	"regexp"
	"strings"
)

const s3 topic = "S3"

// How a bucket is reached.
var (
	S3Endpoint      = perBucket(Setting{Name: "fs.s3a.endpoint", Usage: "the host or URL of the store, if it is not Amazon's"})
	S3Region        = perBucket(Setting{Name: "fs.s3a.endpoint.region", Usage: "the region; found from the endpoint, the environment or the bucket if unset"})
	S3PathStyle     = perBucket(Setting{Name: "fs.s3a.path.style.access", Default: "false", check: isBoolean, Usage: "put the bucket in the path and not in the host name"})
	S3TLS           = perBucket(Setting{Name: "fs.s3a.connection.ssl.enabled", Default: "true", check: isBoolean, Usage: "use HTTPS, unless the endpoint is a URL"})
	S3BatchDeletes  = perBucket(Setting{Name: "fs.s3a.multiobjectdelete.enable", Default: "true", check: isBoolean, Usage: "delete up to 1,000 objects with one request"})
	S3RequesterPays = perBucket(Setting{Name: "fs.s3a.requester.pays.enabled", Default: "false", check: isBoolean, Usage: "accept the charges of a requester-pays bucket"})

	S3ProxyHost     = perBucket(Setting{Name: "fs.s3a.proxy.host", Usage: "an HTTP proxy on the way to the store"})
	S3ProxyPort     = perBucket(Setting{Name: "fs.s3a.proxy.port", Usage: "the proxy's port"})
	S3ProxyTLS      = perBucket(Setting{Name: "fs.s3a.proxy.ssl.enabled", Default: "false", check: isBoolean, Usage: "speak HTTPS to the proxy"})
	S3ProxyUser     = perBucket(Setting{Name: "fs.s3a.proxy.username", Usage: "the user name for the proxy"})
	S3ProxyPassword = perBucket(Setting{Name: "fs.s3a.proxy.password", Secret: true, Usage: "the password for the proxy"})
)

// Who the server is there.
var (
	S3AccessKey    = perBucket(Setting{Name: "fs.s3a.access.key", Secret: true, Usage: "the id of the access key"})
	S3SecretKey    = perBucket(Setting{Name: "fs.s3a.secret.key", Secret: true, Usage: "the secret of the access key"})
	S3SessionToken = perBucket(Setting{Name: "fs.s3a.session.token", Secret: true, Usage: "the token of a temporary access key"})
	S3Providers    = perBucket(Setting{Name: "fs.s3a.aws.credentials.provider", check: isProviderList, Usage: "the classes that say where to look for credentials, in order"})

	S3OldAccessKey = s3.declare(Setting{Name: "fs.s3.awsAccessKeyId", OldName: "fs.s3n.awsAccessKeyId", Secret: true, Usage: "the id of the access key, if fs.s3a has none"})
	S3OldSecretKey = s3.declare(Setting{Name: "fs.s3.awsSecretAccessKey", OldName: "fs.s3n.awsSecretAccessKey", Secret: true, Usage: "the secret of that access key"})

	S3Role           = perBucket(Setting{Name: "fs.s3a.assumed.role.arn", Usage: "the role that AssumedRoleCredentialProvider takes"})
	S3RoleProviders  = perBucket(Setting{Name: "fs.s3a.assumed.role.credentials.provider", check: isProviderList, Usage: "where to look for the credentials that take the role"})
	S3RoleSession    = perBucket(Setting{Name: "fs.s3a.assumed.role.session.name", Default: "metastore", Usage: "the name of the role's session"})
	S3RoleDuration   = perBucket(Setting{Name: "fs.s3a.assumed.role.session.duration", Default: "30m", check: isPositiveDuration, Usage: "how long a session of the role lasts"})
	S3RoleExternalID = perBucket(Setting{Name: "fs.s3a.assumed.role.external.id", Secret: true, Usage: "the external id that the role asks for"})
	S3RolePolicy     = perBucket(Setting{Name: "fs.s3a.assumed.role.policy", Usage: "a policy in JSON that narrows the role"})
	S3RoleEndpoint   = perBucket(Setting{Name: "fs.s3a.assumed.role.sts.endpoint", Usage: "the host or URL of the token service"})
	S3RoleRegion     = perBucket(Setting{Name: "fs.s3a.assumed.role.sts.endpoint.region", Usage: "the region of the token service"})
)

// How markers and copies are written.
var (
	S3Encryption = perBucket(Setting{Name: "fs.s3a.encryption.algorithm", OldName: "fs.s3a.server-side-encryption-algorithm",
		Usage: "the encryption of objects: AES256, SSE-KMS, DSSE-KMS, SSE-C, CSE-KMS or CSE-CUSTOM"})
	S3EncryptionKey = perBucket(Setting{Name: "fs.s3a.encryption.key", OldName: "fs.s3a.server-side-encryption.key", Secret: true,
		Usage: "the id of the KMS key, or the key of SSE-C in base64"})
	S3EncryptionContext = perBucket(Setting{Name: "fs.s3a.encryption.context", Usage: "the context for KMS, as name=value with commas between"})
	S3ACL               = perBucket(Setting{Name: "fs.s3a.acl.default", Usage: "the canned ACL of markers and copies, such as BucketOwnerFullControl"})
)

func perBucket(s Setting) *Setting {
	s.PerBucket = true
	return s3.declare(s)
}

// CredentialSource is a place to look for credentials for S3.
type CredentialSource int

// The places that Hadoop's and Amazon's provider classes stand for.
const (
	FromTemporaryKeys CredentialSource = iota
	FromKeys
	FromEnvironment
	FromProfile
	FromWebIdentity
	FromContainer
	FromInstance
	FromRole
	FromSDKChain
	Anonymous
)

var providerClasses = map[string][]CredentialSource{
	"TemporaryAWSCredentialsProvider":         {FromTemporaryKeys},
	"SimpleAWSCredentialsProvider":            {FromKeys},
	"BasicAWSCredentialsProvider":             {FromKeys},
	"EnvironmentVariableCredentialsProvider":  {FromEnvironment},
	"ProfileCredentialsProvider":              {FromProfile},
	"ProfileAWSCredentialsProvider":           {FromProfile},
	"WebIdentityTokenCredentialsProvider":     {FromWebIdentity},
	"WebIdentityTokenFileCredentialsProvider": {FromWebIdentity},
	"ContainerCredentialsProvider":            {FromContainer},
	"InstanceProfileCredentialsProvider":      {FromInstance},
	"IAMInstanceCredentialsProvider":          {FromContainer, FromInstance},
	"EC2ContainerCredentialsProviderWrapper":  {FromContainer, FromInstance},
	"AssumedRoleCredentialProvider":           {FromRole},
	"DefaultAWSCredentialsProviderChain":      {FromSDKChain},
	"DefaultCredentialsProvider":              {FromSDKChain},
	"AnonymousAWSCredentialsProvider":         {Anonymous},
	"AnonymousCredentialsProvider":            {Anonymous},
}

var providerPackage = regexp.MustCompile(`^(org\.apache\.hadoop\.fs\.s3a|com\.amazonaws|software\.amazon\.awssdk)(\.[a-z]+)*\.`)

// CredentialSources reads a list of provider classes. A blank one means the keys in the settings, then the SDK's chain.
func CredentialSources(classes string) (sources []CredentialSource, _ error) {
	for _, class := range strings.Fields(strings.ReplaceAll(classes, ",", " ")) {
		more, known := providerClasses[providerPackage.ReplaceAllString(class, "")]
		if !known {
			return nil, fmt.Errorf("this server has nothing in place of the Java class %.200q", class)
		}
		sources = append(sources, more...)
	}
	if sources == nil {
		sources = []CredentialSource{FromTemporaryKeys, FromKeys, FromSDKChain}
	}
	return sources, nil
}

func isProviderList(value string) error {
	_, err := CredentialSources(value)
	return err
}
