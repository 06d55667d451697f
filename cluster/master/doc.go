// Package master is the master of a standalone cluster. It gives the cores and memory of workers to applications, and
// places submitted drivers on workers. It passes on those drivers' bundles and logs, and reads neither.
//
// Workers and drivers each keep one stream open to it. A Machine makes all the decisions. It has no goroutine, clock
// or network of its own, so tests drive it through simulated crashes and network cuts. A Master serves one Machine
// over gRPC: it feeds it each message under a mutex, and sends what the Machine puts in its outbox.
//
// With a recovery.Store, several masters compete, and only the leader has a Machine. A new leader starts from the
// stored lists of workers and applications, and waits for them to register again.
//
// Invariants:
//   - No core is granted twice. An executor holds its cores until its worker reports that it has exited, or is itself
//     lost.
//   - A message that is late, repeated or out of place does no harm.
//   - A leader stores each change before it sends any message that follows from it, so a deposed leader, whose writes
//     fail, can launch nothing.
//   - An executor's id is never reused within its application.
//   - A submitted driver is started again only if it is supervised and was lost. A worker that comes back with an
//     attempt that was given up is told to stop it.
package master
