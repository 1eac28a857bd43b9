# Installs Metacontroller and then Boathook, whose chart holds its CRDs. Set the repository and the image.
# The waves order the two under a parent Application. Without one, the second retries until the first is there.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: metacontroller
  namespace: argocd
  annotations: {argocd.argoproj.io/sync-wave: "0"}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: metacontroller}
  source:
    repoURL: https://github.com/metacontroller/metacontroller
    path: deploy/helm/metacontroller
    targetRevision: v4.17.2
    helm:
      valuesObject: # From manifests/metacontroller-values.yaml.
        nameOverride: metacontroller
        fullnameOverride: metacontroller
        rbac: {create: false}
        commandArgs: [--client-go-qps=200, --client-go-burst=400, --discovery-interval=10s]
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: boathook
  namespace: argocd
  annotations: {argocd.argoproj.io/sync-wave: "1"}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: boathook}
  source:
    repoURL: https://git.example.com/boathook.git
    path: manifests/chart
    targetRevision: main
    helm:
      valuesObject:
        image: registry.example.com/boathook:dev
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
    retry: {limit: 10}
