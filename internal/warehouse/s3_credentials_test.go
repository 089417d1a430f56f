package warehouse

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// awsServices stands in for an instance's metadata service, a container's agent and the token service.
// Each hands out an access key of its own name.
type awsServices struct {
	url       string
	hasRole   atomic.Bool                   // of the instance
	hold      atomic.Pointer[chan struct{}] // keeps the metadata service silent until it is closed
	metadata  atomic.Int32                  // requests
	lastToken atomic.Pointer[http.Request]
}

func (a *awsServices) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const (
		asJSON = `{"Code":"Success","AccessKeyId":%q,"SecretAccessKey":"s","Token":"t","Expiration":"2999-01-01T00:00:00Z"}`
		asXML  = `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%[1]s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>` +
			`<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`
	)
	if strings.HasPrefix(r.URL.Path, "/latest/") {
		a.metadata.Add(1)
		if hold := a.hold.Load(); hold != nil {
			<-*hold
		}
	}
	var reply string
	switch {
	case r.Method == http.MethodPost:
		reply = fmt.Sprintf(asXML, r.FormValue("Action"))
		a.lastToken.Store(r)
	case r.URL.Path == "/container" && r.Header.Get("Authorization") == "token":
		reply = fmt.Sprintf(asJSON, "container")
	case !a.hasRole.Load() || r.Method == http.MethodPut:
		w.WriteHeader(http.StatusNotFound)
	case strings.HasSuffix(r.URL.Path, "/"):
		reply = "role"
	default:
		reply = fmt.Sprintf(asJSON, "instance")
	}
	_, _ = w.Write([]byte(reply))
}

// newBareTrial has no credentials anywhere, and an SDK that can reach only mocks.
func newBareTrial(t *testing.T, settings ...string) (*s3Trial, *awsServices) {
	services := &awsServices{}
	server := httptest.NewServer(services)
	t.Cleanup(server.Close)
	services.url = server.URL
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	setFile(t, "AWS_CONFIG_FILE", "")
	setFile(t, "AWS_SHARED_CREDENTIALS_FILE", "")
	s := newS3Trial(t, append([]string{"fs.s3a.access.key", "", "fs.s3a.secret.key", ""}, settings...)...)
	t.Cleanup(func() { // No search may outlive the variables.
		for _, id := range s.files.identities {
			if id.search != nil {
				<-id.search.done
			}
		}
	})
	return s, services
}

func setFile(t *testing.T, variable, contents string) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(variable, file)
}

// signer returns the access key and the token with which the server writes.
func (s *s3Trial) signer() (key, token string) {
	s.True(s.files.Reaches(s.Root))
	s.NoError(s.makeDir("t"))
	header := s.Requests("PutObject")[0].Header
	return strings.TrimPrefix(regexp.MustCompile(`Credential=[^/]*`).FindString(header.Get("Authorization")), "Credential="), header.Get("X-Amz-Security-Token")
}

const (
	providers = "fs.s3a.aws.credentials.provider"
	s3a       = "org.apache.hadoop.fs.s3a."
)

func TestS3TakesTheCredentialsThatAClassNames(t *testing.T) {
	for classes, want := range map[string]string{
		"":                                                                   "keys session",
		s3a + "TemporaryAWSCredentialsProvider":                              "keys session",
		s3a + "SimpleAWSCredentialsProvider":                                 "keys ",
		s3a + "AnonymousAWSCredentialsProvider":                              " ",
		s3a + "auth.IAMInstanceCredentialsProvider":                          "container t",
		s3a + "auth.AssumedRoleCredentialProvider":                           "AssumeRole t",
		"com.amazonaws.auth.InstanceProfileCredentialsProvider":              "instance t",
		"com.amazonaws.auth.WebIdentityTokenCredentialsProvider":             "AssumeRoleWithWebIdentity t",
		"com.amazonaws.auth.profile.ProfileCredentialsProvider":              "profile ",
		"com.amazonaws.auth.EnvironmentVariableCredentialsProvider":          "environment ",
		"software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider": "environment ",
	} {
		t.Run(classes, func(t *testing.T) {
			s, services := newBareTrial(t, providers, classes, "fs.s3a.access.key", "keys", "fs.s3a.secret.key", "s", "fs.s3a.session.token", "session", "fs.s3a.assumed.role.arn", "arn")
			services.hasRole.Store(true)
			t.Setenv("AWS_ACCESS_KEY_ID", "environment")
			t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", services.url+"/container")
			t.Setenv("AWS_ROLE_ARN", "arn")
			setFile(t, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "token\n")
			setFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "token")
			setFile(t, "AWS_SHARED_CREDENTIALS_FILE", "[default]\naws_access_key_id=profile\naws_secret_access_key=s\n")
			key, token := s.signer()
			s.Equal(want, key+" "+token)
		})
	}
}

func TestS3GoesDownAListOfClasses(t *testing.T) {
	s, services := newBareTrial(t, providers, "\n  "+s3a+"SimpleAWSCredentialsProvider,\n  com.amazonaws.auth.profile.ProfileCredentialsProvider,"+
		s3a+"auth.IAMInstanceCredentialsProvider, "+s3a+"AnonymousAWSCredentialsProvider")
	services.hasRole.Store(true)
	key, _ := s.signer()
	s.Equal("instance", key)
}

func TestS3TakesNoCredentialsThatTheListLacks(t *testing.T) {
	s, services := newBareTrial(t, providers, s3a+"SimpleAWSCredentialsProvider,com.amazonaws.auth.profile.ProfileCredentialsProvider")
	services.hasRole.Store(true)
	t.Setenv("AWS_ACCESS_KEY_ID", "environment")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
	setFile(t, "AWS_CONFIG_FILE", "[default]\nregion=eu-west-1\n")
	s.False(s.files.Reaches(s.Root))
}

func TestS3TakesTheOlderNamesOfKeys(t *testing.T) {
	s, services := newBareTrial(t, "fs.s3.awsAccessKeyId", "old", "fs.s3.awsSecretAccessKey", "s")
	key, _ := s.signer()
	s.Equal("old", key)
	s.Zero(services.metadata.Load())
}

func TestS3AssumesARoleAsTheSettingsSay(t *testing.T) {
	s, services := newBareTrial(t, providers, s3a+"auth.AssumedRoleCredentialProvider", "fs.s3a.access.key", "keys", "fs.s3a.secret.key", "s",
		"fs.s3a.assumed.role.arn", "arn", "fs.s3a.assumed.role.external.id", "id", "fs.s3a.assumed.role.policy", "{}", "fs.s3a.assumed.role.sts.endpoint.region", "eu-west-1")
	s.signer()
	request := services.lastToken.Load()
	s.Regexp(`Credential=keys/\d+/eu-west-1/sts/`, request.Header.Get("Authorization"))
	s.Contains(request.Form.Encode(), "DurationSeconds=1800&ExternalId=id&Policy=%7B%7D&RoleArn=arn&RoleSessionName=metastore")
}

func TestS3NamesWhatIsWrongWithItsCredentials(t *testing.T) {
	for want, settings := range map[string][]string{
		"only one of":             {"fs.s3a.secret.key", "hush"},
		"fs.s3a.assumed.role.arn": {providers, s3a + "auth.AssumedRoleCredentialProvider"},
		"the role's own provider": {providers, "AssumedRoleCredentialProvider", "fs.s3a.assumed.role.arn", "arn", "fs.s3a.assumed.role.credentials.provider", "AssumedRoleCredentialProvider"},
		"com.acme.Vault":          {"fs.s3a.bucket.lab.aws.credentials.provider", "com.acme.Vault"},
		"credential_process":      nil,
	} {
		t.Run(want, func(t *testing.T) {
			s, _ := newBareTrial(t, settings...)
			setFile(t, "AWS_CONFIG_FILE", "[default]\ncredential_process=echo hush\n")
			s.True(s.files.Reaches(s.Root))
			err := s.makeDir("t")
			s.ErrorContains(err, want)
			s.NotContains(err.Error(), "hush")
			s.Empty(s.Requests(""))
		})
	}
}

func TestS3SearchesOnceForAllBuckets(t *testing.T) {
	s, services := newBareTrial(t)
	s.Zero(services.metadata.Load())
	s.False(s.files.Reaches(s.Root))
	<-s.files.bucket("lab").identity.search.done
	asked := services.metadata.Load()
	s.Positive(asked)
	s.False(s.files.Reaches("s3://other"))
	s.Equal(asked, services.metadata.Load())
}

func TestS3IsReachedOnceCredentialsAppearAndFromThenOn(t *testing.T) {
	s, services := newBareTrial(t)
	s.files.limits.reprobe = 0
	s.False(s.files.Reaches(s.Root))
	services.hasRole.Store(true)
	s.Eventually(func() bool { return s.files.Reaches(s.Root) }, time.Minute, time.Millisecond)
	services.hasRole.Store(false)
	key, _ := s.signer()
	s.Equal("instance", key)
}

func TestS3DoesNotWaitForASilentMetadataService(t *testing.T) {
	s, services := newBareTrial(t)
	s.files.limits.firstProbe = time.Millisecond
	hold := make(chan struct{})
	defer close(hold)
	services.hold.Store(&hold)
	for range 100 {
		s.False(s.files.Reaches(s.Root))
	}
	s.False(s.files.bucket("lab").identity.search.isDone())
}
