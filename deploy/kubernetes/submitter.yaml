# All that ferro submit, status, logs and kill need. Bind people to the Role, or give a CI job or cron the account.
# The drivers that they submit run as the account in rbac.yaml.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ferro-submitter
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ferro-submitter
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete]
  # Pods are created only in dry runs, which check the settings. They are patched to kill a driver and keep its log.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, patch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ferro-submitter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ferro-submitter
subjects:
  - kind: ServiceAccount
    name: ferro-submitter
