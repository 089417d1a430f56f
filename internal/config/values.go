package config

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Values holds the settings that were given. The zero value holds none. It is never changed, so it can be shared.
type Values struct {
	given map[string]string
	// The rest is what Load found.
	sources     map[string]string
	files       []string
	warnings    []string
	unsupported error
}

// Of returns the values of properties under their main names, unchecked.
func Of(properties map[string]string) Values { return Values{given: maps.Clone(properties)} }

// With returns a copy with one more value.
func (v Values) With(s *Setting, value string) (Values, error) {
	if err := s.accept(s.Name, value); err != nil {
		return v, err
	}
	given := map[string]string{}
	maps.Copy(given, v.given)
	given[s.Name] = value
	v.given = given
	return v, nil
}

// Files returns the absolute paths of the files that the values were read from.
func (v Values) Files() []string { return v.files }

// Warnings returns what an operator should know of settings that have no effect.
func (v Values) Warnings() []string { return v.warnings }

// Unsupported returns an error if the settings ask for a protection that a server would not give.
func (v Values) Unsupported() error { return v.unsupported }

// Entry is a value in force, without its secrets, and where Load found it.
type Entry struct{ Name, Value, Source string }

// Entries returns every setting, given or not, and the given members of families and values for buckets, by name.
func (v Values) Entries() (entries []Entry) {
	for _, s := range all {
		if _, given := v.Lookup(s); !given && !strings.Contains(s.Name, "<") {
			entries = append(entries, Entry{s.Name, s.Default, "default"})
		}
	}
	for name, value := range v.given {
		if s, _ := identify(name); s != nil {
			entries = append(entries, Entry{name, s.shown(value), v.sources[name]})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
	return entries
}

// Shown returns the value in force without its secrets.
func (v Values) Shown(s *Setting) string { return s.shown(v.Get(s)) }

// Lookup returns the value in force, and whether it was given.
func (v Values) Lookup(s *Setting) (value string, given bool) {
	if value, found := v.given[s.Name]; found {
		return value, true
	}
	return s.Default, false
}

// Get returns the value in force.
func (v Values) Get(s *Setting) string {
	value, _ := v.Lookup(s)
	return value
}

// Family returns the given members of a family, by the part of their names from its first "<" on.
func (v Values) Family(s *Setting) map[string]string {
	prefix, _, _ := strings.Cut(s.Name, "<")
	return v.withPrefix(prefix)
}

// ForBucket returns the values with those of one S3 bucket in place of the general ones.
func (v Values) ForBucket(bucket string) Values {
	given := maps.Clone(v.given)
	for rest, value := range v.withPrefix(bucketPrefix + bucket + ".") {
		given[s3Prefix+rest] = value
	}
	v.given = given
	return v
}

func (v Values) withPrefix(prefix string) map[string]string {
	members := map[string]string{}
	for name, value := range v.given {
		if rest, found := strings.CutPrefix(name, prefix); found {
			members[rest] = value
		}
	}
	return members
}

// Number returns the value of a setting that is a whole number.
func (v Values) Number(s *Setting) int {
	number, _ := strconv.Atoi(v.Get(s))
	return number
}

// On returns the value of a setting that is true or false.
func (v Values) On(s *Setting) bool { return strings.EqualFold(v.Get(s), "true") }

// Duration returns the value of a setting that is a length of time.
func (v Values) Duration(s *Setting) time.Duration {
	length, _ := parseDuration(s.withUnit(v.Get(s))) // It was checked when it was given.
	return length
}

// Size returns the value of a setting that is a number of bytes.
func (v Values) Size(s *Setting) int {
	size, _ := parseSize(v.Get(s))
	return size
}

// Fraction returns the value of a setting that is a number from 0 to 1.
func (v Values) Fraction(s *Setting) float64 {
	number, _ := strconv.ParseFloat(v.Get(s), 64)
	return number
}
