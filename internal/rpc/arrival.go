package rpc

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"metastore/internal/catalog"
	"metastore/internal/store"
	"metastore/internal/wire"
)

const (
	// A call arrives in memory while it is below the first size, and all such calls together are below the second.
	arrivalMemory, lobbyMemory = 4 << 20, 32 << 20
	// The others have at most so many files, which together hold so many calls of the largest size.
	lobbyFiles, lobbyCalls = 256, 16
)

var errLobbyFull = catalog.Refused.Errorf("the calls that are arriving have reached their limit of %d times the size of the largest; try again", lobbyCalls)

// lobby is the room for calls that are arriving, or that wait for their turn.
//
// A call's size is known only at its end. If calls took their share of memory as they came, two could
// each wait for the other's, and a slow client would hold up the rest. So none waits for room once it has a file.
type lobby struct {
	memory, files, disk *semaphore.Weighted
	perCall             int // of the memory
}

// newLobby lets calls arrive in memory where no file can be made, as in a read-only container.
func newLobby(limits wire.Limits, log *zap.Logger) *lobby {
	memory, perCall := lobbyMemory, arrivalMemory
	if file, err := temporaryFile(); err == nil {
		_ = file.Close()
	} else {
		log.Warn("$TMPDIR cannot be written: large calls take more memory, and replies with many partitions fail", zap.Error(err))
		memory, perCall = max(lobbyMemory, limits.Memory/2), limits.Size
	}
	return &lobby{semaphore.NewWeighted(int64(memory)), semaphore.NewWeighted(lobbyFiles), semaphore.NewWeighted(lobbyCalls * int64(limits.Size)), perCall}
}

// temporaryFile returns one without a name, which goes even in a crash.
func temporaryFile() (*os.File, error) {
	file, err := os.CreateTemp("", "metastore-call-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// arrival holds the beginning of a connection's call, in chunks or else in a temporary file.
type arrival struct {
	lobby    *lobby
	presence *presence
	size     int
	chunks   [][]byte
	file     *os.File
}

// Write may wait for a file.
func (a *arrival) Write(p []byte) (int, error) {
	if !a.lobby.disk.TryAcquire(int64(len(p))) { // Chunks count too, as they may move to a file.
		return 0, errLobbyFull
	}
	a.size += len(p)
	if a.file == nil && a.size <= a.lobby.perCall && a.lobby.memory.TryAcquire(int64(len(p))) {
		a.chunks = append(a.chunks, bytes.Clone(p))
		return len(p), nil
	}
	if a.file == nil {
		if err := a.openFile(); err != nil {
			return 0, err
		}
	}
	defer a.dropChunks()
	if err := write(a.file, append(a.chunks, p)...); err != nil {
		return 0, fmt.Errorf("%w: %w", store.ErrSpool, err)
	}
	return len(p), nil
}

func (a *arrival) openFile() (err error) {
	a.presence.watch()
	defer a.presence.rest()
	if a.lobby.files.Acquire(a.presence, 1) != nil {
		return errGone
	}
	if a.file, err = temporaryFile(); err != nil {
		a.lobby.files.Release(1)
		return fmt.Errorf("%w: %w", store.ErrSpool, err)
	}
	return nil
}

// join returns the whole body, given its end, and discards the beginning.
func (a *arrival) join(end []byte) ([]byte, error) {
	if a.size == 0 {
		return end, nil
	}
	defer a.discard()
	if a.file == nil {
		return bytes.Join(append(a.chunks, end), nil), nil
	}
	body := make([]byte, a.size, a.size+len(end))
	_, err := a.file.ReadAt(body, 0)
	return append(body, end...), err
}

func (a *arrival) dropChunks() {
	for _, chunk := range a.chunks {
		a.lobby.memory.Release(int64(len(chunk)))
	}
	a.chunks = nil
}

func (a *arrival) discard() {
	a.dropChunks()
	if a.file != nil {
		_ = a.file.Close() // Nothing in it is needed.
		a.lobby.files.Release(1)
	}
	if a.size > 0 { // Most calls take no lock.
		a.lobby.disk.Release(int64(a.size))
	}
	a.size, a.file = 0, nil
}
