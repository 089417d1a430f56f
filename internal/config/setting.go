// Package config declares the server's settings, each once, under Hive's names.
package config

import "slices"

// Setting is one property.
type Setting struct {
	// Name stands for a family of properties if it has parts such as <service>.
	Name    string
	OldName string // if it is not Name with "hive." in front
	Default string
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
	i := slices.IndexFunc(all, func(s *Setting) bool {
		return name == s.Name || name == "hive."+s.Name || name == s.OldName && name != ""
	})
	if i < 0 {
		return nil
	}
	return all[i]
}
