# Two clusters joined into a super-cluster. East finds west through west's own connection.
apiVersion: v1
kind: Secret
metadata:
  name: gateway-login
stringData:
  auth.json: '{"username": "gateway", "password": "change-me"}'
---
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata:
  name: east
spec:
  size: 2
  version: "2.12.15"
  gatewayConfig:
    name: east
    hostPort: 7522
  auth:
    gatewayAuthSecret: gateway-login
  pod:
    disableGatewaysHostPort: true
---
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata:
  name: west
spec:
  size: 2
  version: "2.12.15"
  gatewayConfig:
    name: west
    hostPort: 7522
    gateways:
      - {name: east, url: "nats://east-mgmt:7522"}
  auth:
    gatewayAuthSecret: gateway-login
  pod:
    disableGatewaysHostPort: true
