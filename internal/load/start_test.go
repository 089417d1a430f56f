//go:build linux

package load

import (
	"net"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/client"
)

// BenchmarkStart times the program on SQLite, from its start to its answer to get_database.
func BenchmarkStart(b *testing.B) {
	existing := b.TempDir()
	for name, dir := range map[string]func() string{"new": b.TempDir, "existing": func() string { return existing }} {
		b.Run(name, func(b *testing.B) {
			timeStart(b, dir())
			var total time.Duration
			for b.Loop() {
				total += timeStart(b, dir())
			}
			b.ReportMetric(float64(total)/float64(b.N), "ns/op") // The stop does not count.
		})
	}
}

func timeStart(b *testing.B, dir string) time.Duration {
	free, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	require.NoError(b, free.Close())
	serve := exec.CommandContext(b.Context(), program, "serve", "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port), "--http-port", "0")
	serve.Dir, serve.Env = dir, []string{"AWS_EC2_METADATA_DISABLED=true"}
	start := time.Now()
	require.NoError(b, serve.Start())
	defer func() { _, _ = serve.Process.Kill(), serve.Wait() }()
	for ; ; time.Sleep(time.Millisecond) {
		c, err := client.Dial(b.Context(), "thrift://"+free.Addr().String())
		if err != nil {
			require.Less(b, time.Since(start), time.Minute, err)
			continue
		}
		_, err = c.GetDatabase(b.Context(), "default")
		took := time.Since(start)
		require.NoError(b, err)
		require.NoError(b, c.Close())
		return took
	}
}
