package nats

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boathook/sync/engine"
)

// Reasons that concern roles.
const (
	// ReasonNoServiceRole means that the cluster takes its users from roles and has none, so nobody can connect.
	ReasonNoServiceRole = "NoServiceRole"
	// ReasonWaitingForCluster means that the role's cluster has yet to give it to the servers.
	ReasonWaitingForCluster = "WaitingForCluster"
)

const tokenKey = "token"

// RoleSpec is the desired state of a NatsServiceRole.
type RoleSpec struct {
	// Permissions are all that the role's user may do.
	Permissions RolePermissions `json:"permissions,omitempty"`
}

// RolePermissions list subjects, which may hold wildcards. An empty list allows none.
type RolePermissions struct {
	// Publish lists where the user may publish.
	Publish []string `json:"publish,omitempty"`
	// Subscribe lists where the user may subscribe.
	Subscribe []string `json:"subscribe,omitempty"`
}

// RoleStatus is the observed state of a NatsServiceRole.
type RoleStatus struct {
	engine.Status `json:",inline"`

	// TokenSecret names the Secret whose key "token" is the user's password. It is empty while another Secret has that name.
	TokenSecret string `json:"tokenSecret,omitempty"`
}

func tokenSecretName(role, cluster string) string { return role + "-" + cluster + "-bound-token" }

func (spec *RoleSpec) validate(role *engine.Object) field.ErrorList {
	var errs field.ErrorList
	cluster, name := role.Labels[clusterLabel], field.NewPath("metadata", "name")
	switch {
	case cluster == "":
		errs = append(errs, field.Required(field.NewPath("metadata", "labels").Key(clusterLabel), "must name a NatsCluster in this namespace"))
	case role.Name == systemUser:
		errs = append(errs, field.Invalid(name, role.Name, "is the name of the system account's user"))
	case len(tokenSecretName(role.Name, cluster)) > validation.DNS1123SubdomainMaxLength:
		errs = append(errs, field.Invalid(name, role.Name, "is too long for the name of its token's Secret"))
	}
	check := func(path *field.Path, subjects []string, valid func(string) bool) {
		for i, subject := range subjects {
			if !valid(subject) {
				errs = append(errs, field.Invalid(path.Index(i), subject, "a subject "+subjectRule))
			}
		}
	}
	check(specPath.Child("permissions", "publish"), spec.Permissions.Publish, isSubject)
	check(specPath.Child("permissions", "subscribe"), spec.Permissions.Subscribe, isSubscription)
	return errs
}

func (spec *RoleSpec) permissions(server release) *permissions {
	return &permissions{Publish: only(spec.Permissions.Publish, server), Subscribe: only(spec.Permissions.Subscribe, server)}
}

// addRoles adds a token for each role, and returns the users whose tokens are observed.
// Pending is true while any other is not.
//
// A refused role loses its user and keeps its token. Refusing the whole cluster
// instead would let one bad role hold up the removal of another.
func (c *clusterSync) addRoles(goal *engine.Goal) (users []user, pending bool, err error) {
	if !c.Auth.EnableServiceAccounts {
		return nil, false, nil
	}
	c.admitted = map[string]int64{}
	for _, role := range c.in.AllRelated(roles) {
		name := tokenSecretName(role.Name, c.name)
		if role.Labels[clusterLabel] != c.name || len(name) > validation.DNS1123SubdomainMaxLength {
			continue
		}
		if wait := c.awaitFreeName(role, name); wait != nil {
			goal.Waits, pending = append(goal.Waits, wait), true
			continue
		}
		secret, err := c.credential(name, tokenKey)
		if err != nil {
			return nil, false, err
		}
		goal.Children = append(goal.Children, secret)

		spec, errs := engine.Decode[RoleSpec](role.Spec, specPath)
		allowed := spec.permissions(c.release)
		if len(errs) > 0 || len(spec.validate(role)) > 0 || allowed.problem(c.release) != "" {
			continue
		}
		if token := secretData(c.in.Child(engine.Secrets, name))[tokenKey]; len(token) > 0 {
			users = append(users, user{Username: role.Name, Password: string(token), Permissions: allowed})
			c.admitted[role.Name] = role.Generation
		} else {
			pending = true
		}
	}
	if len(users) == 0 && !pending {
		goal.Waits = append(goal.Waits, &engine.Wait{
			Reason: ReasonNoServiceRole,
			Message: fmt.Sprintf("spec.auth.enableServiceAccounts: no valid NatsServiceRole in this namespace has the label %s=%s, "+
				"so no role can connect", clusterLabel, c.name),
			Deadline: engine.FastDeadline,
			Remedy:   "Create one, or see the status of those that exist",
		})
	}
	return users, pending, nil
}

// awaitFreeName holds a token back until its role has seen that no other Secret has the name. The
// cluster cannot ask for that Secret itself, since its spec does not name the roles.
func (c *clusterSync) awaitFreeName(role *engine.Object, name string) *engine.Wait {
	var status struct {
		TokenSecret string `json:"tokenSecret"`
	}
	if c.in.Child(engine.Secrets, name) != nil || (role.DecodeStatus(&status) == nil && status.TokenSecret == name) {
		return nil
	}
	return &engine.Wait{
		Reason:        engine.ReasonApplying,
		Subject:       "role/" + role.Name,
		Message:       fmt.Sprintf("Waiting for %s to find the name %s free", role, name),
		Deadline:      engine.FastDeadline,
		StalledReason: engine.ReasonNameConflict,
		Remedy:        "See the status of that role",
	}
}

// isOriginalToken recognises a token that nats-operator made, and gave to the role.
func isOriginalToken(cluster, object *engine.Object) bool {
	return engine.Secrets.Is(object) && object.Labels[clusterLabel] == cluster.Name && strings.HasSuffix(object.Name, tokenSecretName("", cluster.Name))
}

// roleSync is one sync of a NatsServiceRole. The cluster makes the user and its token; the role only reports.
type roleSync struct {
	in   *engine.Input
	spec *RoleSpec
}

// Goal implements engine.Application.
func (r *roleSync) Goal(engine.Defaults) (*engine.Goal, error) {
	role := r.in.Parent
	if errs := r.spec.validate(role); len(errs) > 0 {
		return nil, engine.Refuse(errs...)
	}
	name := role.Labels[clusterLabel]
	object := r.in.Related(clusters, name)
	if object == nil {
		return &engine.Goal{Waits: []*engine.Wait{engine.Missing(clusters, name, field.NewPath("metadata", "labels").Key(clusterLabel))}}, nil
	}
	if secret := r.stranger(); secret != nil {
		return &engine.Goal{Waits: []*engine.Wait{{
			Reason:  engine.ReasonNameConflict,
			Message: fmt.Sprintf("%s already exists, and does not belong to %s", secret, object),
			Remedy: fmt.Sprintf(`To keep its token: kubectl -n %s patch secret %s --type=merge -p '{"metadata":{"ownerReferences":null,"labels":{"controller-uid":"%s"}}}'`,
				role.Namespace, secret.Name, object.UID),
		}}}, nil
	}
	wait := &engine.Wait{
		Reason:   ReasonWaitingForCluster,
		Message:  fmt.Sprintf("Waiting for NatsCluster %s to give this role to its servers", name),
		Deadline: engine.SlowDeadline,
		Remedy:   "See the status of that cluster",
	}
	if spec, errs := engine.Decode[ClusterSpec](object.Spec, specPath); len(errs) == 0 {
		server := newCluster(name, role.Namespace, spec).release
		if why := r.spec.permissions(server).problem(server); why != "" {
			return nil, engine.Refuse(field.Forbidden(specPath.Child("permissions"), why))
		}
		if !spec.Auth.EnableServiceAccounts {
			wait.Message, wait.Deadline = fmt.Sprintf("NatsCluster %s does not take its users from roles", name), engine.FastDeadline
			wait.Remedy = "Set its spec.auth.enableServiceAccounts"
		} else if generation, admitted := readClusterStatus(object).ServiceRoles[role.Name]; admitted && generation == role.Generation {
			return &engine.Goal{}, nil
		}
	}
	return &engine.Goal{Waits: []*engine.Wait{wait}}, nil
}

// stranger returns the Secret that has the token's name, if it is not the cluster's.
func (r *roleSync) stranger() *engine.Object {
	cluster := r.in.Parent.Labels[clusterLabel]
	secret := r.in.Related(engine.Secrets, tokenSecretName(r.in.Parent.Name, cluster))
	// One that has no UID has only been rendered.
	if secret == nil || (secret.UID == "" && engine.IsOwn(secret)) {
		return nil
	}
	if owner := secret.Controller(); owner != nil && owner.Kind == clusters.Kind && owner.Name == cluster {
		return nil
	}
	return secret
}

// Status implements engine.Application.
func (r *roleSync) Status(report *engine.Report) RoleStatus {
	status := RoleStatus{Status: report.Status()}
	if cluster := r.in.Parent.Labels[clusterLabel]; cluster != "" && r.stranger() == nil {
		status.TokenSecret = tokenSecretName(r.in.Parent.Name, cluster)
	}
	return status
}
