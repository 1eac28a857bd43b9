package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"boathook/sync/app"
	"boathook/sync/observed"
	"boathook/sync/preview/simulator"
	"boathook/test/search"
	"boathook/test/synctest"
)

// story is a scenario at any size.
type story struct {
	name string
	// documents has SIZE where the size goes. The edits are made to the first.
	documents string
	// sizeField is empty for a kind that is not scaled.
	sizeField string
	// uncounted is how many members the size field leaves out: a master.
	uncounted int
	hasPods   bool
	// lighter spares a story the bad edit where a fault and a lag come together:
	// it has too many states, or its kind shares all its code with another.
	lighter bool
	// own are the edits that only this kind has.
	own []search.Edit
	// neighbors are the other resources that the first one reads, or that read it.
	neighbours []neighbour
}

// neighbor is another resource of a story, with an edit to it.
type neighbour struct {
	target observed.Key
	// edit and undo are members of its spec.
	edit, undo string
	// alwaysRefused is true if the neighbor cannot take the edit.
	alwaysRefused bool
}

// edits makes the edit as it is, together with a pause, and together with a mistake.
func (n neighbour) edits() []search.Edit {
	patch := func(spec, paused string) string {
		return fmt.Sprintf("{spec: {%s}, %s}", spec, annotation(app.PausedAnnotation, paused))
	}
	name := n.target.String()
	edits := []search.Edit{
		{Name: "edits " + name, Patch: patch(n.edit, "null")},
		{Name: "pauses and edits " + name, Patch: patch(n.edit, `"true"`), Undo: patch(n.undo, "null"), ChangesNothing: true},
		{Name: "edits " + name + " with a mistake", Patch: patch(n.edit+", nonsense: 1", "null"), Undo: patch(n.undo+", nonsense: null", "null"), ChangesNothing: true},
	}
	if n.alwaysRefused {
		edits[0].Undo, edits[0].ChangesNothing = patch(n.undo, "null"), true
	}
	for i := range edits {
		edits[i].Target = n.target
	}
	return edits
}

const breaksImage, scalesUp = "sets an image that does not start", "scales up"

// scenario has the edits that disrupt pods and, with all, those that seldom matter for order.
func (s story) scenario(t testing.TB, size int, all bool) *search.Scenario {
	objects := synctest.Objects(t, strings.ReplaceAll(s.documents, "SIZE", fmt.Sprint(size-s.uncounted)))
	var edits []search.Edit
	others := s.own
	if s.hasPods {
		edits = []search.Edit{
			{Name: "asks for a restart", Patch: annotation(app.RestartAnnotation, "now")},
			{
				Name:  breaksImage,
				Patch: "spec: {podTemplate: {spec: {containers: [{name: helper, image: " + simulator.BrokenImage + "}]}}}",
				Undo:  "spec: {podTemplate: null}",
			},
		}
	} else {
		edits, others = slices.Clone(others), nil
	}
	if s.sizeField != "" {
		resize := func(name string, size int) search.Edit {
			return search.Edit{Name: name, Patch: fmt.Sprintf("spec: {%s: %d}", s.sizeField, size-s.uncounted), RestartsNothing: true}
		}
		edits, others = append(edits, resize("scales down", size/2)), append(slices.Clip(others), resize(scalesUp, size+1))
	}
	if all {
		edits = slices.Concat(edits, others, []search.Edit{
			{Name: "adds an unknown field", Patch: "spec: {nonsense: 1}", Undo: "spec: {nonsense: null}", ChangesNothing: true},
			{Name: "pauses", Patch: annotation(app.PausedAnnotation, `"true"`), Undo: annotation(app.PausedAnnotation, "null"), ChangesNothing: true},
		})
		for _, n := range s.neighbours {
			edits = append(edits, n.edits()...)
		}
	}
	for i := range edits {
		if edits[i].Target == (observed.Key{}) {
			edits[i].Target = observed.KeyOf(objects[0])
		}
	}
	return &search.Scenario{Objects: objects, Edits: edits}
}

func annotation(key, value string) string {
	return fmt.Sprintf("metadata: {annotations: {%s: %s}}", key, value)
}

func storyNamed(name string) story {
	return stories[slices.IndexFunc(stories, func(s story) bool { return s.name == name })]
}

func only[Item any](items ...Item) []Item { return items }

func key(apiVersion, kind, name string) observed.Key {
	return observed.Key{APIVersion: apiVersion, Kind: kind, Namespace: "default", Name: name}
}

const password = `
---
{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {password: first}}
`

var newPassword = search.Edit{Name: "changes the password", Target: key("v1", "Secret", "password"), Patch: "data: {password: c2Vjb25k}"}

const (
	proxy = `
apiVersion: %s
kind: %s
metadata: {name: proxy}
spec: {version: "5.5.2", replicas: SIZE, proxyConfigName: config}
`
	proxyConfig = `
apiVersion: %s
kind: %s
metadata: {name: config}
spec: {authority: {users: [{user: root@%%, password: first}]}}
`
	agents = `
{apiVersion: onap.org/v1alpha1, kind: CollectdGlobal, metadata: {name: agents}, spec: {}}
`
	plugin = `
{apiVersion: onap.org/v1alpha1, kind: CollectdPlugin, metadata: {name: load}, spec: {pluginName: load}}
`
)

func proxyStories(apiVersion, proxyKind, configKind string) []story {
	proxy, config := fmt.Sprintf(proxy, apiVersion, proxyKind), fmt.Sprintf(proxyConfig, apiVersion, configKind)
	newUser := neighbour{
		target: key(apiVersion, configKind, "config"),
		edit:   "authority: {users: [{user: root@%, password: second}]}", undo: "authority: {users: [{user: root@%, password: first}]}",
	}
	newVersion := neighbour{target: key(apiVersion, proxyKind, "proxy"), edit: "version: 5.4.1", undo: "version: 5.5.2"}
	return []story{
		{name: proxyKind, documents: proxy + "---" + config, sizeField: "replicas", hasPods: true, lighter: proxyKind == "Proxy", neighbours: []neighbour{newUser}},
		{name: configKind, documents: config + "---" + proxy, own: newUser.edits()[:1], neighbours: []neighbour{newVersion}},
	}
}

var stories = slices.Concat(
	[]story{
		{
			name: "Memcached", sizeField: "size", hasPods: true, own: only(newPassword),
			documents: `
apiVersion: cache.example.com/v1alpha1
kind: Memcached
metadata: {name: cache}
spec: {size: SIZE, auth: {passwordSecret: {name: password, key: password}}}` + password,
		},
		{
			name: "MemcachedRS", sizeField: "numNodes", hasPods: true, lighter: true,
			documents: `{apiVersion: cache.example.com/v1alpha1, kind: MemcachedRS, metadata: {name: cache}, spec: {numNodes: SIZE}}`,
		},
		{
			name: "CollectdGlobal", documents: agents + "---" + plugin, hasPods: true,
			neighbours: []neighbour{{target: key("onap.org/v1alpha1", "CollectdPlugin", "load"), edit: "pluginName: memory", undo: "pluginName: load"}},
		},
		{
			name: "CollectdPlugin", documents: plugin + "---" + agents,
			neighbours: []neighbour{{target: key("onap.org/v1alpha1", "CollectdGlobal", "agents"), edit: "globalOptions: Interval 5", undo: "globalOptions: null"}},
			own: only(
				search.Edit{Name: "picks another plugin", Patch: "spec: {pluginName: memory}"},
				search.Edit{Name: "breaks the plugin", Patch: "spec: {pluginConf: <Plugin}", Undo: "spec: {pluginConf: null}", ChangesNothing: true},
			),
		},
	},
	only(story{
		name: "ComputeNode", sizeField: "replicas", hasPods: true, lighter: true, own: only(newPassword),
		documents: "{apiVersion: shardingsphere.apache.org/v1alpha1, kind: ComputeNode, metadata: {name: db}, spec: {serverVersion: 5.5.2, replicas: SIZE, " +
			"selector: {matchLabels: {app: db}}, bootstrap: {serverConfig: {authority: {users: [{user: root, passwordSecretRef: {name: password, key: password}}]}}}}}" + password,
	}),
	natsStories,
	rocketMQStories,
	proxyStories("shardingsphere.apache.org/v1alpha1", "ShardingSphereProxy", "ShardingSphereProxyServerConfig"),
	proxyStories("shardingsphere.sphere-ex.com/v1alpha1", "Proxy", "ProxyConfig"),
)

const (
	natsCluster = `
{apiVersion: nats.io/v1alpha2, kind: NatsCluster, metadata: {name: bus}, spec: {size: SIZE, version: "2.12.15"%s}}
`
	// If a first install writes a StatefulSet but no Secret, a guard asks the user for this confirmation.
	jetStreamCluster = `
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata: {name: bus, annotations: {boathook/confirm-volumes: "2.12.15,cluster=bus,accounts=$G"}}
spec: {size: SIZE, version: "2.12.15", jetStream: {}}
`
	natsRole = `
{apiVersion: nats.io/v1alpha2, kind: NatsServiceRole, metadata: {name: shop, labels: {nats_cluster: bus}}, spec: {permissions: {publish: [a]}}}
`
)

var natsStories = []story{
	{
		name: "NatsCluster", documents: fmt.Sprintf(natsCluster, ""), sizeField: "size", hasPods: true,
		own: only(search.Edit{Name: "changes a setting", Patch: "spec: {natsConfig: {maxSubscriptions: 5}}"}),
	},
	{
		name: "NatsCluster that gains JetStream", documents: fmt.Sprintf(natsCluster, ""), hasPods: true, lighter: true,
		own: only(search.Edit{Name: "switches JetStream on", Patch: "spec: {jetStream: {storage: 1Gi}}"}),
	},
	{name: "NatsCluster with JetStream", documents: jetStreamCluster, hasPods: true, lighter: true},
	{
		name: "NatsServiceRole", documents: natsRole + "---" + fmt.Sprintf(natsCluster, ", auth: {enableServiceAccounts: true}"),
		own:        only(search.Edit{Name: "changes the permissions", Patch: "spec: {permissions: {publish: [b]}}"}),
		neighbours: []neighbour{{target: key("nats.io/v1alpha2", "NatsCluster", "bus"), edit: "natsConfig: {maxSubscriptions: 5}", undo: "natsConfig: null"}},
	},
	{
		name: "NatsCluster with a role", documents: fmt.Sprintf(natsCluster, ", auth: {enableServiceAccounts: true}") + "---" + natsRole,
		neighbours: []neighbour{{target: key("nats.io/v1alpha2", "NatsServiceRole", "shop"), edit: "permissions: {publish: ['>']}", undo: "permissions: {publish: [a]}"}},
	},
}

const (
	image   = `"apache/rocketmq:5.3.3"`
	storage = "storageMode: StorageClass, volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]"
)

func rocketMQ(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: %s/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n---\n", apiVersion, kind, name, spec)
}

// adoptedSet is a released resource's StatefulSet, which keeps the original operator's OrderedReady for good.
func adoptedSet(kind, owner, name, replicas, selector string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: %[3]s
  labels: {controller-uid: adopter}
  ownerReferences: [{apiVersion: rocketmq.apache.org/v1alpha1, kind: %[1]s, name: %[2]s, uid: adopter, controller: true}]
spec:
  replicas: %[4]s
  podManagementPolicy: OrderedReady
  selector: {matchLabels: %[5]s}
  template: {metadata: {labels: %[5]s}, spec: {containers: [{name: %[6]s, image: original}]}}
---
`, kind, owner, name, replicas, selector, map[string]string{"Broker": "broker", "NameService": "name-service"}[kind])
}

const released = ", uid: adopter, annotations: {boathook/release: 'true'}"

const oneBroker = "size: 1, nameServers: 'names:9876', brokerImage: " + image + ", " + storage

const dashboard = "consoleDeployment: {spec: {replicas: SIZE, selector: {matchLabels: {app: console}}, template: {spec: {containers: [{name: console, image: dashboard}]}}}}"

var (
	oneNameServer   = rocketMQ("rocketmq.apache.org", "NameService", "names", "size: 1, storageMode: EmptyDir, nameServiceImage: "+image)
	moreNameServers = []neighbour{{target: key("rocketmq.apache.org/v1alpha1", "NameService", "names"), edit: "size: 2", undo: "size: 1"}}
)

var rocketMQStories = []story{
	{
		name: "adopted Broker", hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq"+released, "size: 1, replicaPerGroup: 1, nameServers: 'names:9876', storageMode: EmptyDir, brokerImage: "+image) +
			adoptedSet("Broker", "mq", "mq-0-master", "1", "{app: broker, broker_cr: mq}") +
			adoptedSet("Broker", "mq", "mq-0-replica-1", "1", "{app: broker, broker_cr: mq}"),
	},
	{
		name: "adopted NameService", sizeField: "size", hasPods: true,
		documents: rocketMQ("rocketmq.apache.org", "NameService", "names"+released, "size: SIZE, storageMode: EmptyDir, nameServiceImage: "+image) +
			adoptedSet("NameService", "names", "names", "SIZE", "{app: name_service, name_service_cr: names}"),
	},
	{
		name: "Broker", sizeField: "size", hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq", "size: SIZE, replicaPerGroup: 0, nameServers: 'names:9876', brokerImage: "+image+", "+storage),
	},
	{
		name: "Broker that changes its name servers", hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq", "size: 1, nameServers: 'names:9876', brokerImage: "+image+", "+storage),
		own:       only(search.Edit{Name: "names other name servers", Patch: "spec: {nameServers: 'others:9876'}"}),
	},
	{
		name: "Broker with elected masters", sizeField: "replicaPerGroup", uncounted: 1, hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq", "size: 1, replicaPerGroup: SIZE, clusterMode: CONTROLLER, nameServers: 'names:9876', brokerImage: "+image+", "+storage) +
			// It has a story of its own, and would only multiply the states of this one.
			"{apiVersion: rocketmq.apache.org/v1alpha1, kind: Controller, metadata: {name: votes, annotations: {boathook/paused: 'true'}}, " +
			"spec: {size: 1, controllerImage: " + image + ", " + storage + "}, status: {address: 'votes-0.votes-svc-headless:9878'}}\n",
	},
	{
		name: "Broker with a Controller",
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq", "size: 1, clusterMode: CONTROLLER, nameServers: 'names:9876', storageMode: EmptyDir, brokerImage: "+image) +
			rocketMQ("rocketmq.apache.org", "Controller", "votes", "size: 1, storageMode: EmptyDir, controllerImage: "+image),
		neighbours: []neighbour{{target: key("rocketmq.apache.org/v1alpha1", "Controller", "votes"), edit: "size: 3", undo: "size: 1", alwaysRefused: true}},
	},
	{
		name:       "Broker with a NameService",
		documents:  rocketMQ("rocketmq.apache.org", "Broker", "mq", "size: 1, storageMode: EmptyDir, brokerImage: "+image) + oneNameServer,
		neighbours: moreNameServers,
	},
	{
		name: "early Broker with a MetaService",
		documents: rocketMQ("cache.example.com", "Broker", "mq", "size: 1, brokerImage: "+image) +
			rocketMQ("rocketmq.operator.com", "MetaService", "names", "size: 1, metaServiceImage: "+image),
		neighbours: []neighbour{{target: key("rocketmq.operator.com/v1alpha1", "MetaService", "names"), edit: "size: 2", undo: "size: 1"}},
	},
	{
		name: "Console with a NameService", documents: rocketMQ("rocketmq.apache.org", "Console", "console", dashboard) + oneNameServer,
		neighbours: moreNameServers,
	},
	{
		name: "Broker with a Proxy", hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Broker", "mq", oneBroker+", proxy: {replicas: 1}"),
		own:       only(search.Edit{Name: "changes a setting of the Proxy", Patch: "spec: {proxy: {config: {maxMessageSize: '1000'}}}"}),
	},
	{
		name: "Topic", lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "Topic", "orders", "broker: mq") + rocketMQ("rocketmq.apache.org", "Broker", "mq", oneBroker),
		own:       only(search.Edit{Name: "lowers the queues", Patch: "spec: {queues: 2}", RestartsNothing: true}),
	},
	{
		name: "ConsumerGroup", lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "ConsumerGroup", "billing", "broker: mq") + rocketMQ("rocketmq.apache.org", "Broker", "mq", oneBroker),
		own:       only(search.Edit{Name: "deletes the group", Patch: "spec: {ensure: absent}", RestartsNothing: true}),
	},
	{
		name: "TopicTransfer", lighter: true,
		documents: rocketMQ("rocketmq.apache.org", "TopicTransfer", "move", "topic: orders, sourceCluster: mq-0, targetCluster: mq-1") +
			rocketMQ("rocketmq.apache.org", "Broker", "mq", strings.Replace(oneBroker, "size: 1", "size: 2", 1)),
		own: only(search.Edit{Name: "names the next topic", Patch: "spec: {topic: invoices}", UndoIfEarly: "spec: {topic: orders}", RestartsNothing: true}),
	},
	{
		name: "early Broker", sizeField: "slavePerGroup", uncounted: 1, hasPods: true, lighter: true,
		documents: rocketMQ("cache.example.com", "Broker", "mq", "size: 1, slavePerGroup: SIZE, nameServers: 'names:9876', brokerImage: "+image),
	},
	{
		name: "NameService", sizeField: "size", hasPods: true,
		documents: rocketMQ("rocketmq.apache.org", "NameService", "names", "size: SIZE, storageMode: EmptyDir, nameServiceImage: "+image),
	},
	{
		name: "MetaService", sizeField: "size", hasPods: true, lighter: true,
		documents: rocketMQ("rocketmq.operator.com", "MetaService", "names", "size: SIZE, metaServiceImage: "+image),
	},
	{
		name: "Controller", hasPods: true,
		documents: rocketMQ("rocketmq.apache.org", "Controller", "votes", "size: 3, controllerImage: "+image+", "+storage),
	},
	{
		name: "Console", hasPods: true,
		documents: rocketMQ("rocketmq.apache.org", "Console", "console", "nameServers: 'names:9876', "+dashboard),
	},
}
