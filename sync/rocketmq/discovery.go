package rocketmq

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boathook/sync/engine"
	"boathook/sync/workload"
)

var (
	nameServersPath = specPath.Child("nameServers")
	nameServicePath = specPath.Child("nameService")
)

func (c *NameServerChoice) watch(needs *engine.Needs, kinds ...engine.Resource) {
	if c.NameServers == "" {
		watchCandidates(needs, c.NameService, kinds...)
	}
}

func watchCandidates(needs *engine.Needs, name string, kinds ...engine.Resource) {
	for _, kind := range kinds {
		if name == "" {
			needs.All(kind)
		} else {
			needs.Named(kind, name)
		}
	}
}

// resolve returns the list of name servers, or an error for Goal to return.
func (c *NameServerChoice) resolve(in *engine.Input, kinds ...engine.Resource) (string, error) {
	switch {
	case c.NameServers != "" && c.NameService != "":
		return "", engine.Refuse(field.Forbidden(nameServicePath, "cannot be set together with spec.nameServers"))
	case c.NameServers != "":
		return parseAddresses(c.NameServers, nameServersPath)
	}
	name, size, err := findOne(in, c.NameService, nameServicePath, kinds...)
	return nameServerAddresses(name, in.Parent.Namespace, size), err
}

// findOne returns the resource that a field names, or else the only one in the namespace.
func findOne(in *engine.Input, name string, namedBy *field.Path, kinds ...engine.Resource) (found string, size int32, err error) {
	if name != "" {
		if err := engine.Refuse(workload.ValidateName(name, namedBy)...); err != nil {
			return "", 0, err
		}
	}
	var candidates []*engine.Object
	var names []string
	for _, kind := range kinds {
		for _, object := range in.AllRelated(kind) {
			if !object.Terminating() && (name == "" || name == object.Name) {
				candidates, names = append(candidates, object), append(names, object.Name)
			}
		}
	}
	missing := engine.Missing(kinds[0], name, namedBy)
	switch {
	case len(candidates) > 1:
		return "", 0, engine.Refuse(field.Required(namedBy, "name one of "+strings.Join(names, ", ")))
	case len(candidates) == 0 && name == "":
		missing.Message = fmt.Sprintf("%s: namespace %s has no %s", namedBy, in.Parent.Namespace, kinds[0].Kind)
		missing.Remedy = "Create one"
		if namedBy == nameServicePath {
			missing.Message = fmt.Sprintf("%s is empty, and namespace %s has no %s", nameServersPath, in.Parent.Namespace, kinds[0].Kind)
			missing.Remedy = "Create one, or give the addresses"
		}
		return "", 0, missing
	case len(candidates) == 0:
		return "", 0, missing
	}
	var spec struct {
		Size int32 `json:"size"`
	}
	if candidates[0].DecodeSpec(&spec) != nil || spec.Size < 1 || spec.Size > maxServers || len(validation.IsDNS1035Label(names[0])) > 0 {
		missing.Message = fmt.Sprintf("%s: %s has an invalid name or size", namedBy, candidates[0])
		missing.Remedy = "Correct it"
		return "", 0, missing
	}
	return names[0], spec.Size, nil
}

// parseAddresses admits nothing but hosts and ports, since the list goes into a
// properties file and the Console's command line.
func parseAddresses(list string, at *field.Path) (string, error) {
	var addresses []string
	for address := range strings.SplitSeq(list, ";") {
		if address = strings.TrimSpace(address); address == "" || slices.Contains(addresses, address) {
			continue
		}
		host, port, err := net.SplitHostPort(address)
		number, _ := strconv.ParseUint(port, 10, 17) // Zero is refused below.
		if err != nil || !isHost(host) || len(validation.IsValidPortNum(int(number))) > 0 {
			return "", engine.Refuse(field.Invalid(at, address, `must be host:port, and several are joined by ";"`))
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return "", engine.Refuse(field.Invalid(at, list, "holds no address"))
	}
	return strings.Join(addresses, ";"), nil
}

// isHost admits a DNS name or an IPv4 address.
func isHost(host string) bool {
	return len(validation.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(host, ".")))) == 0
}

func joinEach(count int32, item func(ordinal int32) string) string {
	items := make([]string, count)
	for ordinal := range count {
		items[ordinal] = item(ordinal)
	}
	return strings.Join(items, ";")
}
