package nats

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"boathook/agent/api"
)

// groupID identifies a stream, or one of its consumers. Each is a Raft group of its own.
type groupID struct{ account, stream, consumer string }

func (id groupID) String() string {
	if id.consumer != "" {
		return fmt.Sprintf("consumer %s/%s/%s", id.account, id.stream, id.consumer)
	}
	return fmt.Sprintf("stream %s/%s", id.account, id.stream)
}

// compare puts streams before consumers.
func (id groupID) compare(other groupID) int {
	return cmp.Or(cmp.Compare(min(len(id.consumer), 1), min(len(other.consumer), 1)),
		cmp.Compare(id.account, other.account), cmp.Compare(id.stream, other.stream), cmp.Compare(id.consumer, other.consumer))
}

// replica is one server's copy of a stream or consumer.
type replica struct {
	groupID
	server *server
	// position is a stream's last sequence, or the sequence up to which a consumer's deliveries are acknowledged.
	position uint64
	// created and oldest are the Unix times of the group's creation, and of its first message if it has one.
	created, oldest int64
	// replicated is true if the server knows of other replicas.
	replicated bool
	// peers counts the other replicas that it knows of. wanted is a stream's configured number of replicas, if that was asked for.
	peers, wanted int
	// leads is true for a leader with a quorum, and followers then names the other servers.
	leads     bool
	followers []string
	// follows names the leader, if that is another server.
	follows string
}

// group holds the replicas of one stream or consumer that the servers showed. It is never empty.
type group []*replica

func (g group) id() groupID { return g[0].groupID }

func (g group) replicated() bool {
	return slices.ContainsFunc(g, func(r *replica) bool { return r.replicated })
}

// leader returns nil if no server that answered leads the group.
func (g group) leader() *replica {
	for _, r := range g {
		// A server that has just started calls itself the leader of all that it finds on its disk, and lists no peers.
		if r.leads && r.replicated == g.replicated() {
			return r
		}
	}
	return nil
}

// on returns the replica that a server holds, or nil.
func (g group) on(s *server) *replica {
	for _, r := range g {
		if r.server == s {
			return r
		}
	}
	return nil
}

// cluster is what all servers said at about the same time.
type cluster struct {
	servers []*server
	groups  []group
}

func askCluster(ctx context.Context, addresses []api.NATSServer, jsz string) *cluster {
	c := &cluster{servers: make([]*server, len(addresses))}
	var asking sync.WaitGroup
	for i, address := range addresses {
		asking.Go(func() { c.servers[i] = askServer(ctx, address, jsz) })
	}
	asking.Wait()
	c.dropDuplicates()

	var replicas []*replica
	for _, s := range c.servers {
		replicas = append(replicas, s.replicas...)
	}
	slices.SortStableFunc(replicas, func(a, b *replica) int { return a.compare(b.groupID) })
	first := 0
	for i, r := range replicas {
		if i+1 == len(replicas) || replicas[i+1].groupID != r.groupID {
			c.groups, first = append(c.groups, replicas[first:i+1]), i+1
		}
	}
	return c
}

// askRunning is askCluster for a step that needs every server to answer, and to have JetStream.
func askRunning(ctx context.Context, addresses []api.NATSServer, jsz string) (*cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	c := askCluster(ctx, addresses, jsz)
	for _, s := range c.servers {
		if s.err != nil {
			return nil, fmt.Errorf("%s does not answer on its monitoring port: %w", s.Pod, s.err)
		} else if s.disabled {
			return nil, fmt.Errorf("%s has JetStream turned off", s.Pod)
		}
	}
	return c, nil
}

// dropDuplicates keeps one server from answering for two. DNS may still give a pod's old address, which another pod now has.
func (c *cluster) dropDuplicates() {
	for i, s := range c.servers {
		twin := slices.ContainsFunc(c.servers, func(other *server) bool { return other != s && other.err == nil && other.name == s.name })
		if s.err == nil && twin && s.name != s.Pod {
			c.servers[i] = &server{NATSServer: s.NATSServer, name: s.Pod, err: fmt.Errorf("its address leads to server %s", s.name)}
		}
	}
}

// answered reports whether the server of that name is among those that answered.
func (c *cluster) answered(name string) bool {
	return slices.ContainsFunc(c.servers, func(s *server) bool { return s.err == nil && s.name == name })
}

// ledFromOutside reports whether a group follows a leader that could not be asked, such as one behind an extra route.
func (c *cluster) ledFromOutside(g group) bool {
	return slices.ContainsFunc(g, func(r *replica) bool { return r.follows != "" && !c.answered(r.follows) })
}

// metaLeader returns the server that leads the meta group with a quorum. With gateways,
// that server may be in another cluster: leader is then nil, although one is elected.
func (c *cluster) metaLeader() (leader *server, elected bool) {
	for _, s := range c.servers {
		switch {
		case s.meta == nil || s.meta.Leader == "":
		case s.meta.Leader == s.name && s.meta.hasQuorum():
			return s, true
		case !c.answered(s.meta.Leader):
			elected = true
		}
	}
	return nil, elected
}

// findPeer returns what the leader with these peers knows of a server.
func findPeer(peers []peer, name string) (known peer, listed bool) {
	i := slices.IndexFunc(peers, func(p peer) bool { return p.Name == name })
	if i < 0 {
		return peer{}, false
	}
	return peers[i], true
}

// reachesButDoesNotHear reports whether this meta leader is connected to a server that sends it no Raft messages.
func (s *server) reachesButDoesNotHear(name string) bool {
	known, listed := findPeer(s.meta.Peers, name)
	return listed && !known.Offline && !known.heard()
}

// outsideMetaGroup says why a running server takes no part in the meta group, or returns "".
func (c *cluster) outsideMetaGroup(s *server) string {
	leader, elected := c.metaLeader()
	switch {
	case s.meta == nil && len(c.servers) == 1:
		return ""
	case s.meta != nil && leader != nil && leader.reachesButDoesNotHear(s.name):
		// It need not name a leader: a server that stood for election unheard refuses the leader's older term.
		return api.NATSNotHeard
	case s.meta == nil || s.meta.Leader == "" || !elected:
		return "has no contact with a meta leader"
	case leader == nil || leader == s:
		return ""
	}
	return whyNoMember(leader.meta.Peers, s.name)
}

// whyNoMember says why the meta leader with these peers does not count on a running server, or returns "".
func whyNoMember(peers []peer, name string) string {
	switch known, listed := findPeer(peers, name); {
	case !listed:
		return api.NATSNotAMember
	case !known.heard():
		return api.NATSNotHeard
	}
	return ""
}

// followers yields each group that has a leader, with each running server that should copy it.
func (c *cluster) followers() iter.Seq2[group, *server] {
	return func(yield func(group, *server) bool) {
		for _, g := range c.groups {
			leader := g.leader()
			for _, s := range c.servers {
				if leader != nil && s.running() && slices.Contains(leader.followers, s.name) && !yield(g, s) {
					return
				}
			}
		}
	}
}
