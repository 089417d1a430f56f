package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runContainerWith runs the command in an empty folder. Its port is taken, so it ends where it would begin to serve.
func runContainerWith(t *testing.T, variable, value string) (output string, _ error) {
	t.Chdir(t.TempDir())
	_, taken := listen(t)
	t.Setenv("METASTORE_PORT", taken)
	t.Setenv(variable, value)
	var out strings.Builder
	command := containerCommand()
	command.SetArgs([]string{})
	command.SetOut(&out)
	command.SetErr(&out)
	err := command.ExecuteContext(t.Context())
	return out.String(), err
}

func TestTheContainerSetsUpTheSchemaUnlessItResumes(t *testing.T) {
	for value, setsUp := range map[string]bool{"": true, "false": true, "true": false, "yes": false} {
		output, err := runContainerWith(t, "IS_RESUME", value)
		require.ErrorContains(t, err, "open the Thrift port")
		assert.Equal(t, setsUp, strings.Contains(output, "Initialization script completed"), "IS_RESUME=%s", value)
	}
}

func TestAContainerThatIsRefusedLeavesTheDatabaseAlone(t *testing.T) {
	for _, c := range []struct{ variable, value, want string }{
		{"SERVICE_NAME", "hiveserver2", "the only service here is metastore"},
		{"SERVICE_OPTS", "-Dhive.metastore.sasl.enabled=true", "sasl.enabled"},
		{"DB_DRIVER", "postgres", "DB_DRIVER"},
		{"RUN_AS_OWNER_OF", "absent", "absent: no such file"},
		{"METASTORE_DATABASE", ".", "the schema step failed"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			_, err := runContainerWith(t, c.variable, c.value)
			require.ErrorContains(t, err, c.want)
			assert.NoFileExists(t, "metastore.db")
		})
	}
}

func TestTheContainerWaitsForItsDatabaseBeforeTheSchemaStep(t *testing.T) {
	t.Setenv("SERVICE_OPTS", "-Dhive.hmshandler.retry.attempts=2 -Dhive.hmshandler.retry.interval=1")
	output, err := runContainerWith(t, "METASTORE_DATABASE", "postgres://u:hunter2@127.0.0.1:1/db")
	require.ErrorContains(t, err, "connection refused")
	assert.Equal(t, 2, strings.Count(output, "waiting for the database"))
	assert.NotContains(t, output, "hunter2")
}
