package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// unbuilt is a property of Hive's that asks for something that this server lacks.
type unbuilt struct {
	name, oldName string
	// harmless holds the values that ask for nothing, besides the empty one. A class goes without its package.
	harmless string
	lack     string
}

// refused stop the start: going on would drop a protection, or leave clients unable to connect.
var refused = []unbuilt{
	{"metastore.pre.event.listeners", "", "TransactionalValidationListener", "no listener checks calls"},
	{"metastore.filter.hook", "", "DefaultMetaStoreFilterHookImpl", "results are not filtered by user"},
	{"metastore.server.filter.enabled", "", "false", "results are not filtered by user"},
	{"metastore.authorization.storage.checks", "", "false", "a user's rights to files are not checked"},
	{"metastore.rawstore.impl", "", "ObjectStore CachedStore", "no other store can be plugged in"},
	{"metastore.ds.connection.url.hook", "", "", "no hook chooses the database"},
	{"metastore.sasl.enabled", "", "false", "clients are not authenticated"},
	{"metastore.authentication", "", "NOSASL", "there is no SASL, and clients are not authenticated"},
	{"hadoop.security.authentication", "", "simple", "there is no Kerberos"},
	{"metastore.use.SSL", "", "false", "the Thrift port has no TLS"},
	{"metastore.thrift.framed.transport.enabled", "", "false", "Thrift is served unframed"},
	{"metastore.thrift.compact.protocol.enabled", "", "false", "Thrift is served in the binary protocol"},
	{"metastore.server.thrift.transport.mode", "", "binary", "Thrift is not served over HTTP"},
}

// warnedOf have no effect, and someone would notice.
var warnedOf = []unbuilt{
	{"metastore.event.listeners", "", "DbNotificationListener", "no listener is called; events are always recorded"},
	{"metastore.transactional.event.listeners", "", "DbNotificationListener", "no listener is called; events are always recorded"},
	{"metastore.end.function.listeners", "", "", "no listener is called"},
	{"metastore.init.hooks", "", "", "no hook is called"},
	{"metastore.event.db.notification.api.auth", "metastore.metastore.event.db.notification.api.auth", "false", "any client may read the events"},
	{keyStoreProperty, "", "", "no password or key is read from a key store"},
	{"metastore.warehouse.external.dir", "", "", "external tables go to the one warehouse"},
	{"metastore.partition.inherit.table.properties", "", "", "partitions inherit no properties"},
	{"metastore.strict.managed.tables", "hive.strict.managed.tables", "false", "managed tables need not be transactional"},
	{"metastore.create.as.acid", "hive.create.as.acid", "false", "a table is transactional only if its client says so"},
	{"metastore.metadata.transformer.class", "", "", "tables are stored and returned as they were given"},
	{"metastore.compactor.initiator.on", "hive.compactor.initiator.on", "false", "no compaction is queued by itself"},
	{"metastore.compactor.worker.threads", "hive.compactor.worker.threads", "0", "the server runs no compactions"},
	{"metastore.repl.cm.enabled", "hive.repl.cm.enabled", "false", "dropped files are not kept for replication"},
	{"metastore.service.discovery.mode", "", "", "the server does not register in ZooKeeper"},
	{"metastore.catalog.servlet.port", "", "-1", "Iceberg REST is not served"},
}

func (u unbuilt) setting() *Setting { return &Setting{Name: u.name, OldName: u.oldName} }

func (u unbuilt) allows(list string) bool {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item[strings.LastIndexByte(item, '.')+1:])
		if item != "" && !slices.Contains(strings.Fields(strings.ToLower(u.harmless)), strings.ToLower(item)) {
			return false
		}
	}
	return true
}

func (l *loader) checkUnbuilt() {
	for _, u := range refused {
		l.values.unsupported = errors.Join(l.values.unsupported, l.asksFor(u))
	}
	for _, u := range warnedOf {
		if err := l.asksFor(u); err != nil {
			l.warn("%v", err)
		}
	}
}

func (l *loader) asksFor(u unbuilt) error {
	s := u.setting()
	p, _ := l.strongest(s.spellings()...)
	value, err := l.valueOf(s, p)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", p.source, err)
	case u.allows(value):
		return nil
	default:
		return fmt.Errorf("%s: %s=%.300q is not supported: %s", p.source, p.name, s.shown(value), u.lack)
	}
}
