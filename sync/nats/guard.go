package nats

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"boathook/sync/engine"
)

// Annotations by which a user accepts a risk to JetStream data. Each names exactly what it allows.
const (
	// ConfirmSizeAnnotation names the lower size.
	ConfirmSizeAnnotation = engine.AnnotationPrefix + "confirm-size"
	// ConfirmVersionAnnotation names the older version.
	ConfirmVersionAnnotation = engine.AnnotationPrefix + "confirm-version"
	// ConfirmAccountsAnnotation lists, with commas, the accounts that may lose JetStream.
	ConfirmAccountsAnnotation = engine.AnnotationPrefix + "confirm-remove-accounts"
)

// layoutAnnotation is on the routes Secret, the one child that all servers share and that outlives a size of zero.
const layoutAnnotation = engine.AnnotationPrefix + "jetstream"

// layout is what stored streams depend on. It is nil without JetStream.
type layout struct {
	Standalone bool     `json:"standalone"`
	Cluster    string   `json:"cluster"`
	RouteTLS   bool     `json:"routeTLS"`
	Accounts   []string `json:"accounts"`
}

func (c *clusterSync) layout() *layout {
	if c.JetStream == nil {
		return nil
	}
	wanted := &layout{Standalone: c.standalone(), Cluster: c.clusterName(), RouteTLS: c.TLS.RoutesSecret != ""}
	if recorded := c.recordedLayout(); recorded != nil && c.size() == 0 {
		wanted.Standalone = recorded.Standalone
	}
	// The global account has JetStream only while it is the only one.
	if len(c.Accounts) == 0 && c.OperatorConfig == nil {
		wanted.Accounts = []string{globalAccount}
	}
	for _, account := range c.Accounts {
		if !account.DisableJetStream {
			wanted.Accounts = append(wanted.Accounts, account.Name)
		}
	}
	if c.OperatorConfig != nil {
		wanted.Accounts = []string{"$OPERATOR"}
	}
	slices.Sort(wanted.Accounts)
	return wanted
}

func (l *layout) annotations() map[string]string {
	if l == nil {
		return nil
	}
	encoded, _ := json.Marshal(l) // Strings and booleans always encode.
	return map[string]string{layoutAnnotation: string(encoded)}
}

func (c *clusterSync) recordedLayout() *layout {
	var recorded *layout
	routes := c.in.Child(engine.Secrets, c.routesSecretName())
	if routes == nil || json.Unmarshal([]byte(routes.Annotations[layoutAnnotation]), &recorded) != nil {
		return nil
	}
	return recorded
}

// guard refuses the edits that would put JetStream data at risk.
func (c *clusterSync) guard() field.ErrorList {
	// A cluster that has never run holds nothing, and any correction must be able to reach it.
	if c.previous.CurrentVersion == "" && len(c.servers.ready()) == 0 {
		return nil
	}
	errs := []*field.Error{c.guardSize()}
	if recorded := c.recordedLayout(); recorded != nil {
		wanted := c.layout()
		if wanted != nil {
			if err := c.guardTopology(recorded, wanted); err != nil {
				return field.ErrorList{err}
			}
			errs = append(errs, c.guardVersion())
		}
		errs = append(errs, c.guardAccounts(recorded, wanted))
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool { return err == nil })
}

func (c *clusterSync) confirmation(annotation string) string {
	return strings.TrimSpace(c.in.Parent.Annotations[annotation])
}

func (c *clusterSync) confirmCommand(annotation, value string) string {
	return fmt.Sprintf("kubectl -n %s annotate --overwrite natscluster %s '%s=%s'", c.namespace, c.name, annotation, value)
}

func (c *clusterSync) guardSize() *field.Error {
	leaving, size := c.servers.from(c.size()).where(server.hasJetStream), strconv.Itoa(c.size())
	if len(leaving) == 0 || c.confirmation(ConfirmSizeAnnotation) == size {
		return nil
	}
	advice := fmt.Sprintf("Move every stream replica off the servers from pod %s up, and remove each server with "+
		`"nats server cluster peer-remove" once it has stopped`, c.podName(c.size()))
	if quorum := len(c.servers)/2 + 1; c.size() == 0 {
		advice = "All streams will be offline, and their volumes stay"
	} else if c.size() < quorum {
		advice += fmt.Sprintf(". Until then JetStream needs %d servers, so go down to that first", quorum)
	}
	return field.Forbidden(specPath.Child("size"), fmt.Sprintf("going from %d to %d servers can lose JetStream data. %s. To go ahead: %s",
		len(c.servers), c.size(), advice, c.confirmCommand(ConfirmSizeAnnotation, size)))
}

// guardVersion judges by the versions that have run. One that never started has written nothing, and can be left freely.
func (c *clusterSync) guardVersion() *field.Error {
	ran := []string{c.previous.CurrentVersion}
	for _, s := range c.servers.where(server.hasJetStream).ready() {
		ran = append(ran, s.Pod(0).Labels[versionLabel])
	}
	for _, writer := range ran {
		oldest := releaseOf(writer).oldestReader()
		if !c.release.atLeast(oldest) && c.confirmation(ConfirmVersionAnnotation) != c.tag {
			return field.Forbidden(specPath.Child("version"), fmt.Sprintf(
				"%s cannot read the JetStream data of %s; %s is the oldest version that can. To go ahead, back the streams up and run: %s",
				c.tag, writer, oldest, c.confirmCommand(ConfirmVersionAnnotation, c.tag)))
		}
	}
	return nil
}

func (c *clusterSync) guardTopology(recorded, wanted *layout) *field.Error {
	const rebuild = "Restore the earlier value, or back the streams up and restore them into a new NatsCluster"
	switch {
	case recorded.Standalone != wanted.Standalone:
		return field.Forbidden(specPath.Child("size"), "JetStream cannot change between a single server and a cluster "+
			"(more servers, a gateway or extra routes), since neither can use the other's streams. "+rebuild)
	case wanted.Standalone:
		return nil
	case recorded.Cluster != wanted.Cluster:
		path := specPath.Child("clusterName")
		if c.GatewayConfig != nil {
			path = specPath.Child("gatewayConfig", "name")
		}
		return field.Invalid(path, wanted.Cluster, fmt.Sprintf("must be %q, the name under which JetStream has placed its streams", recorded.Cluster))
	case recorded.RouteTLS != wanted.RouteTLS && len(c.servers) > 0:
		return field.Forbidden(specPath.Child("tls", "routesSecret"), "servers with and without route TLS cannot join, so JetStream "+
			"cannot roll from one to the other. Restore the earlier value, scale to 0, change it, and scale back")
	default:
		return nil
	}
}

func (c *clusterSync) guardAccounts(recorded, wanted *layout) *field.Error {
	path, losing := specPath.Child("jetStream"), slices.Clone(recorded.Accounts)
	if wanted != nil {
		path = specPath.Child("accounts")
		losing = slices.DeleteFunc(losing, func(name string) bool { return slices.Contains(wanted.Accounts, name) })
	}
	confirmed := strings.FieldsFunc(c.confirmation(ConfirmAccountsAnnotation), func(r rune) bool { return r == ',' || r == ' ' })
	if !slices.ContainsFunc(losing, func(name string) bool { return !slices.Contains(confirmed, name) }) {
		return nil
	}
	names := strings.Join(losing, ",")
	return field.Forbidden(path, fmt.Sprintf("the accounts %s would lose JetStream. Back their streams up and delete them, then run: %s",
		names, c.confirmCommand(ConfirmAccountsAnnotation, names)))
}
