package api

import "time"

// The reasons of a JetStream cluster's faults, the gravest first.
const (
	// NATSQuorumLost means that the meta group has no leader, so every JetStream API request fails.
	NATSQuorumLost = "QuorumLost"
	// NATSStreamWithoutLeader means that a stream takes no messages.
	NATSStreamWithoutLeader = "StreamWithoutLeader"
	// NATSConsumerWithoutLeader means that a consumer delivers no messages.
	NATSConsumerWithoutLeader = "ConsumerWithoutLeader"
	// NATSServerOffline means that a server takes no part in the meta group.
	NATSServerOffline = "ServerOffline"
	// NATSReplicaStalled means that a replica is behind its leader, and does not advance.
	NATSReplicaStalled = "ReplicaStalled"
)

// What the agent says, after a pod's name, of a server that is connected to the meta leader but is not heard by it.
const (
	NATSNotAMember = "is not a member of the meta group"
	NATSNotHeard   = "does not answer the meta leader"
)

// NATSElectNone is what the agent says of servers that have routes to a majority, and yet no meta leader.
const NATSElectNone = "elect no leader"

// NATSServer is one server of a JetStream cluster.
type NATSServer struct {
	// Pod names the server in answers. The server may call itself something else.
	Pod string `json:"pod"`
	// URL is the address of its monitoring port, without a path.
	URL string `json:"url"`
}

// NATSMonitorRequest is the request of `boathook-agent nats monitor`.
type NATSMonitorRequest struct {
	Servers []NATSServer `json:"servers"`
}

// NATSCatchUpRequest is the request of `boathook-agent nats catch-up`.
type NATSCatchUpRequest struct {
	// Servers must all answer, and all catch up.
	Servers []NATSServer `json:"servers"`
	// WaitSeconds is how long the agent waits before it answers that servers are behind.
	WaitSeconds int `json:"waitSeconds"`
	// NewVolumes holds, by pod, when a volume was replaced. The result lists what was lost with the old one.
	NewVolumes map[string]time.Time `json:"newVolumes,omitempty"`
}

// NATSCatchUp is the result of `boathook-agent nats catch-up`.
type NATSCatchUp struct {
	// CaughtUp is true if every server is a member of the meta group, and has
	// reached the positions that the leaders had when the agent first saw them.
	CaughtUp bool `json:"caughtUp"`
	// Behind lists the other servers.
	Behind []NATSLag `json:"behind,omitempty"`
	// Lost names the streams and consumers that had their only replica on a replaced volume. It is set only with CaughtUp.
	Lost []string `json:"lost,omitempty"`
	// Omitted counts the names that did not fit in Lost.
	Omitted int `json:"omitted,omitempty"`
}

// NATSLag is a server that has not caught up.
type NATSLag struct {
	Pod string `json:"pod"`
	// Detail continues a sentence that starts with the pod's name, such as "is not a member of the meta group".
	Detail string `json:"detail,omitempty"`
	// Leaderless is true if the server has reached every leader that there was, but some group had none during the whole wait.
	Leaderless bool `json:"leaderless,omitempty"`
}

// Unfinished reports whether another attempt is needed.
func (c *NATSCatchUp) Unfinished() bool { return !c.CaughtUp }

// Shorten drops names from Lost, and then details from Behind. It keeps every server that is behind.
func (c *NATSCatchUp) Shorten() bool {
	if shorten(&c.Lost, &c.Omitted) {
		return true
	}
	for i := len(c.Behind) - 1; i > 0; i-- {
		if c.Behind[i].Detail != "" {
			c.Behind[i].Detail = ""
			return true
		}
	}
	return false
}
