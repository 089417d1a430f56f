package store

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

func mysqlSource(u *databaseURL) (source, error) {
	if u.database == "" {
		return source{}, errors.New("the database's URL has no name after the host")
	}
	connector, sockets := &mysqlConnector{}, &sockets{lostAfter: stalledAfter}
	shared, security := mysqlConfig(u), takeMySQLTLS(u)
	hosts := u.hosts
	if u.failover == "replication" { // The others are replicas, even if they would take a write.
		hosts = hosts[:1]
	}
	shared.DialFunc = sockets.dial
	for _, host := range hosts {
		address, config := url.URL{Host: host}, shared.Clone()
		name := cmp.Or(address.Hostname(), "localhost")
		config.Addr = net.JoinHostPort(name, cmp.Or(address.Port(), "3306"))
		config.TLS, config.AllowFallbackToPlaintext = security.config(name), security.level == tlsPreferred
		connector.hosts = append(connector.hosts, config)
	}
	parsed := source{name: u.String(), dialect: mysqlDialect, connector: connector, sockets: sockets}
	parsed.maxIdleTime = stalledAfter / 3 // MySQL's timeout ends idle connections too.
	if u.options.takeFlag("createDatabaseIfNotExist", false) {
		connector.mayCreate.Store(true)
		parsed.existing = &mysqlConnector{hosts: connector.hosts}
	}
	return parsed, u.options.finish()
}

// mysqlConfig returns what all hosts have in common.
func mysqlConfig(u *databaseURL) *mysql.Config {
	config := mysql.NewConfig()
	config.Net, config.DBName, config.Logger = "tcp", u.database, &mysql.NopLogger{}
	config.User, config.Passwd = u.options.take("user"), u.options.take("password")
	config.Timeout = cmp.Or(u.options.takeDuration("connectTimeout", time.Millisecond), connectTimeout)
	config.ReadTimeout = u.options.takeDuration("socketTimeout", time.Millisecond)
	config.WriteTimeout = config.ReadTimeout
	config.InterpolateParams = true // One round trip for a statement instead of three.
	config.MultiStatements = true   // And one for several.
	config.ClientFoundRows = true   // Count the rows that an update matches, as the others do.
	config.MaxAllowedPacket = 0     // Ask the server.
	config.Params = map[string]string{"wait_timeout": fmt.Sprint(stalledAfter.Seconds()), "autocommit": "1"}
	config.Params["sort_buffer_size"] = fmt.Sprint(8 << 20) // Each partition name takes a kilobyte, so the default spills after 250.
	return config
}

// mysqlConnector connects to one of its hosts that takes writes.
type mysqlConnector struct {
	hosts    []*mysql.Config
	rotation rotation
	// mayCreate ends with the first connection: a database that vanishes later must not come back empty.
	mayCreate atomic.Bool
}

func (*mysqlConnector) Driver() driver.Driver { return mysql.MySQLDriver{} }

func (c *mysqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	return c.rotation.connect(len(c.hosts), func(i int) (driver.Conn, error) {
		host := c.hosts[i]
		conn, err := c.connectTo(ctx, host)
		if isUnknownDatabase(err) && c.mayCreate.Load() {
			if err = c.createDatabase(ctx, host); err == nil {
				conn, err = c.connectTo(ctx, host)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", host.Addr, err)
		}
		c.mayCreate.Store(false)
		return conn, nil
	})
}

func (c *mysqlConnector) connectTo(ctx context.Context, host *mysql.Config) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, host.Timeout) // The driver's own timeout leaves out the handshake.
	defer cancel()
	connector, err := mysql.NewConnector(host)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil || len(c.hosts) == 1 {
		return conn, err
	}
	if err := checkWritable(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func checkWritable(ctx context.Context, conn driver.Conn) error {
	rows, err := conn.(driver.QueryerContext).QueryContext(ctx, "SELECT 1 FROM DUAL WHERE NOT (@@read_only OR @@innodb_read_only)", nil)
	if err != nil {
		return err
	}
	if rows.Next(make([]driver.Value, 1)) != nil {
		err = errors.New("it takes no writes")
	}
	return errors.Join(err, rows.Close())
}

func (c *mysqlConnector) createDatabase(ctx context.Context, host *mysql.Config) error {
	server := host.Clone()
	server.DBName = ""
	conn, err := c.connectTo(ctx, server)
	if err != nil {
		return err
	}
	_, err = conn.(driver.ExecerContext).ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS `"+strings.ReplaceAll(host.DBName, "`", "``")+"`", nil)
	return errors.Join(err, conn.Close())
}
