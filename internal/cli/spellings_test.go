package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALinkTakesThePlaceOfHivesScript(t *testing.T) {
	for given, want := range map[string]string{
		"/usr/bin/metastore serve -p 1":                                        "serve -p 1",
		"bin/start-metastore -p 1":                                             "serve -p 1",
		"/opt/hive/bin/schematool -info":                                       "schematool -info",
		"hive --service metastore -p 1":                                        "serve -p 1",
		"hive --hiveconf a=b --service schemaTool -info":                       "schematool --hiveconf a=b -info",
		"hive --service metatool -listFSRoot":                                  "metatool -listFSRoot",
		"hive --skiphadoopversion --skiphbasecp --verbose --service metastore": "serve --verbose",
		"hive --config /etc/hive --auxpath a.jar --service metastore":          "serve --conf-dir /etc/hive",
		"bin/base --config /etc/hive --service schemaTool -info":               "schematool --conf-dir /etc/hive -info",
		"hive --service hiveserver2":                                           "hiveserver2",
		"hive --service":                                                       "--service",
	} {
		words := strings.Fields(given)
		assert.Equal(t, strings.Fields(want), Arguments(words[0], words[1:]), given)
	}
}
