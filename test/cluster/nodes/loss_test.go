//go:build cluster

package nodes_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"boathook/test/cluster/clients"
	"boathook/test/cluster/harness"
)

func TestNodeLoss(t *testing.T) {
	harness.Long(t)
	t.Run("JetStream", func(t *testing.T) {
		s := harness.Start(t, harness.Options{})
		startBus(s, "standard")
		traffic := startPublisher(s)
		loseNodes(s, func() string { return nodeOf(s, streamLeader(s)) }, traffic.ExpectProgress, []string{bus}, busPods)
		traffic.ExpectNothingLost()
	})
	t.Run("RocketMQ", func(t *testing.T) {
		s := harness.Start(t, harness.Options{})
		s.Patience = 8 * time.Minute
		s.Apply(electedGroup)
		s.WaitReady(votes)
		s.WaitReady(broker)
		expectSpread(s, "app=controller")
		traffic := clients.StartRocketMQ(s, s.Field("nameservice/names", ".status.address"), 1)
		loseNodes(s, func() string { return nodeOf(s, electedMaster(s)) }, func() { traffic.ExpectWritesTo("mq-0") },
			[]string{broker, votes}, "app=broker", "app=controller")
		traffic.ExpectEverythingConsumed()
	})
}

// loseNodes cuts off, kills and drains the node that leads at the time. Clients must be served again before anyone acts.
// It follows the remedies in the status of the first resource. Each selector matches pods that must not be lost together.
func loseNodes(s *harness.Scenario, leadingNode func() string, expectService func(), resources []string, selectors ...string) {
	s.T.Helper()
	expectRecovery := func() {
		s.T.Helper()
		for _, resource := range resources {
			s.Sync(resource)
			s.WaitReady(resource)
		}
		expectService()
	}

	node := leadingNode()
	s.T.Log("cutting off", node)
	s.IsolateNode(node)
	expectService()
	waitLostNode(s, resources[0], node)
	s.RestoreNode(node)
	expectRecovery()

	// The evicted pod may be replaced before its node is free of taints, and then joins another. The manual says to delete one.
	for _, selector := range selectors {
		if pod, found := podThatSharesANode(s, selector); found {
			s.T.Log("deleting", pod, "which shares a node")
			s.DeletePod(pod)
			expectRecovery()
		}
		if pod, found := podThatSharesANode(s, selector); found {
			s.T.Fatal(pod, "still shares a node")
		}
	}

	node = leadingNode()
	s.T.Log("killing", node)
	s.KillNode(node)
	expectService()
	restore := writeOff(s, waitLostNode(s, resources[0], node))
	expectRecovery()
	restore()

	node = leadingNode()
	s.T.Log("draining", node)
	s.Must(drain(s, node, s.Patience.String()))
	expectRecovery()
}

// podThatSharesANode returns a pod that runs on the same node as an older one.
func podThatSharesANode(s *harness.Scenario, selector string) (name string, found bool) {
	s.T.Helper()
	pods := s.Pods(selector)
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	used := map[string]bool{}
	for _, pod := range pods {
		if used[pod.Spec.NodeName] {
			return pod.Name, true
		}
		used[pod.Spec.NodeName] = true
	}
	return "", false
}

const (
	broker = "brokers.rocketmq.apache.org/mq"
	votes  = "controllers.rocketmq.apache.org/votes"

	// electedGroup keeps its brokers off node1, which has the client and the only name server.
	electedGroup = `
apiVersion: v1
kind: List
items:
  - apiVersion: rocketmq.apache.org/v1alpha1
    kind: NameService
    metadata: {name: names}
    spec:
      size: 1
      nameServiceImage: &image apache/rocketmq:5.3.3
      storageMode: EmptyDir
      nodeSelector: {kubernetes.io/hostname: node1}
      env: &smallJVM [{name: JAVA_OPT_EXT, value: "-Xms32m -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none"}]
  - apiVersion: rocketmq.apache.org/v1alpha1
    kind: Controller
    metadata: {name: votes}
    spec:
      size: 3
      controllerImage: *image
      env: *smallJVM
      storageMode: StorageClass
      volumeClaimTemplates: &claims [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]
  - apiVersion: rocketmq.apache.org/v1alpha1
    kind: Broker
    metadata: {name: mq}
    spec:
      size: 1
      replicaPerGroup: 1
      clusterMode: CONTROLLER
      brokerImage: *image
      env: *smallJVM
      storageMode: StorageClass
      volumeClaimTemplates: *claims
      routeRefreshSeconds: 4
      config: {mappedFileSizeCommitLog: "8388608", mappedFileSizeConsumeQueue: "200000", maxHashSlotNum: "1000", maxIndexNum: "40000",
        timerWheelEnable: "false", registerNameServerPeriod: "10000", waitTimeMillsInSendQueue: "3000"}
      podTemplate:
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [node1]}]}]`
)

func electedMaster(s *harness.Scenario) string {
	s.T.Helper()
	return clients.ElectedMaster(s, []string{"mq-0-0-0", "mq-0-1-0"})
}
