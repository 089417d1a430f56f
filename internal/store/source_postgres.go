package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// libpqNames holds the options of Java's driver that libpq has under another name.
var libpqNames = map[string]string{
	"currentSchema": "search_path", "ApplicationName": "application_name", "connectTimeout": "connect_timeout",
	"channelBinding": "channel_binding", "requireAuth": "require_auth", "sslNegotiation": "sslnegotiation",
}

// libpqOption finds what pgx or PostgreSQL knows. No option of Java's driver has an underscore.
var libpqOption = regexp.MustCompile(`^(host|port|dbname|user|password|passfile|service|options|role|ssl(mode|cert|key|password|rootcert|sni|negotiation))$|_`)

func postgresSource(u *databaseURL) (source, error) {
	loginTimeout, statementTimeout := u.options.takeDuration("loginTimeout", time.Second), u.options.takeDuration("socketTimeout", time.Second)
	nameOnly := translatePostgresTLS(u.options)
	options, err := libpqOptions(u)
	if err != nil {
		return source{}, err
	}
	query := strings.ReplaceAll(options.Encode(), "+", "%20")
	connector, sockets := &postgresConnector{}, &sockets{lostAfter: stalledAfter}
	for _, host := range u.hosts {
		config, err := pgx.ParseConfig("postgres://" + host + "/" + url.PathEscape(u.database) + "?" + query)
		if err != nil {
			// The outer error quotes the URL.
			return source{}, fmt.Errorf("a port or option of the database's URL is not valid: %w", cmp.Or(errors.Unwrap(err), errors.New("see libpq's list")))
		}
		if nameOnly {
			config.TLSConfig = checkingName(config.TLSConfig, config.Host)
			for _, other := range config.Fallbacks {
				other.TLSConfig = checkingName(other.TLSConfig, other.Host)
			}
		}
		config.ConnectTimeout = cmp.Or(config.ConnectTimeout, loginTimeout, connectTimeout)
		config.DialFunc = sockets.dial
		connector.hosts = append(connector.hosts, postgresHost(config, statementTimeout))
	}
	return source{name: u.String(), dialect: postgresDialect, connector: connector, sockets: sockets}, nil
}

// postgresConnector connects to one of its hosts.
type postgresConnector struct {
	hosts    []driver.Connector
	rotation rotation
}

func (*postgresConnector) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

func (c *postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	return c.rotation.connect(len(c.hosts), func(i int) (driver.Conn, error) { return c.hosts[i].Connect(ctx) })
}

func postgresHost(config *pgx.ConnConfig, statementTimeout time.Duration) driver.Connector {
	limit := stalledAfter.Milliseconds()
	limits := fmt.Sprintf("SET idle_in_transaction_session_timeout = %d; SET lock_timeout = %d", limit, 4*limit)
	// A plan is kept with its statement, so one that was made while a table was small must still suit it when it has grown.
	limits += "; SET enable_seqscan = off; SET jit = off"
	if statementTimeout > 0 {
		limits += fmt.Sprintf("; SET statement_timeout = %d", min(statementTimeout, 24*time.Hour).Milliseconds())
	}
	return stdlib.GetConnector(*config, stdlib.OptionShouldPing(mayBeStale), stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, limits)
		return err
	}))
}

// mayBeStale adds to pgx's rule, by which each connection that was used just before a restart would fail a call.
func mayBeStale(_ context.Context, idle stdlib.ShouldPingParams) bool {
	return idle.IdleDuration > time.Second || !isQuiet(idle.Conn.PgConn().Conn())
}

// libpqOptions translates the options of Java's driver. PostgreSQL would take any that are left for run-time parameters.
func libpqOptions(u *databaseURL) (url.Values, error) {
	o := u.options
	for jdbc, libpq := range libpqNames {
		o.setDefault(libpq, o.take(jdbc))
	}
	// The server writes, so of several hosts only the primary will do.
	primaryOnly := map[string]bool{"primary": true, "master": true, "any": false, "preferprimary": false, "prefersecondary": false, "preferslave": false}
	if takeChoice(o, "targetServerType", primaryOnly, false) || len(u.hosts) > 1 {
		o.setDefault("target_session_attrs", "read-write")
	}
	options := url.Values{}
	for name := range o.left {
		if !u.isJDBC || libpqOption.MatchString(name) {
			options.Set(name, o.take(name))
		}
	}
	return options, o.finish()
}

// translatePostgresTLS reports a URL for which Java checks the certificate's name and not its issuer. libpq has no such mode.
func translatePostgresTLS(o *urlOptions) (nameOnly bool) {
	o.take("sslResponseTimeout", "gssResponseTimeout")
	takeChoice(o, "gssEncMode", map[string]bool{"disable": true, "allow": true, "prefer": true}, true)
	mode, wanted := strings.ToLower(o.take("sslmode")), o.takeFlag("ssl", false)
	switch o.take("sslfactory") {
	case "", "org.postgresql.ssl.LibPQFactory", "org.postgresql.ssl.jdbc4.LibPQFactory":
	case "org.postgresql.ssl.NonValidatingFactory":
		if nameOnly = wanted && mode == ""; nameOnly {
			mode = "require"
		}
	case "org.postgresql.ssl.DefaultJavaSSLFactory":
		if mode != "disable" {
			mode = "verify-full"
			o.setDefault("sslrootcert", "system")
		}
	default:
		o.refuse("sslfactory", "names a Java class that this server cannot stand in for; "+usePEM)
	}
	if wanted {
		mode = cmp.Or(mode, "verify-full")
	}
	o.setDefault("sslmode", mode)
	return nameOnly
}

func checkingName(config *tls.Config, host string) *tls.Config {
	if config == nil { // A Unix socket.
		return nil
	}
	config.VerifyConnection = func(state tls.ConnectionState) error {
		certificate := state.PeerCertificates[0]
		if len(certificate.DNSNames) == 0 && strings.EqualFold(certificate.Subject.CommonName, host) {
			return nil
		}
		return certificate.VerifyHostname(host)
	}
	return config
}
