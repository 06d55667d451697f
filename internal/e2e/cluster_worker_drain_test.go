//go:build linux

package e2e

import (
	"syscall"
	"testing"
)

func TestADrainWaitsForExecutorsUntilItsTimeIsUpOrASecondSignal(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	r := newRack(t, "spark.cores.max 1")
	master := r.master()
	worker := r.worker("-c", "ferro.worker.drainTimeout=1h")
	shell := r.ferro("--master", r.url)
	// A frozen executor stands for one that takes long to leave.
	drain := func(answer string) {
		shell.say("sc.Range(0, " + answer + ").Count()")
		shell.await("= " + answer)
		r.check(syscall.Kill(worker.children()[0], syscall.SIGSTOP))
		worker.signal(syscall.SIGTERM)
		worker.await("draining")
	}
	drain("11")
	master.await("is draining")
	next := r.worker("-c", "ferro.worker.drainTimeout=100ms")
	next.await("is RUNNING")
	if worker.ended() {
		t.Error("the worker did not wait for its executor")
	}
	worker.signal(syscall.SIGTERM)
	worker.finish(0)

	worker = next
	drain("22")
	worker.await("the drain is cut short")
	worker.finish(0)
	shell.finish(0)
}
