package config

import (
	"regexp"
	"strings"
)

const hidden = "***"

var (
	secretOption = regexp.MustCompile(`(?i)(^|[?&;,(\s])[\w.-]*(password\d?|passwd|pwd|secret|token|signature|sig)\s*=`)
	// The "@" of such a URL is in an option, as in ?user=ann@server.
	optionsBeforeAt = regexp.MustCompile(`^[^@]*//([\w.,-]|\[[\w:]+]|:\d+[,/])+/?[\w.-]*\?\w+=`)
	// It takes what comes before the password in scheme://user:password@host and in user:password@host.
	beforePassword = regexp.MustCompile(`^(?:([^@]*?//[^/:]*:)|([\w.-]+:)[^/])`)
)

// shown returns a value as it may be printed.
func (s *Setting) shown(value string) string {
	if s.Secret && value != "" {
		return hidden
	}
	return hidePasswords(value)
}

// hidePasswords hides those in a URL or connection string. A password may lack the escapes that
// would tell where it ends, so all that follows a password option goes too.
func hidePasswords(text string) string {
	if option := secretOption.FindStringIndex(text); option != nil {
		text = text[:option[1]] + hidden
	}
	if at := strings.LastIndexByte(text, '@'); at >= 0 && !optionsBeforeAt.MatchString(text) {
		if start := beforePassword.FindStringSubmatch(text[:at]); start != nil {
			return start[1] + start[2] + hidden + text[at:]
		}
	}
	return text
}
