//go:build cluster

package shardingsphere_test

import (
	"testing"

	"boathook/test/cluster/harness"
)

// These are as the released operator leaves them, but for the command: the test image has no start script.
const (
	originalFile = `
apiVersion: v1
kind: ConfigMap
metadata: {name: db, ownerReferences: OWNER}
data:
  server.yaml: 'rules: [!AUTHORITY {users: ["root@%:first"], provider: {type: ALL_PRIVILEGES_PERMITTED}}]'`

	originalProxy = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: db, ownerReferences: OWNER}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {apps: db}}
  template:
    metadata: {labels: {apps: db}}
    spec:
      volumes: [{name: config, configMap: {name: db}}]
      containers:
        - name: proxy
          image: apache/shardingsphere-proxy:5.1.0
          command: [java, -XX:TieredStopAtLevel=1, -Xmx256m, -cp, "/opt/shardingsphere-proxy/conf:/opt/shardingsphere-proxy/lib/*"]
          args: [org.apache.shardingsphere.proxy.Bootstrap, "3307", /opt/shardingsphere-proxy/conf]
          env: [{name: PORT, value: "3307"}]
          ports: [{containerPort: 3307}]
          readinessProbe: {tcpSocket: {port: 3307}, periodSeconds: 2}
          volumeMounts: [{name: config, mountPath: /opt/shardingsphere-proxy/conf}]
---
apiVersion: v1
kind: Service
metadata: {name: db, ownerReferences: OWNER}
spec: {selector: {apps: db}, ports: [{name: proxy-port, port: 3307, targetPort: 3307}]}`

	originalStatus = `{"status": {"phase": "Ready", "readyNodes": 1, "conditions": [{"type": "Ready", "status": "True", "lastUpdateTime": "2023-01-05T10:00:00Z"}]}}`
)

func TestTakeover(t *testing.T) {
	harness.Long(t)
	for _, strategy := range []harness.Strategy{harness.DynamicApply, harness.ServerSideApply} {
		t.Run(string(strategy), func(t *testing.T) {
			s := harness.StartTakeover(t, harness.Options{Strategy: strategy}, harness.Original{Application: "shardingsphere", CRDs: []string{
				"shardingsphereproxies.shardingsphere.apache.org", "shardingsphereproxyserverconfigs.shardingsphere.apache.org",
			}})
			s.Create("", rootConfig+"\n---"+proxyHeader+smallProxy+"\n  replicas: 1\n  port: 3307\n  serviceType: {type: ClusterIP}")
			s.Kubectl("patch", proxy, "--subresource=status", "--type=merge", "-p", originalStatus)
			s.Create(config, originalFile)
			s.Create(proxy, originalProxy)
			client := startClient(s.Scenario)
			// The original's pod stops with no delay, and can cut a login that is under way.
			caller := s.KeepCalling(func() error {
				_, err := client.query("db", "root", "first", "SHOW DATABASES")
				return err
			})
			watcher := s.Watch("apps=db")

			s.Adopt()
			s.WaitAdopted(proxy, "")
			s.ExpectQuiet(proxy, config)
			s.WaitExists("configmap/db")
			watcher.ExpectNone()

			expectRoll(s.Scenario, proxy, s.Release)
			caller.ExpectNoOutage()
			s.ExpectAsAnnounced(watcher)
		})
	}
}
