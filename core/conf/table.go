package conf

import (
	"math"
	"time"
)

// The application.
var (
	AppName = define("spark.app.name", "ferro", text("any text"),
		"The application's name. For a script, the default is the name of its file. Also `--name`.")
	AppID = define("spark.app.id", "", text("any text"),
		"The application's id. It is set at start-up, for reading only.")
	MasterURL = define("spark.master", "local[*]", syntax[Master]{masterForm, parseMaster},
		"Where tasks run. Also `--master`, or the environment variable `MASTER`.")
	Files = define("spark.files", "", list("paths"),
		"Files that every task can find with `FilePath`. Also `--files`.")
	LogLevel = define("spark.log.level", "WARN", oneOf("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"),
		"The least severe messages that are logged. `SetLogLevel` changes it later.")
)

// The compiler.
var (
	Tier = define("ferro.tier", "auto", oneOf("auto", "native", "interpreted"),
		"How functions run. `auto` interprets them until the compiler has built them; with `native`, "+
			"tasks wait for the compiler and fail without one; `interpreted` acts as if there were no compiler.")
	GoPath = define("ferro.go.path", "", text("a path, or none"),
		"The `go` command. If unset it is looked for on PATH, "+
			"then where the toolchain that built ferro was. One of another release is asked to fetch ferro's. "+
			"`none` means no compiler.")
	CacheDir = define("ferro.cache.dir", "", text("a path"),
		"Where compiled functions are kept. If unset, `ferro` in the user's cache folder.")
	CacheSize = define("ferro.cache.size", "1g", size(MiB),
		"The most disk that compiled functions may take.")
)

// Files.
var (
	FilesEncoding = define("ferro.files.encoding", "", text("the name of an encoding"),
		"The encoding of text whose reader names none. If unset, UTF-8.")
	FilesMaxRecordSize = define("ferro.files.maxRecordSize", "256m", positive(size(1)),
		"The most bytes in one line, one record, or one file that is read whole.")
	FilesMaxPartitionBytes = define("spark.sql.files.maxPartitionBytes", "128m", positive(size(1)),
		"The size up to which the partitions of a large CSV or JSON input grow.")
)

// Memory, cores and disk.
var (
	DriverMemory = define("spark.driver.memory", "", positive(size(MiB)),
		"The driver's memory, which under a local master is also that of its tasks. If unset, half of the machine's, "+
			"or of its cgroup's limit. Also `--driver-memory`.")
	ExecutorMemory = define("spark.executor.memory", "1g", positive(size(MiB)),
		"The memory of each executor of a cluster. If unset, 1g for each of its cores, as far as its worker has that. "+
			"Also `--executor-memory`.")
	ExecutorCores = define("spark.executor.cores", "", integer(1),
		"The cores of each executor of a cluster. If unset, all that its worker gives. Also `--executor-cores`.")
	CoresMax = define("spark.cores.max", "", integer(1),
		"The most cores that the application takes from a cluster. If unset, all. Also `--total-executor-cores`.")
	MaxResultSize = define("spark.driver.maxResultSize", "1g", size(1),
		"A job fails if the results of its tasks add up to more than this. 0 means no limit.")
	LocalDir = define("spark.local.dir", "", list("paths"),
		"Where shuffle output and spills go. If unset, the system's temporary folder.")
	DefaultParallelism = define("spark.default.parallelism", "", integer(1),
		"The number of partitions where none is given. If unset, the number of cores, and on a cluster at least 2.")
)

// Scheduling.
var (
	SchedulerMode = define("spark.scheduler.mode", "FIFO", oneOf("FIFO", "FAIR"),
		"Whether earlier jobs get cores first, or pools share them.")
	AllocationFile = define("spark.scheduler.allocation.file", "", text("a path"),
		"The XML file that defines FAIR pools. If unset, `fairscheduler.xml` in the configuration folder, if it is there.")
	StarvationTimeout = define("spark.starvation.timeout", "15s", positive(duration(time.Millisecond)),
		"How often to warn while tasks wait and there is no executor to run them.")
	ResourceTimeout = define("ferro.scheduler.resourceTimeout", "10min", duration(time.Second),
		"A job fails once it has waited this long with no executor. 0 means never, "+
			"and is what the interactive shell uses unless this is set.")
	TaskCPUs = define("spark.task.cpus", "1", integer(1),
		"The cores that each task takes.")
	TaskMaxFailures = define("spark.task.maxFailures", "4", integer(1),
		"How many failures of one task fail its job. A local master ignores it: `local[N]` allows 1 and `local[N,F]` F.")
	StageMaxConsecutiveAttempts = define("spark.stage.maxConsecutiveAttempts", "4", integer(1),
		"How many attempts in a row of one stage may find their shuffle input missing before its jobs fail.")
	StageMaxAttempts = define("spark.stage.maxAttempts", "", integer(1),
		"The most attempts of one stage, for whatever reason. If unset there is no limit.")
	LocalityWait = define("spark.locality.wait", "3s", duration(time.Millisecond),
		"How long tasks wait for a core near their data before they accept the next best place.")
	LocalityWaitProcess = define("spark.locality.wait.process", "", duration(time.Millisecond),
		"The wait for the executor that holds the data. If unset, `spark.locality.wait`.")
	LocalityWaitNode = define("spark.locality.wait.node", "", duration(time.Millisecond),
		"The wait for the host that holds the data. If unset, `spark.locality.wait`.")
	ReduceLocality = define("spark.shuffle.reduceLocality.enabled", "true", boolean(),
		"Whether a task that reads a shuffle prefers hosts that hold a fifth or more of its input.")
)

// Speculation.
var (
	Speculation = define("spark.speculation", "false", boolean(),
		"Whether a slow task gets a second copy on another host. Never under a local master.")
	SpeculationInterval = define("spark.speculation.interval", "100ms", positive(duration(time.Millisecond)),
		"How often to look for slow tasks.")
	SpeculationQuantile = define("spark.speculation.quantile", "0.9", number(0, 1),
		"The share of a stage's tasks that must have succeeded before any is copied.")
	SpeculationMultiplier = define("spark.speculation.multiplier", "3", number(0, math.Inf(1)),
		"A task is slow once it has run this many times as long as the median.")
	SpeculationMinRuntime = define("spark.speculation.minTaskRuntime", "100ms", duration(time.Millisecond),
		"A task that has run for less than this is never slow.")
	SpeculationThreshold = define("spark.speculation.task.duration.threshold", "", duration(time.Millisecond),
		"In a stage small enough for one executor to run at once, a task is slow after this long, "+
			"however few have succeeded.")
)

// Excluding executors and hosts on which tasks fail.
var (
	ExcludeOnFailure = define("spark.excludeOnFailure.enabled", "false", boolean(),
		"Whether tasks avoid executors and hosts on which tasks have failed.")
	ExcludeTimeout = define("spark.excludeOnFailure.timeout", "1h", positive(duration(time.Millisecond)),
		"How long an executor or host stays excluded from the application.")
	ExcludeTaskAttemptsPerExecutor = define("spark.excludeOnFailure.task.maxTaskAttemptsPerExecutor", "1", integer(1),
		"A task avoids an executor once it has failed there this often.")
	ExcludeTaskAttemptsPerNode = define("spark.excludeOnFailure.task.maxTaskAttemptsPerNode", "2", integer(1),
		"A task avoids a host once it has failed there this often.")
	ExcludeStageTasksPerExecutor = define("spark.excludeOnFailure.stage.maxFailedTasksPerExecutor", "2", integer(1),
		"A stage avoids an executor once this many of its tasks have failed there.")
	ExcludeStageExecutorsPerNode = define("spark.excludeOnFailure.stage.maxFailedExecutorsPerNode", "2", integer(1),
		"A stage avoids a host once it avoids this many executors there.")
	ExcludeAppTasksPerExecutor = define("spark.excludeOnFailure.application.maxFailedTasksPerExecutor", "2", integer(1),
		"The application avoids an executor once this many tasks have failed there, in stages that went on to succeed.")
	ExcludeAppExecutorsPerNode = define("spark.excludeOnFailure.application.maxFailedExecutorsPerNode", "2", integer(1),
		"The application avoids a host once it avoids this many executors there.")
)

// Watching jobs.
var (
	ShowConsoleProgress = define("spark.ui.showConsoleProgress", "false", boolean(),
		"Whether running stages draw a progress bar on standard error. The interactive shell turns it on unless this is set.")
	RetainedJobs = define("spark.ui.retainedJobs", "1000", integer(1),
		"How many finished jobs are remembered.")
	RetainedStages = define("spark.ui.retainedStages", "1000", integer(1),
		"How many finished stages are remembered.")
	RetainedTasks = define("spark.ui.retainedTasks", "100000", integer(1),
		"How many finished tasks are remembered, over all stages. Those of the oldest stages are forgotten first.")
	RetainedDeadExecutors = define("spark.ui.retainedDeadExecutors", "100", integer(0),
		"How many removed executors are remembered.")
)
