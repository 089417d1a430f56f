package catalog

import (
	"os"
	"testing"
)

func TestAMoveStaysInItsClusterUnderAnyOfItsNames(t *testing.T) {
	f, byService, byNameNode := onCluster(t)
	move := &movement{From: placeOf(byService + "/t"), To: placeOf(byNameNode + "/u")}
	f.NoError(f.checkVacant(f.ctx, move))
	move.To = placeOf("hdfs://127.0.0.1:3" + f.root + "/u")
	f.refused(f.checkVacant(f.ctx, move), InvalidOperation, "different file systems")
}

func TestARemoteDirectoryIsMadeAgainIfARivalsDropRemovedIt(t *testing.T) {
	f, cluster, _ := onCluster(t)
	f.create("old", cluster+"/t")
	f.disk.afterMakeDir = func() { f.NoError(f.drop("old")) }
	f.create("t", cluster+"/t")
	f.DirExists(f.root + "/t")
}

func TestTheDirectoriesOfAFailedCallAreRemovedInWhateverOrderTheyWereMade(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.NoError(os.MkdirAll(f.root+"/w/a/b", 0o755))
		op := f.begin(f.ctx)
		op.made = []string{"file:" + f.root + "/w/a/b", "file:" + f.root + "/w/a"}
		op.removeUnused(errDisk)
		f.NoDirExists(f.root + "/w/a")
	})
}

func TestARefusalTellsAnUnknownSchemeFromALocationOutOfReach(t *testing.T) {
	eachFixture(t, func(f *fixture) {
		f.create("t", "gs://bucket/t")
		f.refused(f.drop("t"), Refused, "cannot reach gs locations")
		f.create("u", "hdfs:/t")
		f.refused(f.drop("u"), Refused, "no address")
	})
}
