package warehouse

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	// maxKeys is the most that S3 lists or deletes in one request.
	maxKeys = 1000
	// folderSuffix ends the markers of EMR and of the old s3n client. They stand beside their directory.
	folderSuffix = "_$folder$"
)

// s3Object is an entry of a listing.
type s3Object struct {
	key, etag string
	size      int64
	modified  time.Time // by the store's clock, in whole seconds
}

func (o s3Object) isMarker() bool {
	return o.size == 0 && (strings.HasSuffix(o.key, "/") || strings.HasSuffix(o.key, folderSuffix))
}

type s3Query struct {
	prefix   string
	shallow  bool // gives a marker in place of all that is in a subdirectory
	pageSize int  // if less than maxKeys will do
}

type s3Page struct {
	objects []s3Object
	// The store's clock showed at least date when ours showed received.
	date, received time.Time
}

// pages lists keys in the order of their bytes. It ends with the first error.
func (b *s3Bucket) pages(ctx context.Context, q s3Query) iter.Seq2[s3Page, error] {
	return func(yield func(s3Page, error) bool) {
		request := &s3.ListObjectsV2Input{
			Bucket: &b.name, Prefix: &q.prefix, MaxKeys: new(int32(min(cmp.Or(q.pageSize, maxKeys), maxKeys))),
			EncodingType: types.EncodingTypeUrl, // XML cannot carry every key.
		}
		if q.shallow {
			request.Delimiter = new("/")
		}
		for {
			page, next, err := b.listPage(ctx, request)
			if !yield(page, b.failure("list", q.prefix, err)) || err != nil || next == nil {
				return
			}
			request.ContinuationToken = next
		}
	}
}

func (b *s3Bucket) listPage(ctx context.Context, request *s3.ListObjectsV2Input) (page s3Page, next *string, _ error) {
	reply, err := inItsRegion(ctx, b, func() (*s3.ListObjectsV2Output, error) { return b.client.ListObjectsV2(ctx, request, b.with()) })
	if err != nil {
		return page, nil, err
	}
	page.received, _ = awsmiddleware.GetResponseAt(reply.ResultMetadata)
	date, _ := awsmiddleware.GetServerTime(reply.ResultMetadata)
	page.date = cmp.Or(date, page.received)
	for _, dir := range reply.CommonPrefixes {
		reply.Contents = append(reply.Contents, types.Object{Key: dir.Prefix})
	}
	for _, o := range reply.Contents {
		key := aws.ToString(o.Key)
		if reply.EncodingType == types.EncodingTypeUrl { // Some stores ignore the request for it.
			key, err = url.QueryUnescape(key)
		}
		if err != nil || !strings.HasPrefix(key, *request.Prefix) {
			return s3Page{}, nil, errors.New("the store listed a key that was not asked for")
		}
		page.objects = append(page.objects, s3Object{key, aws.ToString(o.ETag), aws.ToInt64(o.Size), aws.ToTime(o.LastModified).Truncate(time.Second)})
	}
	if !aws.ToBool(reply.IsTruncated) {
		return page, nil, nil
	}
	if token := aws.ToString(reply.NextContinuationToken); token == "" || token == aws.ToString(request.ContinuationToken) {
		return s3Page{}, nil, errors.New("the store does not say where its listing goes on")
	}
	return page, reply.NextContinuationToken, nil
}

// objects is pages, one entry at a time.
func (b *s3Bucket) objects(ctx context.Context, q s3Query) iter.Seq2[s3Object, error] {
	return func(yield func(s3Object, error) bool) {
		for page, err := range b.pages(ctx, q) {
			if err != nil {
				yield(s3Object{}, err)
			}
			for _, o := range page.objects {
				if !yield(o, nil) {
					return
				}
			}
		}
	}
}

// first returns the first object whose key begins with prefix, or nil.
func (b *s3Bucket) first(ctx context.Context, prefix string) (*s3Object, error) {
	for o, err := range b.objects(ctx, s3Query{prefix: prefix, pageSize: 1}) {
		if err != nil {
			return nil, err
		}
		return &o, nil
	}
	return nil, nil
}

// find returns the object at key, or nil. Unlike HEAD, a listing needs no key of encryption, and says why it failed.
func (b *s3Bucket) find(ctx context.Context, key string) (*s3Object, error) {
	o, err := b.first(ctx, key)
	if o == nil || o.key != key {
		return nil, err
	}
	return o, nil
}

// stat tells whether a directory or else a file is at a path, mostly with one request.
func (b *s3Bucket) stat(ctx context.Context, prefix string) (isDir bool, file *s3Object, _ error) {
	key := strings.TrimSuffix(prefix, "/")
	o, err := b.first(ctx, key)
	switch {
	case errorCode(err) == "AccessDenied": // A policy may allow "a/b/*" only.
	case err != nil || prefix == "":
		return err == nil, nil, err
	case o == nil || o.key >= prefix:
		return o != nil && strings.HasPrefix(o.key, prefix), nil, nil
	case o.key == key:
		file = o
	}
	if o, err = b.first(ctx, prefix); o != nil || err != nil {
		return o != nil, nil, err
	}
	return false, file, nil
}

// s3Twins finds, for the keys of one directory in their order, the objects at the same relative paths in another.
type s3Twins struct {
	bucket      *s3Bucket
	here, there string
	next        func() (s3Object, error, bool)
	stop        func()
	current     s3Object
}

func (b *s3Bucket) twins(ctx context.Context, here, there string) *s3Twins {
	t := &s3Twins{bucket: b, here: here, there: there}
	t.next, t.stop = iter.Pull2(b.objects(ctx, s3Query{prefix: there}))
	return t
}

// of returns nil if o has no twin.
func (t *s3Twins) of(ctx context.Context, o s3Object) (*s3Object, error) {
	key := t.there + o.key[len(t.here):]
	for t.current.key < key {
		next, err, more := t.next()
		if err != nil {
			return nil, err
		}
		if !more {
			break
		}
		t.current = next
	}
	if t.current.key == key {
		return new(t.current), nil
	}
	return t.bucket.find(ctx, key) // Stores that keep real directories list in another order.
}
