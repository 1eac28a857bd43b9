# Installs Metacontroller and then Boathook, whose chart holds its CRDs. Set the repository and the image.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: metacontroller, namespace: flux-system}
spec:
  interval: 24h
  url: https://github.com/metacontroller/metacontroller
  ref: {tag: v4.17.2}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: metacontroller, namespace: flux-system}
spec:
  interval: 1h
  releaseName: metacontroller
  targetNamespace: metacontroller
  install: {createNamespace: true, crds: CreateReplace}
  upgrade: {crds: CreateReplace}
  chart:
    spec:
      chart: deploy/helm/metacontroller
      sourceRef: {kind: GitRepository, name: metacontroller}
  values: # From manifests/metacontroller-values.yaml.
    nameOverride: metacontroller
    fullnameOverride: metacontroller
    rbac: {create: false}
    commandArgs: [--client-go-qps=200, --client-go-burst=400, --discovery-interval=10s]
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: boathook, namespace: flux-system}
spec:
  interval: 1h
  url: https://git.example.com/boathook.git
  ref: {branch: main}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: boathook, namespace: flux-system}
spec:
  interval: 1h
  dependsOn: [{name: metacontroller}]
  releaseName: boathook
  targetNamespace: boathook
  install: {createNamespace: true}
  chart:
    spec:
      chart: manifests/chart
      reconcileStrategy: Revision
      sourceRef: {kind: GitRepository, name: boathook}
  values:
    image: registry.example.com/boathook:dev
