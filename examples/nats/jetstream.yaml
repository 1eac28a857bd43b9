# Three servers with a volume each, and one user.
apiVersion: v1
kind: Secret
metadata:
  name: orders-users
stringData:
  clients-auth.json: |
    {"users": [{"username": "shop", "password": "change-me"}]}
---
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata:
  name: orders
spec:
  size: 3
  version: "2.12.15"
  jetStream:
    storage: 20Gi
  auth:
    clientsAuthSecret: orders-users
  pod:
    resources:
      requests: {cpu: 100m, memory: 1Gi}
      limits: {memory: 1Gi}
