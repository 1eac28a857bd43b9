package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"boathook/agent/api"
	"boathook/agent/monitor"
)

// checker is the monitor's check. It compares each check with the one before, to tell a stalled replica from a busy one.
type checker struct {
	addresses []api.NATSServer
	// names holds, by pod, what each server called itself when it last answered.
	names map[string]string
	// behind holds the position of each replica that was behind its leader in the last check.
	behind map[replicaID]uint64
}

type replicaID struct {
	groupID
	pod string
}

func newChecker(addresses []api.NATSServer) *checker {
	return &checker{addresses: addresses, names: map[string]string{}}
}

func (k *checker) check(ctx context.Context) (monitor.Report, error) {
	if len(k.addresses) == 0 {
		return monitor.Report{}, errors.New("the request names no server")
	}
	c := askCluster(ctx, k.addresses, jszPath)
	if !slices.ContainsFunc(c.servers, func(s *server) bool { return s.err == nil }) {
		return monitor.Report{}, fmt.Errorf("no server answers on its monitoring port; %s: %w", c.servers[0].Pod, c.servers[0].err)
	}
	for _, s := range c.servers {
		if s.err == nil {
			k.names[s.Pod] = s.name
		}
	}
	faults := slices.Concat(quorumFaults(c), leaderFaults(c), k.serverFaults(c), k.replicaFaults(c))
	return monitor.Report{Faults: faults, Gauges: gauges(c, faults)}, nil
}

func quorumFaults(c *cluster) []api.Fault {
	running, size := 0, 0
	for _, s := range c.servers {
		if s.running() {
			running++
		}
		if s.meta != nil {
			size = max(size, s.meta.Size, 1)
		}
	}
	fault := api.Fault{Reason: api.NATSQuorumLost}
	switch _, elected := c.metaLeader(); {
	case running == 0:
		fault.Message = "No server runs JetStream"
	case elected || size == 0:
		return nil
	default:
		fault.Message = fmt.Sprintf("JetStream has no meta leader: it needs %d of its %d servers in contact, and the monitor reaches %d", size/2+1, size, running)
		if majorityHasRoutes(c, size) {
			fault.Message += ". Enough of them have routes to each other, but they " + api.NATSElectNone
		}
	}
	return []api.Fault{fault}
}

// majorityHasRoutes tells a failed election from a broken network, and from servers that still restore their streams.
func majorityHasRoutes(c *cluster, size int) bool {
	voters := 0
	for _, s := range c.servers {
		if s.meta != nil && s.remotes >= size/2 {
			voters++
		}
	}
	return voters > size/2
}

func leaderFaults(c *cluster) []api.Fault {
	var faults []api.Fault
	for _, g := range c.groups {
		if g.leader() != nil || c.ledFromOutside(g) {
			continue
		}
		fault := api.Fault{Reason: api.NATSStreamWithoutLeader, Subject: g.id().String(), Message: fmt.Sprintf("The %s has no leader", g.id())}
		if g.id().consumer != "" {
			fault.Reason = api.NATSConsumerWithoutLeader
		}
		faults = append(faults, fault)
	}
	return faults
}

// serverFaults finds the servers that are cut off from a working meta group. Their pods may well be ready.
// A server that is shutting down is no fault, and neither is one that has yet to be created.
func (k *checker) serverFaults(c *cluster) []api.Fault {
	leader, elected := c.metaLeader()
	if !elected {
		return nil
	}
	var faults []api.Fault
	for _, s := range c.servers {
		why := ""
		if s.running() {
			why = c.outsideMetaGroup(s)
		} else if s.err != nil && leader != nil {
			if known, listed := findPeer(leader.meta.Peers, cmp.Or(k.names[s.Pod], s.Pod)); listed && !known.online() {
				why = "is offline, with every replica that it holds"
			}
		}
		if why != "" {
			faults = append(faults, api.Fault{Reason: api.NATSServerOffline, Subject: s.Pod, Message: fmt.Sprintf("Server %s %s", s.Pod, why)})
		}
	}
	return faults
}

// replicaFaults finds the replicas that were behind in the last check, and have not moved since.
func (k *checker) replicaFaults(c *cluster) []api.Fault {
	var faults []api.Fault
	behind := map[replicaID]uint64{}
	for g, s := range c.followers() {
		var position uint64
		own := g.on(s)
		if own != nil {
			position = own.position
		}
		if own != nil && position >= g.leader().position {
			continue
		}
		id := replicaID{g.id(), s.Pod}
		behind[id] = position
		if before, was := k.behind[id]; was && before == position {
			faults = append(faults, api.Fault{
				Reason: api.NATSReplicaStalled, Subject: fmt.Sprintf("%s on %s", g.id(), s.Pod),
				Message: fmt.Sprintf("Server %s has stopped copying %s, at sequence %d", s.Pod, g.id(), position),
			})
		}
	}
	k.behind = behind
	return faults
}
