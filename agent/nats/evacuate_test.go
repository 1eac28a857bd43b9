package nats

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"boathook/agent/api"
)

// configuredCluster is servers with a system account and the account "shop", which read their tags from a file.
type configuredCluster struct {
	realCluster
	dirs []string
}

const serverFile = `
server_name: server-%[1]d, listen: "127.0.0.1:-1", http: "127.0.0.1:-1"
jetstream: {store_dir: %[2]q, max_memory_store: 64MB}
cluster: {name: bus, listen: "127.0.0.1:%[3]d", routes: [%[4]s]}
accounts: {"$SYS": {users: [{user: system, password: secret}]}, shop: {jetstream: enabled, users: [{user: shop, password: secret}]}}
include "./tags.conf"
`

func startConfiguredCluster(t *testing.T, size int) *configuredCluster {
	t.Setenv(api.NATSPasswordVariable, "secret")
	c := &configuredCluster{realCluster: *newRealCluster(t, size)}
	var routes []string
	for _, port := range c.ports {
		routes = append(routes, fmt.Sprintf(`"nats://127.0.0.1:%d"`, port))
	}
	for i := range size {
		c.dirs = append(c.dirs, t.TempDir())
		c.tag(i)
		file := filepath.Join(c.dirs[i], "nats.conf")
		c.must(os.WriteFile(file, fmt.Appendf(nil, serverFile, i, c.dirs[i], c.ports[i], strings.Join(routes, ",")), 0o600))
		options, err := natsd.ProcessConfigFile(file)
		c.must(err)
		options.NoSigs, options.NoLog = true, true
		c.start(i, options)
	}
	c.catchUp(nil)
	return c
}

func (c *configuredCluster) tag(i int, tags ...string) {
	text := fmt.Sprintf("server_tags: %q", append(tags, fmt.Sprint("server-", i)))
	c.must(os.WriteFile(filepath.Join(c.dirs[i], "tags.conf"), []byte(strings.ReplaceAll(text, `" "`, `","`)), 0o600))
}

func (c *configuredCluster) login(user string) api.NATSLogin {
	return api.NATSLogin{URLs: []string{c.servers[0].ClientURL()}, User: user}
}

func (c *configuredCluster) jetStream() nats.JetStreamContext {
	connection, err := connect(c.login("shop"))
	c.must(err)
	c.t.Cleanup(connection.Close)
	js, err := connection.JetStream()
	c.must(err)
	return js
}

// fill creates a stream with 50 messages, of which its consumer has acknowledged 10.
func (c *configuredCluster) fill(js nats.JetStreamContext, stream nats.StreamConfig) {
	c.t.Helper()
	c.eventually(func() error { _, err := js.AddStream(&stream); return err })
	for range 50 {
		_, err := js.Publish(stream.Name, []byte("message"), untilRouted)
		c.must(err)
	}
	reader, err := js.PullSubscribe(stream.Name, "reader")
	c.must(err)
	var messages []*nats.Msg
	// A new consumer's subjects take a moment to reach the server that the client is connected to.
	c.eventually(func() error { messages, err = reader.Fetch(10); return err })
	for _, message := range messages {
		c.must(message.AckSync())
	}
}

func (c *configuredCluster) expectFilled(js nats.JetStreamContext, stream string) {
	c.t.Helper()
	c.eventually(func() error {
		reader, err := js.ConsumerInfo(stream, "reader")
		if err == nil && (reader.AckFloor.Stream != 10 || reader.NumPending != 40) {
			return fmt.Errorf("in %s, %d messages are acknowledged and %d pending", stream, reader.AckFloor.Stream, reader.NumPending)
		}
		return err
	})
}

func TestAServerLeavesOnlyOnceItIsEmpty(t *testing.T) {
	c := startConfiguredCluster(t, 4)
	js := c.jetStream()
	streams := []nats.StreamConfig{{Name: "single"}, {Name: "memory", Storage: nats.MemoryStorage}, {Name: "pinned"}}
	for _, stream := range streams {
		stream.Placement = &nats.Placement{Tags: []string{"server-3"}}
		c.fill(js, stream)
	}
	c.fill(js, nats.StreamConfig{Name: "wide", Replicas: 4})
	attempt := func(seconds int) api.NATSEvacuation {
		result, err := evacuate(t.Context(), api.NATSEvacuateRequest{Login: c.login("system"), Staying: c.addresses[:3], Leaving: c.addresses[3:], WaitSeconds: seconds})
		c.must(err)
		return result
	}
	if result := attempt(0); !strings.Contains(result.Detail, "still takes new streams") {
		t.Errorf("without the tag, got %+v", result)
	}

	c.tag(3, api.NATSNoPlacementTag)
	c.eventually(func() error {
		if blocked := attempt(0).Blocked; len(blocked) != 4 || !strings.Contains(blocked[1], "shop/pinned has no server to go to") || !strings.Contains(blocked[3], "has 4 replicas") {
			return fmt.Errorf("blocked: %q", blocked)
		}
		return nil
	})

	// The user makes room: another server gets the tag that the streams ask for.
	c.tag(0, "server-3")
	c.must(c.servers[0].Reload())
	_, err := js.UpdateStream(&nats.StreamConfig{Name: "wide", Replicas: 3})
	c.must(err)
	next := attempt(90).Next
	if next == nil || next.Name != "server-3" || next.ID == "" {
		t.Fatalf("got %+v, and then %+v", next, attempt(0))
	}

	c.servers[3].Shutdown()
	for range 2 { // A repeat is harmless.
		removed, err := remove(t.Context(), api.NATSRemoveRequest{Login: c.login("system"), Peer: *next, WaitSeconds: 60})
		if !removed.Done {
			t.Fatalf("got %+v and %v", removed, err)
		}
	}
	if !slices.ContainsFunc(c.servers[:3], func(s *natsd.Server) bool { return len(s.JetStreamClusterPeers()) == 3 }) {
		t.Error("no leader has three peers")
	}
	for _, name := range []string{"single", "memory", "pinned", "wide"} {
		c.expectFilled(js, name)
	}

	c.tag(1, api.NATSNoPlacementTag)
	c.must(c.servers[1].Reload())
	back := api.NATSReadmitRequest{Login: c.login("system"), Servers: c.addresses[1:2]}
	if result, _ := readmit(t.Context(), back); result.Done {
		t.Error("a tagged server counts as taken back")
	}
	c.tag(1)
	back.WaitSeconds = 60
	if result, err := readmit(t.Context(), back); !result.Done {
		t.Errorf("got %+v and %v", result, err)
	}
}
