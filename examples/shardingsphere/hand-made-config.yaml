# A proxy whose files you write yourself, in the form that its version reads.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hand-made
data:
  global.yaml: |
    authority:
      users:
        - user: root@%
          password: visible-in-a-configmap
    transaction:
      defaultType: LOCAL
---
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxy
metadata:
  name: hand-made
spec:
  version: "5.5.2"
  proxyConfigName: hand-made
  serviceType:
    type: NodePort
