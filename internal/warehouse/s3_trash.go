package warehouse

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"time"

	"metastore/internal/config"
)

// trashFor returns the prefix in the bucket's trash for what is under prefix, or "" if that is to be deleted for good.
// Where the usual place is taken, the token names another, so that all further attempts of one delete share it.
func (b *s3Bucket) trashFor(ctx context.Context, prefix string, d Deletion) (string, error) {
	if d.Purge || b.settings.Fraction(config.TrashInterval) <= 0 {
		return "", nil
	}
	bin, err := chooseTrash(path.Join("/", prefix), "", "/user", cmp.Or(actingUser(ctx, b.settings), "hive"))
	if bin == "" {
		return "", err
	}
	place := path.Join(bin, "Current", prefix)[1:]
	taken, err := b.first(ctx, place+"/")
	if taken != nil {
		place += "-" + cmp.Or(d.Token, strconv.FormatInt(time.Now().UnixMilli(), 10))
	}
	return place + "/", err
}
