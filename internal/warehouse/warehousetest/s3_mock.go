package warehousetest

import (
	"cmp"
	"encoding/xml"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/assert"
)

// MockRoot is the prefix of the keys under a mock's Root.
const MockRoot = "root/"

// S3Mock is S3 in this process, with one bucket. gofakes3 keeps and serves the objects. It lets through
// much that S3's documentation forbids, so listings, deletes and copies are answered here.
type S3Mock struct {
	*Storage
	URL string

	t       *testing.T
	objects *s3mem.Backend
	fake    http.Handler
	ahead   atomic.Int64 // of our clock
	hook    atomic.Pointer[func(S3Request) *S3Error]

	mu       sync.Mutex // held while a request is answered
	requests []S3Request
	uploads  map[string]*upload
	backdate time.Time // the time of the object being written, if it is not now
}

// S3Request is a request to the mock. Each key of a batch delete is also one, with the action DeleteObjects.Key.
type S3Request struct {
	Action string // such as ListObjectsV2, PutObject or CopyObject
	Key    string // whole; of a listing, its prefix; of a copy, its target
	Header http.Header
}

// S3Error is a failure as S3 sends it. It can come with the status 200 from a copy and from CompleteMultipartUpload.
type S3Error struct {
	XMLName xml.Name `xml:"Error"`
	Status  int      `xml:"-"`
	Region  string   `xml:"-"` // where the bucket is
	Key     string   `xml:",omitempty"`
	Code    string
	Message string
}

// AccessDenied is a failure that no client retries.
var AccessDenied = &S3Error{Status: http.StatusForbidden, Code: "AccessDenied", Message: "Access Denied"}

func badRequest(code string) *S3Error { return &S3Error{Status: http.StatusBadRequest, Code: code} }

func notFound(code string) *S3Error { return &S3Error{Status: http.StatusNotFound, Code: code} }

// MockS3 is NewS3Mock for a test that needs only the storage.
func MockS3(t *testing.T) *Storage { return NewS3Mock(t).Storage }

// NewS3Mock starts a mock that lasts as long as the test.
func NewS3Mock(t *testing.T) *S3Mock {
	m := &S3Mock{t: t, uploads: map[string]*upload{}}
	m.objects = s3mem.New(s3mem.WithTimeSource(mockClock{m}))
	assert.NoError(t, m.objects.CreateBucket(S3Bucket))
	m.fake = gofakes3.New(m.objects, gofakes3.WithTimeSkewLimit(0)).Server()
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.URL = server.URL
	m.Storage = &Storage{
		Root: "s3a://" + S3Bucket + "/" + strings.TrimSuffix(MockRoot, "/"), Settings: s3Settings(m.URL),
		Put:  func(path, contents string) { m.PutObject(MockRoot+path, markersAreEmpty(MockRoot+path, contents), nil) },
		Tree: func() []string { return treeOf(m.Keys(MockRoot)) },
	}
	return m
}

type mockClock struct{ *S3Mock }

func (c mockClock) Now() time.Time                  { return cmp.Or(c.backdate, c.now()) }
func (c mockClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func (m *S3Mock) now() time.Time {
	return time.Now().Add(time.Duration(m.ahead.Load())).UTC().Truncate(time.Second)
}

// Advance sets the store's clock forward, so that all that it holds grows older, or back.
func (m *S3Mock) Advance(d time.Duration) { m.ahead.Add(int64(d)) }

// Intercept shows each request to hook first, which may fail it, wait, or use the mock. Calls of hook overlap. nil ends it.
func (m *S3Mock) Intercept(hook func(S3Request) *S3Error) { m.hook.Store(&hook) }

// Deny refuses the requests whose action begins with one of the given texts, in place of any hook. With none, it refuses none.
func (m *S3Mock) Deny(actions ...string) {
	m.Intercept(func(r S3Request) *S3Error {
		for _, action := range actions {
			if strings.HasPrefix(r.Action, action) {
				return AccessDenied
			}
		}
		return nil
	})
}

func (m *S3Mock) intercepted(r S3Request) *S3Error {
	if hook := m.hook.Load(); hook != nil && *hook != nil {
		return (*hook)(r)
	}
	return nil
}

// Requests returns those with an action so far, or all for "". A batch delete counts once.
func (m *S3Mock) Requests(action string) (requests []S3Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.requests {
		if action == "" || r.Action == action {
			requests = append(requests, r)
		}
	}
	return requests
}

// Keys returns the rest of each key that begins with prefix.
func (m *S3Mock) Keys(prefix string) (rests []string) {
	for object := range m.listed(prefix, "") {
		rests = append(rests, object.Key[len(prefix):])
	}
	return rests
}

// listed yields the objects under prefix whose keys come after a given one.
func (m *S3Mock) listed(prefix, after string) iter.Seq[*gofakes3.Content] {
	if last := len(prefix) - 1; last >= 0 {
		after = max(after, prefix[:last]+string([]byte{prefix[last] - 1, 0xFF}))
	}
	return func(yield func(*gofakes3.Content) bool) {
		for {
			page, err := m.objects.ListBucket(S3Bucket, nil, gofakes3.ListBucketPage{Marker: after, MaxKeys: 4})
			if !assert.NoError(m.t, err) || len(page.Contents) == 0 {
				return
			}
			for _, object := range page.Contents {
				if after = object.Key; !strings.HasPrefix(object.Key, prefix) || !yield(object) {
					return
				}
			}
		}
	}
}

var s3Actions = []struct{ method, parameter, action string }{
	{"POST", "delete", "DeleteObjects"}, {"POST", "uploads", "CreateMultipartUpload"}, {"POST", "uploadId", "CompleteMultipartUpload"},
	{"PUT", "uploadId", "UploadPartCopy"}, {"PUT", "", "PutObject"}, {"HEAD", "", "HeadObject"},
	{"GET", "list-type", "ListObjectsV2"}, {"GET", "tagging", "GetObjectTagging"}, {"GET", "", "GetObject"},
	{"DELETE", "uploadId", "AbortMultipartUpload"}, {"DELETE", "", "DeleteObject"},
}

func actionOf(r *http.Request) string {
	for _, known := range s3Actions {
		if r.Method == known.method && (known.parameter == "" || r.URL.Query().Has(known.parameter)) {
			if known.action == "PutObject" && r.Header.Get(copySourceHeader) != "" {
				return "CopyObject"
			}
			return known.action
		}
	}
	return ""
}

func (m *S3Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	request := S3Request{Action: actionOf(r), Key: cmp.Or(key, r.URL.Query().Get("prefix")), Header: r.Header}
	m.mu.Lock()
	m.requests = append(m.requests, request)
	m.mu.Unlock()

	var reply any
	failure := m.intercepted(request)
	w.Header().Set("Date", m.now().Format(http.TimeFormat))
	switch {
	case failure != nil:
	case bucket != S3Bucket:
		failure = notFound("NoSuchBucket")
	case len(key) > 1024:
		failure = badRequest("KeyTooLongError")
	default:
		reply, failure = m.answer(w, r, request)
	}
	if failure != nil {
		w.Header().Set("X-Amz-Bucket-Region", failure.Region)
		w.WriteHeader(failure.Status)
		reply = failure
	}
	if reply != nil {
		_ = xml.NewEncoder(w).Encode(reply) // The client may have gone.
	}
}

func (m *S3Mock) answer(w http.ResponseWriter, r *http.Request, request S3Request) (any, *S3Error) {
	switch request.Action {
	case "DeleteObjects":
		return m.deleteObjects(r)
	case "GetObject", "HeadObject":
		return nil, m.read(w, r, request.Key)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch request.Action {
	case "ListObjectsV2":
		return m.list(r.URL.Query())
	case "PutObject":
		return nil, m.put(r, request.Key)
	case "DeleteObject":
		m.fake.ServeHTTP(w, r)
		return nil, nil
	case "GetObjectTagging":
		return m.tagging(request.Key)
	case "CopyObject":
		return m.copyObject(r, request.Key)
	case "CreateMultipartUpload":
		return m.createUpload(r, request.Key), nil
	case "UploadPartCopy", "CompleteMultipartUpload", "AbortMultipartUpload":
		return m.continueUpload(r, request)
	default:
		return nil, &S3Error{Status: http.StatusNotImplemented, Code: "NotImplemented"}
	}
}
