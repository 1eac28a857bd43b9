# One proxy that keeps its metadata to itself. Log in with:
#   kubectl port-forward service/standalone 3307 &
#   mysql -h 127.0.0.1 -P 3307 -u root -pchange-me
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxyServerConfig
metadata:
  name: standalone
spec:
  authority:
    users:
      - user: root@%
        password: change-me
---
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxy
metadata:
  name: standalone
spec:
  version: "5.5.2"
  proxyConfigName: standalone
