package cli

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestTheMemoryCapIsTheContainers(t *testing.T) {
	with := func(file, text string) uint64 {
		return memoryCap(fstest.MapFS{"sys/fs/cgroup/" + file: {Data: []byte(text)}})
	}
	assert.EqualValues(t, 512<<20, with("memory.max", "536870912\n"))
	assert.EqualValues(t, 512<<20, with("memory/memory.limit_in_bytes", "536870912\n"))
	assert.Equal(t, memoryCap(fstest.MapFS{}), with("memory.max", "max\n"))
}
