# Clients log in as "shop", with the password in the Secret.
apiVersion: v1
kind: Secret
metadata:
  name: logins-password
stringData:
  password: change-me
---
apiVersion: cache.example.com/v1alpha1
kind: Memcached
metadata:
  name: logins
spec:
  size: 2
  auth:
    username: shop
    passwordSecret:
      name: logins-password
      key: password
