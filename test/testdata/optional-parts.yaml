# Each part up to a line "Next" is tried by itself.
{apiVersion: cache.example.com/v1alpha1, kind: Memcached, metadata: {name: cache}, spec: {size: 1, metrics: {enabled: true}}}
# Next
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata: {name: bus}
spec:
  size: 2
  version: "2.12.15"
  jetStream: {}
  auth: {clusterAuthSecret: routes}
  gatewayConfig: {name: here, hostPort: 7522}
  leafnodeConfig: {hostPort: 7422}
  websocketConfig: {port: 8443}
  tls:
    serverSecret: certificates
    serverSecretCAFileName: ca.crt
    serverSecretCertFileName: tls.crt
    serverSecretKeyFileName: tls.key
    routesSecret: certificates
    routesSecretCAFileName: ca.crt
    routesSecretCertFileName: tls.crt
    routesSecretKeyFileName: tls.key
    gatewaySecret: certificates
    gatewaySecretCAFileName: ca.crt
    gatewaySecretCertFileName: tls.crt
    gatewaySecretKeyFileName: tls.key
    leafnodeSecret: certificates
    leafnodeSecretCAFileName: ca.crt
    leafnodeSecretCertFileName: tls.crt
    leafnodeSecretKeyFileName: tls.key
    websocketSecret: certificates
    websocketSecretCAFileName: ca.crt
    websocketSecretCertFileName: tls.crt
    websocketSecretKeyFileName: tls.key
---
{apiVersion: v1, kind: Secret, metadata: {name: routes}, stringData: {auth.json: '{"username": "a", "password": "b"}'}}
# Next
{apiVersion: nats.io/v1alpha2, kind: NatsCluster, metadata: {name: bus}, spec: {size: 1, pod: {advertiseExternalIP: true}}}
# Next
apiVersion: shardingsphere.sphere-ex.com/v1alpha1
kind: Proxy
metadata: {name: db}
spec: {version: "5.5.2", proxyConfigName: db, automaticScaling: {enable: true, maxInstance: 5}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {server.yaml: "props: {}"}}
# Next
{apiVersion: onap.org/v1alpha1, kind: CollectdGlobal, metadata: {name: agents}, spec: {}}
---
{apiVersion: onap.org/v1alpha1, kind: CollectdPlugin, metadata: {name: cpu}, spec: {pluginName: cpu, skipKeyCheck: true, pluginConf: "<Plugin cpu>\nNewer true\n</Plugin>"}}
# Next
apiVersion: cache.example.com/v1alpha1
kind: Broker
metadata: {name: mq}
spec: {size: 1, nameServers: "names:9876", brokerImage: "apache/rocketmq:5.3.3",
  storageMode: StorageClass, volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}
# Next
apiVersion: cache.example.com/v1alpha1
kind: Broker
metadata: {name: mq}
spec: {size: 1, nameServers: "names:9876", brokerImage: "apache/rocketmq:5.3.3", storageMode: HostPath, hostPath: /data}
# Next
apiVersion: rocketmq.apache.org/v1alpha1
kind: NameService
metadata: {name: mq}
spec: {size: 1, nameServiceImage: "apache/rocketmq:5.3.3",
  storageMode: StorageClass, volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}
# Next
apiVersion: rocketmq.apache.org/v1alpha1
kind: NameService
metadata: {name: mq}
spec: {size: 1, nameServiceImage: "apache/rocketmq:5.3.3", storageMode: HostPath, hostPath: /data}
# Next
apiVersion: rocketmq.apache.org/v1alpha1
kind: Controller
metadata: {name: mq}
spec: {size: 1, controllerImage: "apache/rocketmq:5.3.3", storageMode: HostPath, hostPath: /data}
