apiVersion: cache.example.com/v1alpha1
kind: Memcached
metadata:
  name: cache
spec:
  size: 3
