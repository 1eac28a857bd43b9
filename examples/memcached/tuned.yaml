# A larger cache with the Prometheus exporter, on nodes of its own.
apiVersion: cache.example.com/v1alpha1
kind: MemcachedRS
metadata:
  name: pages
spec:
  numNodes: 2
  memory: 1Gi
  maxConnections: 4096
  threads: 8
  maxItemSize: 4Mi
  extraArgs: [-o, idle_timeout=600]
  metrics:
    enabled: true
  resources:
    requests:
      cpu: 500m
  podTemplate:
    spec:
      nodeSelector:
        pool: caches
