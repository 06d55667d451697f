package executor

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// Plan is the engine's code for one stage. One Plan serves all of the stage's tasks, many at once.
type Plan interface {
	// Run computes tc.Partition. It may fail by returning an error, by panicking or by runtime.Goexit.
	// A *FetchError or an error marked Fatal, however wrapped, gets its own treatment.
	Run(tc *TaskContext) (Result, error)
}

// Result is what a task that succeeded sends to the driver.
type Result struct {
	Value     any        // from a task of a job's final stage
	Size      int64      // roughly the bytes of Value, for spark.driver.maxResultSize
	MapStatus *MapStatus // from a task that writes a shuffle
	Updates   any        // what it added to accumulators, or nil
}

// LocalityWidth is the number of map or reduce tasks from which a shuffle is too wide for one host to be likely to hold
// much of a reducer's input.
const LocalityWidth = 1000

// MapStatus says where the output of one map task is. The plan sets the fields up to Checksum, and the scheduler the
// rest.
type MapStatus struct {
	// If IsListed is set, Reducers has the reduce partitions for which the output has rows, in order. Otherwise it is
	// empty, and every reducer must ask.
	IsListed bool
	Reducers []int32
	// Sizes has the bytes for each of Reducers. It guides locality and joins, and is empty in a wide shuffle.
	Sizes []int64
	// LargestPart is the most bytes that one request for the output can give, or 0 if that is not known.
	LargestPart int64
	// Inline has all the rows of a tiny output, which reducers then need not fetch. Otherwise it is nil.
	Inline []byte
	// Checksum covers the output, order included. When a lost output is computed again and its checksum differs,
	// whatever was computed from the old one is discarded. 0 means unknown, which differs from everything.
	Checksum uint64

	TaskID                    int64 // the attempt that wrote it: store the output under this, as attempts may overlap
	ExecutorID, Host, Address string
}

// Stage is what the tasks of one stage attempt share. It never changes, so it goes to each executor once.
type Stage struct {
	ID, Attempt int
	Plan        Plan // the same for every attempt
	Properties  map[string]string
	// Inputs has the outputs, by map partition, of each shuffle that the stage reads and that was complete when it began.
	Inputs map[int][]*MapStatus
	// CacheGenerations has, by RDD, the generations that are not 0.
	CacheGenerations map[int]int
}

// Task is one attempt to compute one partition.
type Task struct {
	ID        int64 // unique in the application
	Stage     *Stage
	Partition int
	Attempt   int // counts from 0 within the stage attempt
}

// Outcome is how a task ended.
type Outcome struct {
	TaskID  int64
	Result  Result
	Err     error // nil if it succeeded
	Metrics event.Metrics
	// Age is how long the executor held the outcome back, to send it with others.
	Age time.Duration
}
