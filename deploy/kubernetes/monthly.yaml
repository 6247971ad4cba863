# Fetch, run and publish. A pod that replaces a failed one skips what is done.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: polydrift-monthly
spec:
  schedule: "0 3 6 * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 10
      # Five days, pre-emptions included. A job that never ended would keep every later one out.
      activeDeadlineSeconds: 432000
      podFailurePolicy:
        rules:
          # Pre-emption uses up no try.
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          # No retry cures bad input or settings.
          - { action: FailJob, onExitCodes: { operator: In, values: [2] } }
      template:
        metadata:
          labels: { app: polydrift, role: job }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: { runAsNonRoot: true, fsGroup: 10001 }
          volumes:
            - { name: tls, secret: { secretName: polydrift-tls, defaultMode: 0440 } }
            - { name: tmp, emptyDir: {} }
          # Init containers run in order, each only if the one before has succeeded.
          initContainers:
            - name: fetch
              image: polydrift
              command: [polydrift, fetch, $(WIKIS), --out, $(LAKE)/dumps, --log-json]
              args: [--contact=$(CONTACT), --max-age=60]
              envFrom: &environment
                - configMapRef: { name: polydrift }
                - secretRef: { name: polydrift-s3 }
              volumeMounts: [&tmp { name: tmp, mountPath: /tmp }]
              resources: &resources
                requests: { cpu: 500m, memory: 1Gi }
              securityContext: &unprivileged
                { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
            - name: run
              image: polydrift
              command: [polydrift, run, $(LAKE)/dumps, --out, "$(LAKE)/runs/{date}", --log-json]
              args:
                # The first month fits the model, as does any for which a fit is due.
                - --update=$(LAKE)/runs/{date}
                - --scheduler=tls://polydrift-scheduler:8786
                - --cluster-timeout=600
                - --tls-ca-file=tls/ca.crt
                - --tls-cert=tls/tls.crt
                - --tls-key=tls/tls.key
              envFrom: *environment
              volumeMounts: [{ name: tls, mountPath: /home/polydrift/tls }, *tmp]
              resources: *resources
              securityContext: *unprivileged
          containers:
            - name: publish
              image: polydrift
              command: [polydrift, publish, "$(LAKE)/runs/{date}", $(LAKE)/scores, --log-json]
              envFrom: *environment
              volumeMounts: [*tmp]
              resources: *resources
              securityContext: *unprivileged
