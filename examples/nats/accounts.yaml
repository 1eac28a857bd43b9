# Two accounts that share one subject, and WebSocket behind a proxy that ends TLS.
apiVersion: v1
kind: Secret
metadata:
  name: shop-users
stringData:
  users.json: '{"username": "shop", "password": "change-me"}'
---
apiVersion: v1
kind: Secret
metadata:
  name: audit-users
stringData:
  users.json: '{"username": "audit", "password": "change-me-too"}'
---
apiVersion: nats.io/v1alpha2
kind: NatsCluster
metadata:
  name: tenants
spec:
  size: 3
  version: "2.12.15"
  jetStream: {}
  accounts:
    - {name: shop, usersSecret: shop-users}
    - {name: audit, usersSecret: audit-users}
  websocketConfig:
    port: 8080
    noTLS: true
  pod:
    disableWebsocketsHostPort: true
  extraConfig:
    accounts:
      shop:
        exports: [{stream: "orders.>"}]
      audit:
        imports: [{stream: {account: shop, subject: "orders.>"}}]
