# Values for Metacontroller's own chart, version 4.17.2, in the namespace "metacontroller".

# The ServiceAccount and the pods' label, as Boathook's manifests name them.
nameOverride: metacontroller
fullnameOverride: metacontroller

# Its stock role allows everything. Boathook grants what each application needs.
# Leave this out if Metacontroller has other hooks that rely on that role.
rbac:
  create: false

commandArgs:
  # The default of 5 calls a second allows 5 syncs a second, for all resources together.
  - --client-go-qps=200
  - --client-go-burst=400
  - --discovery-interval=10s

# It caches every Pod and Secret in the cluster: see docs/performance.md.
resources:
  requests: {cpu: 100m, memory: 256Mi}
