package nats

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boathook/agent/api"
	"boathook/sync/app"
	"boathook/sync/observed"
)

// The conditions of a NatsCluster, in addition to the common ones. Each is present only while true.
const (
	ConditionScalingUp   = "ScalingUp"
	ConditionScalingDown = "ScalingDown"
	ConditionUpgrading   = "Upgrading"
)

// readClusterStatus skips the conditions, because the original operator wrote them in another format.
func readClusterStatus(object *observed.Object) ClusterStatus {
	var own struct {
		Backup         *BackupStatus          `json:"backup"`
		SettledSize    int32                  `json:"settledSize"`
		CurrentVersion string                 `json:"currentVersion"`
		ServiceRoles   map[string]int64       `json:"serviceRoles"`
		RolesLeftOut   map[string]LeftOutRole `json:"rolesLeftOut"`
	}
	if object.DecodeStatus(&own) != nil {
		return ClusterStatus{}
	}
	return ClusterStatus{
		SettledSize: own.SettledSize, CurrentVersion: own.CurrentVersion, ServiceRoles: own.ServiceRoles, RolesLeftOut: own.RolesLeftOut, Backup: own.Backup,
	}
}

// Status implements app.Sync.
func (c *clusterSync) Status(outcome app.Outcome) ClusterStatus {
	status := c.previous
	status.Size = int32(len(c.servers.ready()))
	for _, pod := range c.req.Pods() {
		if pod.Ready() && c.req.Child(observed.Pods, pod.Name) != nil {
			status.Size++ // A pod of the original operator.
		}
	}
	status.ControlPaused = outcome.Paused
	status.Selector = c.id.SelectorString()
	if c.servers.up() {
		if len(c.servers) == c.spec.size() && !outcome.Held {
			status.SettledSize = int32(c.spec.size())
		}
		// Wait until all servers exist: a missing one may not have run the version yet.
		complete := len(c.servers) > 0 && len(c.servers) >= min(c.spec.size(), int(max(status.SettledSize, 1)))
		if complete && !slices.ContainsFunc(c.servers, func(s server) bool { return s.version != c.servers[0].version }) {
			status.CurrentVersion = c.servers[0].version
		}
	}
	if outcome.Ready() || !outcome.Held && len(c.acceptedRoles) == 0 {
		status.ServiceRoles = c.acceptedRoles
	}
	var own, backedUp []metav1.Condition
	status.Backup, backedUp = c.backupStatus()
	if !outcome.Held {
		status.RolesLeftOut = c.rolesLeftOut
		own = c.transition(int(status.SettledSize), status.CurrentVersion)
	}
	status.Status = c.explainStuckStart(outcome).Status(slices.Concat(own, c.health(outcome), c.volumeCondition(outcome), c.restoreCondition(), backedUp, app.KnownFlaws(c.flaws()...))...)
	return status
}

// explainStuckStart adds the way out for a server that may have lost a race at its start.
//
// In some versions, the goroutine that sends Raft messages can read the system account before the server has stored it
// (newSendQ and setSystemAccount in nats-server). It then drops every message, and only a restart helps. If the server
// must ask to be caught up, or has stood for election, it never becomes ready. If not, it becomes ready, but the meta leader never hears it.
// If a majority has lost the race, no leader is elected, and nothing shows which servers those are.
func (c *clusterSync) explainStuckStart(outcome app.Outcome) app.Outcome {
	const usualStart = 30 * time.Second
	if outcome.Ready() || outcome.Held || c.spec.standalone() {
		return outcome
	}
	wait := *outcome.Wait
	for _, s := range c.servers.where(server.hasJetStream) {
		pod := s.Pod(0)
		container, version := serverStatus(pod), versionOf(podVersion(pod))
		if container.State.Running == nil || pod.Terminating() || version.Before(sinceStartRace) || version.AtLeast(sinceStartRaceFix) {
			continue
		}
		switch {
		case pod.Ready() && (strings.Contains(wait.Message, pod.Name+" "+api.NATSNotAMember) || strings.Contains(wait.Message, pod.Name+" "+api.NATSNotHeard)):
			wait.Message += ". It may have hit"
		case !pod.Ready() && !container.Started && c.req.HasPassed(usualStart, container.State.Running.StartedAt.Time):
			// Behind in a stream, a stuck server logs the same as one that is catching up. Only the monitor tells them apart.
			wait.Message += fmt.Sprintf(`. If the log of %[1]s keeps saying "not current with the meta leader", `+
				`or the last line of the monitor's log says "%[1]s %[2]s" or "%[3]s", it may have hit`, pod.Name, api.NATSNotHeard, api.NATSElectNone)
		default:
			continue
		}
		wait.Message += fmt.Sprintf(" a bug that nats-server 2.11 fixes. To get past it, run: kubectl -n %s delete pod %s", c.namespace, pod.Name)
		return outcome.Explain(wait)
	}
	return outcome
}

// transition returns the condition for the change in progress. If size and version both change, it reports the size.
func (c *clusterSync) transition(settledSize int, currentVersion string) []metav1.Condition {
	condition := func(kind, format string, from, to any) []metav1.Condition {
		return []metav1.Condition{{Type: kind, Status: metav1.ConditionTrue, Reason: kind, Message: fmt.Sprintf(format, from, to)}}
	}
	other := c.servers.where(func(s server) bool { return s.version != c.tag })
	switch {
	case len(c.servers.from(c.spec.size())) > 0:
		return condition(ConditionScalingDown, "Scaling from %d to %d servers", max(settledSize, len(c.servers)), c.spec.size())
	case 0 < settledSize && settledSize < c.spec.size():
		return condition(ConditionScalingUp, "Scaling from %d to %d servers", settledSize, c.spec.size())
	case currentVersion == "" || len(c.servers) == 0:
		return nil
	case currentVersion != c.tag:
		return condition(ConditionUpgrading, "Upgrading from %s to %s", currentVersion, c.tag)
	case len(other) > 0:
		return condition(ConditionUpgrading, "Upgrading from %s to %s", other[0].version, c.tag)
	default:
		return nil
	}
}

// Reasons that concern roles.
const (
	// ReasonNoServiceRole means that the cluster takes its users from roles and has none, so nobody can connect.
	ReasonNoServiceRole = "NoServiceRole"
	// ReasonWaitingForCluster means that the cluster has not given the role to its servers yet.
	ReasonWaitingForCluster = "WaitingForCluster"
)

// Status implements app.Sync.
func (r *roleSync) Status(outcome app.Outcome) RoleStatus {
	status := RoleStatus{Status: outcome.Status()}
	if cluster := r.req.Parent.Labels[clusterLabel]; cluster != "" && r.foreignSecret() == nil {
		status.TokenSecret = tokenSecretName(r.req.Parent.Name, cluster)
	}
	return status
}
