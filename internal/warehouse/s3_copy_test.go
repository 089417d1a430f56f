package warehouse

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/warehouse/warehousetest"
)

func (s *s3Trial) move() error { return s.files.Move(s.ctx, s.at("t"), s.at("u")) }

func (s *s3Trial) deleteOriginals() error {
	return s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t"), Dropped: time.Now()}, s.at("u"))
}

// putOld writes an object that is plainly older than any copy, with a size in place of its bytes.
func (s *s3Trial) putOld(path string, size int64, headers map[string]string) {
	all := map[string]string{warehousetest.PretendSize: strconv.FormatInt(size, 10)}
	maps.Copy(all, headers)
	s.PutObject(mockRoot+path, "data", all)
	s.Advance(time.Second)
}

func TestS3CopiesKeepWhatDescribesAnObject(t *testing.T) {
	headers := map[string]string{
		"Content-Type": "text/csv", "Content-Encoding": "gzip", "X-Amz-Meta-Owner": "ann", "X-Amz-Tagging": "a=1+2&b=%26",
		"X-Amz-Storage-Class": "STANDARD_IA", encryptionHeader: "aws:kms", kmsKeyHeader: "the-objects-key",
	}
	for size, parts := range map[int64]int{5_000_000_000: 0, 5<<30 + 1: 21} {
		s := newS3Trial(t, "fs.s3a.encryption.algorithm", "AES256")
		s.putOld("t/a", size, headers)
		s.NoError(s.move())
		s.NoError(s.deleteOriginals())
		s.hasKeys("u/a")
		s.Subset(s.Object(mockRoot+"u/a").Headers, headers)
		s.Len(s.Requests("UploadPartCopy"), parts)
	}
}

func TestS3PartsGrowWithTheObject(t *testing.T) {
	for size, want := range map[int64]int64{6 << 30: 256 << 20, 10_000 * 256 << 20: 256 << 20, 10_000*256<<20 + 1: 256<<20 + 1, 50e12: 5e9} {
		require.Equal(t, want, defaultS3Limits.partSize(size), size)
	}
}

func TestS3AbortsACopyInPartsThatFails(t *testing.T) {
	for name, spoil := range map[string]func(*s3Trial){
		"AccessDenied": func(s *s3Trial) { s.failOnce("UploadPartCopy", warehousetest.AccessDenied) },
		"InternalError": func(s *s3Trial) {
			s.fail("CompleteMultipartUpload", &s3Error{Status: http.StatusOK, Code: "InternalError"})
		},
		"PreconditionFailed": func(s *s3Trial) {
			s.before("UploadPartCopy", func() { s.Put("t/a", "rewritten") })
		},
	} {
		s := newS3Trial(t)
		s.putOld("t/a", 6<<30, nil)
		spoil(s)
		s.ErrorContains(s.move(), name)
		s.Zero(s.OpenUploads())
		s.hasKeys("t/a")
	}
}

func TestS3RetriesACopyThatFailsInsideASuccess(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.failOnce("CopyObject", &s3Error{Status: http.StatusOK, Code: "InternalError"})
	s.NoError(s.move())
	s.hasKeys("t/a", "u/a")
	s.Len(s.Requests("HeadObject"), 1, "the failure was not left for the next pass to find")
}

func TestS3MoveFollowsChangesWhileItCopies(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/gone", "t/kept")
	s.before("HeadObject", func() {
		s.DeleteObject(mockRoot + "t/gone")
		s.put("t/added")
	})
	s.NoError(s.move())
	s.NoError(s.deleteOriginals())
	s.hasKeys("u/added", "u/kept")
}

func TestS3MoveGivesUpOnEndlessWriting(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.Intercept(func(r s3Request) *s3Error {
		if r.Action == "CopyObject" {
			s.put("t/" + rand.Text())
		}
		return nil
	})
	s.ErrorContains(s.move(), "still being written")
}

func TestS3RefusesAMoveThatCannotWork(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.ErrorContains(s.files.Move(s.ctx, s.at("t"), s.at("t/u")), "inside the other")
	s.ErrorContains(s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t"), Dropped: time.Now()}, s.at("./t/")), "inside the other")
	s.ErrorContains(s.files.Move(s.ctx, s.at("t"), "s3://other/u"), "different buckets")
	s.ErrorIs(s.files.Move(s.ctx, s.at("t/a"), s.at("u")), fs.ErrNotExist)
	s.hasKeys("t/a")
}

func TestS3DeletesOnlyTheOriginalsThatHaveACopy(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/", "t/copied", "t/longer", "t/at-once", "t/later")
	s.NoError(s.move())
	s.put("t/added")
	s.Put("t/longer", "more data")
	s.Put("t/at-once", "DATA")
	s.Advance(time.Second)
	s.put("t/later")
	s.ErrorIs(s.deleteOriginals(), ErrChanged)
	s.Equal([]string{"added", "at-once", "later", "longer"}, s.Keys(mockRoot+"t/"))
	s.Len(s.Keys(mockRoot+"u/"), 5)
}

func TestS3LeavesTheOriginalsThatMayBeAnothers(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.NoError(s.move())
	s.NoError(s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t"), Dropped: time.Now(), AsideOnly: true}, s.at("u")))
	s.ErrorIs(s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t"), Late: true, Dropped: time.Now().Add(-time.Minute)}, s.at("u")), ErrChanged)
	s.hasKeys("t/a", "u/a")
}

func TestS3DoubtsAnOldOriginalWhoseCopyHasGone(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/a")
	s.ErrorIs(s.files.DeleteOriginals(s.ctx, Deletion{Dir: s.at("t"), Late: true, Dropped: time.Now()}, s.at("u")), ErrInDoubt)
	s.hasKeys("t/a")
}

func TestS3UndoesAFailedMove(t *testing.T) {
	s := newS3Trial(t)
	s.put("t/", "t/a")
	s.PutObject(mockRoot+"t/z", "data", map[string]string{"X-Amz-Storage-Class": "GLACIER"})
	s.ErrorContains(s.move(), "InvalidObjectState")
	s.Put("u/z", "no copy")
	s.put("u/foreign")
	s.hasKeys("t/", "t/a", "t/z", "u/", "u/a", "u/z", "u/foreign")
	s.ErrorIs(s.files.DeleteCopies(s.ctx, Deletion{Dir: s.at("u"), Dropped: time.Now()}, s.at("t")), ErrChanged)
	s.hasKeys("t/", "t/a", "t/z", "u/z", "u/foreign")
}

func TestS3ComparesDirectoriesByThePage(t *testing.T) {
	s := newS3Trial(t)
	s.putMany("t", 1500)
	s.putMany("u", 1500)
	s.NoError(s.deleteOriginals())
	s.Empty(s.Keys(mockRoot + "t/"))
	s.Len(s.Requests("ListObjectsV2"), 6)
}

func labS3(t *testing.T) (*warehousetest.Storage, *S3) {
	lab := warehousetest.LabS3(t)
	if lab == nil {
		t.Skip("METASTORE_TEST_S3 names no server")
	}
	return lab, s3With(t, lab.Settings...)
}

func TestS3CopiesInPartsOnARealServer(t *testing.T) {
	lab, files := labS3(t)
	files.limits.wholeCopy, files.limits.copyPart = 5<<20, 5<<20
	var contents strings.Builder
	for i := 0; contents.Len() < 11<<20; i++ {
		fmt.Fprintln(&contents, i)
	}
	lab.Put("t/a +%", contents.String())
	require.NoError(t, files.Move(t.Context(), lab.Root+"/t", lab.Root+"/u"))
	require.NoError(t, files.DeleteOriginals(t.Context(), Deletion{Dir: lab.Root + "/t", Dropped: time.Now()}, lab.Root+"/u"))
	require.Equal(t, []string{"u/", "u/a +%"}, lab.Tree())
	data, err := files.ReadFile(t.Context(), lab.Root+"/u/a +%", 12<<20)
	require.NoError(t, err)
	require.True(t, contents.String() == string(data))
}

// The lab's server lists p=1/ before p=1-2/, and S3 after it.
func TestS3FinishesADeleteOfOriginalsOnARealServer(t *testing.T) {
	lab, files := labS3(t)
	for _, path := range []string{"t/p=1-2/a", "u/p=1/a", "u/p=1-2/a"} {
		lab.Put(path, "data")
	}
	require.NoError(t, files.DeleteOriginals(t.Context(), Deletion{Dir: lab.Root + "/t", Dropped: time.Now()}, lab.Root+"/u"))
	require.Equal(t, []string{"u/", "u/p=1-2/", "u/p=1-2/a", "u/p=1/", "u/p=1/a"}, lab.Tree())
}
