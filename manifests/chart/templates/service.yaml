apiVersion: v1
kind: Service
metadata:
  name: boathook
  namespace: {{ quote .Release.Namespace }}
  labels: {{ include "boathook.labels" . }}
spec:
  selector: {{ include "boathook.labels" . }}
  ports:
    - {name: hook, port: 8080, targetPort: hook}
