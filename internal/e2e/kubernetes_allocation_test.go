package e2e

import "testing"

// whoMapped is a shuffle whose keys are the executors that ran its map tasks.
const whoMapped = `mapped := sc.Parallelize([]int{1, 2, 3, 4}, 4).Map(n => KV(os.Getenv("FERRO_EXECUTOR_ID"), n))` +
	`.ReduceByKey((a, b) => a + b, 2)`

func aDeletedPodDrains(t *testing.T, n *namespace) {
	s := n.shell(with("spark.executor.instances=1", "ferro.drain.peerTimeout=2min", "ferro.drain.timeout=3min")...)
	s.enter(whoMapped)
	s.enter(`cached := sc.Parallelize([]int{1}, 1).Map(n => os.Getenv("FERRO_EXECUTOR_ID")).Cache()`)
	s.enter(`fmt.Println("before", mapped.Collect(), cached.Collect())`)
	s.await("before [{1 10}] [1]")
	pod := n.awaitPods("1 Running")[0]
	if grace := *pod.Spec.TerminationGracePeriodSeconds; grace != 190 {
		t.Errorf("the pod has %d s to drain", grace)
	}
	must(t, n.call(t.Context(), "DELETE", n.path("pods/"+pod.Name), nil, nil))
	n.awaitPods("2 Running")
	s.enter(`fmt.Println("after", mapped.Collect(), cached.Collect())`)
	s.await("after [{1 10}] [1]")
	s.exit()
}

func podsFollowDemand(t *testing.T, n *namespace) {
	s := n.shell(with("spark.dynamicAllocation.enabled=true", "spark.dynamicAllocation.maxExecutors=3",
		"spark.dynamicAllocation.schedulerBacklogTimeout=50ms", "spark.dynamicAllocation.executorIdleTimeout=200ms")...)
	s.enter(`fmt.Println("started")`)
	s.await("started")
	n.awaitPods("")

	tasks := newGate(t)
	s.enter(`fmt.Println("ran", sc.Parallelize(make([]int, 8), 8).Map(n => { %s; return n }).Count())`, tasks.code)
	tasks.await("1", "2", "3")
	n.awaitPods("1 Running, 2 Running, 3 Running")
	tasks.open()
	s.await("ran 8")
	n.awaitPods("")

	s.enter(`cached := sc.Parallelize([]int{1}, 1).Map(n => os.Getenv("FERRO_EXECUTOR_ID")).Cache()`)
	s.enter(`cached.Count(); time.Sleep(time.Second); fmt.Println("kept", cached.Collect())`)
	s.await("kept [4]")
	n.awaitPods("4 Running")
	s.enter("cached.Unpersist()")
	n.awaitPods("")
	s.exit()
}
