package config

import (
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strings"
)

// These end a cycle, and variables that multiply.
const (
	maxSubstitutions = 50
	maxExpandedBytes = 16 << 10
)

var (
	// variableReference finds the innermost of nested ones.
	variableReference   = regexp.MustCompile(`\$\{([^}$ ]+)}`)
	environmentVariable = regexp.MustCompile(`^env[.:](.*?)(?:(:?-)(.*))?$`)
)

// expand replaces the variables in a value. Hadoop leaves an unknown one as text, which would make
// a directory or database of that name. Here that is an error, unless it may be part of a password
// or is a variable of an AWS policy.
func (l *loader) expand(s *Setting, value string) (string, error) {
	for substitutions := 0; ; substitutions++ {
		at := variableReference.FindStringSubmatchIndex(value)
		if at == nil {
			return value, nil
		}
		if substitutions == maxSubstitutions {
			return "", fmt.Errorf("its variables form a cycle, or are more than %d", maxSubstitutions)
		}
		reference, name := value[at[0]:at[1]], value[at[2]:at[3]]
		replacement, found := l.variable(name)
		if !found {
			inPassword := !strings.Contains(s.shown(value), reference) && !environmentVariable.MatchString(name)
			if inPassword || strings.HasPrefix(name, "aws:") {
				return value, nil
			}
			return "", fmt.Errorf("%.100s is not set", reference)
		}
		if value = value[:at[0]] + replacement + value[at[1]:]; len(value) > maxExpandedBytes {
			return "", fmt.Errorf("its variables make it longer than %d KiB", maxExpandedBytes>>10)
		}
	}
}

func (l *loader) variable(name string) (value string, found bool) {
	if parts := environmentVariable.FindStringSubmatch(name); parts != nil {
		value, found = l.Env[parts[1]]
		if operator := parts[2]; operator == ":-" && value == "" || operator == "-" && !found {
			return parts[3], true
		}
		return value, found
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "system:"), "hiveconf:")
	if p, found := l.strongest(name); found {
		return p.text(), true
	}
	if s := Find(name); s != nil {
		if p, found := l.strongest(s.spellings()...); found {
			return p.text(), true
		}
		return s.Default, s.Default != ""
	}
	return builtInVariable(name)
}

// builtInVariable stands in for Java's system properties and Hadoop's defaults.
func builtInVariable(name string) (value string, found bool) {
	var err error
	switch name {
	case "user.name":
		account, err := user.Current()
		if err != nil {
			return "", false
		}
		value = account.Username
	case "user.home":
		value, err = os.UserHomeDir()
	case "user.dir":
		value, err = os.Getwd()
	case "java.io.tmpdir":
		value = "/tmp"
	case "hadoop.tmp.dir":
		value = "/tmp/hadoop-${user.name}"
	}
	return value, err == nil && value != ""
}
