// Package worker offers a machine to a master, and runs the executor processes that the master places on it.
//
// A Worker keeps one stream to the leading master, and registers again whenever that ends. For each executor it makes
// scratch folders and log files, starts `ferro executor`, writes a transport.Launch to its standard input, and reports
// the address that the process prints. It never sees tasks or data.
//
// It runs submitted drivers in the same way, as `ferro driver`, and sends pieces of their logs when the master asks. It
// keeps their bundles in memory for the master, so that a new leader can still start them.
//
// Invariants:
//   - Executors and drivers outlive the master, but not the worker: each exits when its pipe from the worker closes.
//   - An executor is reported as ended only once its process group has been killed and its scratch folders removed.
//   - The secret is in no process's command line or environment.
//   - Logs and scratch folders are private to the worker's account.
package worker
