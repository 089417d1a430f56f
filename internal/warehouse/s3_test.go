package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/store/storetest"
	"metastore/internal/warehouse/warehousetest"
)

const mockRoot = warehousetest.MockRoot

type (
	s3Request = warehousetest.S3Request
	s3Error   = warehousetest.S3Error
)

func s3With(t *testing.T, settings ...string) *S3 {
	files, err := NewS3(storetest.Settings("", settings...))
	require.NoError(t, err)
	files.limits.backoff = time.Millisecond
	return files
}

// s3Trial is the file system on a mock of its own.
type s3Trial struct {
	*warehousetest.S3Mock
	*require.Assertions
	files *S3
	ctx   context.Context
}

func newS3Trial(t *testing.T, settings ...string) *s3Trial {
	mock := warehousetest.NewS3Mock(t)
	return &s3Trial{mock, require.New(t), s3With(t, append(mock.Settings, settings...)...), t.Context()}
}

func (s *s3Trial) at(path string) string { return s.Root + "/" + path }

func (s *s3Trial) put(paths ...string) {
	for _, path := range paths {
		s.Put(path, "data")
	}
}

func (s *s3Trial) putMany(dir string, count int) {
	for i := range count {
		s.put(fmt.Sprintf("%s/%04d", dir, i))
	}
}

// hasKeys compares the keys themselves, where Tree would not tell a marker from a prefix.
func (s *s3Trial) hasKeys(keys ...string) { s.ElementsMatch(keys, s.Keys(mockRoot)) }

func (s *s3Trial) delete(dir string, before time.Time) error {
	return s.files.Delete(s.ctx, Deletion{Dir: s.at(dir), Token: "token", Dropped: cmp.Or(before, time.Now()), Late: !before.IsZero()})
}

func (s *s3Trial) makeDir(dir string) error {
	_, err := s.files.MakeDir(s.ctx, s.at(dir))
	return err
}

// fail fails every request with an action.
func (s *s3Trial) fail(action string, failure *s3Error) {
	s.Intercept(func(r s3Request) *s3Error { return map[string]*s3Error{action: failure}[r.Action] })
}

// failOnce fails the first request with an action.
func (s *s3Trial) failOnce(action string, failure *s3Error) {
	var failed atomic.Bool
	s.Intercept(func(r s3Request) *s3Error {
		if r.Action == action && !failed.Swap(true) {
			return failure
		}
		return nil
	})
}

// before runs do ahead of the first request with an action.
func (s *s3Trial) before(action string, do func()) {
	var once sync.Once
	s.Intercept(func(r s3Request) *s3Error {
		if r.Action == action {
			once.Do(do)
		}
		return nil
	})
}

func TestS3MakeDirWritesOneMarker(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/file")
	s.NoError(s.makeDir("t/p=1"))
	s.Len(s.Requests(""), 3)
	s.NoError(s.makeDir("t"))
	s.Len(s.Requests(""), 4)
	s.NoError(s.makeDir("a/b/c"))
	s.hasKeys("t/file", "t/p=1/", "a/b/c/")
	s.Empty(s.Object(mockRoot + "t/p=1/").Contents)
}

func TestS3MakeDirAsksNothingOfABucketsRoot(t *testing.T) {
	s := newS3Trial(t)
	for _, root := range []string{"s3://lab", "s3a://lab/", "s3n://lab//a/.."} {
		made, err := s.files.MakeDir(s.ctx, root)
		s.NoError(err)
		s.Empty(made)
	}
	s.Empty(s.Requests(""))
}

func TestS3FindsADirectoryBehindItsNeighbours(t *testing.T) {
	s := newS3Trial(t)
	s.put("t", "t-1/a", "t/a", "u-1", "u0")
	s.NoError(s.makeDir("t"))
	exists, err := s.files.Exists(s.ctx, s.at("u"))
	s.NoError(err)
	s.False(exists)
	s.Empty(s.Requests("PutObject"))
}

func TestS3WorksUnderAPolicyForOnePrefix(t *testing.T) {
	s := newS3Trial(t)
	s.Intercept(func(r s3Request) *s3Error {
		if r.Action != "DeleteObjects" && !strings.HasPrefix(r.Key, mockRoot+"db/") {
			return warehousetest.AccessDenied
		}
		return nil
	})
	s.NoError(s.makeDir("db"))
	s.hasKeys("db/")
	s.NoError(s.files.Prune(s.ctx, s.at("db")))
	s.hasKeys()
}

func TestS3TakesNoRefusalForAbsence(t *testing.T) {
	s := newS3Trial(t)
	s.Deny("List")
	_, existsErr := s.files.Exists(s.ctx, s.at("t"))
	_, summaryErr := s.files.Summarize(s.ctx, s.at("t"), 0)
	_, subdirsErr := s.files.Subdirs(s.ctx, s.at("t"))
	_, readErr := s.files.ReadFile(s.ctx, s.at("t"), 1)
	for _, err := range []error{existsErr, summaryErr, subdirsErr, readErr, s.makeDir("t"), s.delete("t", time.Time{})} {
		s.ErrorContains(err, "AccessDenied")
		s.NotErrorIs(err, fs.ErrNotExist)
	}
}

func TestS3SummarizeReadsLittleOfALargeDirectory(t *testing.T) {
	s := newS3Trial(t)
	s.putMany("t/_hidden", 3100)
	summary, err := s.files.Summarize(s.ctx, s.at("t"), 1000)
	s.NoError(err)
	s.False(summary.Complete)
	s.Len(s.Requests(""), 2)
}

func TestS3TakesOldMarkersForDirectories(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/p=1/a", "t2/a")
	for _, marker := range []string{"t", "t/p=1", "t/p=2", "t2"} {
		s.Put(marker+folderSuffix, "")
	}
	summary, err := s.files.Summarize(s.ctx, s.at("t"), 10)
	s.NoError(err)
	s.Equal(Summary{Files: 1, Bytes: 4, Entries: 3, Complete: true, IsDir: true}, summary)
	names, err := s.files.Subdirs(s.ctx, s.at("t"))
	s.NoError(err)
	s.Equal([]string{"p=1", "p=2"}, names)
	s.NoError(s.delete("t", time.Time{}))
	s.hasKeys("t2/a", "t2"+folderSuffix)
}

func TestS3KeepsALocationsSecretOutOfErrors(t *testing.T) {
	s := newS3Trial(t)
	s.Deny("")
	for location, want := range map[string]string{"s3a://id:hush@lab/t": "AccessDenied", "s3a://id:hush/hush@lab/t": "name of a bucket", "s3:/hush": "name of a bucket"} {
		_, err := s.files.MakeDir(s.ctx, location)
		s.ErrorContains(err, want)
		s.NotContains(err.Error(), "hush")
	}
}

func TestS3NeverClearsABucket(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.ErrorContains(s.files.Delete(s.ctx, Deletion{Dir: "s3://lab/t/.."}), "root of a bucket")
	s.ErrorContains(s.files.Empty(s.ctx, "s3://lab", true), "root of a bucket")
	s.hasKeys("t/a")
}

func TestS3DeletesInBatchesAndKeepsTheParent(t *testing.T) {
	s := newS3Trial(t)
	s.putMany("db/t", 2001)
	s.NoError(s.delete("db/t", time.Time{}))
	s.NoError(s.delete("gone/t", time.Time{}))
	s.hasKeys("db/")
	s.Len(s.Requests("DeleteObjects"), 3)
}

func TestS3DeletesSinglyWhereBatchesAreOff(t *testing.T) {
	s := newS3Trial(t, "fs.s3a.multiobjectdelete.enable", "false")
	s.Deny("DeleteObjects")
	s.put("t/a", "t/b", "u")
	s.NoError(s.delete("t", time.Time{}))
	s.hasKeys("u")
}

func TestS3ReportsAKeyThatABatchDidNotDelete(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a", "t/locked")
	s.Intercept(func(r s3Request) *s3Error {
		if r.Key == mockRoot+"t/locked" {
			return warehousetest.AccessDenied
		}
		return nil
	})
	s.EqualError(s.delete("t", time.Time{}), `cannot delete "root/t/locked" in the bucket lab: api error AccessDenied: Access Denied`)
	s.hasKeys("t/locked")
}

func TestS3RetriesAKeyThatABatchDidNotDelete(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a", "t/b", "u")
	s.failOnce("DeleteObjects.Key", &s3Error{Code: "InternalError"})
	s.NoError(s.delete("t", time.Time{}))
	s.hasKeys("u")
}

func TestS3HandlesKeysThatNoPathOrXMLCanCarry(t *testing.T) {
	s := newS3Trial(t)
	s.put("t\x01/a\x02\r\n\uFFFE", "t\x01//b", "t\x01/../c", "t\uFFFD//b", "c")
	s.NoError(s.files.Move(s.ctx, s.at("t\x01"), s.at("u")))
	s.NoError(s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t\x01"), Dropped: time.Now()}, s.at("u")))
	s.hasKeys("u/a\x02\r\n\uFFFE", "u//b", "u/../c", "t\uFFFD//b", "c")
}

func TestS3SparesWhatIsWrittenDuringALongDelete(t *testing.T) {
	s := newS3Trial(t)
	s.putMany("t", 1001)
	s.before("DeleteObjects", func() {
		s.Advance(3 * time.Second)
		s.put("t/new")
	})
	s.ErrorIs(s.delete("t", time.Time{}), ErrChanged)
	s.hasKeys("t/new")
}

func TestS3FirstDeleteSparesWhatCameBetweenTheDropAndItsTurn(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/old")
	s.Advance(time.Minute)
	s.put("t/new")
	s.ErrorIs(s.files.Delete(s.ctx, Deletion{Dir: s.at("t"), Dropped: time.Now().Add(-30 * time.Second)}), ErrChanged)
	s.hasKeys("t/new")
}

func TestS3LateDeleteGoesByTheStoresClock(t *testing.T) {
	for _, skew := range []time.Duration{-10 * time.Minute, 0, 10 * time.Minute} {
		s := newS3Trial(t)
		s.Advance(skew)
		s.put("t/old") // within the second of the drop
		s.Advance(RemoteDoubt)
		s.put("t/new")
		dropped := time.Now().Add(-RemoteDoubt)
		s.ErrorIs(s.delete("t", dropped), ErrChanged, skew)
		s.hasKeys("t/new")
	}
}

func TestS3PruneKeepsTheMarkersAboveFiles(t *testing.T) {
	s := newS3Trial(t)
	s.put("db/", "db/a/", "db/a/empty/", "db/a/file", "db/b/")
	s.PutObject(mockRoot+"db/odd/", "not a marker", nil)
	for i := range 1100 {
		s.put(fmt.Sprintf("db/b/%d/", i))
	}
	s.NoError(s.files.Prune(s.ctx, s.at("db")))
	s.NoError(s.files.RemoveIfEmpty(s.ctx, s.at("db/odd")))
	s.hasKeys("db/", "db/a/", "db/a/file", "db/odd/")
}

func TestS3CopiesToTheTrash(t *testing.T) {
	s := newS3Trial(t, "fs.trash.interval", "1440")
	s.ctx = WithUser(s.ctx, "ann")
	for range 2 {
		s.put("t/a")
		s.NoError(s.delete("t", time.Time{}))
	}
	s.put("truncated/b", "purged/c", "cleared/d")
	s.NoError(s.files.Empty(s.ctx, s.at("truncated"), false))
	s.NoError(s.files.Empty(s.ctx, s.at("cleared"), true))
	s.NoError(s.files.Delete(s.ctx, Deletion{Dir: s.at("purged"), Dropped: time.Now(), Purge: true}))
	s.hasKeys("", "truncated/", "cleared/")
	s.Equal([]string{"t-token/a", "t/a", "truncated/b"}, s.Keys("user/ann/.Trash/Current/"+mockRoot))
}

func TestS3DeletesNothingThatMissedTheTrash(t *testing.T) {
	s := newS3Trial(t, "fs.trash.interval", "1")
	s.put("t/a")
	s.Deny("CopyObject")
	s.ErrorContains(s.delete("t", time.Time{}), "AccessDenied")
	s.hasKeys("t/a")
}

func TestS3GivesUpOnAStoreThatKeepsFailing(t *testing.T) {
	s := newS3Trial(t)
	s.fail("ListObjectsV2", &s3Error{Status: http.StatusServiceUnavailable, Code: "SlowDown"})
	s.ErrorContains(s.makeDir("t"), "SlowDown")
	s.Len(s.Requests(""), s3Attempts)
}

func TestS3GivesUpOnASilentStore(t *testing.T) {
	s := newS3Trial(t)
	s.files.limits.request = 20 * time.Millisecond
	s.Intercept(func(s3Request) *s3Error {
		<-s.ctx.Done()
		return nil
	})
	s.ErrorContains(s.makeDir("t"), fmt.Sprintf("attempts, %d", s3Attempts))
}

func TestS3KeepsFewClients(t *testing.T) {
	s := newS3Trial(t)
	for i := range 3 * maxBuckets {
		s.True(s.files.Reaches(fmt.Sprintf("s3://bucket-%d", i)))
	}
	s.LessOrEqual(len(s.files.buckets), maxBuckets)
	s.Len(s.files.identities, 1)
	s.Empty(s.Requests(""))
}
