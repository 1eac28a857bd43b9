apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: boathook
  namespace: {{ quote .Release.Namespace }}
  labels: {{ include "boathook.labels" . }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ include "boathook.labels" . }}
