# A nightly run against a deployed application: shards test at 02:00, and one pod heals for them all at 04:00.
# The Secret `locmend` holds REPOSITORY_URL, BASE_URL and GITHUB_TOKEN, and ANTHROPIC_API_KEY if you want a model.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: locmend
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: locmend
data:
  checkout.sh: |
    git -c credential.helper='!f() { echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }; f' \
      clone --depth 1 "$REPOSITORY_URL" suite
    cd suite
    env -u GITHUB_TOKEN -u ANTHROPIC_API_KEY npm ci
  # Each shard writes only its own folder, so no database is written by two pods. Red tests are no failure of the job.
  test.sh: |
    . "$SCRIPTS/checkout.sh"
    shard=$((JOB_COMPLETION_INDEX + 1))
    locmend run --build "$JOB_NAME" --shard "$DATA/shards/$shard" -- npx playwright test --shard="$shard/$SHARDS" || true
  # The queue lies on the volume, so a build that cannot be healed tonight waits for the next run.
  heal.sh: |
    . "$SCRIPTS/checkout.sh"
    mkdir -p "$DATA/shards" "$DATA/batches"
    locmend merge --queue "$DATA/queue" "$DATA/shards"
    ln -s "$DATA/batches" .locmend/batches
    locmend heal --queue "$DATA/queue" --all
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: ui-tests
spec:
  schedule: 0 2 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 4
      activeDeadlineSeconds: 6600
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
          containers:
            - name: test
              image: ui-tests # your test image with locmend added: see its Dockerfile
              command: [sh, -eu, /scripts/test.sh]
              workingDir: /home/locmend
              envFrom:
                - secretRef: {name: locmend}
              env:
                - {name: SHARDS, value: '4'}
                - {name: HOME, value: /home/locmend}
                - {name: SCRIPTS, value: /scripts}
                - {name: DATA, value: /data}
                - {name: LOCMEND_LOG_FORMAT, value: json}
                - name: JOB_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
              resources:
                requests: {cpu: '1', memory: 2Gi}
              volumeMounts:
                - {name: home, mountPath: /home/locmend}
                - {name: scripts, mountPath: /scripts}
                - {name: data, mountPath: /data}
          volumes:
            - {name: home, emptyDir: {}}
            - {name: scripts, configMap: {name: locmend}}
            - {name: data, persistentVolumeClaim: {claimName: locmend}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: heal-locators
spec:
  schedule: 0 4 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 14400
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
          containers:
            - name: heal
              image: ui-tests
              command: [sh, -eu, /scripts/heal.sh]
              workingDir: /home/locmend
              envFrom:
                - secretRef: {name: locmend}
              env:
                # With it, a fix that cannot be pushed is a failure rather than a branch that vanishes.
                - {name: CI, value: 'true'}
                - {name: HOME, value: /home/locmend}
                - {name: SCRIPTS, value: /scripts}
                - {name: DATA, value: /data}
                - {name: LOCMEND_LOG_FORMAT, value: json}
              resources:
                requests: {cpu: '1', memory: 2Gi}
              volumeMounts:
                - {name: home, mountPath: /home/locmend}
                - {name: scripts, mountPath: /scripts}
                - {name: data, mountPath: /data}
          volumes:
            - {name: home, emptyDir: {}}
            - {name: scripts, configMap: {name: locmend}}
            - {name: data, persistentVolumeClaim: {claimName: locmend}}
