package warehouse

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"metastore/internal/config"
)

// openBelowRoot is open for work that would ruin a whole bucket.
func (s *S3) openBelowRoot(ctx context.Context, location string) (*s3Bucket, string, error) {
	b, prefix, err := s.open(ctx, location)
	if err == nil && prefix == "" {
		err = errors.New("it is the root of a bucket")
	}
	return b, prefix, err
}

// Delete implements FileSystem. Nothing can be set aside, so it goes by the age of each key.
func (s *S3) Delete(ctx context.Context, d Deletion) error {
	if d.AsideOnly {
		return nil
	}
	b, prefix, err := s.openBelowRoot(ctx, d.Dir)
	if err != nil {
		return err
	}
	trash, err := b.trashFor(ctx, prefix, d)
	if err != nil {
		return err
	}
	return b.removeDir(ctx, s3Sweep{prefix: prefix, trash: trash, dropped: d.Dropped})
}

// Empty implements FileSystem.
func (s *S3) Empty(ctx context.Context, dir string, purge bool) error {
	b, prefix, err := s.openBelowRoot(ctx, dir)
	if err != nil {
		return err
	}
	trash, err := b.trashFor(ctx, prefix, Deletion{Purge: purge})
	if err != nil {
		return err
	}
	// The marker comes first, so that the directory is never missing.
	marker, err := b.find(ctx, prefix)
	if marker == nil && err == nil {
		err = b.putMarker(ctx, prefix)
	}
	if err != nil {
		return err
	}
	_, err = b.sweep(ctx, s3Sweep{prefix: prefix, trash: trash, dropped: time.Now(), takes: func(o s3Object) (bool, error) { return o.key != prefix, nil }})
	return err
}

// s3Sweep deletes keys under a prefix in one pass, a page at a time.
type s3Sweep struct {
	prefix  string
	trash   string // the prefix that each page is copied to first, if any
	dropped time.Time
	late    bool
	takes   func(s3Object) (bool, error) // nil takes all that are old enough
}

// cutoff returns the time, as the store records it, from which keys are left as written after the drop.
// It lies within RemoteDoubt after the drop, so that no old key passes for new.
func (w s3Sweep) cutoff(first s3Page) time.Time {
	now, age := first.date, first.received.Sub(w.dropped)
	for _, o := range first.objects { // The clock that dates keys may be ahead of the one that dates replies.
		if o.modified.After(now) {
			now = o.modified
		}
	}
	return now.Add(2*time.Second - age) // One for the cut-off fraction, and one for a store that rounds up.
}

// s3Tally counts the keys of a sweep.
type s3Tally struct {
	deleted, left int
	oldLeft       int // files from before the drop
}

func (b *s3Bucket) sweep(ctx context.Context, w s3Sweep) (tally s3Tally, _ error) {
	var cutoff time.Time
	for page, err := range b.pages(ctx, s3Query{prefix: w.prefix}) {
		if err != nil {
			return tally, err
		}
		if cutoff.IsZero() {
			cutoff = w.cutoff(page)
		}
		taken, err := w.choose(page.objects, cutoff, &tally)
		if err == nil && w.trash != "" {
			err = b.copyAll(ctx, taken, w.prefix, w.trash)
		}
		if err == nil {
			err = b.deleteAll(ctx, taken)
		}
		if err != nil {
			return tally, err
		}
	}
	return tally, nil
}

func (w s3Sweep) choose(objects []s3Object, cutoff time.Time, tally *s3Tally) (taken []s3Object, err error) {
	for _, o := range objects {
		old := o.modified.Before(cutoff)
		take := old
		if old && w.takes != nil {
			if take, err = w.takes(o); err != nil {
				return nil, err
			}
		}
		if take {
			taken = append(taken, o)
		} else if old && !o.isMarker() {
			tally.oldLeft++
		}
	}
	tally.deleted, tally.left = tally.deleted+len(taken), tally.left+len(objects)-len(taken)
	return taken, nil
}

// removeDir returns ErrChanged or ErrInDoubt if the sweep leaves anything.
func (b *s3Bucket) removeDir(ctx context.Context, w s3Sweep) error {
	tally, err := b.sweep(ctx, w)
	switch {
	case err != nil:
		return err
	case tally.oldLeft > 0 && w.late: // Their twins may have gone since.
		return ErrInDoubt
	case tally.left > 0:
		return ErrChanged
	default:
		return b.finishRemoval(ctx, w.prefix, tally.deleted > 0)
	}
}

// finishRemoval follows when no key is left under a prefix. It deletes the marker that may stand beside it,
// and keeps the parent, which would vanish with its last key. A policy may forbid both.
func (b *s3Bucket) finishRemoval(ctx context.Context, prefix string, existed bool) error {
	folder, err := b.find(ctx, strings.TrimSuffix(prefix, "/")+folderSuffix)
	if folder != nil && folder.isMarker() {
		existed, err = true, b.deleteAll(ctx, []s3Object{*folder})
	}
	if parent := Parent(prefix); unlessDenied(err) == nil && existed && parent != "" {
		var other *s3Object
		if other, err = b.first(ctx, parent); other == nil && err == nil {
			err = b.putMarker(ctx, parent)
		}
	}
	return unlessDenied(err)
}

func unlessDenied(err error) error {
	if errorCode(err) == "AccessDenied" {
		return nil
	}
	return err
}

// RemoveIfEmpty implements FileSystem.
func (s *S3) RemoveIfEmpty(ctx context.Context, dir string) error {
	b, prefix, err := s.open(ctx, dir)
	if err != nil || prefix == "" {
		return err
	}
	var marker []s3Object
	for o, err := range b.objects(ctx, s3Query{prefix: prefix, pageSize: 2}) {
		if err != nil || o.key != prefix || !o.isMarker() {
			return err
		}
		marker = append(marker, o)
	}
	if err := b.deleteAll(ctx, marker); err != nil {
		return err
	}
	return b.finishRemoval(ctx, prefix, marker != nil)
}

// Prune implements FileSystem.
func (s *S3) Prune(ctx context.Context, dir string) error {
	b, prefix, err := s.open(ctx, dir)
	if err != nil {
		return err
	}
	var open, empty []s3Object // the markers above the current key with no file under them yet, and those that had none
	existed, hasFiles := false, false
	for o, err := range b.objects(ctx, s3Query{prefix: prefix}) {
		if err == nil && len(empty) >= maxKeys {
			empty, err = nil, b.deleteAll(ctx, empty)
		}
		if err != nil {
			return err
		}
		for len(open) > 0 && !strings.HasPrefix(o.key, open[len(open)-1].key) {
			open, empty = open[:len(open)-1], append(empty, open[len(open)-1])
		}
		if existed, open = true, append(open, o); !o.isMarker() {
			hasFiles, open = true, nil
		}
	}
	if err := b.deleteAll(ctx, append(empty, open...)); err != nil || hasFiles || prefix == "" {
		return err
	}
	return b.finishRemoval(ctx, prefix, existed)
}

// deleteAll deletes in batches where it can.
func (b *s3Bucket) deleteAll(ctx context.Context, objects []s3Object) error {
	if err := ctx.Err(); err != nil { // The SDK only watches Done, which may come later.
		return err
	}
	var batched []types.ObjectIdentifier
	var single []string
	for _, o := range objects {
		if b.settings.On(config.S3BatchDeletes) && !strings.ContainsFunc(o.key, notInXML) {
			batched = append(batched, types.ObjectIdentifier{Key: &o.key})
		} else {
			single = append(single, o.key)
		}
	}
	for batch := range slices.Chunk(batched, maxKeys) {
		if err := b.deleteBatch(ctx, batch); err != nil {
			return err
		}
	}
	return concurrently(single, func(_ int, key string) error { return b.deleteKey(ctx, key) })
}

// notInXML reports the characters that would arrive as others, so that the wrong key would be deleted.
func notInXML(r rune) bool { return r < ' ' || 0xFFFD <= r && r <= 0xFFFF }

func (b *s3Bucket) deleteKey(ctx context.Context, key string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: &key}, b.with())
	if errorCode(err) == "NoSuchKey" {
		return nil
	}
	return b.failure("delete", key, err)
}

func (b *s3Bucket) deleteBatch(ctx context.Context, batch []types.ObjectIdentifier) error {
	request := &s3.DeleteObjectsInput{Bucket: &b.name, Delete: &types.Delete{Objects: batch, Quiet: new(true)}}
	reply, err := b.client.DeleteObjects(ctx, request, b.with(), s3.WithAPIOptions(md5Checksum))
	if err != nil {
		return b.failure("delete", *batch[0].Key, err)
	}
	// A reply of success lists the keys that failed. Alone, each gets the retries that its error deserves.
	return concurrently(reply.Errors, func(_ int, failed types.Error) error {
		key := aws.ToString(failed.Key)
		if slices.ContainsFunc(batch, func(o types.ObjectIdentifier) bool { return *o.Key == key }) {
			return b.deleteKey(ctx, key)
		}
		return b.failure("delete", key, &smithy.GenericAPIError{Code: aws.ToString(failed.Code), Message: aws.ToString(failed.Message)})
	})
}

// md5Checksum puts Content-MD5, which every store takes on a batch delete, in place of the SDK's CRC.
func md5Checksum(stack *middleware.Stack) error {
	_, err := stack.Finalize.Remove("AWSChecksum:ComputeInputPayloadChecksum")
	return errors.Join(err, smithyhttp.AddContentChecksumMiddleware(stack))
}
