package warehouse

import (
	"cmp"
	"net"
	"strings"

	"metastore/internal/config"
)

const nameNodePort = "8020"

// plainAuthority spells an HDFS authority as a Key does.
func plainAuthority(authority string) string {
	authority = authority[strings.LastIndexByte(authority, '@')+1:]
	return strings.ToLower(strings.TrimSuffix(authority, ":"+nameNodePort))
}

func withNameNodePort(authority string) string {
	if _, _, err := net.SplitHostPort(authority); err != nil {
		return authority + ":" + nameNodePort
	}
	return authority
}

// readNameServices maps each name service, and the address of each of its NameNodes, to the one name of their cluster,
// and that name to the addresses. The keys are spelled as in a Key: in lower case, and without the default port.
func readNameServices(settings config.Values) (names map[string]string, nameNodes map[string][]string) {
	names, nameNodes = map[string]string{}, map[string][]string{}
	for _, service := range commaList(settings.Get(config.NameServices)) {
		name, addresses := plainAuthority(service), nameNodesOf(settings, service)
		for _, address := range addresses { // A cluster may go by two names, as after it was renamed.
			name = cmp.Or(names[address], name)
		}
		names[plainAuthority(service)] = name
		for _, address := range addresses {
			if names[address] == "" || address == name {
				names[address], nameNodes[name] = name, append(nameNodes[name], withNameNodePort(address))
			}
		}
	}
	return names, nameNodes
}

func nameNodesOf(settings config.Values, service string) (found []string) {
	addresses := settings.Family(config.NameNodeAddresses)
	for _, id := range commaList(settings.Family(config.NameNodes)[service]) {
		if address := addresses[service+"."+id]; address != "" {
			found = append(found, plainAuthority(address))
		}
	}
	if len(found) == 0 && addresses[service] != "" {
		return []string{plainAuthority(addresses[service])}
	}
	return found
}

func commaList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
