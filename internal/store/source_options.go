package store

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// urlOptions holds the options of a URL that have not been acted on. Its errors quote no value.
type urlOptions struct {
	left map[string]string
	err  error // about the first bad value
}

const usePEM = "name a PEM file in the URL, with sslmode=verify-full&sslrootcert=FILE for PostgreSQL, " +
	"or sslMode=VERIFY_IDENTITY&serverSslCert=FILE for MySQL and MariaDB"

var (
	// optionSeparator allows for XML's escape, which is often copied to where nothing undoes it.
	optionSeparator = regexp.MustCompile(`&(amp;)*`)
	// runsOn finds a value that has swallowed the next option, which may be a password or ask for TLS.
	runsOn   = regexp.MustCompile(`[;?]\s*\w+=`)
	freeText = regexp.MustCompile(`(?i)password|sessionVariables`)
	// protective finds the options that ask for encryption, a way to log in, or another way to the server.
	// Java's drivers have hundreds of others, which tune only themselves.
	protective = regexp.MustCompile(`(?i)ssl|tls|cert|trust|keystore|rsapublic|auth|credential|password\d|secret|iam|kerberos|gss|jaas|principal|` +
		`plugin|socket|socks|^pipe$|cloudsql|dnssrv|propertiestransform|^readonly$`)
)

// parseOptions undoes %-escapes, unless the values are literal.
func parseOptions(query string, literal bool) (*urlOptions, error) {
	options := &urlOptions{left: map[string]string{}}
	for _, option := range optionSeparator.Split(query, -1) {
		name, value, _ := strings.Cut(strings.TrimSpace(option), "=")
		var err error
		if !literal {
			value, err = url.QueryUnescape(value)
		}
		if err != nil || strings.ContainsAny(name, "@;") || runsOn.MatchString(value) && !freeText.MatchString(name) {
			return nil, errMalformedURL
		}
		if name != "" {
			options.left[name] = value
		}
	}
	return options, nil
}

func (o *urlOptions) has(name string) bool {
	_, found := o.left[name]
	return found
}

func (o *urlOptions) setDefault(name, value string) {
	if o.left[name] == "" && value != "" {
		o.left[name] = value
	}
}

// take returns the value of an option, which may have several names, or "".
func (o *urlOptions) take(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, o.left[name])
		delete(o.left, name)
	}
	return value
}

func (o *urlOptions) refuse(name, reason string) {
	o.err = cmp.Or(o.err, fmt.Errorf("the option %.100s of the database's URL %s", name, reason))
}

// takeChoice returns what the value of an option stands for. The keys of choices are in lower case.
func takeChoice[T any](o *urlOptions, name string, choices map[string]T, otherwise T) T {
	if !o.has(name) {
		return otherwise
	}
	choice, found := choices[strings.ToLower(o.take(name))]
	if !found {
		o.refuse(name, "must be one of: "+strings.TrimPrefix(strings.Join(slices.Sorted(maps.Keys(choices)), ", "), ", "))
	}
	return choice
}

// takeFlag takes a name without a value for true.
func (o *urlOptions) takeFlag(name string, otherwise bool) bool {
	return takeChoice(o, name, map[string]bool{"": true, "true": true, "yes": true, "1": true, "false": false, "no": false, "0": false}, otherwise)
}

func (o *urlOptions) takeDuration(name string, unit time.Duration) time.Duration {
	count, err := strconv.ParseUint(cmp.Or(o.take(name), "0"), 10, 31)
	if err != nil {
		o.refuse(name, "must be a whole number")
	}
	return time.Duration(count) * unit
}

// finish passes over the options that are left, unless one asks for protection.
func (o *urlOptions) finish() error {
	for _, name := range slices.Sorted(maps.Keys(o.left)) {
		if value := o.left[name]; protective.MatchString(name) && value != "" && !strings.EqualFold(value, "false") {
			o.refuse(name, "asks for protection or a way to connect that this server does not have. To verify the database's certificate, "+usePEM)
		}
	}
	return o.err
}
