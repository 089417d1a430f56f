package sketch

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
)

const (
	hllMagic     = "HLL"
	minPrecision = 4
	// A sparse entry is the low sparseBits of a hash, followed by its rank in rankBits.
	sparseBits, rankBits = 25, 6
	maxRank              = 1<<rankBits - 1
	// These encodings are not the number of bits in a packed register.
	sparseEncoding, byteEncoding = 0, 7
)

// hyperLogLog has 2^precision registers, each with the highest rank among the hashes that end in its index.
// While it is sparse it tells hashes apart by more bits, and holds only those that it has seen.
//
// It is written as "HLL", a byte with the precision in its upper half and the encoding in its lowest three bits,
// and the estimate as a varint. Dense registers follow packed, the high bit first. Sparse entries follow
// as varints: their number, and then the difference of each from the one before.
type hyperLogLog struct {
	precision int
	sparse    map[uint32]uint8 // nil once it is dense
	registers []uint8
}

func (s *hyperLogLog) add(encoded []byte) bool {
	rest, found := bytes.CutPrefix(encoded, []byte(hllMagic))
	if !found || len(rest) == 0 {
		return false
	}
	precision, encoding := int(rest[0]>>4), int(rest[0]&7)
	if s.precision == 0 {
		s.precision, s.sparse = precision, map[uint32]uint8{}
	}
	_, rest, found = cutVarint(rest[1:])
	switch {
	case !found || precision < minPrecision || precision != s.precision:
		return false
	case encoding == sparseEncoding:
		return s.addSparse(rest)
	case encoding == byteEncoding:
		return s.addDense(rest, 8)
	default:
		return s.addDense(rest, encoding)
	}
}

func cutVarint(data []byte) (value uint64, rest []byte, found bool) {
	value, length := binary.Uvarint(data)
	return value, data[max(length, 0):], length > 0
}

func (s *hyperLogLog) addSparse(data []byte) bool {
	count, data, found := cutVarint(data)
	if !found || count > 1<<s.precision {
		return false
	}
	var entry uint32
	for range count {
		var difference uint64
		difference, data, found = cutVarint(data)
		// Hive 4 does not sort the entries. The sum wraps around for a negative difference.
		if entry += uint32(difference); !found || entry>>(sparseBits+rankBits) != 0 || entry&maxRank == 0 {
			return false
		}
		s.raise(entry>>rankBits, uint8(entry&maxRank))
	}
	return len(data) == 0
}

func (s *hyperLogLog) raise(hash uint32, rank uint8) {
	if s.sparse == nil {
		index := hash & (1<<s.precision - 1)
		s.registers[index] = max(s.registers[index], rank)
		return
	}
	s.sparse[hash] = max(s.sparse[hash], rank)
	if denseSize := rankBits << s.precision / 8; len(s.sparse) > denseSize/binary.MaxVarintLen32 {
		s.makeDense()
	}
}

func (s *hyperLogLog) makeDense() {
	if sparse := s.sparse; sparse != nil {
		s.sparse, s.registers = nil, make([]uint8, 1<<s.precision)
		for hash, rank := range sparse {
			s.raise(hash, rank)
		}
	}
}

// Eight registers fill a whole number of bytes, so they are packed and unpacked together.
const groupSize = 8

func (s *hyperLogLog) addDense(data []byte, width int) bool {
	if 8*len(data) != width<<s.precision {
		return false
	}
	s.makeDense()
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	unpacking := newUnpacking(width)
	for group := s.registers; len(group) > 0; group, data = group[groupSize:], data[width:] {
		added, held := unpacking.group(data), binary.BigEndian.Uint64(group)
		kept := ((held | highBits) - added) & highBits >> 7 * 0xff // the bytes in which held is no less
		binary.BigEndian.PutUint64(group, held&kept|added&^kept)
		seen |= added
	}
	return seen&^(maxRank*lowBits) == 0
}

// unpacking spreads a group of registers over the bytes of a word, by halves, so that all eight can be compared at once.
type unpacking struct {
	width           uint
	four, two, ones uint64 // masks of the registers that stay in place in each step
}

func newUnpacking(width int) unpacking {
	return unpacking{uint(width), 1<<(4*width) - 1, (1<<(2*width) - 1) * 0x0000000100000001, (1<<width - 1) * 0x0001000100010001}
}

// group returns the first group in data, with its first register in the highest byte.
func (u *unpacking) group(data []byte) uint64 {
	var word uint64
	if len(data) >= 8 {
		word = binary.BigEndian.Uint64(data)
	} else {
		var last [8]byte
		copy(last[:], data)
		word = binary.BigEndian.Uint64(last[:])
	}
	word >>= 64 - 8*u.width
	word = word&u.four | word>>(4*u.width)<<32
	word = word&u.two | word>>(2*u.width)&u.two<<16
	return word&u.ones | word>>u.width&u.ones<<8
}

func (s *hyperLogLog) encode() []byte {
	if s.sparse != nil {
		return s.appendSparse(s.header(sparseEncoding))
	}
	width := max(1, bits.Len8(slices.Max(s.registers)))
	return s.appendDense(s.header(width), width)
}

func (s *hyperLogLog) header(encoding int) []byte {
	return binary.AppendUvarint(append([]byte(hllMagic), byte(s.precision<<4|encoding)), uint64(s.estimate()))
}

func (s *hyperLogLog) appendSparse(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(s.sparse)))
	var previous uint32
	for _, hash := range slices.Sorted(maps.Keys(s.sparse)) {
		entry := hash<<rankBits | uint32(s.sparse[hash])
		dst, previous = binary.AppendUvarint(dst, uint64(entry-previous)), entry
	}
	return dst
}

func (s *hyperLogLog) appendDense(dst []byte, width int) []byte {
	for group := range slices.Chunk(s.registers, groupSize) {
		var packed uint64
		for _, rank := range group {
			packed = packed<<width | uint64(rank)
		}
		for i := width - 1; i >= 0; i-- {
			dst = append(dst, byte(packed>>(8*i)))
		}
	}
	return dst
}
