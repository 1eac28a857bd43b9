package nats

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"boathook/agent/api"
)

// untilRouted lets a publish wait for a new stream's subjects to reach the client's server.
// It repeats only a publish that no stream has received.
var untilRouted = nats.RetryAttempts(40)

// realCluster is servers in this process, on the loopback interface.
type realCluster struct {
	t         *testing.T
	ports     []int
	servers   []*natsd.Server
	addresses []api.NATSServer
}

func newRealCluster(t *testing.T, size int) *realCluster {
	if testing.Short() {
		t.Skip("nats-server has data races of its own, as between a reload and a route that reconnects, so the race detector runs with -short")
	}
	c := &realCluster{t: t, ports: make([]int, size), servers: make([]*natsd.Server, size), addresses: make([]api.NATSServer, size)}
	for i := range c.ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		c.must(err)
		c.ports[i] = listener.Addr().(*net.TCPAddr).Port
		c.must(listener.Close())
	}
	return c
}

func startRealCluster(t *testing.T) *realCluster {
	c := newRealCluster(t, 3)
	for i := range c.servers {
		c.startEmpty(i)
	}
	return c
}

func (c *realCluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *realCluster) startEmpty(i int) {
	// The name differs from the pod's, as it may with useServerName.
	name := fmt.Sprint("server-", i)
	options := &natsd.Options{
		ServerName: name, Host: "127.0.0.1", Port: -1, HTTPHost: "127.0.0.1", HTTPPort: -1, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: c.t.TempDir(), Tags: []string{name},
		Cluster: natsd.ClusterOpts{Name: "bus", Host: "127.0.0.1", Port: c.ports[i]},
	}
	for _, port := range c.ports {
		options.Routes = append(options.Routes, natsd.RoutesFromStr(fmt.Sprint("nats://127.0.0.1:", port))...)
	}
	c.start(i, options)
}

func (c *realCluster) start(i int, options *natsd.Options) {
	s, err := natsd.NewServer(options)
	c.must(err)
	s.Start()
	c.t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	c.servers[i], c.addresses[i] = s, api.NATSServer{Pod: fmt.Sprint("pod-", i), URL: "http://" + s.MonitorAddr().String()}
}

func (c *realCluster) catchUp(newVolumes map[string]time.Time) api.NATSCatchUp {
	c.t.Helper()
	result, err := catchUp(c.t.Context(), api.NATSCatchUpRequest{Servers: c.addresses, WaitSeconds: 60, NewVolumes: newVolumes})
	if !result.CaughtUp {
		c.t.Fatalf("got %+v and %v", result, err)
	}
	return result
}

func (c *realCluster) eventually(attempt func() error) {
	c.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			c.t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (c *realCluster) expectFaults(reasons ...string) {
	c.t.Helper()
	checker := newChecker(c.addresses)
	c.eventually(func() error {
		report, err := checker.check(c.t.Context())
		got := describe(report)
		if err == nil && !slices.EqualFunc(got, reasons, strings.HasPrefix) {
			return fmt.Errorf("the faults are %q, want %q", got, reasons)
		}
		return err
	})
}

func TestRealClusterLosesAVolumeAndThenItsQuorum(t *testing.T) {
	c := startRealCluster(t)
	c.catchUp(nil)
	connection, err := nats.Connect(c.servers[0].ClientURL())
	c.must(err)
	defer connection.Close()
	js, err := connection.JetStream()
	c.must(err)
	on := func(server string) *nats.Placement { return &nats.Placement{Tags: []string{server}} }
	for _, stream := range []nats.StreamConfig{
		{Name: "orders", Replicas: 3}, {Name: "kept", Placement: on("server-0")}, {Name: "scratch", Placement: on("server-2")},
	} {
		c.eventually(func() error { _, err := js.AddStream(&stream); return err })
		_, err = js.AddConsumer(stream.Name, &nats.ConsumerConfig{Durable: "reader", AckPolicy: nats.AckExplicitPolicy})
		c.must(err)
		for range 100 {
			_, err = js.Publish(stream.Name, nil, untilRouted)
			c.must(err)
		}
	}
	c.expectFaults()

	c.servers[2].Shutdown()
	replaced := time.Now()
	c.startEmpty(2)
	lost := c.catchUp(map[string]time.Time{"pod-2": replaced}).Lost
	if diff := cmp.Diff([]string{"stream $G/scratch"}, lost); diff != "" {
		t.Error(diff)
	}
	if own, err := c.servers[2].Jsz(nil); err != nil || own.Messages != 100 {
		t.Errorf("the refilled server has %+v: %v", own, err)
	}
	c.expectFaults()

	c.servers[1].Shutdown()
	c.servers[2].Shutdown()
	c.expectFaults(api.NATSQuorumLost, api.NATSStreamWithoutLeader, api.NATSConsumerWithoutLeader)
}
