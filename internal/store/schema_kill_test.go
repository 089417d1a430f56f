package store

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"metastore/internal/store/storetest"
)

// killer ends its process at the first statement that names it.
type killer string

func (k killer) Write(statement []byte) (int, error) {
	if bytes.Contains(statement, []byte(k)) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return len(statement), nil
}

func TestReplicasStartAfterOneWasKilledWhileItCreatedTheSchema(t *testing.T) {
	const variable = "METASTORE_TEST_DIE_CREATING"
	if url := os.Getenv(variable); url != "" {
		schema, err := ReadSchema(t.Context(), storetest.Settings(url))
		require.NoError(t, err)
		t.Fatal(schema.Migrate(t.Context(), Migration{To: LatestVersion(), Statements: killer("ms_events")}))
	}
	name := t.Name()
	storetest.Each(t, func(t *testing.T, url string) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+name+"$")
		child.Env = append(os.Environ(), variable+"="+url)
		output, err := child.CombinedOutput()
		require.ErrorContains(t, err, "killed", "%s", output)

		var replicas errgroup.Group
		for range 3 {
			replicas.Go(func() error {
				s, err := Open(t.Context(), storetest.Settings(url))
				if err != nil {
					return err
				}
				return errors.Join(s.Write(t.Context(), adding("a")), s.Close())
			})
		}
		require.NoError(t, replicas.Wait())
		require.Equal(t, 1, rowCount(t, open(t, url), "ms_state"))
	})
}
