package eventlog

// record is one line of a log. Each event sets only its own keys, and zero values are omitted. So a field whose zero
// must be written is a pointer.
type record struct {
	Event  string `json:"Event"`
	Micros int64  `json:"Time Micros,omitzero"`

	LogVersion   int    `json:"Ferro Log Version,omitzero"`
	FerroVersion string `json:"Ferro Version,omitzero"`
	Dropped      int    `json:"Dropped Events,omitzero"`

	Timestamp int64             `json:"Timestamp,omitzero"`
	AppName   string            `json:"App Name,omitzero"`
	AppID     string            `json:"App ID,omitzero"`
	User      string            `json:"User,omitzero"`
	Settings  map[string]string `json:"Spark Properties,omitzero"`
	Runtime   map[string]string `json:"System Properties,omitzero"`

	ExecutorID    string          `json:"Executor ID,omitzero"`
	Executor      *executorRecord `json:"Executor Info,omitzero"`
	Reason        string          `json:"Reason,omitzero"`
	RemovedReason string          `json:"Removed Reason,omitzero"`
	Pool          *poolRecord     `json:"Pool Info,omitzero"`
	Block         *blockRecord    `json:"Block Updated Info,omitzero"`
	RDDID         *int            `json:"RDD ID,omitzero"`

	JobID          *int              `json:"Job ID,omitzero"`
	SubmissionTime int64             `json:"Submission Time,omitzero"`
	CompletionTime int64             `json:"Completion Time,omitzero"`
	Site           *siteRecord       `json:"Call Site,omitzero"`
	Stages         []stageRecord     `json:"Stage Infos,omitzero"`
	StageIDs       []int             `json:"Stage IDs,omitzero"`
	Properties     map[string]string `json:"Properties,omitzero"`
	JobResult      *jobResultRecord  `json:"Job Result,omitzero"`
	Stage          *stageRecord      `json:"Stage Info,omitzero"`

	StageID      *int           `json:"Stage ID,omitzero"`
	StageAttempt *int           `json:"Stage Attempt ID,omitzero"`
	TaskType     string         `json:"Task Type,omitzero"`
	EndReason    *reasonRecord  `json:"Task End Reason,omitzero"`
	Task         *taskRecord    `json:"Task Info,omitzero"`
	Metrics      *metricsRecord `json:"Task Metrics,omitzero"`

	Accumulators []accumulatorRecord `json:"Accumulables,omitzero"`
}

// The keys of Properties that hold what ferro's events have fields for.
const (
	poolKey        = "spark.scheduler.pool"
	groupKey       = "spark.jobGroup.id"
	descriptionKey = "spark.job.description"
)

type executorRecord struct {
	Host    string            `json:"Host"`
	Address string            `json:"Address,omitzero"`
	Cores   int               `json:"Total Cores"`
	Memory  int64             `json:"Maximum Memory"`
	LogURLs map[string]string `json:"Log Urls,omitzero"`
}

type poolRecord struct {
	Name     string `json:"Name"`
	Mode     string `json:"Mode"`
	Weight   int    `json:"Weight"`
	MinShare int    `json:"Min Share"`
}

type accumulatorRecord struct {
	ID    int    `json:"ID"`
	Name  string `json:"Name"`
	Value string `json:"Value"`
}

type blockRecord struct {
	RDD         int    `json:"RDD ID"`
	Partition   int    `json:"Partition ID"`
	Generation  int    `json:"Generation"`
	ExecutorID  string `json:"Executor ID"`
	Dropped     bool   `json:"Dropped"`
	MemoryBytes int64  `json:"Memory Size"`
	DiskBytes   int64  `json:"Disk Size"`
}

type siteRecord struct {
	Operation string `json:"Operation"`
	File      string `json:"File"`
	Line      int    `json:"Line"`
	Text      string `json:"Text"`
	Offset    int    `json:"Offset,omitzero"`
}

type jobResultRecord struct {
	Result    string          `json:"Result"`
	Exception exceptionRecord `json:"Exception,omitzero"`
	Cancelled bool            `json:"Cancelled,omitzero"`
}

type exceptionRecord struct {
	Message string `json:"Message"`
}

type stageRecord struct {
	ID             int         `json:"Stage ID"`
	Attempt        int         `json:"Stage Attempt ID"`
	Name           string      `json:"Stage Name"`
	Site           siteRecord  `json:"Call Site"`
	NumTasks       int         `json:"Number of Tasks"`
	RDDs           []rddRecord `json:"RDD Info"`
	ParentIDs      []int       `json:"Parent IDs"`
	ShuffleID      *int        `json:"Shuffle Dependency Id,omitzero"`
	SubmissionTime int64       `json:"Submission Time,omitzero"`
	CompletionTime int64       `json:"Completion Time,omitzero"`
	FailureReason  string      `json:"Failure Reason,omitzero"`
}

type rddRecord struct {
	ID            int        `json:"RDD ID"`
	Name          string     `json:"Name"`
	Site          siteRecord `json:"Call Site"`
	ParentIDs     []int      `json:"Parent IDs"`
	NumPartitions int        `json:"Number of Partitions"`
	StorageLevel  string     `json:"Storage Level Name,omitzero"`
}

type taskRecord struct {
	ID           int64  `json:"Task ID"`
	Index        int    `json:"Index"`
	Attempt      int    `json:"Attempt"`
	Partition    int    `json:"Partition ID"`
	LaunchTime   int64  `json:"Launch Time"`
	LaunchMicros int64  `json:"Launch Micros"`
	ExecutorID   string `json:"Executor ID"`
	Host         string `json:"Host"`
	Locality     string `json:"Locality"`
	Speculative  bool   `json:"Speculative"`
	FinishTime   int64  `json:"Finish Time"`
	Failed       bool   `json:"Failed"`
	Killed       bool   `json:"Killed"`
}

type reasonRecord struct {
	Reason      string        `json:"Reason"`
	Description string        `json:"Description,omitzero"`
	Frames      []frameRecord `json:"Stack Trace,omitzero"`
	Element     string        `json:"Element,omitzero"`
}

type frameRecord struct {
	File string `json:"File Name"`
	Line int    `json:"Line Number"`
	Text string `json:"Text"`
}

type metricsRecord struct {
	RunTime          int64 `json:"Executor Run Time"`
	RunNanos         int64 `json:"Run Nanos"`
	InterpretedNanos int64 `json:"Interpreted Nanos,omitzero"`
	NativeNanos      int64 `json:"Native Nanos,omitzero"`
	CompileWaitNanos int64 `json:"Compile Wait Nanos,omitzero"`
	CPUNanos         int64 `json:"Executor CPU Time,omitzero"`
	GCTime           int64 `json:"JVM GC Time,omitzero"`
	GCNanos          int64 `json:"GC Nanos,omitzero"`
	PeakMemory       int64 `json:"Peak Execution Memory"`
	ResultSize       int64 `json:"Result Size"`
	MemorySpilled    int64 `json:"Memory Bytes Spilled"`
	DiskSpilled      int64 `json:"Disk Bytes Spilled"`
	ShuffleRead      struct {
		FetchWaitTime  int64 `json:"Fetch Wait Time"`
		FetchWaitNanos int64 `json:"Fetch Wait Nanos,omitzero"`
		RemoteBytes    int64 `json:"Remote Bytes Read"`
		LocalBytes     int64 `json:"Local Bytes Read"`
		Records        int64 `json:"Total Records Read"`
	} `json:"Shuffle Read Metrics"`
	ShuffleWrite struct {
		Bytes   int64 `json:"Shuffle Bytes Written"`
		Nanos   int64 `json:"Shuffle Write Time"`
		Records int64 `json:"Shuffle Records Written"`
	} `json:"Shuffle Write Metrics"`
	Input struct {
		Bytes   int64 `json:"Bytes Read"`
		Records int64 `json:"Records Read"`

		SkippedFiles     int64 `json:"Files Skipped,omitempty"`
		SkippedRowGroups int64 `json:"Row Groups Skipped,omitempty"`
		SkippedPages     int64 `json:"Pages Skipped,omitempty"`
	} `json:"Input Metrics"`
	Output struct {
		Bytes   int64 `json:"Bytes Written"`
		Records int64 `json:"Records Written"`
	} `json:"Output Metrics"`
}
