//go:build cluster

package rocketmq_test

import (
	"testing"
	"time"

	"boathook/test/cluster/clients"
	"boathook/test/cluster/harness"
)

func TestEveryAcknowledgedMessageIsConsumed(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	s.Patience = 8 * time.Minute
	installed := brokers(older, "size: 2, replicaPerGroup: 1") + nameService(newer, 2)
	s.Apply(installed)
	s.WaitReady(broker)
	s.WaitReady(names)
	client := clients.StartRocketMQ(s, s.Field(names, ".status.address"), 2)

	t.Log("upgrading")
	watch := s.Watch(brokerPods)
	upgraded := brokers(newer, "size: 2, replicaPerGroup: 1")
	planned := s.PlannedRestarts(upgraded)
	s.Apply(upgraded)
	s.WaitReady(broker)
	watch.ExpectOneAtATime(pods("0-replica-1", "0-master", "1-replica-1", "1-master")...)
	watch.ExpectOneAtATime(planned...)
	watch.ExpectAllowedByModel(installed, "spec: {brokerImage: "+newer+"}")

	t.Log("growing, and replacing a name server")
	watch = s.Watch(brokerPods)
	s.Kubectl("scale", broker, "--replicas=3")
	s.WaitReady(broker)
	client.ExpectWritesTo("mq-2")
	nameServer := s.PodUIDs("statefulset.kubernetes.io/pod-name=names-0")
	s.Delete("pod/names-0")
	s.WaitReplaced(nameServer)
	s.WaitReady(broker)
	watch.ExpectNone()

	t.Log("shrinking while the consumer lags")
	client.Ask("suspend")
	client.ExpectWritesTo("mq-2")
	s.Kubectl("scale", broker, "--replicas=2")
	expectBacklog(s)
	master := s.PodUIDs("statefulset.kubernetes.io/pod-name=mq-2-master-0")
	s.Delete("pod/mq-2-master-0")
	s.WaitReplaced(master)
	expectBacklog(s)
	client.Ask("resume")
	s.WaitGone("statefulset/mq-2-master")
	s.WaitReady(broker)
	watch.ExpectOneAtATime(pods("2-master", "2-replica-1", "2-master")...)
	s.WaitExists("persistentvolumeclaim/data-mq-2-master-0")
	client.ExpectEverythingConsumed()
}

func expectBacklog(s *harness.Scenario) {
	s.T.Helper()
	s.WaitFor(broker, harness.Condition{Type: "Reconciling", Reason: "Draining", Message: "(orders@consumers)"})
}

func TestDrainIsCalledOff(t *testing.T) {
	s := harness.Start(t, harness.Options{Strategy: harness.ServerSideApply})
	s.Apply(nameService(newer, 1) + brokers(newer, "size: 2"))
	s.WaitReady(broker)
	s.WaitReady(names)
	expectQuiet(s, broker, names)
	s.ExpectStoredAsSent(broker)
	client := clients.StartRocketMQ(s, s.Host("names-svc")+":9876", 2)

	watch := s.Watch(brokerPods)
	client.Ask("suspend")
	client.ExpectWritesTo("mq-1")
	s.Kubectl("scale", broker, "--replicas=1")
	expectBacklog(s)
	client.ExpectWritesTo("mq-0")
	s.Kubectl("scale", broker, "--replicas=2")
	s.WaitReady(broker)
	client.ExpectWritesTo("mq-1")
	watch.ExpectNone()
	client.ExpectEverythingConsumed()
}

func TestBadImageStopsAfterOneReplica(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	s.Apply(nameService(newer, 1) + brokers(newer, "size: 1, replicaPerGroup: 1"))
	s.Annotate(broker, "boathook/deadline", "30s")
	s.WaitReady(broker)
	expectQuiet(s, broker)

	master := s.PodUIDs(brokerPods + ",broker_replica=0")
	s.Patch(broker, "spec: {brokerImage: "+crashing+"}")
	s.WaitStalled(broker, "pod mq-0-replica-1-0: container broker: CrashLoopBackOff")
	s.Patch(broker, "spec: {brokerImage: "+newer+"}")
	s.WaitReady(broker)
	s.ExpectSamePods(master)
}

func TestKilledMasterFailsOver(t *testing.T) {
	harness.Long(t)
	s := harness.Start(t, harness.Options{})
	s.Apply(nameService(newer, 1) + resource("Controller", "votes", "size: 1, controllerImage: "+newer, claims, smallJVM) +
		brokers(newer, "size: 1, replicaPerGroup: 1, clusterMode: CONTROLLER"))
	s.WaitReady(broker)
	client := clients.StartRocketMQ(s, s.Field(names, ".status.address"), 1)

	// Before it restarts anyone, Boathook has a Job find the master, which goes last.
	watch := s.Watch(brokerPods)
	before := s.PodUIDs(brokerPods)
	s.Annotate(broker, "boathook/restart", "1")
	s.WaitReplaced(before)
	s.WaitReady(broker)
	order := watch.Disruptions()
	if len(order.Sequence) != 2 || order.MostDown != 1 {
		t.Errorf("disruptions: %+v", order)
	}
	client.ExpectWritesTo("mq-0")

	// Cordoning keeps the killed master away, so only its replica can acknowledge.
	master := electedMaster(s)
	s.Kubectl("cordon", "node1")
	t.Cleanup(func() { s.Kubectl("uncordon", "node1") })
	s.DeletePod(master, "--grace-period=1")
	client.ExpectWritesTo("mq-0")
	s.Kubectl("uncordon", "node1")
	s.WaitField("pod/"+master, ".status.containerStatuses[0].ready", "true")
	client.ExpectEverythingConsumed()
}

func electedMaster(s *harness.Scenario, credentials ...string) string {
	s.T.Helper()
	return clients.ElectedMaster(s, pods("0-0", "0-1"), credentials...)
}

func TestNamespacesStayApart(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	other, empty := s.AnotherNamespace(), s.AnotherNamespace()
	const absent = "apache/rocketmq:5.3.0" // The addresses do not depend on running pods.
	s.Apply(nameService(absent, 1) + brokers(absent, "size: 1"))
	other.Apply(nameService(absent, 2) + brokers(absent, "size: 1"))
	empty.Apply(brokers(absent, "size: 1"))

	const variable = `.spec.template.spec.containers[0].env[?(@.name=="NAMESRV_ADDR")].value`
	s.WaitField("statefulset/mq-0-master", variable, s.Host("names-0")+":9876")
	other.WaitField("statefulset/mq-0-master", variable, other.Host("names-0")+":9876;"+other.Host("names-1")+":9876")
	empty.WaitFor(broker, harness.Condition{Type: "Ready", Status: "False", Message: "has no NameService"})
}
