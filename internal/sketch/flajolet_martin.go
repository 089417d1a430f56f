package sketch

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const (
	fmMagic    = "FM"
	maxVectors = 1024 // Hive's most, for the smallest hive.stats.ndv.error
	vectorBits = 32
)

// flajoletMartin has a bit vector for each hash function.
//
// In binary it is "FM", the number of vectors in two bytes and each vector in four, little-endian.
// In text each vector lists its set bits, as in "{0, 1, 3}{0}".
type flajoletMartin struct {
	text    bool
	vectors []uint32
	added   []uint32 // a buffer
}

func (s *flajoletMartin) add(encoded []byte) bool {
	read := binaryVectors
	if s.text {
		read = textVectors
	}
	vectors := read(s.added[:0], encoded)
	if s.added = vectors; s.vectors == nil {
		s.vectors = make([]uint32, len(vectors))
	}
	if len(vectors) == 0 || len(vectors) != len(s.vectors) {
		return false
	}
	for i, vector := range vectors {
		s.vectors[i] |= vector
	}
	return true
}

// binaryVectors appends to vectors, or returns nil if encoded is malformed.
func binaryVectors(vectors []uint32, encoded []byte) []uint32 {
	rest, found := bytes.CutPrefix(encoded, []byte(fmMagic))
	if !found || len(rest) < 2 {
		return nil
	}
	count, rest := int(binary.LittleEndian.Uint16(rest)), rest[2:]
	if count > maxVectors || len(rest) != 4*count {
		return nil
	}
	for i := range count {
		vectors = append(vectors, binary.LittleEndian.Uint32(rest[4*i:]))
	}
	return vectors
}

// textVectors appends to vectors, or returns nil if encoded is malformed.
func textVectors(vectors []uint32, encoded []byte) []uint32 {
	const longestVector = vectorBits * len("31, ")
	for len(encoded) > 0 {
		list, rest, closed := bytes.Cut(encoded, []byte("}"))
		list, opened := bytes.CutPrefix(list, []byte("{"))
		if !opened || !closed || len(list) > longestVector || len(vectors) == maxVectors {
			return nil
		}
		vector, wellFormed := textVector(list)
		if !wellFormed {
			return nil
		}
		vectors, encoded = append(vectors, vector), rest
	}
	return vectors
}

// textVector reads numbers with commas and spaces between them.
func textVector(list []byte) (vector uint32, wellFormed bool) {
	bit := 0
	for i, c := range list {
		if c == ',' || c == ' ' {
			continue
		}
		if bit = 10*bit + int(c-'0'); c < '0' || c > '9' || bit >= vectorBits {
			return 0, false
		}
		if i+1 == len(list) || list[i+1] == ',' || list[i+1] == ' ' {
			vector, bit = vector|1<<bit, 0
		}
	}
	return vector, true
}

// estimate goes by the mean position of the lowest clear bit, with the constant of Flajolet and Martin.
func (s *flajoletMartin) estimate() int64 {
	const phi = 0.77351
	positions := 0
	for _, vector := range s.vectors {
		positions += bits.TrailingZeros32(^vector)
	}
	return int64(math.Exp2(float64(positions)/float64(len(s.vectors))) / phi)
}

func (s *flajoletMartin) encode() []byte {
	if s.text {
		return s.encodeText()
	}
	encoded := binary.LittleEndian.AppendUint16([]byte(fmMagic), uint16(len(s.vectors)))
	for _, vector := range s.vectors {
		encoded = binary.LittleEndian.AppendUint32(encoded, vector)
	}
	return encoded
}

func (s *flajoletMartin) encodeText() (encoded []byte) {
	for _, vector := range s.vectors {
		var numbers []string
		for ; vector != 0; vector &= vector - 1 {
			numbers = append(numbers, strconv.Itoa(bits.TrailingZeros32(vector)))
		}
		encoded = append(encoded, "{"+strings.Join(numbers, ", ")+"}"...)
	}
	return encoded
}
