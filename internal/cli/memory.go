package cli

import (
	"io/fs"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// limitMemory tells Go of the process's cap, unless GOMEMLIMIT has. Go would otherwise let the heap
// grow to twice what is in use. The rest of the cap is for the program's code, SQLite and the sockets.
func limitMemory(root fs.FS) {
	if size := memoryCap(root); size < math.MaxInt64 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(size / 3 * 2))
	}
}

// memoryCap returns the lower of a container's limit, in either version of cgroups, and that of ulimit -d.
func memoryCap(root fs.FS) uint64 {
	size := uint64(math.MaxInt64)
	for _, file := range []string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := fs.ReadFile(root, file)
		if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			size = min(size, limit)
		}
	}
	var data unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &data) == nil {
		size = min(size, data.Cur)
	}
	return size
}
