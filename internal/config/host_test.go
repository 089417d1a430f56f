package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClientsOnOtherMachinesGetAWarningUnlessAHostIsSet(t *testing.T) {
	for uris, warnings := range map[string]int{
		"thrift://hms.example:9083": 1, "thrift://localhost:9083, thrift://0.0.0.0:9083,thrift://hms.example:9083": 1, "thrift://${env.H:-hms.example}:9083": 1,
		"thrift://LocalHost:9083": 0, "thrift://127.0.0.1:9083,thrift://[::1]:9083": 0, "": 0, "${unset}": 0,
	} {
		sources := hiveSite(t, site("hive.metastore.uris", uris, "hive.metastore.thrift.bind.host", ""))
		assert.Len(t, load(t, sources).Warnings(), warnings, uris)
		sources.Flags = []Flag{{"--host", Host.Default, Host}}
		assert.Empty(t, load(t, sources).Warnings(), uris)
	}
}
