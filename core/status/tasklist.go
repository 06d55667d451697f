package status

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
)

// TaskList is a snapshot of some tasks. It holds only two pointers for each, so it is cheap even for a very large
// stage.
type TaskList struct{ tasks []taskEvents }

// TaskList returns the remembered tasks of a stage attempt, by task id.
func (s *Store) TaskList(stageID, attempt int) TaskList {
	all := s.taskEvents(stageID, attempt)
	slices.SortFunc(all, func(a, b taskEvents) int { return cmp.Compare(a.info.ID, b.info.ID) })
	return TaskList{all}
}

// Len counts the tasks.
func (l TaskList) Len() int { return len(l.tasks) }

// All yields each task. It reuses one Task, so a caller must copy any that it keeps.
func (l TaskList) All() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		var task Task
		for _, events := range l.tasks {
			events.fill(&task)
			if !yield(&task) {
				return
			}
		}
	}
}

// Page returns up to limit tasks from offset on. A negative limit means no limit.
func (l TaskList) Page(offset, limit int) []Task {
	wanted := l.tasks[min(max(offset, 0), len(l.tasks)):]
	if limit >= 0 && limit < len(wanted) {
		wanted = wanted[:limit]
	}
	page := make([]Task, len(wanted))
	for i, events := range wanted {
		events.fill(&page[i])
	}
	return page
}

// In returns the tasks that are in one of the states.
func (l TaskList) In(states ...State) (found TaskList) {
	for _, events := range l.tasks {
		if slices.Contains(states, events.state()) {
			found.tasks = append(found.tasks, events)
		}
	}
	return found
}

// SortedBy returns the tasks in rising order of a key, and by id where keys are equal.
func (l TaskList) SortedBy(key func(*Task) int64) TaskList {
	type keyed struct {
		key   int64
		index int
	}
	order := make([]keyed, 0, len(l.tasks))
	for task := range l.All() {
		order = append(order, keyed{key(task), len(order)})
	}
	slices.SortFunc(order, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) })
	sorted := make([]taskEvents, len(order))
	for i, o := range order {
		sorted[i] = l.tasks[o.index]
	}
	return TaskList{sorted}
}

// Quantiles measures the tasks that succeeded, and returns the value at each fraction from 0 to 1. As in Spark, each
// value is that of one task, and never the mean of two. It returns nil if no task succeeded.
func (l TaskList) Quantiles(measure func(*event.TaskEnd) int64, fractions ...float64) []int64 {
	values := make([]int64, 0, len(l.tasks))
	for _, events := range l.tasks {
		if events.state() == Success {
			values = append(values, measure(events.end))
		}
	}
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	picked := make([]int64, len(fractions))
	for i, fraction := range fractions {
		picked[i] = values[min(int(fraction*float64(len(values))), len(values)-1)]
	}
	return picked
}

func (t taskEvents) state() State {
	if t.end == nil {
		return Running
	}
	return stateAfter(t.end.Reason)
}

func (t taskEvents) fill(task *Task) {
	*task = Task{TaskInfo: *t.info, State: t.state()}
	if end := t.end; end != nil {
		task.Ended, task.Reason, task.Error, task.Backtrace, task.Metrics = end.Time, end.Reason,
			end.Error, end.Backtrace, end.Metrics
	}
}

// ExecutorShare is what one executor did of some tasks.
type ExecutorShare struct {
	ID, Host string
	Tasks    TaskCounts
	TaskTime time.Duration // from launch to end, or to now
	Metrics  event.Metrics
}

// ByExecutor sums tasks up for each executor, in the order of Executors.
func (v View) ByExecutor(tasks TaskList) []ExecutorShare {
	var shares []ExecutorShare
	index := map[string]int{}
	for task := range tasks.All() {
		i, ok := index[task.ExecutorID]
		if !ok {
			i, index[task.ExecutorID] = len(shares), len(shares)
			shares = append(shares, ExecutorShare{ID: task.ExecutorID, Host: task.Host})
		}
		share := &shares[i]
		share.Tasks.add(countOf(task.State))
		share.TaskTime += v.Elapsed(task.LaunchTime, task.Ended)
		share.Metrics.Add(&task.Metrics)
	}
	slices.SortFunc(shares, func(a, b ExecutorShare) int { return CompareExecutorIDs(a.ID, b.ID) })
	return shares
}

func countOf(state State) TaskCounts {
	switch state {
	case Running:
		return TaskCounts{Active: 1}
	case Success:
		return TaskCounts{Completed: 1}
	case Killed:
		return TaskCounts{Killed: 1}
	}
	return TaskCounts{Failed: 1}
}
