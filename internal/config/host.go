package config

import (
	"net"
	"net/url"
	"strings"
)

// clientURIs is where clients look for the server. It is theirs to read, but usually stands in the server's files too.
var clientURIs = &Setting{Name: "metastore.thrift.uris", OldName: "hive.metastore.uris"}

// checkHost warns those who count on Hive's default, which is to listen on every interface.
func (l *loader) checkHost() {
	if _, given := l.values.Lookup(Host); given {
		return
	}
	p, _ := l.strongest(clientURIs.spellings()...)
	uris, _ := l.expand(clientURIs, p.text()) // A fault in it is the clients' to report.
	for uri := range strings.SplitSeq(uris, ",") {
		address, err := url.Parse(strings.TrimSpace(uri))
		if err != nil {
			continue
		}
		if host := address.Hostname(); host != "" && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			l.warn("%s names the host %.100q, but the server listens on loopback only; set --host or %s, for example to 0.0.0.0", p, host, Host.Name)
			return
		}
	}
}
