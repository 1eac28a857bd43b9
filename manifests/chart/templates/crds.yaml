{{- /* As templates, since Helm never upgrades a chart's crds/ folder. An annotation keeps it from deleting them. */}}
{{- range $path, $_ := .Files.Glob (ternary "generated/crds*/*.*.yaml" "generated/crds/*.*.yaml" .Values.earlyKinds) }}
{{- $text := $.Files.Get $path }}
{{- if get $.Values.applications (get (fromYaml $text).metadata.labels "boathook/application") }}
---
{{ $text }}
{{- end }}
{{- end }}
