package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metastore/thrift/hms"
)

var generous = Limits{Size: 1 << 30, Elements: 1 << 30, Memory: 1 << 30}

func footprintOf(t *testing.T, body []byte) Footprint {
	reader := NewCallReader(bytes.NewReader(call(string(body))), generous, io.Discard)
	_, err := reader.Next()
	require.NoError(t, err)
	return reader.Footprint()
}

func TestAFootprintIsCloseToWhatDecodingAllocates(t *testing.T) {
	for name, partitions := range map[string][]*hms.Partition{
		"ordinary": {partitionOf("bigint"), partitionOf("string")}, // The same columns would be shared.
		"strings":  {{Values: make([]string, 100)}},
		"empty":    {nil},
	} {
		body, err := Encode(&hms.CallsAddPartitionsArgs{NewParts_: slices.Repeat(partitions, 5000/len(partitions))})
		require.NoError(t, err)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = Decode[hms.CallsAddPartitionsArgs](body)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		ratio := float64(footprintOf(t, body).Memory) / float64(len(body)+int(after.TotalAlloc-before.TotalAlloc))
		assert.True(t, 0.9 < ratio && ratio < 2, "%s: %.2f", name, ratio)
	}
}

func TestACallPastALimitIsRefusedBeforeItsEnd(t *testing.T) {
	structs := func(count int) string {
		return string(AppendListField(nil, 1, thrift.STRUCT, count)) + strings.Repeat("\x00", 1000)
	}
	for body, want := range map[string]string{
		structs(5001):                          "5001 elements is longer than the limit of 5000",
		structs(5000):                          "more than the limit of 100000 bytes of memory",
		"\x0d\x00\x01\x0b\x0b\x00\x00\x13\x89": "5001 elements",
		"\x0b\x00\x01\x00\x01\x00\x00":         "bytes of memory",
	} {
		_, err := NewCallReader(bytes.NewReader(call(body)), Limits{Size: 1 << 20, Elements: 5000, Memory: 100_000}, io.Discard).Next()
		assert.ErrorContains(t, err, want)
	}
}

func TestAListThatHidesInTextIsNotDecoded(t *testing.T) {
	// Read as a partition, the string's length is the header of a field that is skipped, and its text is the fields that follow.
	hidden := append(AppendListField(nil, 1, thrift.STRING, 1000), make([]byte, 4000+2)...)
	body := binary.BigEndian.AppendUint32(AppendListField(nil, 1, thrift.STRING, 1), uint32(thrift.BOOL)<<24)
	body = append(append(body, hidden...), make([]byte, thrift.BOOL<<24-len(hidden)+1)...)
	require.NoError(t, DecodeInto(body, &hms.CallsAddPartitionsArgs{}))

	buffer := NewBuffer()
	buffer.Load(body)
	buffer.Expect(footprintOf(t, body))
	assert.ErrorContains(t, new(hms.CallsAddPartitionsArgs).Read(t.Context(), buffer), errMislabelled.Error())
}

// splitter ends its reads at random places.
type splitter struct {
	io.Reader
	random *rand.Rand
}

func (s splitter) Read(p []byte) (int, error) {
	return s.Reader.Read(p[:min(len(p), 1+s.random.IntN(1<<s.random.IntN(18)))])
}

func TestAnySplitOfAStreamGivesTheSameMessages(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var bodies [][]byte
		var stream []byte
		for range 8 {
			table := &hms.Table{Parameters: map[string]string{}}
			for i := range random.IntN(1 << random.IntN(10)) {
				table.Parameters[strconv.Itoa(i)] = strings.Repeat(strconv.Itoa(i), random.IntN(1<<random.IntN(13)))
			}
			body, err := Encode(table)
			require.NoError(t, err)
			bodies, stream = append(bodies, body), append(stream, call(string(body))...)
		}
		var overflow bytes.Buffer
		reader := NewCallReader(splitter{bytes.NewReader(stream), random}, generous, &overflow)
		for _, want := range bodies {
			overflow.Reset()
			got, err := reader.Next()
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, append(overflow.Bytes(), got.Body...)), "seed %d", seed)
			require.Equal(t, footprintOf(t, want), reader.Footprint(), "seed %d", seed)
			require.Less(t, cap(reader.buffer), 2*window)
		}
		_, err := reader.Next()
		require.ErrorIs(t, err, io.EOF)
		require.Equal(t, initialBuffer, cap(reader.buffer), "an idle reader")
	}
}
