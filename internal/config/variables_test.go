package config

import (
	"os/user"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVariablesAreReplaced(t *testing.T) {
	account, err := user.Current()
	require.NoError(t, err)
	t.Setenv("HOME", "/home/ann")
	for value, want := range map[string]string{
		"${root}/w":                               "/data/w",
		"${${which}}":                             "/data",
		"${option}":                               "given",
		"${fs.defaultFS}w":                        "file:///w",
		"${env.SET}${env:SET}${env.EMPTY}":        "setset",
		"${env.UNSET:-a}${env.EMPTY:-b}":          "ab",
		"${env.UNSET-a}${env.EMPTY-b}":            "a",
		"${env.UNSET:-${root}}":                   "/data",
		"${system:java.io.tmpdir}/${user.name}":   "/tmp/" + account.Username,
		"${user.home}/$root/${}/${aws:username}/": "/home/ann/$root/${}/${aws:username}/",
	} {
		sources := hiveSite(t, site(dirName, value, "root", " /data ", "which", "root", "unrelated", "${unrelated}${nothing}"))
		sources.Env = env{"SET": "set", "EMPTY": "", "HADOOP_OPTS": "-Doption=given"}
		assert.Equal(t, want, load(t, sources).Get(Warehouse), value)
	}
}

func TestAVariableWithoutAnEndIsAnError(t *testing.T) {
	for value, want := range map[string]string{
		"${nothing}": "${nothing} is not set", "${env.UNSET}": "${env.UNSET} is not set", "${a}": "cycle", "${wide}": "longer than",
	} {
		text := site(dirName, value, "a", "${b}", "b", "${a}", "wide", strings.Repeat("${wide}", 1000))
		assert.Contains(t, failure(t, hiveSite(t, text)), want)
	}
}

func TestAPasswordLosesOnlyItsPadding(t *testing.T) {
	for value, want := range map[string]struct {
		password string
		warnings int
	}{
		"a${b}c": {"a${b}c", 1}, "\n  a b\n": {"a b", 0}, " a ": {"a", 1}, "${env.PADDED}": {" a ", 0},
	} {
		sources := hiveSite(t, site(DatabasePassword.Name, value))
		sources.Env = env{"PADDED": " a ", DatabaseVariable: "x.db"}
		values := load(t, sources)
		assert.Equal(t, want.password, values.Get(DatabasePassword))
		assert.Len(t, values.Warnings(), want.warnings, value)
	}
	assert.Contains(t, failure(t, hiveSite(t, site(DatabasePassword.Name, "${env.UNSET}"))), "${env.UNSET} is not set")
}
