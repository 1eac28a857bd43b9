# What the chart renders with its default values. A test holds the two together.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: boathook
  labels: {app.kubernetes.io/name: boathook}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: boathook}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: boathook}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: boathook}
      containers:
        - name: boathook
          image: boathook:dev
          args:
            - serve
            - --admin-listen=:8081
            - --drain-delay=5s
          ports:
            - {name: hook, containerPort: 8080}
            - {name: metrics, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: boathook
  labels: {app.kubernetes.io/name: boathook}
spec:
  selector: {app.kubernetes.io/name: boathook}
  ports:
    - {name: hook, port: 8080, targetPort: hook}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: boathook
  labels: {app.kubernetes.io/name: boathook}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: boathook}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: boathook
  labels: {app.kubernetes.io/name: boathook}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: boathook}
  # The hook calls nothing, so no egress is allowed.
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: hook}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: metacontroller}
          podSelector:
            matchLabels: {app.kubernetes.io/name: metacontroller}
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
          podSelector:
            matchLabels: {app.kubernetes.io/name: prometheus}
