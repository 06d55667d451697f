// Package submit takes a job from the machine of whoever submits it to the process that drives it.
//
// A Job holds a script's arguments, settings and files, and its code, which this package does not look into. Encoded,
// it is the bundle that a Client hands to the leading master, and that the master hands to a worker. The worker starts
// `ferro driver`, which calls Receive to unpack it. The Client also asks after a driver, reads its log and kills it.
// Package kubernetes has the other Cluster and the other Host, which run the driver in a pod.
//
// Invariants:
//   - A bundle holds none of the settings that describe the submitter's machine or its secret. The driver's Place gives
//     its own.
//   - On a standalone cluster, a job's arguments and settings are only ever in memory and on a connection of package
//     transport.
//   - Every request of a Client can be repeated, so it survives a change of leader.
package submit
