# Needs a NATS Service named nats, and: kubectl create secret generic rekindle --from-literal=token=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rekindle-node
spec:
  replicas: 3
  selector:
    matchLabels: { app: rekindle-node }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: rekindle-node }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # Longer than --drain-timeout, which is 25 s.
      terminationGracePeriodSeconds: 35
      enableServiceLinks: false
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: rekindle-node }
      containers:
        - name: node
          image: registry.example.com/my-grid:1.0.0
          # With no CPU limit, the default would be the host's cores. The memory limit is shared out among the executors.
          args: [node, tasks.ts, --executors, "2"]
          env:
            - name: REKINDLE_SERVER
              value: nats://nats:4222
            - name: REKINDLE_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: REKINDLE_TOKEN
              valueFrom:
                secretKeyRef: { name: rekindle, key: token }
          ports:
            - { name: http, containerPort: 9464 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: "2", memory: 3Gi }
            limits: { memory: 3Gi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rekindle-node
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: rekindle-node }
