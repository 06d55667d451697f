// Package scheduler turns jobs into tasks, places them on executors, and retries them when they fail. It follows the
// design of Spark's scheduler, and docs/scheduling.md describes it to users.
//
//	s, err := scheduler.New(settings, bus, log)
//	appID, err := s.Start(ctx, scheduler.NewLocalBackend(cores, memory))
//	results, err := s.Submit(ctx, job).Wait()
//	err = s.Stop()
//
// # How it works
//
// The dagScheduler cuts a job into stages at its shuffles, and submits each stage once its parents have finished.
// Every attempt of a stage becomes a taskSetManager in a pool. The taskScheduler offers free cores to the pools, which
// choose a task set in FIFO or FAIR order. A Backend carries the tasks to executors and reports how they ended.
// Executors in other processes also hold short queues of tasks, which the driver can recall (queues.go).
//
// A task that fails is retried by its taskSetManager. A task that cannot fetch its input goes to the dagScheduler,
// which has the lost shuffle output computed again.
//
// These parts together are a Machine: a state machine with no goroutine, lock or clock of its own, which tests drive
// through simulated clusters. A Scheduler wraps a Machine in an event loop, and is what the rest of ferro uses.
//
// # Words
//
//   - A stage has a slot for each result that it must produce. An executor has a slot for each task that it can run at
//     once.
//   - A task is pending while it waits on the driver, and queued while it waits on an executor.
//   - A zombie is a task set that launches nothing more, though its tasks may still be running.
//   - An executor drains when it takes no new tasks and copies its blocks to others before it exits. One that is not
//     draining is said to stay.
//   - An idle application yields executors, by draining them, when another application is waiting.
//   - A Fleet is a Backend that can add and remove executors on request.
//
// # Invariants
//
//   - Only the event loop touches a Machine, and nothing that it calls may block.
//   - Each launched task ends exactly once, by its own report or by the loss of its executor. Late and repeated
//     reports are ignored.
//   - The first result for a slot is the one that counts, so a partition adds to accumulators once.
//   - A job never mixes two versions of a shuffle. If lost output comes out different when it is computed again, all
//     that was computed from the old output is discarded, or the job fails.
//   - Once all jobs have ended and their data is released, every table is empty. Machine.Leftovers checks this.
package scheduler
