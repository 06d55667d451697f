//go:build linux

package e2e

import "testing"

func TestAnIdleShellGivesBackExecutorsThatHoldNothingItNeeds(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	r := newRack(t, "spark.dynamicAllocation.enabled true", "spark.dynamicAllocation.executorIdleTimeout 300ms",
		"spark.dynamicAllocation.schedulerBacklogTimeout 50ms")
	r.master()
	r.worker()
	r.worker()
	r.worker()
	shell := r.shell(0)
	shell.answers("sc.DefaultParallelism()", "2")
	if n := len(r.processes()); n != 5 {
		t.Errorf("there are %d processes before the first job, want no executor among them", n)
	}
	shell.say(`job := sc.Range(0, 3, 3).Map(x => { wait("all"); return x }).CountAsync()`)
	shell.awaitTimes("at gate all", 3)
	r.open("all")
	r.eventually("every executor is gone", func() bool { return len(r.processes()) == 5 })
	shell.answers("job.Get(), sc.DefaultParallelism()", "3 3")

	shell.say(`dealt := sc.Range(0, 9, 1).Map(x => { fmt.Println("mapped"); return x }).Repartition(1)`)
	shell.answers("dealt.Count()", "9")
	shell.say("time.Sleep(time.Second)")
	shell.answers("dealt.Sum()", "36")
	shell.printed("mapped", 9)
	shell.say("dealt = sc.Range(0, 1)")
	shell.answers("dealt.Count()", "1")
	r.eventually("the executor with an unreachable shuffle is gone", func() bool { return len(r.processes()) == 5 })
	shell.printed("WARN", 0)
}

func TestAnIdleShellYieldsToOneThatWaits(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	r := newRack(t, "ferro.scheduler.yieldAfter 100ms")
	r.master()
	r.worker()
	r.worker()
	lunch := r.shell(2)
	lunch.sayShuffle()
	want := lunch.ask("digest(dealt.Collect())")

	// The first to wait gets one executor, whose blocks go to the other.
	second := r.shell(1, "-c", "ferro.scheduler.yieldAfter=0", "--total-executor-cores", "1")
	lunch.answers("digest(dealt.Collect()), sc.DefaultParallelism()", want+" 2")
	lunch.printed("map task", 6)
	lunch.printed("giving executors to a waiting application", 1)

	// The next gets the last.
	r.count().prints("9\n")
	second.answers(smallJob, "9")
	second.finish(0)
	lunch.answers("digest(dealt.Collect()), rows.Value()", want+" 600000")
	lunch.printed("map task", 12)
	lunch.printed("WARN", 2)
}
