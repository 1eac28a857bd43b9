apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: boathook
resources:
  - namespace.yaml
  - hook.yaml
