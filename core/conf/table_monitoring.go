package conf

// Web pages.
var (
	UIEnabled = define("spark.ui.enabled", "false", boolean(),
		"Whether a process serves its web UI, REST API and metrics. The interactive shell, "+
			"the master and the worker turn it on unless this is set.")
	UIPort = define("spark.ui.port", "4040", integer(0),
		"The first port that the driver's web UI tries. 0 means any free one.")
	UIHost = define("ferro.ui.host", "", text("a host or address"),
		"Where web pages listen. If unset, loopback, or the `--host` of a master or worker.")
	PortMaxRetries = define("spark.port.maxRetries", "16", integer(0),
		"How many further ports web pages try when theirs is taken.")
	UIKillEnabled = define("spark.ui.killEnabled", "true", boolean(),
		"Whether the driver's pages can cancel a job, and the master's can kill an application.")
	UIProfiling = define("ferro.ui.pprof", "false", boolean(),
		"Whether Go's profiles are served under `/debug/pprof/`.")
	MeasureCPU = define("ferro.task.measureCpu", "false", boolean(),
		"Whether tasks report their CPU time. Each then keeps to one thread, "+
			"which slows tiny tasks and those that often wait.")
)

// The event log and the history server.
var (
	EventLogEnabled = define("spark.eventLog.enabled", "false", boolean(),
		"Whether the driver writes its events to a file that `ferro history` can show.")
	EventLogDir = define("spark.eventLog.dir", "/tmp/spark-events", text("a path"),
		"The local folder for event logs. It is made if it is missing.")
	EventLogBacklog = define("ferro.eventLog.backlog", "250000", integer(1),
		"How many events may wait to be written before tasks are left out of the event log.")
	HistoryPort = define("spark.history.ui.port", "18080", integer(0),
		"The first port that `ferro history` tries. Also `--port`.")
	HistoryRetained = define("spark.history.retainedApplications", "50", integer(1),
		"How many applications `ferro history` keeps in memory. Others are read again when they are opened.")
)
