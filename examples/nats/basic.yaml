# Three servers without persistence. Clients connect to nats://events:4222.
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata:
  name: events
spec:
  size: 3
  version: "2.12.15"
