# One agent on every node, exporting the load average at collectd:9103/metrics.
apiVersion: onap.org/v1alpha1
kind: CollectdGlobal
metadata:
  name: agents
spec: {}
---
apiVersion: onap.org/v1alpha1
kind: CollectdPlugin
metadata:
  name: load
spec:
  pluginName: load
