package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Sources is what the process was started with.
type Sources struct {
	Env map[string]string
	// Program is the path of the binary, which may have a folder conf beside its own.
	Program string
	ConfDir string
	// Hiveconf holds name=value.
	Hiveconf []string
	// BarePort is a port that was given without a flag.
	BarePort string
	Flags    []Flag
}

// Flag is a flag that was given and stands for a setting.
type Flag struct {
	Name, Value string
	Setting     *Setting
}

// rank orders the sources from weakest to strongest.
type rank int

const (
	fromDefaults rank = iota
	fromImageVariable
	fromFile
	fromJavaOption
	fromDatabaseVariable
	fromHiveconf
	fromBarePort
	fromPortVariable
	fromFlag
)

// property is a name and a value as some source has them.
type property struct {
	name, value, source string
	rank                rank
	literal             bool // It has no variables and no padding.
	valueless           bool // Hadoop passes over <value/>, though not over a value of spaces.
}

func (p property) text() string { return strings.TrimSpace(p.value) }

func (p property) String() string { return p.name + " in " + p.source }

type loader struct {
	Sources
	properties map[string]property // the strongest of each spelling
	values     Values
}

// Load reads and checks the settings. It fails rather than let a new SQLite file stand in for a catalog
// that was meant to be elsewhere. A server must also heed Values.Unsupported.
func Load(sources Sources) (Values, error) {
	l := &loader{Sources: sources, properties: map[string]property{}}
	l.values = Values{given: map[string]string{}, sources: map[string]string{}}
	if err := errors.Join(l.readFiles(), l.readCommandLine()); err != nil {
		return Values{}, err
	}
	l.readEnvironment()
	l.dropDerbyAccount()
	if err := l.resolve(); err != nil {
		return Values{}, err
	}
	if err := l.checkDatabase(); err != nil {
		return Values{}, err
	}
	l.checkUnbuilt()
	l.checkHost()
	return l.values, nil
}

func (l *loader) readCommandLine() error {
	for _, argument := range l.Hiveconf {
		name, value, found := strings.Cut(argument, "=")
		if !found {
			return errors.New("--hiveconf takes name=value")
		}
		l.add(property{name: strings.TrimSpace(name), value: value, source: "--hiveconf", rank: fromHiveconf})
	}
	if l.BarePort != "" {
		l.add(property{name: Port.Name, value: l.BarePort, source: "the command line", rank: fromBarePort})
	}
	for _, flag := range l.Flags {
		l.add(property{name: flag.Setting.Name, value: flag.Value, source: flag.Name, rank: fromFlag, literal: true})
	}
	return nil
}

// add lets the later of two properties of one name and rank win.
func (l *loader) add(properties ...property) {
	for _, p := range properties {
		if earlier, found := l.properties[p.name]; (!found || p.rank >= earlier.rank) && !l.saysNothing(p) {
			l.properties[p.name] = p
		}
	}
}

// saysNothing reports whether an empty value leaves the weaker sources in force.
func (l *loader) saysNothing(p property) bool {
	if p.literal || p.text() != "" {
		return false
	}
	switch s, _ := identify(p.name); s {
	case Host: // Hive's stock value. It must not open the port to the network.
		return true
	case Database: // Most likely a template that was not filled in, which checkDatabase refuses.
		return p.valueless && l.properties[p.name].rank == fromFile
	default:
		return p.valueless || p.rank == fromFile && s != nil && s.accept(p.name, "") != nil
	}
}

// strongest returns the property of the strongest source, and from that the first spelling.
func (l *loader) strongest(spellings ...string) (best property, found bool) {
	for _, name := range spellings {
		if p, given := l.properties[name]; given && (!found || p.rank > best.rank) {
			best, found = p, true
		}
	}
	return best, found
}

var mayBeDays = regexp.MustCompile(`^\d{1,2}$`)

// resolve fills in the values of the declared settings, and reports every bad one.
func (l *loader) resolve() error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(l.properties)) {
		s, spellings := identify(name)
		p, _ := l.strongest(spellings...)
		if s == nil || p.name != name {
			continue
		}
		value, err := l.valueOf(s, p)
		if err == nil && (value != "" || s.Default != "") {
			err = s.accept(name, value)
		}
		if err == nil && s == KeepEvents && p.rank != fromHiveconf && mayBeDays.MatchString(value) {
			err = fmt.Errorf("%s needs a unit: %s is days to Hive 4, and seconds to earlier releases", name, value)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", p.source, err))
		}
		l.values.given[spellings[0]], l.values.sources[spellings[0]] = value, p.source
	}
	return errors.Join(faults...)
}

func (l *loader) valueOf(s *Setting, p property) (string, error) {
	if p.literal {
		return p.value, nil
	}
	value, err := l.expand(s, p.text())
	if err != nil {
		return "", fmt.Errorf("%s: %w", p.name, err)
	}
	if !s.Secret {
		return strings.TrimSpace(value), nil
	}
	if variableReference.MatchString(value) {
		l.warn("%s has a ${...} that names no property, and stays as text; write an environment variable as ${env.NAME}", p)
	}
	// Hive keeps the padding of a password. Line breaks are surely layout, but spaces may be meant.
	if value != "" && p.text() != p.value && !strings.Contains(p.value, "\n") {
		l.warn("the spaces around %s are dropped; if they belong to it, write it as ${env.NAME}", p)
	}
	return value, nil
}

func (l *loader) warn(format string, arguments ...any) {
	l.values.warnings = append(l.values.warnings, fmt.Sprintf(format, arguments...))
}
