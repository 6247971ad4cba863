# A Dask cluster that speaks only TLS. It needs the secrets polydrift-tls and polydrift-s3.
apiVersion: v1
kind: Service
metadata:
  name: polydrift-scheduler
spec:
  selector: { app: polydrift, role: scheduler }
  ports: [{ name: dask, port: 8786 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: polydrift
spec:
  podSelector:
    matchLabels: { app: polydrift }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: polydrift }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: polydrift-scheduler
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: polydrift, role: scheduler }
  template:
    metadata:
      labels: { app: polydrift, role: scheduler }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001 }
      volumes:
        - { name: tls, secret: { secretName: polydrift-tls, defaultMode: 0440 } }
        - { name: tmp, emptyDir: {} }
      containers:
        - name: scheduler
          image: polydrift
          command: [dask, scheduler, --protocol=tls, --port=8786]
          args:
            - --no-dashboard
            - --dashboard-address=:8787
            - --tls-ca-file=tls/ca.crt
            - --tls-cert=tls/tls.crt
            - --tls-key=tls/tls.key
          volumeMounts:
            - { name: tls, mountPath: /home/polydrift/tls }
            - { name: tmp, mountPath: /tmp }
          readinessProbe:
            tcpSocket: { port: 8786 }
          resources:
            requests: { cpu: 500m, memory: 2Gi }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: polydrift-worker
spec:
  replicas: 8
  selector:
    matchLabels: { app: polydrift, role: worker }
  template:
    metadata:
      labels: { app: polydrift, role: worker }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001 }
      volumes:
        - { name: tls, secret: { secretName: polydrift-tls, defaultMode: 0440 } }
        - { name: tmp, emptyDir: {} }
      containers:
        - name: worker
          image: polydrift
          command: [dask, worker, "tls://polydrift-scheduler:8786"]
          args:
            # Parsing holds Python's lock, so add replicas rather than threads.
            - --nthreads=1
            - --memory-limit=3GiB
            - --no-dashboard
            - --tls-ca-file=tls/ca.crt
            - --tls-cert=tls/tls.crt
            - --tls-key=tls/tls.key
          envFrom: [{ secretRef: { name: polydrift-s3 } }]
          volumeMounts:
            - { name: tls, mountPath: /home/polydrift/tls }
            - { name: tmp, mountPath: /tmp }
          resources:
            requests: { cpu: "1", memory: 3Gi }
            limits: { memory: 3Gi }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
