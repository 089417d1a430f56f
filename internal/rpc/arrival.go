package rpc

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/semaphore"
)

const (
	// A call arrives in memory while it is below the first size, and all such calls together are below the second.
	arrivalMemory, lobbyMemory = 4 << 20, 32 << 20
	// lobbyFiles bounds the disk that the others take.
	lobbyFiles = 16
)

// lobby is the room for calls that are arriving, or that wait for their turn.
//
// A call's size is known only at its end. If calls took their share of memory as they came, two could
// each wait for the other's, and a slow client would hold up the rest. A file has room for any call.
type lobby struct {
	memory *semaphore.Weighted
	files  chan struct{}
}

func newLobby() *lobby {
	return &lobby{semaphore.NewWeighted(lobbyMemory), make(chan struct{}, lobbyFiles)}
}

// arrival holds the beginning of a connection's call, in chunks or else in a temporary file.
type arrival struct {
	lobby  *lobby
	size   int
	chunks [][]byte
	file   *os.File
}

// Write may wait for a file.
func (a *arrival) Write(p []byte) (n int, err error) {
	if a.file == nil && a.size+len(p) <= arrivalMemory && a.lobby.memory.TryAcquire(int64(len(p))) {
		a.chunks, a.size = append(a.chunks, bytes.Clone(p)), a.size+len(p)
		return len(p), nil
	}
	if a.file == nil {
		err = a.moveToFile()
	}
	if err == nil {
		n, err = a.file.Write(p)
		a.size += n
	}
	if err != nil {
		return n, fmt.Errorf("cannot keep a large call in a temporary file: %w", err)
	}
	return n, nil
}

func (a *arrival) moveToFile() (err error) {
	a.lobby.files <- struct{}{}
	if a.file, err = os.CreateTemp("", "metastore-call-"); err != nil {
		<-a.lobby.files
		return err
	}
	err = errors.Join(os.Remove(a.file.Name()), write(a.file, a.chunks...)) // Without a name, it goes even in a crash.
	a.dropChunks()
	return err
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
		<-a.lobby.files
	}
	a.size, a.file = 0, nil
}
