package warehouse

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"metastore/internal/config"
)

type s3Headers map[string]string

const (
	encryptionHeader = "X-Amz-Server-Side-Encryption"
	kmsKeyHeader     = encryptionHeader + "-Aws-Kms-Key-Id"
)

// s3Options is what the settings say about the requests to a bucket.
type s3Options struct {
	endpoint *string
	region   string
	proxy    *url.URL
	// A request has these if it makes an object, if it touches the contents of one, and if it names a source.
	creating, reading, copying s3Headers
	clientEncrypts             bool
}

// regionInHost fits s3.eu-west-1.amazonaws.com, s3-eu-west-1.amazonaws.com, and their private and Chinese forms.
var regionInHost = regexp.MustCompile(`[.-]([a-z]{2}(?:-gov|-iso[a-z]?)?-[a-z]+-\d+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?(?:$|[:/])`)

func regionOf(endpoint string) string {
	if match := regionInHost.FindStringSubmatch(endpoint); match != nil {
		return match[1]
	}
	return ""
}

func readS3Options(settings config.Values) (s3Options, error) {
	o := s3Options{
		region:   cmp.Or(settings.Get(config.S3Region), regionOf(settings.Get(config.S3Endpoint))),
		creating: s3Headers{}, reading: s3Headers{}, copying: s3Headers{},
	}
	var endpointErr, proxyErr error
	o.endpoint, endpointErr = endpointURL(settings, config.S3Endpoint, settings.On(config.S3TLS))
	o.proxy, proxyErr = proxyURL(settings)
	return o, errors.Join(endpointErr, proxyErr, o.addACL(settings.Get(config.S3ACL)), o.addEncryption(settings))
}

// endpointURL returns nil where the SDK is to choose by the region.
func endpointURL(settings config.Values, setting *config.Setting, tls bool) (*string, error) {
	endpoint := settings.Get(setting)
	if endpoint == "" {
		return nil, nil
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = httpScheme(tls) + "://" + endpoint
	}
	parsed, err := url.Parse(endpoint)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, fmt.Errorf("%s is neither a host nor an HTTP URL without a user", setting.Name)
	case parsed.Host == "s3.amazonaws.com": // Hadoop's old default, which stands for every region
		return nil, nil
	default:
		return &endpoint, nil
	}
}

func httpScheme(tls bool) string {
	if tls {
		return "https"
	}
	return "http"
}

func proxyURL(settings config.Values) (*url.URL, error) {
	host := settings.Get(config.S3ProxyHost)
	if host == "" {
		return nil, nil
	}
	if port := settings.Get(config.S3ProxyPort); port != "" && port != "-1" {
		host = net.JoinHostPort(host, port)
	}
	proxy, err := url.Parse(httpScheme(settings.On(config.S3ProxyTLS)) + "://" + host)
	if err != nil || proxy.Host != host {
		return nil, fmt.Errorf("%s and %s are not a host and a port", config.S3ProxyHost.Name, config.S3ProxyPort.Name)
	}
	if user := settings.Get(config.S3ProxyUser); user != "" {
		proxy.User = url.UserPassword(user, settings.Get(config.S3ProxyPassword))
	}
	return proxy, nil
}

// addACL takes Hadoop's spelling, PublicRead, and Amazon's, public-read.
func (o *s3Options) addACL(name string) error {
	if name == "" {
		return nil
	}
	letters := strings.NewReplacer("-", "", "_", "").Replace
	for _, acl := range append(types.ObjectCannedACL("").Values(), "log-delivery-write") {
		if strings.EqualFold(letters(name), letters(string(acl))) {
			o.creating["X-Amz-Acl"] = string(acl)
			return nil
		}
	}
	return fmt.Errorf("%s: %.100q is not a canned ACL", config.S3ACL.Name, name)
}

func (o *s3Options) addEncryption(settings config.Values) error {
	switch algorithm := settings.Get(config.S3Encryption); strings.ToUpper(algorithm) {
	case "":
	case "AES256", "SSE-S3":
		o.creating[encryptionHeader] = "AES256"
	case "SSE-KMS":
		return o.addKMS("aws:kms", settings)
	case "DSSE-KMS":
		return o.addKMS("aws:kms:dsse", settings)
	case "SSE-C":
		return o.addCustomerKey(settings.Get(config.S3EncryptionKey))
	case "CSE-KMS", "CSE-CUSTOM":
		// The server writes no data of its own, and a copy keeps the metadata that holds the object's key.
		o.clientEncrypts = true
	default:
		return fmt.Errorf("%s: %.20q is not a known kind of encryption", config.S3Encryption.Name, algorithm)
	}
	return nil
}

func (o *s3Options) addKMS(algorithm string, settings config.Values) error {
	o.creating[encryptionHeader] = algorithm
	if key := settings.Get(config.S3EncryptionKey); key != "" {
		o.creating[kmsKeyHeader] = key
	}
	pairs := settings.Get(config.S3EncryptionContext)
	if pairs == "" {
		return nil
	}
	context := map[string]string{}
	for pair := range strings.SplitSeq(pairs, ",") {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return fmt.Errorf("%s is not a list of name=value", config.S3EncryptionContext.Name)
		}
		context[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	text, err := json.Marshal(context)
	o.creating[encryptionHeader+"-Context"] = base64.StdEncoding.EncodeToString(text)
	return err
}

func (o *s3Options) addCustomerKey(encoded string) error {
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != 32 {
		return fmt.Errorf("SSE-C needs 32 bytes in base64 in %s", config.S3EncryptionKey.Name)
	}
	sum := md5.Sum(key)
	for name, value := range (s3Headers{"Algorithm": "AES256", "Key": encoded, "Key-Md5": base64.StdEncoding.EncodeToString(sum[:])}) {
		name = "Server-Side-Encryption-Customer-" + name
		o.creating["X-Amz-"+name], o.reading["X-Amz-"+name], o.copying["X-Amz-Copy-Source-"+name] = value, value, value
	}
	return nil
}
