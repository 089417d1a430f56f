package warehousetest

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/stretchr/testify/assert"
)

// PretendSize is a header that gives an object any size, without the bytes.
const PretendSize = "X-Mock-Size"

const (
	etagHeader        = "X-Mock-Etag" // where it is not the MD5 of the contents
	taggingHeader     = "X-Amz-Tagging"
	customerKeyHeader = "Server-Side-Encryption-Customer-Key-Md5"
	maxKeys           = 1000
)

// S3Object is what the mock holds at a key.
type S3Object struct {
	Contents string
	Headers  map[string]string // as they were sent with it

	size int64
	etag string
}

// PutObject writes any key, with headers such as X-Amz-Meta-Name, X-Amz-Storage-Class, X-Amz-Tagging or PretendSize.
func (m *S3Mock) PutObject(key, contents string, headers map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.store(key, contents, headers)
}

// DeleteObject removes any key.
func (m *S3Mock) DeleteObject(key string) {
	_, err := m.objects.DeleteObject(S3Bucket, key)
	assert.NoError(m.t, err)
}

func (m *S3Mock) store(key, contents string, headers map[string]string) {
	kept := map[string]string{}
	maps.Copy(kept, headers)
	if strings.HasPrefix(kept["X-Amz-Server-Side-Encryption"], "aws:kms") || kept["X-Amz-"+customerKeyHeader] != "" {
		kept[etagHeader] = rand.Text()
	}
	m.DeleteObject(key) // gofakes3 would keep the old headers.
	_, err := m.objects.PutObject(S3Bucket, key, kept, strings.NewReader(contents), int64(len(contents)), nil)
	assert.NoError(m.t, err)
}

// Object returns nil if nothing is at key.
func (m *S3Mock) Object(key string) *S3Object {
	stored, err := m.objects.GetObject(S3Bucket, key, nil)
	if err != nil {
		return nil
	}
	contents, err := io.ReadAll(stored.Contents)
	assert.NoError(m.t, err)
	size, _ := strconv.ParseInt(stored.Metadata[PretendSize], 10, 64)
	return &S3Object{string(contents), maps.Clone(stored.Metadata), cmp.Or(size, stored.Size), `"` + cmp.Or(stored.Metadata[etagHeader], hex.EncodeToString(stored.Hash)) + `"`}
}

// isMetadata reports the headers that a whole copy takes from its source. The others come from the request.
func isMetadata(name string) bool {
	return strings.HasPrefix(name, "X-Amz-Meta-") ||
		slices.Contains([]string{"Content-Type", "Content-Encoding", "Content-Language", "Content-Disposition", "Cache-Control", taggingHeader, PretendSize}, name)
}

func objectHeaders(r *http.Request) map[string]string {
	headers := map[string]string{}
	for name := range r.Header {
		if isMetadata(name) || strings.HasPrefix(name, "X-Amz-Server-Side-Encryption") || name == "X-Amz-Storage-Class" || name == "X-Amz-Acl" {
			headers[name] = r.Header.Get(name)
		}
	}
	return headers
}

// hasNewChecksum reports what many stores other than Amazon's refuse.
func hasNewChecksum(r *http.Request) bool {
	return r.Header.Get("X-Amz-Checksum-Crc32")+r.Header.Get("X-Amz-Trailer") != ""
}

func (m *S3Mock) put(r *http.Request, key string) *S3Error {
	contents, err := io.ReadAll(r.Body)
	if err != nil || hasNewChecksum(r) {
		return badRequest("InvalidRequest")
	}
	m.store(key, string(contents), objectHeaders(r))
	return nil
}

// opensWith checks that a request has the key of SSE-C if and only if the object has.
func (o *S3Object) opensWith(r *http.Request, headerPrefix string) *S3Error {
	if r.Header.Get(headerPrefix+customerKeyHeader) != o.Headers["X-Amz-"+customerKeyHeader] {
		return badRequest("InvalidRequest")
	}
	return nil
}

func (m *S3Mock) read(w http.ResponseWriter, r *http.Request, key string) *S3Error {
	m.mu.Lock()
	object := m.Object(key)
	m.mu.Unlock()
	if object == nil { // Only one who may list is told that a key is missing.
		return cmp.Or(m.intercepted(S3Request{Action: "ListObjectsV2", Key: key, Header: r.Header}), notFound("NoSuchKey"))
	}
	if failure := object.opensWith(r, "X-Amz-"); failure != nil {
		return failure
	}
	if r.Method == http.MethodGet {
		m.fake.ServeHTTP(w, r)
		return nil
	}
	for name, value := range object.Headers {
		w.Header().Set(name, value)
	}
	if tags := object.Headers[taggingHeader]; tags != "" {
		w.Header().Set("X-Amz-Tagging-Count", strconv.Itoa(strings.Count(tags, "&")+1))
	}
	w.Header().Set("Content-Length", strconv.FormatInt(object.size, 10))
	w.Header().Set("ETag", object.etag)
	return nil
}

func (m *S3Mock) tagging(key string) (any, *S3Error) {
	type tag struct{ Key, Value string }
	type Tagging struct {
		Tags []tag `xml:"TagSet>Tag"`
	}
	object, reply := m.Object(key), Tagging{}
	if object == nil {
		return nil, notFound("NoSuchKey")
	}
	tags, err := url.ParseQuery(object.Headers[taggingHeader])
	assert.NoError(m.t, err)
	for name := range tags {
		reply.Tags = append(reply.Tags, tag{name, tags.Get(name)})
	}
	return reply, nil
}

type listedObject struct {
	Key, ETag    string
	Size         int64
	LastModified time.Time
}

type listing struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	EncodingType          string   `xml:",omitempty"`
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
	Contents              []listedObject
	CommonPrefixes        []gofakes3.CommonPrefix
}

func (m *S3Mock) list(query url.Values) (any, *S3Error) {
	prefix, reply := query.Get("prefix"), listing{EncodingType: query.Get("encoding-type")}
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("max-keys"), "1000"))
	after, tokenErr := hex.DecodeString(query.Get("continuation-token"))
	if limitErr != nil || tokenErr != nil {
		return nil, badRequest("InvalidArgument")
	}
	encode := func(key string) string { return key } // XML then spoils a key with a control character.
	if reply.EncodingType == "url" {
		encode = url.QueryEscape
	}
	last := string(after)
	for entry := range m.listed(prefix, last) {
		if entry.Key < last {
			continue
		}
		if len(reply.Contents)+len(reply.CommonPrefixes) == min(limit, maxKeys) {
			reply.IsTruncated, reply.NextContinuationToken = true, hex.EncodeToString([]byte(last))
			break
		}
		if name, _, deeper := strings.Cut(entry.Key[len(prefix):], "/"); deeper && query.Get("delimiter") == "/" {
			last = prefix + name + "/\xff"
			reply.CommonPrefixes = append(reply.CommonPrefixes, gofakes3.CommonPrefix{Prefix: encode(prefix + name + "/")})
		} else if object := m.Object(entry.Key); object != nil {
			last = entry.Key
			reply.Contents = append(reply.Contents, listedObject{encode(entry.Key), object.etag, object.size, entry.LastModified.Time})
		}
	}
	return reply, nil
}

func (m *S3Mock) deleteObjects(r *http.Request) (any, *S3Error) {
	var request struct {
		Keys []string `xml:"Object>Key"`
	}
	type DeleteResult struct{ Error []S3Error }
	body, err := io.ReadAll(r.Body)
	switch sum := md5.Sum(body); {
	case err != nil || hasNewChecksum(r) || r.Header.Get("Content-Md5") != base64.StdEncoding.EncodeToString(sum[:]):
		return nil, badRequest("InvalidDigest")
	case xml.Unmarshal(body, &request) != nil || len(request.Keys) == 0 || len(request.Keys) > maxKeys:
		return nil, badRequest("MalformedXML")
	}
	var reply DeleteResult
	for _, key := range request.Keys {
		if failure := m.intercepted(S3Request{Action: "DeleteObjects.Key", Key: key, Header: r.Header}); failure != nil {
			reply.Error = append(reply.Error, S3Error{Key: key, Code: failure.Code, Message: failure.Message})
		} else {
			m.DeleteObject(key)
		}
	}
	return reply, nil
}
