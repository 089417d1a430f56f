package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

// spoolMemory is how much a spool holds before it moves to a temporary file.
var spoolMemory = 4 << 20

// spool is a sequence of partition rows, or of texts, that is written once and then read.
type spool struct {
	count  int
	memory []byte
	file   *os.File
}

// A record starts with the descriptor's id and the lengths of the path and the body.
const recordHeader = 8 + 4 + 4

func (s *spool) add(descriptorID int64, path string, body []byte) error {
	s.count++
	s.memory = binary.BigEndian.AppendUint64(s.memory, uint64(descriptorID))
	s.memory = binary.BigEndian.AppendUint32(s.memory, uint32(len(path)))
	s.memory = binary.BigEndian.AppendUint32(s.memory, uint32(len(body)))
	s.memory = append(append(s.memory, path...), body...)
	return s.spillIfFull()
}

// addText adds a string in Thrift's encoding.
func (s *spool) addText(text string) error {
	s.count++
	s.memory = append(binary.BigEndian.AppendUint32(s.memory, uint32(len(text))), text...)
	return s.spillIfFull()
}

func (s *spool) spillIfFull() error {
	if len(s.memory) < spoolMemory {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("%w: %w", ErrSpool, err)
	}
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "metastore-reply-"); err != nil {
			return err
		}
		// Without a name, the file goes when it is closed, even by a crash.
		if err = os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.memory)
	s.memory = s.memory[:0]
	return err
}

func (s *spool) reader() io.Reader {
	rest := bytes.NewReader(s.memory)
	if s.file == nil {
		return rest
	}
	return bufio.NewReaderSize(io.MultiReader(io.NewSectionReader(s.file, 0, math.MaxInt64), rest), 64<<10)
}

// size keeps a spool with a file out of the cache, as its first user closes that.
func (s *spool) size() int {
	if s.file != nil {
		return neverKept
	}
	return cap(s.memory)
}

// each visits the rows in order. The body is valid until visit returns.
func (s *spool) each(visit func(descriptorID int64, path string, body []byte) error) error {
	source := s.reader()
	header, record := make([]byte, recordHeader), []byte{}
	for range s.count {
		_, headerErr := io.ReadFull(source, header)
		pathSize, bodySize := int(binary.BigEndian.Uint32(header[8:])), int(binary.BigEndian.Uint32(header[12:]))
		record = slices.Grow(record[:0], pathSize+bodySize)[:pathSize+bodySize]
		if _, err := io.ReadFull(source, record); err != nil || headerErr != nil {
			return errors.Join(headerErr, err)
		}
		if err := visit(int64(binary.BigEndian.Uint64(header)), string(record[:pathSize]), record[pathSize:]); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
