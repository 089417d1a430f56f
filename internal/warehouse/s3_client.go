package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"metastore/internal/config"
)

// s3Limits are the same everywhere but in tests.
type s3Limits struct {
	request, copyRequest time.Duration // how long one attempt may take
	backoff              time.Duration // the longest pause before the first retry; it doubles with each
	wholeCopy, copyPart  int64         // the bytes that one request copies: of a whole object, and of a larger one
	firstProbe, reprobe  time.Duration // how long callers wait for the first search for credentials, and the pause between searches
}

var defaultS3Limits = s3Limits{
	request: 20 * time.Second, copyRequest: 15 * time.Minute, backoff: 200 * time.Millisecond,
	wholeCopy: 5_000_000_000, copyPart: 256 << 20,
	firstProbe: 2 * time.Second, reprobe: 30 * time.Second,
}

const (
	s3Attempts    = 5
	s3Concurrency = 32 // requests at a time, in one move or delete
	// defaultRegion answers for any bucket, if only with the name of the right region.
	defaultRegion = "us-east-1"
)

// s3Bucket makes the requests to one bucket.
type s3Bucket struct {
	name     string
	settings config.Values
	limits   s3Limits
	identity *s3Identity

	// These are set by connect.
	once           sync.Once
	err            error
	options        s3Options
	client, copier *s3.Client
	region         atomic.Pointer[string]
}

// connect makes the clients, once there are credentials.
func (b *s3Bucket) connect(ctx context.Context) error {
	base, err := b.identity.config(ctx)
	if err != nil {
		return err
	}
	b.once.Do(func() {
		if b.options, b.err = readS3Options(b.settings); b.err == nil {
			b.region.Store(new(cmp.Or(b.options.region, base.Region)))
			b.client, b.copier = b.newClient(base, b.limits.request), b.newClient(base, b.limits.copyRequest)
		}
	})
	return b.err
}

func (b *s3Bucket) newClient(base aws.Config, timeout time.Duration) *s3.Client {
	return s3.NewFromConfig(base, func(o *s3.Options) {
		o.HTTPClient = throughProxy(base, b.options.proxy).WithTimeout(timeout)
		o.Retryer, o.RetryMaxAttempts = b.limits.newRetryer(), s3Attempts
		o.BaseEndpoint = cmp.Or(b.options.endpoint, o.BaseEndpoint)
		o.EndpointOptions.DisableHTTPS = o.BaseEndpoint == nil && !b.settings.On(config.S3TLS)
		o.UsePathStyle = b.settings.On(config.S3PathStyle)
		// Many other stores refuse the checksums that the SDK adds by default.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if b.settings.On(config.S3RequesterPays) {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
		}
	})
}

func throughProxy(base aws.Config, proxy *url.URL) *awshttp.BuildableClient {
	return base.HTTPClient.(*awshttp.BuildableClient).WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = s3Concurrency
		if proxy != nil {
			t.Proxy = http.ProxyURL(proxy)
		}
	})
}

func (l s3Limits) newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.RateLimiter = ratelimit.None // One throttled rename must not use up the retries of all other calls.
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return l.pause(attempt), nil })
	})
}

// pause returns the time to wait after a failed attempt, of which the first is 1.
func (l s3Limits) pause(attempt int) time.Duration {
	half := l.backoff << attempt / 4
	return half + rand.N(half)
}

// with sends a request to the bucket's region, with more headers. Of two with one name, the last counts.
func (b *s3Bucket) with(headers ...s3Headers) func(*s3.Options) {
	all := s3Headers{}
	for _, more := range headers {
		maps.Copy(all, more)
	}
	return func(o *s3.Options) {
		o.Region = *b.region.Load()
		for name, value := range all {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue(name, value))
		}
	}
}

// inItsRegion repeats a request that was refused with the name of another region, and remembers that region.
// Each piece of work begins with such a request.
func inItsRegion[T any](ctx context.Context, b *s3Bucket, request func() (T, error)) (T, error) {
	tried := *b.region.Load()
	reply, err := request()
	region := regionIn(err)
	if region == "" && errorCode(err) == "AuthorizationHeaderMalformed" { // S3 may name the region only in prose there.
		head, headErr := b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &b.name}, b.with())
		if region = regionIn(headErr); headErr == nil {
			region = aws.ToString(head.BucketRegion)
		}
	}
	if region == "" || region == tried {
		return reply, err
	}
	b.region.Store(&region)
	return request()
}

func regionIn(err error) string {
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.Response != nil && refusal.Response.Response != nil {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// errorCode returns the store's name for a failure, or "".
func errorCode(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// failure names a key, and not the location, which may hold a secret.
func (b *s3Bucket) failure(action, key string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		err = refusal // without the SDK's ids and layers
	}
	return fmt.Errorf("cannot %s %.300q in the bucket %s: %w", action, key, b.name, err)
}
