// Package config declares the server's settings, each once, under Hive's names, and reads them from
// where Hive does: XML files, Java options, the environment and the command line.
//
// Properties that are not declared are ignored, except those that ask for something that the server
// lacks (unbuilt.go). No error, warning or listing holds a secret.
package config

import (
	"fmt"
	"slices"
	"strings"
)

// Setting is one property.
type Setting struct {
	// Name stands for a family of properties if it has parts such as <service>.
	Name    string
	OldName string // if it is not Name with "hive." in front
	Default string
	// Unit is that of a duration that is given as a bare number, such as "ms", if it is not seconds.
	Unit string
	// Usage is its line in the help and in the reference page.
	Usage string
	// Secret hides its value wherever settings are shown.
	Secret bool
	// PerConnection lets a client set it for itself.
	PerConnection bool
	// PerBucket lets fs.s3a.bucket.NAME.REST take the place of fs.s3a.REST.
	PerBucket bool

	topic string
	check func(value string) error
}

const (
	s3Prefix     = "fs.s3a."
	bucketPrefix = s3Prefix + "bucket."
)

var all []*Setting

// topic is a heading of the reference page.
type topic string

func (t topic) declare(s Setting) *Setting {
	s.topic = string(t)
	all = append(all, &s)
	return &s
}

// Find returns the setting that has this name in either spelling, or nil.
func Find(name string) *Setting {
	i := slices.IndexFunc(all, func(s *Setting) bool { return slices.Contains(s.spellings(), name) })
	if i < 0 {
		return nil
	}
	return all[i]
}

// spellings returns its names, the one that wins first.
func (s *Setting) spellings() []string {
	names := []string{s.Name}
	if s.OldName != "" {
		names = append(names, s.OldName)
	}
	if strings.HasPrefix(s.Name, "metastore.") {
		names = append(names, "hive."+s.Name)
	}
	return names
}

// identify returns the setting that a property belongs to, or nil, and the spellings of that property.
// They differ from the setting's for a member of a family, and for one bucket's value.
func identify(name string) (*Setting, []string) {
	if s := Find(name); s != nil {
		return s, s.spellings()
	}
	for _, s := range all {
		if prefix, _, isFamily := strings.Cut(s.Name, "<"); isFamily && strings.HasPrefix(name, prefix) {
			return s, []string{name}
		}
	}
	return identifyForBucket(name)
}

// identifyForBucket goes by the longest known ending, as the name of a bucket can have dots too.
func identifyForBucket(name string) (*Setting, []string) {
	rest, more := strings.CutPrefix(name, bucketPrefix)
	for more {
		_, rest, more = strings.Cut(rest, ".")
		if s := Find(s3Prefix + rest); s != nil && s.PerBucket {
			names := s.spellings()
			for i := range names {
				names[i] = strings.TrimSuffix(name, rest) + strings.TrimPrefix(names[i], s3Prefix)
			}
			return s, names
		}
	}
	return nil, nil
}

// accept checks a value that was given under a name.
func (s *Setting) accept(name, value string) error {
	if s.check == nil {
		return nil
	}
	if err := s.check(s.withUnit(value)); err != nil {
		return fmt.Errorf("%.100q is not a value for %s: %w", s.shown(value), name, err)
	}
	return nil
}

func (s *Setting) withUnit(value string) string {
	if value != "" && strings.Trim(value, "0123456789") == "" {
		return value + s.Unit
	}
	return value
}
