package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const dirName = "metastore.warehouse.dir"

func TestEverySpellingOfAFileGivesOneValue(t *testing.T) {
	clean := site(dirName, "/é&amp;")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"byte-order mark": "\uFEFF<?xml version='1.0' encoding='UTF-8'?>" + clean,
		"UTF-16":          utf16,
		"Latin-1":         `<?xml version="1.0" encoding="ISO-8859-1"?>` + site(dirName, "/\xe9&amp;"),
		"stylesheet":      `<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>` + clean,
		"padding":         site("\r\n  "+dirName+" ", "\r\n\t/é&amp;\r\n  "),
		"comments":        "<!-- " + site(dirName, "no") + " -->" + site(dirName, "/<!-- x -->é&amp;"),
		"CDATA":           site(dirName, "<![CDATA[/é&]]>"),
		"entities":        `<!DOCTYPE configuration [<!ENTITY root "/&#233;">]>` + site(dirName, "&root;&#x26;"),
		"attributes":      `<configuration><property name="` + dirName + `" value="/é&amp;"/></configuration>`,
		"namespace":       strings.Replace(clean, "<configuration>", `<configuration xmlns="urn:x">`, 1),
		"duplicates":      site(dirName, "first", dirName, "/é&amp;"),
		"empty values":    site(dirName, "/é&amp;", dirName, "", dirName, " "),
	} {
		assert.Equal(t, "/é&", load(t, hiveSite(t, text)).Get(Warehouse), name)
	}
}

func TestOnlyAValueOfSpacesClearsAnEarlierOne(t *testing.T) {
	assert.Equal(t, "ann", load(t, hiveSite(t, site(Admins.OldName, "ann", Admins.Name, ""))).Get(Admins))
	assert.Empty(t, load(t, hiveSite(t, site(Admins.OldName, "ann", Admins.Name, " "))).Get(Admins))
}

func TestFinalBindsLaterFilesOnly(t *testing.T) {
	sources := Sources{ConfDir: folderWith(t,
		"core-site.xml", `<configuration><property><name>`+dirName+`</name><value>final</value><final>true</final></property></configuration>`,
		"hive-site.xml", site(dirName, "later"))}
	assert.Equal(t, "final", load(t, sources).Get(Warehouse))
	sources.Hiveconf = []string{dirName + "=flag"}
	assert.Equal(t, "flag", load(t, sources).Get(Warehouse))
}

func including(href, inside string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="` + href + `">` + inside + `</xi:include></configuration>`
}

func TestAnIncludeIsReadInPlaceOfItsFallback(t *testing.T) {
	fallback := "<xi:fallback>" + site(dirName, "fallback") + "</xi:fallback>"
	other := folderWith(t, "a.xml", including("sub/b.xml", fallback), "sub/b.xml", site(dirName, "included"))
	values := load(t, hiveSite(t, including("file://"+other+"/a.xml", "")))
	assert.Equal(t, "included", values.Get(Warehouse))
	assert.Contains(t, values.Files(), other+"/sub/b.xml")
	assert.Equal(t, "fallback", load(t, hiveSite(t, including("absent.xml", fallback))).Get(Warehouse))
}

func TestABadFileIsNamedWithItsLineAndNeverQuoted(t *testing.T) {
	for want, text := range map[string]string{
		":3: malformed XML: write & as &amp;":  site("a", "b", Database.Name, "jdbc:mysql://localhost/db?password=a&hunter2"),
		":2: malformed XML: a tag":             site(DatabasePassword.Name, "a<hunter2>"),
		":2: malformed XML: the text is not":   site("a", "hunter\xe9"),
		":2: malformed XML: it has a control":  site("a", "hunter&#8;"),
		":1: malformed XML: a comment":         "<!-- serve --port 1 -->" + site(),
		":1: malformed XML: the file ends":     "<configuration><property>",
		":1: expected a <configuration>":       "password=hunter2",
		":1: the include has no fallback":      including("absent.xml", ""),
		":1: only local files can be included": including("http://127.0.0.1/a.xml", "<xi:fallback/>"),
		":2: malformed XML: write &":           `<!DOCTYPE c [<!ENTITY e SYSTEM "core-site.xml">]>` + site("a", "&e;"),
	} {
		assert.Contains(t, failure(t, hiveSite(t, text)), "hive-site.xml"+want)
	}
}

func TestFilesCannotGrowWithoutBound(t *testing.T) {
	assert.Contains(t, failure(t, hiveSite(t, including("hive-site.xml", ""))), "includes itself")
	many := Sources{ConfDir: folderWith(t, "hive-site.xml", strings.Repeat(including("a.xml", ""), maxFiles), "a.xml", site())}
	assert.Contains(t, failure(t, many), "limit")
	entity := `<!DOCTYPE c [<!ENTITY e "` + strings.Repeat("x", 5000) + `">]>`
	assert.Contains(t, failure(t, hiveSite(t, entity+site("a", strings.Repeat("&e;", 5000)))), "limit")
}
