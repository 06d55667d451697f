package status

import "github.com/ferro/ferro/core/event"

// Tasks returns a page of the remembered tasks of a stage attempt, by task id, and how many there are in all.
// A negative limit means no limit.
func (s *Store) Tasks(stageID, attempt, offset, limit int) (page []Task, total int) {
	list := s.TaskList(stageID, attempt)
	return list.Page(offset, limit), list.Len()
}

// taskEvents is all that is kept of a task. Events never change, so readers need the lock only to copy the pointers.
type taskEvents struct {
	info *event.TaskInfo
	end  *event.TaskEnd // nil while it runs
}

func (s *Store) taskEvents(stageID, number int) []taskEvents {
	s.mu.Lock()
	defer s.mu.Unlock()
	attempt := s.attempt(stageID, number)
	if attempt == nil {
		return nil
	}
	all := make([]taskEvents, 0, len(attempt.ended)+len(attempt.running))
	for _, end := range attempt.ended {
		all = append(all, taskEvents{end.Task, end})
	}
	for _, info := range attempt.running {
		all = append(all, taskEvents{info: info})
	}
	return all
}

func stateAfter(reason event.EndReason) State {
	switch reason {
	case event.Success:
		return Success
	case event.TaskKilled:
		return Killed
	}
	return Failed
}

func (c *TaskCounts) add(other TaskCounts) {
	c.Active += other.Active
	c.Completed += other.Completed
	c.Failed += other.Failed
	c.Killed += other.Killed
}

func (s *Store) taskStarted(task *event.TaskInfo) {
	attempt := s.attempt(task.StageID, task.StageAttempt)
	if attempt == nil {
		return
	}
	if attempt.FirstLaunch.IsZero() {
		attempt.FirstLaunch = task.LaunchTime
	}
	if attempt.running == nil {
		attempt.running = map[int64]*event.TaskInfo{}
	}
	attempt.running[task.ID] = task
	s.application.Tasks++
	attempt.count(s.executors[task.ExecutorID], TaskCounts{Active: 1})
}

func (s *Store) taskEnded(e *event.TaskEnd) {
	attempt := s.attempt(e.Task.StageID, e.Task.StageAttempt)
	if attempt == nil || attempt.running[e.Task.ID] == nil {
		return
	}
	delete(attempt.running, e.Task.ID)
	change := TaskCounts{Active: -1}
	forStage, forJobs := e.Metrics.WithoutData(), e.Metrics.WithoutData()
	switch stateAfter(e.Reason) {
	case Success:
		change.Completed = 1
		if attempt.markDone(e.Task.Index) {
			forStage = &e.Metrics
		}
		if s.stages[e.Task.StageID].markCounted(e.Task.Partition) {
			forJobs = &e.Metrics
		}
	case Killed:
		change.Killed = 1
	default:
		change.Failed = 1
	}
	executor := s.executors[e.Task.ExecutorID]
	attempt.count(executor, change)
	attempt.Metrics.Add(forStage)
	for _, job := range attempt.jobs {
		job.Metrics.Add(forJobs)
	}
	attempt.pool.TaskTime += e.Metrics.RunTime
	if executor != nil {
		executor.Metrics.Add(&e.Metrics)
	}
	s.retainTask(attempt, e)
}

// markDone reports whether this is the first success of that task in the attempt.
func (a *attemptRecord) markDone(index int) bool {
	if index < 0 || index >= len(a.succeeded) || a.succeeded[index] {
		return false
	}
	a.succeeded[index] = true
	a.Done++
	return true
}

// markCounted reports whether this is the first success of that partition in any attempt.
func (r *stageRecord) markCounted(partition int) bool {
	if partition < 0 || partition >= r.numTasks {
		return true // A final stage that computes only some partitions is numbered apart from them.
	}
	if r.counted == nil {
		r.counted = make([]bool, r.numTasks)
	}
	isFirst := !r.counted[partition]
	r.counted[partition] = true
	return isFirst
}

func (a *attemptRecord) count(executor *Executor, change TaskCounts) {
	a.Tasks.add(change)
	a.pool.Tasks.add(change)
	for _, job := range a.jobs {
		job.Tasks.add(change)
	}
	if executor != nil {
		executor.Tasks.add(change)
	}
}
