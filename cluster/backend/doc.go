// Package backend is the driver's side of a cluster. It carries the scheduler's tasks to executor processes, and their
// results back.
//
// A Manager has executors started: a standalone master, a master inside this process for local-cluster, or Kubernetes.
// When it reports that an executor listens, the Backend dials that executor and sends it the settings. The executor
// registers, and its cores go to the scheduler. The same stream then carries stages, tasks and results, and the
// executor's requests for code, broadcasts and files. docs/architecture.md has a diagram.
//
// Invariants:
//   - The driver listens on no port. It opens every connection itself.
//   - One goroutine follows each executor, and reports its loss to the scheduler once.
//   - A stage is encoded once, and reaches an executor before any of its tasks.
//   - The methods that the scheduler calls only queue messages, and never wait for the network.
package backend
