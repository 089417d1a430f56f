package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

const (
	// movePasses is how often a move looks for files that came or changed while it was copying.
	movePasses = 5
	maxParts   = 10_000
)

// openPair is open for the two ends of a move.
func (s *S3) openPair(ctx context.Context, from, to string) (_ *s3Bucket, source, target string, _ error) {
	b, source, err := s.openBelowRoot(ctx, from)
	if err != nil {
		return nil, "", "", err
	}
	switch name, target := splitS3(to); {
	case !strings.EqualFold(name, b.name):
		return nil, "", "", errors.New("they are in different buckets")
	case strings.HasPrefix(source, target) || strings.HasPrefix(target, source):
		return nil, "", "", errors.New("one lies inside the other")
	default:
		return b, source, target, nil
	}
}

// Move implements Copier.
func (s *S3) Move(ctx context.Context, from, to string) error {
	b, source, target, err := s.openPair(ctx, from, to)
	if err != nil {
		return err
	}
	found := false
	for page, err := range b.pages(ctx, s3Query{prefix: source}) {
		if err == nil {
			err = b.copyAll(ctx, page.objects, source, target)
		}
		if err != nil {
			return err
		}
		found = found || len(page.objects) > 0
	}
	if !found {
		return fs.ErrNotExist
	}
	for range movePasses {
		if copied, err := b.catchUp(ctx, source, target); err != nil || !copied {
			return err
		}
	}
	return errors.New("files are still being written there")
}

// Merge implements FileSystem. A Copier has no use for it, as its moves are undone by DeleteCopies.
func (*S3) Merge(context.Context, string, string) error { return errors.ErrUnsupported }

// catchUp copies what has no copy, and reports whether there was any.
func (b *s3Bucket) catchUp(ctx context.Context, source, target string) (copied bool, _ error) {
	copies := b.twins(ctx, source, target)
	defer copies.stop()
	for page, err := range b.pages(ctx, s3Query{prefix: source}) {
		if err != nil {
			return false, err
		}
		var behind []s3Object
		tooFresh := false
		for _, o := range page.objects {
			twin, err := copies.of(ctx, o)
			if err != nil {
				return false, err
			}
			if !twin.isCopyOf(o) {
				behind, tooFresh = append(behind, o), tooFresh || twin.mayBeCopyOf(o)
			}
		}
		if tooFresh {
			time.Sleep(time.Second) // The next copy will be plainly the newer.
		}
		if err := b.copyAll(ctx, behind, source, target); err != nil {
			return false, err
		}
		copied = copied || behind != nil
	}
	return copied, nil
}

// mayBeCopyOf is all that a listing tells of a copy, as one in parts or under KMS has an ETag of its own.
func (o *s3Object) mayBeCopyOf(original s3Object) bool {
	return o != nil && o.size == original.size && (o.isMarker() || !o.modified.Before(original.modified))
}

// isCopyOf also rules out that the original was written again in the second of the copy.
func (o *s3Object) isCopyOf(original s3Object) bool {
	return o.mayBeCopyOf(original) && (o.size == 0 || o.etag == original.etag || o.modified.After(original.modified))
}

// DeleteOriginals implements Copier.
func (s *S3) DeleteOriginals(ctx context.Context, originals Deletion, to string) error {
	if originals.AsideOnly {
		return nil
	}
	b, source, target, err := s.openPair(ctx, originals.Dir, to)
	if err != nil {
		return err
	}
	copies := b.twins(ctx, source, target)
	defer copies.stop()
	return b.removeDir(ctx, s3Sweep{prefix: source, dropped: originals.Dropped, late: originals.Late, takes: func(o s3Object) (bool, error) {
		twin, err := copies.of(ctx, o)
		return twin.isCopyOf(o), err
	}})
}

// DeleteCopies implements Copier.
func (s *S3) DeleteCopies(ctx context.Context, copies Deletion, from string) error {
	b, source, target, err := s.openPair(ctx, from, copies.Dir)
	if err != nil {
		return err
	}
	originals := b.twins(ctx, target, source)
	defer originals.stop()
	return b.removeDir(ctx, s3Sweep{prefix: target, dropped: copies.Dropped, late: copies.Late, takes: func(o s3Object) (bool, error) {
		twin, err := originals.of(ctx, o)
		return twin != nil && o.mayBeCopyOf(*twin), err
	}})
}

func concurrently[T any](items []T, do func(int, T) error) error {
	return Concurrently(len(items), s3Concurrency, func(i int) error { return do(i, items[i]) })
}

func (b *s3Bucket) putMarker(ctx context.Context, key string) error {
	request := &s3.PutObjectInput{Bucket: &b.name, Key: &key, ContentType: new("application/x-directory")}
	_, err := b.client.PutObject(ctx, request, b.with(b.options.creating))
	return b.failure("write", key, err)
}

// copyAll copies objects from under one prefix to another, but for those that have gone since they were listed.
func (b *s3Bucket) copyAll(ctx context.Context, objects []s3Object, source, target string) error {
	return concurrently(objects, func(_ int, o s3Object) error {
		to := target + o.key[len(source):]
		if o.isMarker() {
			return b.putMarker(ctx, to)
		}
		err := b.copyObject(ctx, o.key, to)
		if code := errorCode(err); code == "NotFound" || code == "NoSuchKey" {
			if still, findErr := b.find(ctx, o.key); still == nil && findErr == nil {
				return nil
			}
		}
		return b.failure("copy", o.key, err)
	})
}

// copyObject keeps the metadata, tags, storage class and KMS key. S3 itself would keep only the first two.
func (b *s3Bucket) copyObject(ctx context.Context, from, to string) error {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &from}, b.with(b.options.reading))
	if err != nil {
		return err
	}
	if aws.ToInt64(head.ContentLength) > b.limits.wholeCopy {
		return b.copyInParts(ctx, head, from, to)
	}
	request := &s3.CopyObjectInput{Bucket: &b.name, Key: &to, CopySource: b.copySource(from), StorageClass: head.StorageClass}
	_, err = b.copier.CopyObject(ctx, request, b.with(b.options.creating, b.options.copying, kmsOf(head)))
	return err
}

func (b *s3Bucket) copySource(key string) *string {
	return new(httpbinding.EscapePath(b.name+"/"+key, false))
}

func kmsOf(head *s3.HeadObjectOutput) s3Headers {
	if aws.ToString(head.SSEKMSKeyId) == "" {
		return nil
	}
	return s3Headers{encryptionHeader: string(head.ServerSideEncryption), kmsKeyHeader: *head.SSEKMSKeyId}
}

func (b *s3Bucket) copyInParts(ctx context.Context, head *s3.HeadObjectOutput, from, to string) error {
	tags, err := b.tagsOf(ctx, head, from)
	if err != nil {
		return err
	}
	upload, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket: &b.name, Key: &to, Metadata: head.Metadata, Tagging: tags, StorageClass: head.StorageClass,
		ContentType: head.ContentType, ContentEncoding: head.ContentEncoding, ContentLanguage: head.ContentLanguage,
		ContentDisposition: head.ContentDisposition, CacheControl: head.CacheControl,
	}, b.with(b.options.creating, kmsOf(head)))
	if err != nil {
		return err
	}
	parts, err := b.copyParts(ctx, head, from, to, upload.UploadId)
	if err == nil {
		_, err = b.copier.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
			Bucket: &b.name, Key: &to, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
		}, b.with(b.options.reading))
	}
	if err != nil { // The parts would be paid for, unseen.
		abort := &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: &to, UploadId: upload.UploadId}
		_, abortErr := b.client.AbortMultipartUpload(context.WithoutCancel(ctx), abort, b.with())
		err = errors.Join(err, abortErr)
	}
	return err
}

func (l s3Limits) partSize(size int64) int64 { return max(l.copyPart, (size+maxParts-1)/maxParts) }

func (b *s3Bucket) copyParts(ctx context.Context, head *s3.HeadObjectOutput, from, to string, upload *string) ([]types.CompletedPart, error) {
	size := *head.ContentLength
	partSize := b.limits.partSize(size)
	parts := make([]types.CompletedPart, (size+partSize-1)/partSize)
	return parts, concurrently(parts, func(i int, _ types.CompletedPart) error {
		number, start := new(int32(i+1)), int64(i)*partSize
		reply, err := b.copier.UploadPartCopy(ctx, &s3.UploadPartCopyInput{
			Bucket: &b.name, Key: &to, UploadId: upload, PartNumber: number,
			CopySource: b.copySource(from), CopySourceRange: new(fmt.Sprintf("bytes=%d-%d", start, min(start+partSize, size)-1)),
			CopySourceIfMatch: head.ETag, // All parts must come from one version.
		}, b.with(b.options.reading, b.options.copying))
		if err != nil {
			return err
		}
		if reply.CopyPartResult == nil {
			return errors.New("the store did not confirm a part")
		}
		parts[i] = types.CompletedPart{PartNumber: number, ETag: reply.CopyPartResult.ETag}
		return nil
	})
}

// tagsOf returns nil also if the server may not read them, as S3 then does not count them.
func (b *s3Bucket) tagsOf(ctx context.Context, head *s3.HeadObjectOutput, key string) (*string, error) {
	if aws.ToInt32(head.TagCount) == 0 {
		return nil, nil
	}
	reply, err := b.client.GetObjectTagging(ctx, &s3.GetObjectTaggingInput{Bucket: &b.name, Key: &key}, b.with())
	if err != nil {
		return nil, err
	}
	tags := url.Values{}
	for _, tag := range reply.TagSet {
		tags.Set(aws.ToString(tag.Key), aws.ToString(tag.Value))
	}
	return new(tags.Encode()), nil
}
