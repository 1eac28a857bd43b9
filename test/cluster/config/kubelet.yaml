apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
resolvConf: ""
authentication:
  anonymous: {enabled: true}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}

# The machine belongs to someone else: leave its cgroups, swap and disk to them.
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
evictionHard: {nodefs.available: 100Mi, imagefs.available: 100Mi}
imageGCHighThresholdPercent: 100

# A changed Secret reaches its pods within this time.
syncFrequency: 5s
runtimeRequestTimeout: 5m
registryPullQPS: 0
serializeImagePulls: false
