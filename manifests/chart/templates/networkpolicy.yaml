{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: boathook
  namespace: {{ quote .Release.Namespace }}
  labels: {{ include "boathook.labels" . }}
spec:
  podSelector:
    matchLabels: {{ include "boathook.labels" . }}
  # The hook calls nothing, so no egress is allowed.
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $peer := dict "hook" .Values.metacontroller "metrics" .Values.networkPolicy.scraper }}
    - ports: [{port: {{ $port }}}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote $peer.namespace }}}
          podSelector:
            matchLabels: {{ toJson $peer.podLabels }}
    {{- end }}
{{- end }}
