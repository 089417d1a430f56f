package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"go.uber.org/zap"

	"metastore/internal/store"
	"metastore/internal/warehouse"
)

// maxCounted is how many entries of a directory are read for its file statistics.
const maxCounted = 1000

const (
	// parallelDirectories is how many directories one call works on at a time, at most.
	parallelDirectories = 16
	// localRun is how many local ones a thread takes in a row. Neighbours mostly share a parent, whose lock threads would wait for.
	localRun = 48
)

// directory is what was found at a location.
type directory struct {
	location string
	// owned says that the catalog may delete it: nobody's files were in it when it was named.
	owned bool
	// contents is nil if the directory was made, or could not be read.
	contents *warehouse.Summary
}

func (c *Catalog) qualify(location string) (string, error) {
	qualified, err := c.warehouse.Qualify(location)
	if err != nil {
		return "", Refused.Errorf("%v", err)
	}
	return qualified, nil
}

// look reads enough of a directory to tell if it is empty or, with count, to sum up its files.
func (op *operation) look(location string, count bool) directory {
	dir, limit := directory{location: location}, 0
	if count {
		limit = maxCounted
	}
	if files := op.warehouse.For(location); files != nil {
		// A directory that only the engines can read is of no harm: it gets no figures and is not ours.
		if summary, err := files.Summarize(op.ctx, location, limit); err == nil {
			dir.contents, dir.owned = &summary, summary.Entries == 0
		}
	}
	return dir
}

// makeDir makes a directory, or else looks at it. One that cannot be reached is left to the engines.
func (op *operation) makeDir(location string, count bool) (directory, error) {
	files := op.warehouse.For(location)
	if files == nil {
		return directory{location: location}, nil
	}
	if op.lastWasFound.Load() { // The directories of a call mostly all exist, or none does.
		if dir := op.look(location, count); dir.contents != nil && dir.contents.IsDir {
			return op.noteFound(dir), nil
		}
	}
	made, err := files.MakeDir(op.ctx, location)
	if op.note(&op.made, made...); err != nil {
		return directory{location: location}, Refused.Errorf("cannot make the directory %.500s: %v", warehouse.Redact(location), cause(err))
	}
	if len(made) > 0 && warehouse.LiteralKeyOf(made[len(made)-1]) == warehouse.LiteralKeyOf(location) {
		op.lastWasFound.Store(false)
		return directory{location: location, owned: true}, nil
	}
	op.lastWasFound.Store(true)
	return op.noteFound(op.look(location, count)), nil
}

// noteFound keeps a directory for remakeFound.
func (op *operation) noteFound(dir directory) directory {
	if warehouse.IsLocal(dir.location) || dir.owned { // Elsewhere only an empty one is worth the round trip.
		op.note(&op.found, dir.location)
	}
	return dir
}

func (op *operation) note(list *[]string, locations ...string) {
	op.noting.Lock()
	defer op.noting.Unlock()
	*list = append(*list, locations...)
}

// eachDirectory calls work for the numbers below count, until it fails. Where directories are a round trip away,
// as near is, it works on several at a time. Local ones are shared out among the processors.
func eachDirectory(count int, near string, work func(i int) error) error {
	if !warehouse.IsLocal(near) {
		return warehouse.Concurrently(count, parallelDirectories, work)
	}
	return warehouse.Concurrently((count+localRun-1)/localRun, min(parallelDirectories, runtime.GOMAXPROCS(0)), func(run int) (err error) {
		for i := run * localRun; i < min(count, (run+1)*localRun) && err == nil; i++ {
			err = work(i)
		}
		return err
	})
}

// remakeFound follows a commit. A rival's drop may have removed a directory since makeDir found it there.
func (op *operation) remakeFound() {
	if len(op.found) == 0 {
		return
	}
	ctx := context.WithoutCancel(op.ctx)
	_ = eachDirectory(len(op.found), op.found[0], func(i int) error {
		if _, err := op.warehouse.For(op.found[i]).MakeDir(ctx, op.found[i]); err != nil {
			op.log.Warn("a new object has no directory", zap.Error(err))
		}
		return nil
	})
}

// cause drops the path from a file error, as the message names the location already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// removeUnused undoes makeDir. It spares a directory that has files, or that a rival has taken into the catalog.
func (op *operation) removeUnused(failure error) {
	if len(op.made) == 0 {
		return
	}
	ctx := context.WithoutCancel(op.ctx)
	places := make([]place, len(op.made))
	for i, location := range op.made {
		places[i] = placeOf(location)
	}
	var found *survey
	var err error
	read := func(r *store.Reader) (err error) { found, err = op.takeSurvey(r, exempt{}, places); return err }
	if errors.Is(failure, store.ErrUnknownOutcome) { // The commit may still land, but not after the next write has begun.
		err = op.store.Write(ctx, func(tx *store.Tx) error { return read(&tx.Reader) })
	} else {
		err = op.store.Read(ctx, read)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.Dir, b.Dir) }) // Parents come before what is in them.
	for _, dir := range slices.Backward(places) {
		if err == nil && found.pointingInto(dir) == nil {
			err = op.warehouse.For(dir.Location).RemoveIfEmpty(ctx, dir.Location)
		}
	}
	if err != nil {
		op.log.Warn("empty directories of a failed call remain", zap.Error(err))
	}
}

// reach returns the file system on which data is to be moved or deleted.
func (c *Catalog) reach(location string, refusal Kind) (warehouse.FileSystem, error) {
	if files := c.warehouse.For(location); files != nil {
		return files, nil
	}
	scheme, _, _ := strings.Cut(location, ":")
	reason := "cannot reach " + scheme + " locations"
	if c.warehouse.FileSystems[scheme] != nil {
		reason = "has no credentials for it, or no address and path that it can use"
	}
	return nil, refusal.Errorf("cannot move or delete the data at %s: this server %s", warehouse.Redact(location), reason)
}

// lookIfGiven looks at the new location of an alter, where a blank one means no change.
func (op *operation) lookIfGiven(location string) (directory, error) {
	if strings.TrimSpace(location) == "" {
		return directory{}, nil
	}
	location, err := op.qualify(location)
	if err != nil {
		return directory{}, err
	}
	return op.look(location, false), nil
}

// or returns the directory if it was given, and otherwise stands for the unchanged location.
func (d directory) or(unchanged string) directory {
	if d.location == "" {
		return directory{location: unchanged}
	}
	return d
}

// makeIfGiven qualifies and makes a location, unless it is empty.
func (op *operation) makeIfGiven(location string) (directory, error) {
	if location == "" {
		return directory{}, nil
	}
	location, err := op.qualify(location)
	if err != nil {
		return directory{}, err
	}
	return op.makeDir(location, false)
}
