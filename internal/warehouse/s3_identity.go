package warehouse

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"metastore/internal/config"
)

var errNoCredentials = errors.New("no credentials for S3 were found")

// s3Identity finds the credentials that some settings lead to.
type s3Identity struct {
	settings config.Values
	limits   s3Limits
	hasKeys  bool // in the settings, so that exists need not search

	mu       sync.Mutex
	search   *credentialSearch // the latest
	patience time.Time         // when callers of exists stop waiting
}

// credentialSearch has its results once done is closed.
type credentialSearch struct {
	done  chan struct{}
	ended time.Time
	found aws.Config
	err   error
}

func newS3Identity(settings config.Values, limits s3Limits) *s3Identity {
	sources, _ := config.CredentialSources(settings.Get(config.S3Providers)) // A search reports the error.
	access, _ := keysIn(settings)
	return &s3Identity{settings: settings, limits: limits, hasKeys: access != "" && slices.Contains(sources, config.FromKeys)}
}

var identitySettings = []*config.Setting{
	config.S3AccessKey, config.S3SecretKey, config.S3SessionToken, config.S3Providers,
	config.S3Role, config.S3RoleProviders, config.S3RoleSession, config.S3RoleDuration,
	config.S3RoleExternalID, config.S3RolePolicy, config.S3RoleEndpoint, config.S3RoleRegion,
	config.S3ProxyHost, config.S3ProxyPort, config.S3ProxyTLS, config.S3ProxyUser, config.S3ProxyPassword,
}

func identityKey(settings config.Values) string {
	var key strings.Builder
	for _, s := range identitySettings {
		key.WriteString(settings.Get(s) + "\x00")
	}
	return key.String()
}

func (s *credentialSearch) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// latest begins the first search, or another if the last found nothing a while ago.
func (id *s3Identity) latest() (_ *credentialSearch, patience time.Time) {
	id.mu.Lock()
	defer id.mu.Unlock()
	last := id.search
	if last == nil {
		id.patience = time.Now().Add(id.limits.firstProbe)
	}
	if last == nil || last.isDone() && errors.Is(last.err, errNoCredentials) && time.Since(last.ended) > id.limits.reprobe {
		next := &credentialSearch{done: make(chan struct{})}
		id.search = next
		go func() {
			defer close(next.done)
			next.found, next.err = findCredentials(id.settings, id.limits)
			next.ended = time.Now()
		}()
	}
	return id.search, id.patience
}

// exists is true also for credentials that are set up wrongly, so that a call fails and names the cause.
func (id *s3Identity) exists() bool {
	if id.hasKeys {
		return true
	}
	search, patience := id.latest()
	if !search.isDone() {
		select {
		case <-search.done:
		case <-time.After(time.Until(patience)):
			return false
		}
	}
	return !errors.Is(search.err, errNoCredentials)
}

// config waits for the credentials, and returns them with what else the SDK takes from its environment.
func (id *s3Identity) config(ctx context.Context) (aws.Config, error) {
	search, _ := id.latest()
	select {
	case <-search.done:
		return search.found, search.err
	case <-ctx.Done():
		return aws.Config{}, ctx.Err()
	}
}
