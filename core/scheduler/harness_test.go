package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/status"
)

const clusterURL = "spark.master=spark://master:7077"

var (
	epoch   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	errBoom = errors.New("boom")
	// neverRun is the plan of tasks whose outcomes the test makes up.
	neverRun = planFunc(func(*executor.TaskContext) (executor.Result, error) { panic("not for running") })
)

// harness drives a Machine by hand. A task is named "stage/partition@executor", or by any prefix of that.
type harness struct {
	*Machine
	t      *testing.T
	store  *status.Store
	logged strings.Builder
	tasks  []*launched // running, in the order of launch
	jobs   int
	rdds   int
}

type launched struct {
	*executor.Task
	executorID string
	killed     bool
}

func (l *launched) String() string {
	return fmt.Sprintf("%d/%d@%s", l.Stage.ID, l.Partition, l.executorID)
}

func newHarness(t *testing.T, pairs ...string) *harness {
	t.Helper()
	c, bus := settingsOf(t, append([]string{clusterURL}, pairs...)...), event.NewBus()
	h := &harness{t: t, store: status.New(c)}
	bus.Attach(h.store)
	bus.Start()
	var err error
	if h.Machine, err = NewMachine(c, h, bus, event.NewLogger(&h.logged, event.Warn)); err != nil {
		t.Fatal(err)
	}
	h.SetTime(epoch)
	return h
}

func (h *harness) LaunchTasks(executorID string, tasks []*executor.Task) {
	for _, task := range tasks {
		h.tasks = append(h.tasks, &launched{Task: task, executorID: executorID})
	}
}

func (h *harness) KillTask(_ string, taskID int64, _ string) {
	for _, task := range h.tasks {
		task.killed = task.killed || task.ID == taskID
	}
}

func (h *harness) ReleaseStage(*executor.Stage) {}

// add adds executors, each on the host named by its first letter.
func (h *harness) add(cores int, ids ...string) *harness {
	for _, id := range ids {
		h.ExecutorAdded(event.ExecutorInfo{ID: id, Host: id[:1], Cores: cores})
	}
	h.Schedule()
	return h
}

func (h *harness) lose(id string, tasksToBlame bool) {
	h.tasks = slices.DeleteFunc(h.tasks, func(task *launched) bool { return task.executorID == id })
	h.ExecutorLost(id, Loss{Reason: "it crashed", TasksToBlame: tasksToBlame})
	h.Schedule()
}

// wait moves the clock on, stopping only where the Machine has asked to be woken.
func (h *harness) wait(d time.Duration) {
	end := h.now.Add(d)
	for at := h.Schedule(); !at.IsZero() && !at.After(end); at = h.Schedule() {
		h.SetTime(at)
	}
	h.SetTime(end)
}

func (h *harness) source(partitions int) *Node {
	h.rdds++
	return &Node{ID: h.rdds, NumPartitions: partitions}
}

// shuffled returns an RDD that reads parent through a shuffle with the parent's id.
func (h *harness) shuffled(parent *Node, partitions int) *Node {
	node := h.source(partitions)
	node.Shuffles = []*Shuffle{{ID: parent.ID, Parent: parent, Plan: neverRun}}
	return node
}

func (h *harness) mapped(parent *Node) *Node {
	node := h.source(parent.NumPartitions)
	node.Narrow = []Narrow{{Parent: parent}}
	return node
}

func (h *harness) run(final *Node, properties ...string) *Handle {
	job := &Job{Final: final, Properties: map[string]string{}}
	for pair := range slices.Chunk(properties, 2) {
		job.Properties[pair[0]] = pair[1]
	}
	return h.submit(job)
}

func (h *harness) submit(job *Job) *Handle {
	job.Plan = neverRun
	handle := h.Submit(h.jobs, job)
	h.jobs++
	h.Schedule()
	return handle
}

func (h *harness) task(name string) *launched {
	h.t.Helper()
	for _, task := range h.tasks {
		if strings.HasPrefix(task.String(), name) {
			return task
		}
	}
	h.t.Fatalf("no task %s among %v", name, h.tasks)
	return nil
}

func (h *harness) end(task *launched, result executor.Result, err error) {
	h.tasks = remove(h.tasks, task)
	h.TaskEnded(&executor.Outcome{TaskID: task.ID, Result: result, Err: err})
	h.Schedule()
}

// succeedWith ends a task with its name as its value and as its accumulator update.
func (h *harness) succeedWith(name string, checksum uint64) {
	h.t.Helper()
	task := h.task(name)
	h.end(task, executor.Result{Value: task.String(), Updates: task.String(),
		MapStatus: &executor.MapStatus{Checksum: checksum}}, nil)
}

func (h *harness) succeed(names ...string) {
	h.t.Helper()
	for _, name := range names {
		h.succeedWith(name, 1)
	}
}

func (h *harness) finishAll() {
	for len(h.tasks) > 0 {
		h.succeed("")
	}
}

func (h *harness) fail(name string, err error) {
	h.t.Helper()
	h.end(h.task(name), executor.Result{}, err)
}

// failFetch ends a task that cannot read the first output of shuffle 1.
func (h *harness) failFetch(name string) {
	h.t.Helper()
	source := h.task(name).Stage.Inputs[1][0]
	h.fail(name, &executor.FetchError{ShuffleID: 1, Source: source, Cause: errBoom})
}

// expect checks the running tasks. One that has been told to stop ends in "!".
func (h *harness) expect(want string) {
	h.t.Helper()
	var names []string
	for _, task := range h.tasks {
		name := task.String()
		if task.killed {
			name += "!"
		}
		names = append(names, name)
	}
	equal(h.t, strings.Join(names, " "), want)
}

func (h *harness) outcome(job *Handle) ([]any, error) {
	h.t.Helper()
	if !closed(job.Done()) {
		h.t.Fatalf("job %d has not ended; running: %v", job.ID(), h.tasks)
	}
	return job.Wait()
}

func (h *harness) expectResults(job *Handle, want ...any) {
	h.t.Helper()
	got, err := h.outcome(job)
	if err != nil {
		h.t.Fatal(err)
	}
	equal(h.t, got, want)
}

func (h *harness) expectError(job *Handle, want string) {
	h.t.Helper()
	_, err := h.outcome(job)
	mentions(h.t, err, want)
}

func (h *harness) expectLogged(want string, times int) {
	h.t.Helper()
	if got := strings.Count(h.logged.String(), want); got != times {
		h.t.Fatalf("%q is logged %d times, want %d:\n%s", want, got, times, h.logged.String())
	}
}

func (h *harness) expectEmptyTables() {
	h.t.Helper()
	h.finishAll()
	for id := range h.rdds + 1 {
		h.ReleaseShuffle(id)
		h.UnpersistRDD(id)
	}
	equal(h.t, h.Leftovers(), nil)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func updatesOf(job *Handle) (values []any) {
	for _, update := range job.Updates() {
		values = append(values, update.Value)
	}
	return values
}
