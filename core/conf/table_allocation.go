package conf

import "time"

// Dynamic allocation, and yielding without it.
var (
	DynamicAllocation = define("spark.dynamicAllocation.enabled", "false", boolean(),
		"Whether an application on a cluster asks for executors as tasks wait, and gives back those that are idle.")
	MinExecutors = define("spark.dynamicAllocation.minExecutors", "0", integer(0),
		"The fewest executors that dynamic allocation keeps.")
	MaxExecutors = define("spark.dynamicAllocation.maxExecutors", "", integer(1),
		"The most executors that dynamic allocation asks for. If unset, there is no limit.")
	InitialExecutors = define("spark.dynamicAllocation.initialExecutors", "", integer(0),
		"How many executors dynamic allocation starts with, unless the minimum or `spark.executor.instances` is more.")
	AllocationRatio = define("spark.dynamicAllocation.executorAllocationRatio", "1", number(0.001, 1),
		"The share of its running and waiting tasks that dynamic allocation wants room for.")
	BacklogTimeout = define("spark.dynamicAllocation.schedulerBacklogTimeout", "1s", positive(duration(time.Second)),
		"How long tasks wait before one more executor is asked for. An application that has none asks at once.")
	SustainedBacklogTimeout = define("spark.dynamicAllocation.sustainedSchedulerBacklogTimeout", "",
		positive(duration(time.Second)),
		"The time between further requests for executors while tasks wait, each for twice as many. If unset, "+
			"`spark.dynamicAllocation.schedulerBacklogTimeout`.")
	ExecutorIdleTimeout = define("spark.dynamicAllocation.executorIdleTimeout", "60s", duration(time.Second),
		"How long an executor may have no task before it is given back.")
	CachedExecutorIdleTimeout = define("spark.dynamicAllocation.cachedExecutorIdleTimeout", "", duration(time.Second),
		"How long an executor that caches a partition may have no task before it is given back. If unset, "+
			"it is kept. One that holds a local checkpoint always is.")
	ShuffleTrackingTimeout = define("spark.dynamicAllocation.shuffleTracking.timeout", "", duration(time.Second),
		"How long an executor whose shuffle output a later job could use may have no task before it is given back. If "+
			"unset, it is kept.")
	YieldAfter = define("ferro.scheduler.yieldAfter", "10s", duration(time.Second),
		"How long an application may run no job before it gives executors to one that waits on a standalone cluster. "+
			"It gives up cached data and shuffle output only after six times as long. 0 means never.")
)

// Draining an executor that was sent SIGTERM.
var (
	DrainTimeout = define("ferro.drain.timeout", "80s", duration(time.Second),
		"The longest that an executor drains before it exits. 0 means that it exits at once.")
	DrainTaskTimeout = define("ferro.drain.taskTimeout", "60s", duration(time.Second),
		"How long the tasks of a draining executor have to finish, before they are killed and run elsewhere.")
	DrainPeerTimeout = define("ferro.drain.peerTimeout", "20s", duration(time.Second),
		"How long a draining executor waits for another to appear, if there is none to take its blocks.")
)
