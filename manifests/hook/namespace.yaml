apiVersion: v1
kind: Namespace
metadata:
  name: boathook
  labels:
    pod-security.kubernetes.io/enforce: restricted
