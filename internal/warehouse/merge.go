package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// renamer is what a merge needs of a file system with real directories.
type renamer struct {
	find          finder
	names         func(dir string) ([]string, error)
	rename        func(from, to string) error
	removeIfEmpty func(dir string) error
}

// merge moves from to to. Where both are directories it moves the entries, and where else to is taken it picks a free name.
func (r renamer) merge(ctx context.Context, from, to string) error {
	source, err := r.find(from)
	if source == nil {
		return err
	}
	for place, copies := to, 1; ; place, copies = copyName(to, copies), copies+1 {
		var there fs.FileInfo
		there, err = r.find(place)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
			return err
		case there == nil:
			return r.rename(from, place)
		case there.IsDir() && source.IsDir():
			return r.mergeEntries(ctx, from, place)
		}
	}
}

func (r renamer) mergeEntries(ctx context.Context, from, to string) error {
	names, err := r.names(from)
	for i := 0; i < len(names) && err == nil; i++ {
		err = r.merge(ctx, path.Join(from, names[i]), path.Join(to, names[i]))
	}
	if err != nil {
		return err
	}
	return r.removeIfEmpty(from)
}

// copyName is how Hive names a second file of one name. The extension stays, as it names the compression.
func copyName(file string, number int) string {
	extension := path.Ext(path.Base(file)[1:])
	return fmt.Sprintf("%s_copy_%d%s", strings.TrimSuffix(file, extension), number, extension)
}
