package warehousetest

import (
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	copySourceHeader = "X-Amz-Copy-Source"
	maxCopy          = 5 << 30
	minPart          = 5 << 20
	maxParts         = 10_000
)

type upload struct {
	key     string
	began   time.Time
	headers map[string]string
	parts   map[int]part
}

// part is a range of a source.
type part struct {
	source      *S3Object
	first, last int64
	etag        string
}

// OpenUploads counts the multipart uploads that were neither completed nor aborted.
func (m *S3Mock) OpenUploads() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.uploads)
}

func (m *S3Mock) source(r *http.Request) (*S3Object, *S3Error) {
	encoded, _, _ := strings.Cut(r.Header.Get(copySourceHeader), "?")
	name, err := url.QueryUnescape(encoded)
	if err != nil || strings.ContainsFunc(encoded, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, badRequest("InvalidArgument")
	}
	object := m.Object(strings.TrimPrefix(strings.TrimPrefix(name, "/"), S3Bucket+"/"))
	switch etag := r.Header.Get(copySourceHeader + "-If-Match"); {
	case object == nil:
		return nil, notFound("NoSuchKey")
	case etag != "" && etag != object.etag:
		return nil, &S3Error{Status: http.StatusPreconditionFailed, Code: "PreconditionFailed"}
	case object.Headers["X-Amz-Storage-Class"] == "GLACIER":
		return nil, &S3Error{Status: http.StatusForbidden, Code: "InvalidObjectState"}
	default:
		return object, object.opensWith(r, copySourceHeader+"-")
	}
}

func (m *S3Mock) copyObject(r *http.Request, key string) (any, *S3Error) {
	type CopyObjectResult struct{ ETag string }
	source, failure := m.source(r)
	if failure != nil {
		return nil, failure
	}
	if source.size > maxCopy {
		return nil, badRequest("InvalidRequest")
	}
	headers := objectHeaders(r)
	maps.DeleteFunc(headers, func(name, _ string) bool { return isMetadata(name) })
	maps.DeleteFunc(source.Headers, func(name, _ string) bool { return !isMetadata(name) })
	maps.Copy(headers, source.Headers)
	m.store(key, source.Contents, headers)
	return CopyObjectResult{m.Object(key).etag}, nil
}

func (m *S3Mock) createUpload(r *http.Request, key string) any {
	type InitiateMultipartUploadResult struct {
		ID string `xml:"UploadId"`
	}
	id := rand.Text()
	m.uploads[id] = &upload{key, m.now(), objectHeaders(r), map[int]part{}}
	return InitiateMultipartUploadResult{id}
}

func (m *S3Mock) continueUpload(r *http.Request, request S3Request) (reply any, failure *S3Error) {
	id := r.URL.Query().Get("uploadId")
	u := m.uploads[id]
	switch {
	case u == nil || u.key != request.Key:
		return nil, notFound("NoSuchUpload")
	case request.Action == "UploadPartCopy":
		return m.copyPart(r, u)
	case request.Action == "CompleteMultipartUpload":
		reply, failure = m.completeUpload(r, u)
	}
	if failure == nil {
		delete(m.uploads, id)
	}
	return reply, failure
}

func (m *S3Mock) copyPart(r *http.Request, u *upload) (any, *S3Error) {
	type CopyPartResult struct{ ETag string }
	source, failure := m.source(r)
	if failure != nil {
		return nil, failure
	}
	p := part{source: source, etag: rand.Text()}
	number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
	_, err := fmt.Sscanf(r.Header.Get(copySourceHeader+"-Range"), "bytes=%d-%d", &p.first, &p.last)
	if err != nil || number < 1 || number > maxParts || p.first > p.last || p.last >= source.size || p.last-p.first >= maxCopy {
		return nil, badRequest("InvalidArgument")
	}
	u.parts[number] = p
	return CopyPartResult{p.etag}, (&S3Object{Headers: u.headers}).opensWith(r, "X-Amz-")
}

// completeUpload takes only parts that make up one whole source, as the mock may not have the bytes to join.
func (m *S3Mock) completeUpload(r *http.Request, u *upload) (any, *S3Error) {
	type CompleteMultipartUploadResult struct{ ETag string }
	var request struct {
		Part []struct {
			PartNumber int
			ETag       string
		}
	}
	if xml.NewDecoder(r.Body).Decode(&request) != nil || len(request.Part) == 0 {
		return nil, badRequest("MalformedXML")
	}
	previous := part{last: -1}
	for i, named := range request.Part {
		p, found := u.parts[named.PartNumber]
		switch isLast := i == len(request.Part)-1; {
		case !found || p.etag != named.ETag || p.first != previous.last+1 || isLast && p.last != p.source.size-1:
			return nil, badRequest("InvalidPart")
		case !isLast && p.last-p.first+1 < minPart:
			return nil, badRequest("EntityTooSmall")
		}
		previous = p
	}
	u.headers[PretendSize], u.headers[etagHeader] = strconv.FormatInt(previous.source.size, 10), rand.Text()
	m.backdate = u.began // as S3 does
	m.store(u.key, previous.source.Contents, u.headers)
	m.backdate = time.Time{}
	return CompleteMultipartUploadResult{m.Object(u.key).etag}, nil
}
