# Autoscaled proxies that share a ZooKeeper registry, in front of one MySQL database.
# The ZooKeeper and the MySQL server are yours to provide.
apiVersion: v1
kind: Secret
metadata:
  name: orders-credentials
stringData:
  app-password: change-me-too
  zookeeper-digest: proxy:change-me-as-well
  database-orders.yaml: |
    databaseName: orders
    dataSources:
      primary:
        url: jdbc:mysql://mysql:3306/orders
        username: orders
        password: change-me-at-mysql
---
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxyServerConfig
metadata:
  name: orders
spec:
  authority:
    users:
      - user: app@%
        passwordSecretRef: {name: orders-credentials, key: app-password}
    privilege:
      type: DATABASE_PERMITTED
      props:
        user-database-mappings: app@%=orders
  mode:
    type: Cluster
    repository:
      type: ZooKeeper
      props:
        namespace: orders
        server-lists: zookeeper:2181
        operationTimeoutMilliseconds: 5000
      propSecretRefs:
        digest: {name: orders-credentials, key: zookeeper-digest}
  props:
    proxy-frontend-database-protocol-type: MySQL
    sql-show: false
  files:
    - name: database-orders.yaml
      contentSecretRef: {name: orders-credentials, key: database-orders.yaml}
---
apiVersion: shardingsphere.apache.org/v1alpha1
kind: ShardingSphereProxy
metadata:
  name: orders
spec:
  version: "5.5.2"
  replicas: 2
  proxyConfigName: orders
  mySQLDriver:
    version: "8.4.0"
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}
  automaticScaling:
    enable: true
    minInstance: 2
    maxInstance: 6
    target: 70
