// Package worker offers a machine to a master, and runs the executor processes that the master places on it.
//
// A Worker keeps one stream to the leading master, and registers again whenever that ends. For each executor it makes
// scratch folders and log files, starts `ferro executor`, writes a transport.Launch to its standard input, and reports
// the address that the process prints. It never sees tasks or data.
//
// Invariants:
//   - Executors outlive the master, but not the worker: each exits when its standard input closes.
//   - An executor is reported as ended only once its process group has been killed and its scratch folders removed.
//   - The secret is in no executor's command line or environment.
//   - Logs and scratch folders are private to the worker's account.
package worker
