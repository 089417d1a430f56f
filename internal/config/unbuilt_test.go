package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAskingForProtectionNamesTheSettingAndItsSource(t *testing.T) {
	for name, value := range map[string]string{
		"hive.metastore.pre.event.listeners":          "org.apache.hadoop.hive.metastore.TransactionalValidationListener,\n com.example.Authorizer",
		"metastore.filter.hook":                       "com.example.Hook",
		"hive.metastore.sasl.enabled":                 " TRUE ",
		"metastore.authentication":                    "LDAP",
		"hive.metastore.use.SSL":                      "${env.TLS}",
		"metastore.server.filter.enabled":             "${unknown}",
		"hive.metastore.authorization.storage.checks": "true",
		"metastore.server.thrift.transport.mode":      "http",
		"hadoop.security.authentication":              "kerberos",
	} {
		sources := hiveSite(t, site(name, value))
		sources.Env = env{"TLS": "true"}
		assert.ErrorContains(t, load(t, sources).Unsupported(), "hive-site.xml:2: "+name)
	}
}

func TestOnlyTheValueInForceAsksForProtection(t *testing.T) {
	sources := hiveSite(t, site("hive.metastore.pre.event.listeners", "com.example.Authorizer", "metastore.pre.event.listeners", ""))
	assert.Error(t, load(t, sources).Unsupported())
	sources.Hiveconf = []string{"hive.metastore.pre.event.listeners="}
	assert.NoError(t, load(t, sources).Unsupported())
}

func TestStockValuesPassInSilence(t *testing.T) {
	values := load(t, hiveSite(t, site(
		"hive.metastore.filter.hook", "org.apache.hadoop.hive.metastore.DefaultMetaStoreFilterHookImpl",
		"hive.metastore.transactional.event.listeners", "org.apache.hive.hcatalog.listener.DbNotificationListener",
		"hive.metastore.pre.event.listeners", "", "hive.metastore.sasl.enabled", "false", "metastore.authentication", "nosasl",
		"hive.metastore.kerberos.principal", "hive-metastore/_HOST@EXAMPLE.COM", "hadoop.security.authentication", "simple",
		"hive.metastore.dml.events", "false", "hive.metastore.limit.partition.request", "-1", "metastore.catalog.default", "hive",
		"hive.server2.authentication", "KERBEROS", "hive.security.authorization.enabled", "true",
	)))
	assert.NoError(t, values.Unsupported())
	assert.Empty(t, values.Warnings())
}

func TestAnUnknownEventListenerGetsAWarning(t *testing.T) {
	values := load(t, Sources{Hiveconf: []string{"hive.metastore.event.listeners=com.example.Sync"}})
	assert.NoError(t, values.Unsupported())
	require.Len(t, values.Warnings(), 1)
	assert.Contains(t, values.Warnings()[0], "com.example.Sync")
}

func TestAskingToGuardTheEventsGetsAWarningInEachSpelling(t *testing.T) {
	for _, prefix := range []string{"", "hive.", "metastore."} {
		assert.Len(t, load(t, Sources{Hiveconf: []string{prefix + "metastore.event.db.notification.api.auth=true"}}).Warnings(), 1, prefix)
	}
}

func TestAFixedSettingTakesNoOtherValue(t *testing.T) {
	for _, name := range []string{"metastore.catalog.default", "hive.exec.default.partition.name"} {
		assert.Contains(t, failure(t, Sources{Hiveconf: []string{name + "=other"}}), name)
	}
}
