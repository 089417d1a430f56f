package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"metastore/internal/config"
)

// S3 is all buckets of Amazon S3 and of the stores that speak its protocol, under s3:, s3a: and s3n:.
//
// A directory there is a prefix that ends in a slash. It exists while any key begins with it, and an
// empty object at the prefix itself, a marker, keeps it when it holds nothing else.
type S3 struct {
	settings config.Values
	limits   s3Limits

	mu         sync.Mutex
	buckets    map[string]*s3Bucket
	identities map[string]*s3Identity // shared by the buckets whose settings agree, so the settings bound their number
}

// maxBuckets bounds the clients that are kept, as a caller can name any bucket.
const maxBuckets = 256

// NewS3 connects to nothing. The settings of a single bucket are checked when it is first used.
func NewS3(settings config.Values) (*S3, error) {
	s := &S3{settings: settings, limits: defaultS3Limits, buckets: map[string]*s3Bucket{}, identities: map[string]*s3Identity{}}
	if _, err := config.CredentialSources(settings.Get(config.S3Providers)); err != nil {
		return nil, fmt.Errorf("%s: %w", config.S3Providers.Name, err)
	}
	_, err := readS3Options(settings)
	return s, err
}

func (s *S3) bucket(name string) *s3Bucket {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.buckets[name]; b != nil {
		return b
	}
	settings := s.settings.ForBucket(name)
	id := identityKey(settings)
	if s.identities[id] == nil {
		s.identities[id] = newS3Identity(settings, s.limits)
	}
	if len(s.buckets) == maxBuckets {
		clear(s.buckets)
	}
	s.buckets[name] = &s3Bucket{name: name, settings: settings, limits: s.limits, identity: s.identities[id]}
	return s.buckets[name]
}

// splitS3 ignores credentials in the location, as S3A does. The prefix of a bucket's root is empty.
func splitS3(location string) (bucket, prefix string) {
	_, authority, dir := split(location)
	return authority[strings.LastIndexByte(authority, '@')+1:], strings.TrimLeft(path.Clean("/"+dir)+"/", "/")
}

var bucketName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]{0,254}$`)

// open returns the bucket of a location, ready for requests, and the prefix of the keys under it.
func (s *S3) open(ctx context.Context, location string) (_ *s3Bucket, prefix string, _ error) {
	name, prefix := splitS3(location)
	if !bucketName.MatchString(name) { // It is not quoted, as it may be half of a secret that holds a slash.
		return nil, "", errors.New("the location does not begin with the name of a bucket")
	}
	b := s.bucket(name)
	return b, prefix, b.connect(ctx)
}

// Reaches implements FileSystem.
func (s *S3) Reaches(location string) bool {
	name, _ := splitS3(location)
	return s.bucket(name).identity.exists()
}

// MakeDir implements FileSystem. One marker makes the parents too.
func (s *S3) MakeDir(ctx context.Context, dir string) (made []string, _ error) {
	b, prefix, err := s.open(ctx, dir)
	if err != nil || prefix == "" {
		return nil, err
	}
	switch isDir, file, err := b.stat(ctx, prefix); {
	case err != nil || isDir:
		return nil, err
	case file != nil:
		return nil, errors.New("a file is at that path")
	}
	scheme, _, _ := split(dir)
	for missing := prefix; missing != ""; missing = Parent(missing) {
		if missing != prefix {
			// A policy may hide the parents. They then count as someone else's.
			if first, err := b.first(ctx, missing); first != nil || err != nil {
				break
			}
		}
		made = slices.Insert(made, 0, scheme+"://"+b.name+"/"+strings.TrimSuffix(missing, "/"))
	}
	err = b.putMarker(ctx, prefix)
	if err != nil && ctx.Err() == nil { // A request that was abandoned may have taken effect.
		return nil, err
	}
	return made, err
}

// Exists implements FileSystem.
func (s *S3) Exists(ctx context.Context, location string) (bool, error) {
	b, prefix, err := s.open(ctx, location)
	if err != nil {
		return false, err
	}
	isDir, file, err := b.stat(ctx, prefix)
	return isDir || file != nil, err
}

// Identify implements FileSystem. Nothing is renamed here, so one number serves for all that exists.
func (s *S3) Identify(ctx context.Context, location string) (uint64, error) {
	if found, err := s.Exists(ctx, location); !found {
		return 0, err
	}
	return 1, nil
}

// Summarize implements FileSystem. Keys in hidden directories count towards the limit, as they must be read.
func (s *S3) Summarize(ctx context.Context, dir string, limit int) (Summary, error) {
	b, prefix, err := s.open(ctx, dir)
	if err != nil {
		return Summary{}, err
	}
	var summary Summary
	entries, keys := map[string]bool{}, 0
	for o, err := range b.objects(ctx, s3Query{prefix: prefix, pageSize: limit + 2}) {
		if err != nil {
			return Summary{}, err
		}
		if summary.IsDir = true; o.key == prefix {
			continue
		}
		if visible := addEntries(entries, o.key[len(prefix):]); visible && !o.isMarker() {
			summary.Files, summary.Bytes = summary.Files+1, summary.Bytes+o.size
		}
		if keys++; keys > limit {
			summary.Entries = keys
			return summary, nil
		}
	}
	summary.Entries = len(entries)
	if !summary.IsDir {
		_, file, err := b.stat(ctx, prefix)
		if err != nil {
			return Summary{}, err
		}
		if file != nil {
			summary = Summary{Files: 1, Bytes: file.size, Entries: 1}
		}
	}
	summary.Complete = summary.Entries <= limit
	return summary, nil
}

// addEntries notes each directory on the way to a key, and its end. It stops at a hidden name, and reports if it met none.
func addEntries(entries map[string]bool, relative string) (visible bool) {
	relative = strings.TrimSuffix(strings.TrimSuffix(relative, "/"), folderSuffix)
	end := 0
	for name := range strings.SplitSeq(relative, "/") {
		entries[relative[:end+len(name)]] = true
		if IsHidden(name) {
			return false
		}
		end += len(name) + 1
	}
	return true
}

// Subdirs implements FileSystem.
func (s *S3) Subdirs(ctx context.Context, dir string) (names []string, _ error) {
	b, prefix, err := s.open(ctx, dir)
	if err != nil {
		return nil, err
	}
	found := prefix == ""
	for o, err := range b.objects(ctx, s3Query{prefix: prefix, shallow: true}) {
		if err != nil {
			return nil, err
		}
		found = true
		name := strings.TrimSuffix(strings.TrimSuffix(o.key[len(prefix):], folderSuffix), "/")
		if o.isMarker() && name != "" && name != "." && name != ".." { // No location can name those.
			names = append(names, name)
		}
	}
	if !found {
		return nil, fs.ErrNotExist
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// ReadFile implements FileSystem.
func (s *S3) ReadFile(ctx context.Context, location string, limit int64) ([]byte, error) {
	b, prefix, err := s.open(ctx, location)
	switch {
	case err != nil:
		return nil, err
	case prefix == "":
		return nil, errNotRegular
	case b.options.clientEncrypts:
		return nil, errors.New("the server cannot read files with client-side encryption")
	}
	data, err := b.read(ctx, strings.TrimSuffix(prefix, "/"), limit+1)
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	if len(data) == 0 && unlessMissing(err) == nil { // Stores answer for a directory with either.
		if isDir, _, _ := b.stat(ctx, prefix); isDir {
			return nil, errNotRegular
		}
	}
	return data, err
}

// read returns the first bytes of an object.
func (b *s3Bucket) read(ctx context.Context, key string, count int64) ([]byte, error) {
	object, err := inItsRegion(ctx, b, func() (*s3.GetObjectOutput, error) {
		return b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key}, b.with(b.options.reading))
	})
	if errorCode(err) == "NoSuchKey" {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, b.failure("read", key, err)
	}
	data, err := io.ReadAll(io.LimitReader(object.Body, count))
	return data, b.failure("read", key, errors.Join(err, object.Body.Close()))
}
