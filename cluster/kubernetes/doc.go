// Package kubernetes is the cluster manager for k8s:// URLs. There is no master or worker: the driver makes a pod for
// each executor, and watches those pods.
//
// A blueprint combines the user's pod template with the settings. A fleet compares the pods that exist with the number
// that is wanted, and makes or deletes one at a time. Once a pod runs and the driver can reach it, its address goes to
// the backend, which treats it as any other executor.
//
// A Submitter runs the driver itself in a pod. It stores the job's bundle in Secrets, and makes a Job whose pod mounts
// them and calls ReceiveDriver. Kubernetes' own Job controller starts a supervised driver again, so no process of
// ferro's has to stay up, and the Job and its pods are all the state that there is.
//
// Invariants:
//   - One goroutine owns the fleet. The Manager's methods and the watch only post changes to it.
//   - A mistake that waiting cannot cure fails Start, before any pod is made. Any other obstacle is a warning, and is
//     retried.
//   - Executors always have a secret, which reaches them in a Secret and never in the pod's spec.
//   - A pod is never restarted. Its replacement is a new executor with a new id, or a driver's next attempt.
//   - A Job stays suspended until its whole bundle is stored, and owns those Secrets.
package kubernetes
