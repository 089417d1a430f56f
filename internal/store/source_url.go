package store

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"metastore/internal/config"
)

// databaseURL is the address of a database server. Package url cannot read JDBC's forms, or a list of hosts.
type databaseURL struct {
	isJDBC   bool
	scheme   string
	failover string // as in jdbc:mysql:sequential://
	hosts    []string
	database string
	options  *urlOptions // with user and password
	driver   string      // Java's, in lower case, if the settings name one
}

const supportedURLs = "a file path, or a URL that starts with postgres://, mysql://, mariadb://, jdbc:postgresql://, jdbc:mysql:// or jdbc:mariadb://"

var (
	urlParts = regexp.MustCompile(`(?s)^(?i:(jdbc:)?(postgres|postgresql|mysql|mariadb)(?::(aurora|failover|loadbalance|replication|sequential))?)` +
		`://(?:([^/?]*)@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?$`)
	hostAndPort     = regexp.MustCompile(`^(\[[\w:.%]+\]|[\w.%-]*)(:\d*)?$`)
	postgresByName  = regexp.MustCompile(`^jdbc:postgresql:([\w%.-]+(?:\?|$))`)
	jdbcSubprotocol = regexp.MustCompile(`(?i)^jdbc:([a-z][a-z0-9-]*):`)

	errMalformedURL = errors.New("the database's URL is not of the form SCHEME://HOST:PORT/NAME?OPTION=VALUE&...; special characters in a password need %-escapes")
)

func parseURL(location string, settings config.Values) (*databaseURL, error) {
	parts := urlParts.FindStringSubmatch(postgresByName.ReplaceAllString(location, "jdbc:postgresql://localhost/$1"))
	if parts == nil {
		return nil, unsupportedURL(location)
	}
	u := &databaseURL{
		isJDBC: parts[1] != "", scheme: strings.ToLower(parts[2]), failover: strings.ToLower(parts[3]),
		driver: strings.ToLower(settings.Get(config.DatabaseDriver)),
	}
	account, hosts, database, query := parts[4], parts[5], strings.TrimSpace(parts[6]), parts[7]
	// These are the marks of a password that has been taken for a host or a name, which errors quote.
	if strings.ContainsAny(database, "@;&=#") || account == "" && database == "" && strings.Contains(query, "@") {
		return nil, errMalformedURL
	}
	var err error
	if u.options, err = parseOptions(query, u.isJDBC && u.isForMariaDB()); err != nil {
		return nil, err
	}
	if u.database, err = url.PathUnescape(database); err != nil {
		return nil, errMalformedURL
	}
	return u, cmp.Or(u.setHosts(hosts), u.setAccount(account, settings))
}

func (u *databaseURL) setHosts(list string) error {
	for host := range strings.SplitSeq(list, ",") {
		if host = strings.TrimSpace(host); !hostAndPort.MatchString(host) {
			return errMalformedURL
		}
		if host == "" && u.isJDBC {
			host = "localhost"
		}
		u.hosts = append(u.hosts, host)
	}
	return nil
}

// setAccount takes the user and the password each from the options, or else from before the host, or else from the settings.
func (u *databaseURL) setAccount(account string, settings config.Values) error {
	escapedUser, escapedPassword, _ := strings.Cut(account, ":")
	user, err := url.PathUnescape(escapedUser)
	password, passwordErr := url.PathUnescape(escapedPassword)
	if err != nil || passwordErr != nil {
		return errMalformedURL
	}
	u.options.setDefault("user", cmp.Or(user, settings.Get(config.DatabaseUser)))
	u.options.setDefault("password", cmp.Or(password, settings.Get(config.DatabasePassword)))
	return nil
}

func (u *databaseURL) isPostgres() bool { return strings.HasPrefix(u.scheme, "postgres") }

// isForMariaDB reports a URL that was written for MariaDB's driver, which Amazon EMR uses with jdbc:mysql.
func (u *databaseURL) isForMariaDB() bool {
	return u.scheme == "mariadb" || u.scheme == "mysql" && strings.Contains(u.driver, "mariadb")
}

// String leaves out the account and the options.
func (u *databaseURL) String() string {
	return u.scheme + "://" + strings.Join(u.hosts, ",") + "/" + u.database
}

var otherDatabases = map[string]string{"derby": "Derby", "oracle": "Oracle", "sqlserver": "SQL Server", "jtds": "SQL Server"}

func unsupportedURL(location string) error {
	parts := jdbcSubprotocol.FindStringSubmatch(location)
	if parts == nil || urlParts.MatchString(parts[0]+"//") {
		return errors.New("the database must be " + supportedURLs)
	}
	return fmt.Errorf("the database's URL is for %s, which this server cannot use; set %s or --database to %s",
		cmp.Or(otherDatabases[strings.ToLower(parts[1])], parts[0]), config.Database.Name, supportedURLs)
}
