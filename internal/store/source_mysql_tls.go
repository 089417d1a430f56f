package store

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
)

// tlsLevel is how well a connection is protected. Each includes the one before.
type tlsLevel int

const (
	tlsUnset tlsLevel = iota
	tlsDisabled
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyIdentity
)

// mysqlTLSModes holds MySQL's names and MariaDB's.
var mysqlTLSModes = map[string]tlsLevel{
	"disabled": tlsDisabled, "disable": tlsDisabled, "preferred": tlsPreferred, "required": tlsRequired, "trust": tlsRequired,
	"verify_ca": tlsVerifyCA, "verify-ca": tlsVerifyCA, "verify_identity": tlsVerifyIdentity, "verify-full": tlsVerifyIdentity,
}

type mysqlTLS struct {
	level      tlsLevel
	roots      *x509.CertPool // nil for the system's
	minVersion uint16
}

// takeMySQLTLS lets the stronger of sslMode and the older options count, as Java's drivers differ on which wins.
func takeMySQLTLS(u *databaseURL) mysqlTLS {
	o := u.options
	security := mysqlTLS{level: max(takeChoice(o, "sslMode", mysqlTLSModes, tlsUnset), takeOlderTLSOptions(u)), minVersion: tls.VersionTLS12}
	if security.level == tlsUnset {
		security.level = tlsPreferred
	}
	if versions := o.take("tlsVersions", "enabledTLSProtocols", "enabledSslProtocolSuites"); strings.Contains(versions, "1.3") && !strings.Contains(versions, "1.2") {
		security.minVersion = tls.VersionTLS13
	}
	if file := o.take("serverSslCert"); file != "" && security.level >= tlsVerifyCA {
		security.roots = x509.NewCertPool()
		if pem, err := os.ReadFile(file); err != nil || !security.roots.AppendCertsFromPEM(pem) {
			o.refuse("serverSslCert", "must be the path of a readable file with certificates in PEM format")
		}
	}
	return security
}

// takeOlderTLSOptions reads useSSL=true as the driver would: MariaDB's verifies all, Connector/J 5 the issuer, and Connector/J 8 nothing.
func takeOlderTLSOptions(u *databaseURL) tlsLevel {
	o := u.options
	forMariaDB := u.isForMariaDB() || o.has("serverSslCert") || o.has("trustServerCertificate") || o.has("disableSslHostnameVerification") || o.has("useSsl")
	given := o.has("useSSL")
	wanted := o.takeFlag("useSSL", false)
	wanted = o.takeFlag("useSsl", false) || wanted
	required, verified := o.takeFlag("requireSSL", false), o.takeFlag("verifyServerCertificate", wanted && u.driver == "com.mysql.jdbc.driver")
	anyIssuer, anyName := o.takeFlag("trustServerCertificate", false), o.takeFlag("disableSslHostnameVerification", false)
	switch {
	case given && !wanted:
		return tlsDisabled
	case wanted && forMariaDB && !anyIssuer && !anyName:
		return tlsVerifyIdentity
	case wanted && forMariaDB && !anyIssuer, verified:
		return tlsVerifyCA
	case wanted, required:
		return tlsRequired
	default:
		return tlsUnset
	}
}

// config returns nil for a connection without TLS.
func (m mysqlTLS) config(host string) *tls.Config {
	if m.level == tlsDisabled {
		return nil
	}
	config := &tls.Config{ServerName: host, RootCAs: m.roots, MinVersion: m.minVersion, InsecureSkipVerify: m.level < tlsVerifyCA}
	// Anyone can get a certificate from the system's authorities, so with those the name is checked in any case.
	if m.level == tlsVerifyCA && m.roots != nil {
		config.InsecureSkipVerify, config.VerifyConnection = true, m.verifyIssuer
	}
	return config
}

func (m mysqlTLS) verifyIssuer(state tls.ConnectionState) error {
	options := x509.VerifyOptions{Roots: m.roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := state.PeerCertificates[0].Verify(options)
	return err
}
