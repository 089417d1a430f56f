package config

import (
	"regexp"
	"strings"
)

// DatabaseVariable keeps a password out of the process list.
const DatabaseVariable = "METASTORE_DATABASE"

// javaVariables hold Java options. Java and Hive's scripts join them in this order, so the last wins.
var javaVariables = []string{"JAVA_TOOL_OPTIONS", "HIVE_METASTORE_HADOOP_OPTS", "METASTORE_HADOOP_OPTS", "HADOOP_OPTS", "HADOOP_CLIENT_OPTS", "SERVICE_OPTS"}

func (l *loader) readEnvironment() {
	l.readJavaOptions("METASTORE_DEFAULTS", fromDefaults)
	l.readImageVariables()
	for _, variable := range javaVariables {
		l.readJavaOptions(variable, fromJavaOption)
	}
	if url, set := l.Env[DatabaseVariable]; set {
		l.add(property{name: Database.Name, value: url, source: "$" + DatabaseVariable, rank: fromDatabaseVariable, literal: true})
	}
	// Kubernetes sets it to tcp://address:port in every pod once a Service is called metastore.
	if port := l.Env["METASTORE_PORT"]; port != "" && !strings.HasPrefix(port, "tcp://") {
		l.add(property{name: Port.Name, value: port, source: "$METASTORE_PORT", rank: fromPortVariable})
	}
}

// readImageVariables takes those with which Hive's image fills in its own files.
func (l *loader) readImageVariables() {
	fileSystem, warehouse := l.Env["DEFAULT_FS"], l.Env["HIVE_WAREHOUSE_PATH"]
	if strings.HasPrefix(warehouse, "/") {
		if strings.HasSuffix(fileSystem, "/") && !strings.HasSuffix(fileSystem, "://") {
			warehouse = warehouse[1:]
		}
		warehouse = fileSystem + warehouse
	}
	for _, p := range []property{
		{name: DefaultFS.Name, value: fileSystem, source: "$DEFAULT_FS"},
		{name: Warehouse.Name, value: warehouse, source: "$HIVE_WAREHOUSE_PATH"},
		{name: S3Endpoint.Name, value: l.Env["S3_ENDPOINT_URL"], source: "$S3_ENDPOINT_URL"},
	} {
		p.rank, p.valueless = fromImageVariable, p.value == ""
		l.add(p)
	}
}

// javaWord is no shell's word: Hive's scripts only split at spaces, so & ; \ and a lone quote are text.
// Quotes count around a whole word or a whole value.
var javaWord = regexp.MustCompile(`(?:[^\s="']+=)?(?:"[^"]*"|'[^']*')(?:\s|$)|\S+`)

func (l *loader) readJavaOptions(variable string, rank rank) {
	for _, word := range javaWord.FindAllString(l.Env[variable], -1) {
		if option, found := strings.CutPrefix(unquote(strings.TrimSpace(word)), "-D"); found {
			name, value, _ := strings.Cut(option, "=")
			l.add(property{name: name, value: unquote(value), source: "$" + variable, rank: rank})
		}
	}
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}
