//go:build cluster

package shardingsphere_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"boathook/test/cluster/harness"
)

const (
	proxy  = "shardingsphereproxy/db"
	config = "shardingsphereproxyserverconfig/db"

	proxyHeader = `
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxy
metadata: {name: db}
spec:
  proxyConfigName: db`
	configHeader = `
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxyServerConfig
metadata: {name: db}
spec:`
	rootConfig = configHeader + `
  authority: {users: [{user: root, password: first}]}`

	awkwardPassword = `0755: "a@b" #é\n$(PORT)` //nolint:gosec // Made up to trouble YAML and shells.
)

func passwordSecret(password string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %q}}`, password)
}

func TestStandaloneRollsWhileLoginsSucceed(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.Apply(proxyHeader + smallProxy)
	s.WaitFor(proxy, harness.Condition{Type: "Ready", Status: "False", Message: `ShardingSphereProxyServerConfig "db" does not exist`})
	s.Apply(passwordSecret("before"))
	s.Apply(configHeader + fmt.Sprintf(`
  authority:
    users:
      - {user: root@%%, password: %q}
      - {user: app, passwordSecretRef: {name: login, key: password}}`, awkwardPassword))
	client := startClient(s)
	s.WaitReady(proxy)
	s.WaitField(config, ".status.proxies[*]", "db")
	s.WaitField(proxy, ".status.phase", "Ready")
	s.WaitField(proxy, ".status.readyNodes", "1")

	client.expectLogin("db", "root", awkwardPassword)
	client.expectLogin("db", "app", "before")
	client.expectRefused("db", "root", "root")
	client.expectRefused("db", "app", "after")

	client.expectLoginsDuring("db", "root", awkwardPassword, func() {
		expectRoll(s, proxy, func() { s.Apply(passwordSecret("after")) })
	})
	client.expectLogin("db", "app", "after")
	client.expectRefused("db", "app", "before")

	// Neither a refused config nor a deleted one touches a running proxy.
	watcher := s.Watch("apps=db")
	s.Apply(passwordSecret("with a line break\n"))
	s.WaitStalled(config, "final line break")
	s.Delete(config)
	s.WaitFor(proxy, harness.Condition{Type: "Ready", Status: "False", Message: `ShardingSphereProxyServerConfig "db" does not exist`})
	s.Sync(proxy)
	client.expectLogin("db", "app", "after")
	watcher.ExpectNone()
}

func TestRollAndScaleDownGoAsTheModelAllows(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	installed := proxyHeader + smallProxy + "\n  replicas: 2\n---" + rootConfig
	s.Apply(installed)
	s.WaitReady(proxy)

	const restart, shrink = "metadata: {annotations: {boathook/restart: now}}", "spec: {replicas: 1}"
	watcher := s.Watch("apps=db")
	expectRoll(s, proxy, func() { s.Patch(proxy, restart) })
	s.Patch(proxy, shrink)
	s.WaitReady(proxy)
	watcher.ExpectAllowedByModel(installed, restart, shrink)
}

func TestClusterModeOnZooKeeper(t *testing.T) {
	t.Parallel()
	const proxy, config = "proxies.shardingsphere.sphere-ex.com/db", "proxyconfigs.shardingsphere.sphere-ex.com/db"
	s := harness.Start(t, harness.Options{})
	runServer(s, "zookeeper", 2181, zooKeeperImage())
	client := startClient(s)
	waitPods(s, "zookeeper")
	s.Apply(passwordSecret("proxy:digest") + `
---
apiVersion: shardingsphere.sphere-ex.com/v1alpha1
kind: ProxyConfig
metadata: {name: db}
spec:
  AUTHORITY:
    users: [{userName: root, hostName: "%", passWord: first}]
    provider: {type: ALL_PRIVILEGES_PERMITTED}
  mode:
    type: Cluster
    overwrite: false
    repository:
      type: ZooKeeper
      props: {namespace: test, server-lists: "zookeeper:2181", operationTimeoutMilliseconds: 30000, retryIntervalMilliseconds: 3000}
      propSecretRefs: {digest: {name: login, key: password}}
---
apiVersion: shardingsphere.sphere-ex.com/v1alpha1
kind: Proxy
metadata: {name: db}
spec:
  proxyConfigName: db
  replicas: 1` + smallProxy)
	s.WaitReady(proxy)
	s.WaitField(config, ".status.metadataRepository", "ZooKeeper")
	s.Kubectl("scale", proxy, "--replicas=2")
	s.WaitField(proxy, ".status.readyNodes", "2")
	client.expectLogin("db", "root", "first")
	client.expectRefused("db", "root", "second")

	// The registry's users beat the file, and status says so.
	client.expectLoginsDuring("db", "root", "first", func() {
		expectRoll(s, proxy, func() {
			s.Patch(config, `spec: {AUTHORITY: {users: [{userName: root, passWord: first}, {userName: app, passWord: second}]}}`)
		})
	})
	client.expectRefused("db", "app", "second")
	s.WaitFor(proxy, harness.Condition{Type: "RegistryOverridesConfig", Message: "mode.overwrite"})
	if testing.Short() {
		return
	}

	client.expectLoginsDuring("db", "root", "first", func() {
		expectRoll(s, proxy, func() { s.Patch(config, `spec: {mode: {overwrite: true}}`) })
	})
	client.expectLogin("db", "app", "second")
	s.WaitField(proxy, `.status.conditions[?(@.type=="RegistryOverridesConfig")].status`, "")

	// The way out for versions that cannot overwrite.
	expectRoll(s, proxy, func() {
		s.Patch(config, `spec: {AUTHORITY: {users: [{userName: root, passWord: third}]}, mode: {overwrite: false, repository: {props: {namespace: fresh}}}}`)
	})
	client.expectLogin("db", "root", "third")
	client.expectRefused("db", "root", "first")
}

// The proxy cannot start without the driver here, since its rule file names a database.
func TestDriverFromARepositoryInTheCluster(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	runServer(s, "repository", 8080, repositoryImage())
	runServer(s, "mysql", 3306, mariaDBImage(), "sh", "-ec",
		"mkdir -p /tmp/data/shop; exec mariadbd --no-defaults --datadir=/tmp/data --socket=/tmp/socket --skip-grant-tables --skip-name-resolve")
	client := startClient(s)
	waitPods(s, "repository", "mysql")
	s.Apply(rootConfig + `
  files:
    - name: database-shop.yaml
      content: |
        schemaName: shop
        dataSources:
          primary: {url: "jdbc:mysql://mysql:3306/shop?useSSL=false", username: root, password: none, maxPoolSize: 2}
---` + proxyHeader + smallProxy + `
  mySQLDriver: {version: 5.1.47, repositoryURL: "http://repository:8080/corrupt"}`)
	s.WaitFor(proxy, harness.Condition{Type: "Initialized", Status: "False", Message: "mysql-connector-java-5.1.47.jar: wrong checksum"})
	s.WaitField(proxy, ".status.phase", "NotReady")
	if !testing.Short() {
		s.WaitStalled(proxy, "wrong checksum")
	}
	if state := s.Pods("apps=db")[0].Status.ContainerStatuses[0].State; state.Waiting == nil {
		t.Fatalf("the proxy started in spite of the wrong checksum: %+v", state)
	}

	s.Patch(proxy, `spec: {mySQLDriver: {repositoryURL: "http://repository:8080/good/"}}`)
	s.WaitReady(proxy)
	s.WaitFor(proxy, harness.Condition{Type: "Initialized"})
	client.expectLogin("db", "root", "first")
	expectAnswer := func(sql string) {
		t.Helper()
		if got, err := client.query("db", "root", "first", "USE shop; "+sql); got != "42" {
			t.Fatalf("%s: got %q, %v", sql, got, err)
		}
	}
	expectAnswer("CREATE TABLE answers (n INT); INSERT INTO answers VALUES (42); SELECT n FROM answers")
	if testing.Short() {
		return
	}

	expectRoll(s, proxy, func() { s.Patch(proxy, `spec: {mySQLDriver: {version: 8.4.0}}`) })
	expectAnswer("SELECT n FROM answers")
}

func TestDriverThroughMaven(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	runServer(s, "mirror", 8080, mirrorImage())
	waitPods(s, "mirror")
	const settings = `<settings><mirrors><mirror><id>test</id><mirrorOf>*</mirrorOf><url>http://mirror:8080/%s</url></mirror></mirrors></settings>`
	for _, folder := range []string{"good", "corrupt"} {
		s.Kubectl("create", "secret", "generic", folder, "--from-literal=settings.xml="+fmt.Sprintf(settings, folder))
	}
	s.Apply(rootConfig + "\n---" + proxyHeader + smallProxy + `
  mySQLDriver: {version: 8.4.0}
  podTemplate:
    spec:
      initContainers:
        - name: download-mysql-connect
          volumeMounts: [{name: maven, mountPath: /tmp/.m2}]
      volumes: [{name: maven, secret: {secretName: corrupt}}]`)
	s.WaitFor(proxy, harness.Condition{Type: "Initialized", Status: "False", Message: "Checksum validation failed"})

	s.Patch(proxy, `spec: {podTemplate: {spec: {volumes: [{name: maven, secret: {secretName: good}}]}}}`)
	s.WaitReady(proxy)
	if got := s.Kubectl("exec", "service/db", "--", "ls", "/opt/shardingsphere-proxy/ext-lib"); got != "mysql-connector-j-8.4.0.jar" {
		t.Errorf("ext-lib holds %q", got)
	}
}

func TestHandMadeConfigMapBreaksAndRecovers(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := harness.Start(t, harness.Options{})
	s.Patience *= 3 // Six restarts take the kubelet more than five minutes.
	configMap := func(serverFile string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {server.yaml: %q}}`, serverFile)
	}
	s.Apply(configMap("unknownKey: true"))
	s.Apply(proxyHeader + smallProxy)
	client := startClient(s)
	s.WaitFor(proxy, harness.Condition{Type: "Unknown"})

	s.Apply(configMap(`rules: [!AUTHORITY {users: ["root@%:mine"], provider: {type: ALL_PRIVILEGES_PERMITTED}}]`))
	s.WaitReady(proxy)
	s.WaitField(proxy, `.status.conditions[?(@.type=="Unknown")].status`, "")
	client.expectLogin("db", "root", "mine")
	client.expectRefused("db", "root", "root")
}

// No proxy that reads the current form could be assembled, so its kernel reads the file.
func TestCurrentFormOnTheKernel(t *testing.T) {
	t.Parallel()
	modes := map[string]string{
		"5.5.2": `{type: Standalone, overwrite: true}`,
		"5.4.1": `{type: Cluster, overwrite: true, repository: {type: ZooKeeper, props: {
      namespace: test, server-lists: "zookeeper:2181", operationTimeoutMilliseconds: 30000, retryIntervalMilliseconds: 3000}}}`,
	}
	for version, mode := range modes {
		t.Run(version, func(t *testing.T) {
			s := harness.Start(t, harness.Options{})
			if strings.Contains(mode, "ZooKeeper") {
				harness.Long(t)
				runServer(s, "zookeeper", 2181, zooKeeperImage())
				waitPods(s, "zookeeper")
			}
			s.Apply(configHeader + fmt.Sprintf(`
  authority:
    users: [{userName: app, passWord: %q}]
    provider: {type: SCHEMA_PRIVILEGES_PERMITTED, props: {user-schema-mappings: "app@%%=orders"}}
  props: {sql-show: true}
  mode: %s
---%s
  version: %q
  replicas: 0`, awkwardPassword, mode, proxyHeader, version))
			s.WaitExists("deployment/db")
			secret := s.Field("deployment/db", `.spec.template.spec.volumes[?(@.name=="config")].secret.secretName`)
			runPod(s, "kernel", corev1.Container{
				Image: kernelImage(version).Name, Args: []string{"/conf/server.yaml", "app"},
				VolumeMounts: []corev1.VolumeMount{{Name: "conf", MountPath: "/conf"}},
			}, corev1.Volume{Name: "conf", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}})
			s.Patience *= 2 // It starts more slowly than a proxy on a busy node.
			s.Eventually("the kernel has ended", func() error {
				if phase := s.Field("pod/kernel", ".status.phase"); phase != "Succeeded" && phase != "Failed" {
					return fmt.Errorf("it is %s", phase)
				}
				return nil
			})
			want := "user=app@% password=" + awkwardPassword + " orders=true payroll=false\nsql-show=true"
			if got := s.Kubectl("logs", "kernel"); !strings.Contains(got, want) {
				t.Errorf("expected %q, got:\n%s", want, got)
			}
		})
	}
}

// Only counts matter here, so the pods ask for a node that does not exist.
func TestAutoscalerIsNotFought(t *testing.T) {
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		s.Apply(rootConfig + "\n---" + proxyHeader + `
  version: "5.5.2"
  replicas: 2
  podTemplate: {spec: {nodeSelector: {pool: none}}}`)
		s.WaitField("deployment/db", ".spec.replicas", "2")
		watcher := s.Watch("apps=db")
		s.Patch(proxy, `spec: {automaticScaling: {enable: true, minInstance: 3, maxInstance: 5}}`)
		s.WaitField("deployment/db", ".spec.replicas", "3")
		s.WaitField("horizontalpodautoscaler/db", `.status.conditions[?(@.type=="AbleToScale")].status`, "True")
		s.ExpectStoredAsSent(proxy)

		s.Patch(proxy, `spec: {automaticScaling: {enable: false}}`)
		s.WaitGone("horizontalpodautoscaler/db")
		s.Sync(proxy)
		if got := s.Field("deployment/db", ".spec.replicas"); got != "3" {
			t.Errorf("without the autoscaler, the count went from 3 to %s", got)
		}
		watcher.ExpectNone()
	})
}

func TestQuietAtRest(t *testing.T) {
	harness.Long(t)
	harness.EachStrategy(t, func(t *testing.T, s *harness.Scenario) {
		s.Apply(rootConfig + "\n---" + proxyHeader + `
  version: "5.1.0"
  serviceType: {type: NodePort, annotations: {team: data}}
  automaticScaling: {enable: true, maxInstance: 2}`)
		s.WaitReady(config)
		s.WaitReady(proxy)
		s.ExpectStoredAsSent(config)
		s.ExpectStoredAsSent(proxy)
		s.ExpectQuiet(config, proxy)

		s.Patch(proxy, `spec: {serviceType: null}`)
		s.WaitField("service/db", ".spec.type", "ClusterIP")
		s.WaitReady(proxy)
		if got := s.Field("service/db", ".metadata.annotations.team"); got != "" {
			t.Errorf("the removed annotation is still %q", got)
		}
	})
}
