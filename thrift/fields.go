package idl

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Field is a field of a struct, or an argument of a method.
type Field struct {
	Name string
	// Type is that of the elements, if the field is a list.
	Type   string
	IsList bool
}

// Fields returns the fields of a struct or union, or the arguments of a method, by their ids.
func Fields(owner string) map[int16]Field { return fields()[owner] }

var fields = sync.OnceValue(func() map[string]map[int16]Field {
	owners := regexp.MustCompile(`(?m)^(?:struct|union) (\w+) \{([^}]*)\}|^  \w[^(\n]* (\w+)\(([^)]*)\)`)
	field := regexp.MustCompile(`(\d+): (?:required |optional )?(\w+<.*?>|[\w.]+) (\w+)`)
	all := map[string]map[int16]Field{}
	for _, owner := range owners.FindAllStringSubmatch(regexp.MustCompile(`//.*`).ReplaceAllString(source, ""), -1) {
		byID := map[int16]Field{}
		for _, found := range field.FindAllStringSubmatch(owner[2]+owner[4], -1) {
			id, _ := strconv.ParseInt(found[1], 10, 16)
			kind, isList := strings.CutPrefix(found[2], "list<")
			if isList {
				kind = strings.TrimSuffix(kind, ">")
			}
			byID[int16(id)] = Field{found[3], kind, isList}
		}
		all[owner[1]+owner[3]] = byID
	}
	return all
})
