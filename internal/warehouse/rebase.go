package warehouse

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Rebase replaces the beginning of locations.
type Rebase struct {
	from Key
	to   string
	// anyPort is set if the old location names no port. As in Hive, it then stands for all.
	anyPort bool
}

var endsInPort = regexp.MustCompile(`:\d+$`)

// NewRebase takes two URIs that have a scheme and, unless they are local, a host.
func NewRebase(from, to string) (Rebase, error) {
	qualifiedFrom, fromErr := qualifyURI(from)
	qualifiedTo, toErr := qualifyURI(to)
	_, authority, _ := split(from)
	return Rebase{from: LiteralKeyOf(qualifiedFrom), to: qualifiedTo, anyPort: !endsInPort.MatchString(authority)}, cmp.Or(toErr, fromErr)
}

func qualifyURI(uri string) (string, error) {
	switch scheme, authority, _ := split(uri); {
	case scheme == "":
		return "", fmt.Errorf("a valid scheme is required in both locations, and %.300q has none", Redact(uri))
	case authority == "" && !isLocalScheme(scheme):
		return "", fmt.Errorf("a valid host is required in both locations, and %.300q has none", Redact(uri))
	default:
		return Qualify(uri)
	}
}

// Apply returns the new place of a qualified location. It reports false unless that is at or inside the old directory, however spelled.
func (r Rebase) Apply(location string) (string, bool) {
	scheme, authority, dir := split(location)
	port := ""
	if r.anyPort {
		port = endsInPort.FindString(authority)
	}
	key := LiteralKeyOf(scheme + "://" + strings.TrimSuffix(authority, port) + dir)
	if !r.from.Holds(key) {
		return "", false
	}
	to := r.to
	if toScheme, toAuthority, toDir := split(to); port != "" && toScheme == scheme && !endsInPort.MatchString(toAuthority) {
		to = toScheme + "://" + toAuthority + port + toDir
	}
	moved := Join(to, r.from.PathTo(key))
	if _, _, movedDir := split(moved); movedDir == "/" {
		return moved, true
	}
	if moved = strings.TrimSuffix(moved, "/"); strings.HasSuffix(location, "/") && !IsLocal(moved) {
		moved += "/"
	}
	return moved, true
}
