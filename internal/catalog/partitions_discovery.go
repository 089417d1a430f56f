package catalog

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/partname"
	"metastore/internal/store"
	"metastore/internal/warehouse"
	"metastore/thrift/hms"
)

// discoveryBatch is how many partitions one transaction adds or drops, while other writers wait.
const discoveryBatch = 1000

// jobDir is in a table's directory while a job writes there through Hadoop's committer.
const jobDir = "_temporary"

// discover brings the table's partitions into line with its directories. It changes nothing on the file system.
func (run *tableRun) discover() error {
	var passed passedOver
	defer passed.report(run.log, run.table.Name())
	listed, err := run.listDirs(&passed)
	if err != nil {
		return err
	}
	unused, unlisted := run.compare(listed)
	for batch := range slices.Chunk(run.newPartitions(unused, &passed), discoveryBatch) {
		if err := run.addFound(batch); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(unlisted, discoveryBatch) {
		if err := run.dropGone(batch); err != nil {
			return err
		}
	}
	return nil
}

// compare returns the listed directories that no partition points at, and the partitions that point at none of them.
// It leaves out a partition from the second in which the run began, whose files may be on their way.
func (run *tableRun) compare(listed []string) (dirs []string, partitions []store.PartitionOutline) {
	root := warehouse.LiteralKeyOf(run.table.Location())
	used := make(map[warehouse.Key]bool, len(listed))
	for _, dir := range listed {
		used[root.Child(dir)] = false
	}
	for _, p := range run.known {
		dir := warehouse.LiteralKeyOf(p.Location)
		if _, isListed := used[dir]; isListed {
			used[dir] = true
		} else if p.Location != "" && int64(p.CreateTime) < run.started.Unix() {
			partitions = append(partitions, p)
		}
	}
	return slices.DeleteFunc(listed, func(dir string) bool { return used[root.Child(dir)] }), partitions
}

// foundPartition is one that a directory stands for.
type foundPartition struct {
	name string
	// spelled is its name as the engine that wrote the directory would add it.
	spelled  string
	values   []string
	location string
}

// newPartitions returns one partition for each name that dirs stand for, and that the table lacks.
func (run *tableRun) newPartitions(dirs []string, passed *passedOver) (found []foundPartition) {
	taken := make(map[string]bool, len(run.known)+len(dirs))
	for _, p := range run.known {
		taken[p.Name] = true
	}
	checkValues := run.session.ValuePattern()
	for _, dir := range dirs {
		p, err := run.partitionAt(dir, checkValues)
		if err == nil && (taken[p.name] || taken[p.spelled]) {
			err = errors.New("its partition has another directory")
		}
		if err != nil {
			passed.note(dir, err)
		} else {
			taken[p.name], found = true, append(found, p)
		}
	}
	return found
}

// partitionAt refuses a directory that would fail its whole batch.
func (run *tableRun) partitionAt(dir string, checkValues func([]string) error) (p foundPartition, err error) {
	t := run.table
	if isTransactional(t) {
		return p, errors.New("the files of a transactional table count only with their write ids")
	}
	spelled := partname.AppendValues(nil, dir)
	if p.values, err = typedValues(t.PartitionKeys, spelled); err != nil {
		return p, err
	}
	p.spelled, p.location = partname.Make(t.KeyNames(), spelled), warehouse.Join(t.Location(), dir)
	stored, err := run.normalizePartition(t, p.like(t))
	if err != nil {
		return p, err
	}
	p.name = stored.Name
	return p, checkValues(p.values)
}

// like returns the partition, stored like its table.
func (p foundPartition) like(t *store.Table) *hms.Partition {
	sd := *t.Sd
	sd.Location = &p.location
	return &hms.Partition{Values: p.values, Sd: &sd}
}

// addFound is an add that makes no directories, and passes over what has changed since the listing.
func (run *tableRun) addFound(found []foundPartition) error {
	lookout, err := run.postLookout()
	if err != nil {
		return err
	}
	candidates, err := run.lookAt(found)
	if err != nil || len(candidates) == 0 {
		return err
	}
	var added []*store.Partition
	err = run.commit(func(tx *store.Tx) error {
		t, err := run.current(&tx.Reader)
		if err != nil {
			return err
		}
		if added, err = run.stillNew(&tx.Reader, t, candidates, lookout); err != nil || len(added) == 0 {
			return err
		}
		return run.storeNew(tx, t, added, nil)
	})
	if err == nil {
		run.added += len(added)
	}
	return err
}

// candidate is a found partition that is ready to be stored.
type candidate struct {
	*store.Partition
	spelled string
	place   place
}

// lookAt returns those whose directories are still there, with their file statistics.
func (run *tableRun) lookAt(found []foundPartition) (candidates []candidate, _ error) {
	t, err := run.current(run.store.Latest(run.ctx))
	if err != nil {
		return nil, err
	}
	count := run.on(config.CountFiles) && !parameters(t.Parameters).isTrue(skipCounting)
	dirs, exists := make([]directory, len(found)), make([]bool, len(found))
	err = eachDirectory(len(found), t.Location(), func(i int) (err error) {
		dirs[i] = run.look(found[i].location, count)
		if exists[i] = dirs[i].contents != nil && dirs[i].contents.Entries > 0; !exists[i] {
			exists[i], err = run.warehouse.For(t.Location()).Exists(run.ctx, found[i].location)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	layout := newLayout(t)
	for i, dir := range dirs {
		if !exists[i] {
			continue
		}
		p, err := run.normalizePartition(t, found[i].like(t))
		if err != nil {
			return nil, err
		}
		p.CreateTime = now()
		parameters(p.Parameters).setDDLTime()
		if layout.place(p, dir); count {
			parameters(p.Parameters).setFileStatistics(dir, Counting{})
		}
		candidates = append(candidates, candidate{p, found[i].spelled, layout.placeOf(p)})
	}
	return candidates, nil
}

// stillNew returns the candidates that nobody has been at work on, and whose files no other partition of the table has.
func (run *tableRun) stillNew(r *store.Reader, t *store.Table, candidates []candidate, lookout lookout) ([]*store.Partition, error) {
	disturbed, err := lookout.disturbed(r, t)
	if err != nil {
		return nil, err
	}
	places := make([]place, len(candidates))
	for i, c := range candidates {
		places[i] = c.place
	}
	siblings, err := run.takeSurvey(r, exempt{}, places)
	if err != nil {
		return nil, err
	}
	siblings.others = slices.DeleteFunc(siblings.others, func(use store.Use) bool { return use.TableID != t.GetID() || use.Kind != store.PartitionUse })
	var partitions []*store.Partition
	for _, c := range candidates {
		if !disturbed(c.place.Dir, c.Name, c.spelled) && siblings.sharedWith(c.place) == "" {
			partitions = append(partitions, c.Partition)
		}
	}
	return withoutExisting(r, t, partitions, true)
}

// dropGone drops those of the partitions whose directories are known to be gone. It deletes no files.
func (run *tableRun) dropGone(unlisted []store.PartitionOutline) error {
	lookout, err := run.postLookout()
	if err != nil {
		return err
	}
	// Spark deletes a partition's directory as an overwrite begins, and afterwards adds only partitions that it did not know.
	// This look comes first, so that a job which ends in between has put the directory back.
	writing, err := run.warehouse.For(run.table.Location()).Exists(run.ctx, warehouse.Join(run.table.Location(), jobDir))
	if err != nil {
		return err
	}
	gone := run.goneAmong(unlisted)
	if writing && len(gone) > 0 {
		run.log.Warn("partitions without directories stay while the table's directory holds "+jobDir, loggedTable(run.table.Name()), zap.Int("count", len(gone)))
		return nil
	}
	count, err := run.drop(slices.Collect(maps.Keys(gone)), DropPartitionOptions{}, func(r *store.Reader, t *store.Table) (partitionTest, error) {
		disturbed, err := lookout.disturbed(r, t)
		return func(p *store.Partition) bool {
			seen := gone[p.Name]
			return p.Location() == seen.Location && p.CreateTime == seen.CreateTime && !disturbed(warehouse.KeyOf(p.Location()), p.Name)
		}, err
	})
	run.dropped += count
	return err
}

// goneAmong returns, by name, those for which isGone holds.
func (run *tableRun) goneAmong(partitions []store.PartitionOutline) map[string]store.PartitionOutline {
	isGone, failures := make([]bool, len(partitions)), make([]error, len(partitions))
	err := eachDirectory(len(partitions), partitions[0].Location, func(i int) error {
		isGone[i], failures[i] = run.isGone(partitions[i].Location)
		return run.ctx.Err()
	})
	if err = cmp.Or(err, cmp.Or(failures...)); err != nil && run.ctx.Err() == nil {
		run.log.Warn("partition discovery cannot tell whether a directory is gone", loggedTable(run.table.Name()), zap.Error(err))
	}
	gone := map[string]store.PartitionOutline{}
	for i, p := range partitions {
		if isGone[i] {
			gone[p.Name] = p
		}
	}
	return gone
}

// isGone reports that nothing is at a location, while the table's directory, or for a location outside it
// the parent, still holds something. A disk that is not mounted shows as a missing or an empty directory.
func (run *tableRun) isGone(location string) (bool, error) {
	files := run.warehouse.For(location)
	if files == nil {
		return false, nil
	}
	if exists, err := files.Exists(run.ctx, location); exists || err != nil {
		return false, err
	}
	around := run.table.Location()
	if !warehouse.LiteralKeyOf(around).Holds(warehouse.LiteralKeyOf(location)) {
		around = warehouse.Parent(location)
	}
	contents, err := files.Summarize(run.ctx, around, 0)
	return err == nil && contents.Entries > 0, err
}
