// Package runner is the executor process, which Spark calls the CoarseGrainedExecutorBackend. It waits for its driver
// to attach, and runs that driver's tasks until the driver leaves.
//
// Main reads a transport.Launch from its worker or its pod, listens, and prints its address. The driver dials that
// address and sends its settings, from which a session builds the executor's memory manager, block store and
// connections to peers. The same port serves blocks to other executors.
//
// Invariants:
//   - A process serves one driver, of the application that it was launched for, and exits when that connection ends.
//   - It also exits when its worker closes its standard input, or when no driver comes, so it is never left behind.
//   - What a task prints reaches the driver before the task's result does.
package runner
