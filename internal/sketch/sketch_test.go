package sketch

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"metastore/internal/sketch/sketchtest"
)

func unite(parts ...[]byte) *Union {
	var u Union
	for _, part := range parts {
		u.Add(part)
	}
	return &u
}

// corrected holds the pairs whose estimate Hive corrects by its table of measurements.
var corrected = []string{"hll10-700", "hll10-1200", "hll10-2000", "hll10-3000", "hll14-20000"}

func TestUnionIsHives(t *testing.T) {
	for name, pair := range sketchtest.Pairs(t) {
		t.Run(name, func(t *testing.T) {
			for _, union := range []*Union{unite(pair.A, pair.B), unite(pair.B, pair.A, pair.B)} {
				estimate, ok := union.Estimate()
				require.True(t, ok)
				if slices.Contains(corrected, name) {
					require.InEpsilon(t, pair.Estimate, estimate, 0.002)
					require.Equal(t, unite(pair.Union).Bytes(), union.Bytes())
				} else {
					require.Equal(t, pair.Estimate, estimate)
					require.Equal(t, pair.Union, union.Bytes())
				}
			}
		})
	}
}

func varints(header string, numbers ...int64) []byte {
	encoded := []byte(header)
	for _, number := range numbers {
		encoded = binary.AppendUvarint(encoded, uint64(number))
	}
	return encoded
}

const sparse10 = "HLL\xa0\x01"

func TestSparseEntriesMayComeInAnyOrder(t *testing.T) {
	require.Equal(t, varints("HLL\xa0\x02", 2, 3<<6|1, 6<<6), unite(varints(sparse10, 2, 9<<6|1, -6<<6)).Bytes())
}

func TestRegistersMayBeWholeBytes(t *testing.T) {
	unpacked, packed := "HLL\x47\x01"+string(bytes.Repeat([]byte{9, 2}, 8)), "HLL\x44\x01"+string(bytes.Repeat([]byte{0x92}, 8))
	require.NotNil(t, unite([]byte(packed)).Bytes())
	require.Equal(t, unite([]byte(packed)).Bytes(), unite([]byte(unpacked)).Bytes())
}

func TestDenseRegistersOfEveryWidthUniteOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := 1; width <= rankBits; width++ {
		union, want := &hyperLogLog{}, make([]uint8, 1<<minPrecision)
		for range 3 {
			part := &hyperLogLog{precision: minPrecision, registers: make([]uint8, len(want))}
			for i := range want {
				part.registers[i] = uint8(random.IntN(1 << width))
				want[i] = max(want[i], part.registers[i])
			}
			require.True(t, union.add(part.appendDense(part.header(width), width)))
		}
		require.Equal(t, want, union.registers, width)
	}
}

func TestUnlikeSketchesHaveNoUnion(t *testing.T) {
	pairs := sketchtest.Pairs(t)
	parts := [][]byte{nil}
	for _, name := range []string{"hll10-40", "hll14-300", "fm16-10", "fm256-1000", "text16-10", "text4-1000"} {
		parts = append(parts, pairs[name].A)
	}
	for i, a := range parts {
		for j, b := range parts {
			_, ok := unite(a, b, a).Estimate()
			require.Equal(t, i == j && a != nil, ok, "%d and %d", i, j)
		}
	}
}

func TestMalformedSketchesHaveNoUnionAndTakeLittleMemory(t *testing.T) {
	long := func(text string) string { return string(bytes.Repeat([]byte(text), 1<<20)) }
	for name, encoded := range map[string]string{
		"Hive's mark for none": "HL",
		"no header":            "HLL",
		"precision 0":          "HLL\x00\x01\x00",
		"endless varint":       "HLL\xa0" + long("\xff"),
		"huge count":           string(varints(sparse10, 1<<40, 65)),
		"too many entries":     string(varints(sparse10, 1<<20, 65)) + long("\x40")[1:],
		"missing entry":        string(varints(sparse10, 2, 65)),
		"extra entry":          string(varints(sparse10, 1, 65, 64)),
		"rank 0":               string(varints(sparse10, 1, 64)),
		"negative entry":       string(varints(sparse10, 1, -1)),
		"few registers":        "HLL\xf6\x01abc",
		"rank 255":             "HLL\x47\x01" + long("\xff")[:16],
		"no vectors":           "FM\x00\x00",
		"missing vectors":      "FM\x02\x00abcd",
		"too many vectors":     "FM\xff\xff" + long("a")[:4*0xffff],
		"too many lists":       long("{}"),
		"long list":            "{" + long("1, ") + "1}",
		"bit 32":               "{32}",
		"negative bit":         "{-1}",
		"open list":            "{1}{2",
		"stray text":           "{1}2}",
	} {
		data := []byte(encoded)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		union := unite(data)
		runtime.ReadMemStats(&after)
		require.Nil(t, union.Bytes(), name)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100_000), name)
	}
}

func TestDamagedSketchesAreDroppedOrStayUsable(t *testing.T) {
	random, pairs := rand.New(rand.NewPCG(1, 2)), sketchtest.Pairs(t)
	for _, name := range []string{"hll10-40", "hll10-2000", "fm16-10", "text16-10"} {
		for range 500 {
			damaged := slices.Clone(pairs[name].A)
			damaged[random.IntN(1+random.IntN(len(damaged)))] = byte(random.Uint32())
			checkUnion(t, damaged[:len(damaged)-random.IntN(2)], pairs[name].B)
		}
	}
}

// checkUnion needs a union not to depend on the order or repetition of its parts, and to be a part itself.
func checkUnion(t *testing.T, a, b []byte) {
	union := unite(a, b)
	require.Equal(t, union.Bytes(), unite(b, a, b).Bytes())
	if estimate, ok := union.Estimate(); ok {
		require.Positive(t, estimate)
		require.Equal(t, union.Bytes(), unite(union.Bytes()).Bytes())
	}
}

func FuzzUnion(f *testing.F) {
	pairs := sketchtest.Pairs(f)
	for _, name := range []string{"hll10-40", "hll10-2000", "fm16-10", "text16-10"} {
		f.Add(pairs[name].A, pairs[name].B)
	}
	f.Add([]byte("HLL\x41\x01ab"), varints("HLL\x40\x01", 1, 65))
	f.Fuzz(checkUnion)
}

func TestEstimateOfFullRegistersDoesNotOverflow(t *testing.T) {
	estimate, _ := unite(append([]byte("HLL\x46\x01"), bytes.Repeat([]byte{0xff}, 12)...)).Estimate()
	require.Positive(t, estimate)
}
