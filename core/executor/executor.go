// Package executor runs tasks on goroutines, and defines what passes between the scheduler and a stage's plan.
//
// The scheduler gives Tasks to Executor.Launch. Each runs its stage's Plan on a pooled goroutine, and its Outcome goes
// to Driver.TaskEnded. The same Executor serves a local master and an executor process. It knows nothing of rows or of
// the network. Tasks for which it has no free slot wait in a queue, from which the driver can recall them.
//
// Every task that starts is reported exactly once, whether it returns, panics, calls runtime.Goexit or is killed. A
// killed task never reports a result. One that ignores the kill is reported after half a second, and its goroutine is
// left behind.
package executor

import (
	"sync"
	"time"
)

// Driver is the scheduler as an executor sees it.
type Driver interface {
	// TaskEnded is called once for each task. It may call back into the Executor.
	TaskEnded(outcome *Outcome)
}

// abandonAfter is how long a killed task has to end before it is reported as ended anyway.
const abandonAfter = 500 * time.Millisecond

// Executor runs tasks in the order that it is given them, as many at once as it has slots.
type Executor struct {
	id, host string
	slots    int
	driver   Driver

	mu      sync.Mutex
	running map[int64]*attempt // The tasks that have started and are not yet reported.
	queue   []*Task            // It is empty while a slot is free.
	idle    []worker           // The most recently used is last.
	stopped bool
	active  sync.WaitGroup // It counts the entries of running.
}

// attempt is a task on this executor.
type attempt struct {
	TaskContext
	outcome Outcome
	abandon *time.Timer // It is set once the task is killed.
}

// worker is a channel with room for one task, which one goroutine reads. Reusing goroutines keeps their grown stacks.
type worker chan *attempt

// New returns an executor that reports to driver.
func New(id, host string, slots int, driver Driver) *Executor {
	return &Executor{id: id, host: host, slots: slots, driver: driver, running: map[int64]*attempt{}}
}

// Launch starts or queues tasks and returns without waiting. It keeps the tasks but not the slice.
func (e *Executor) Launch(tasks []*Task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.stopped {
		e.queue = append(e.queue, tasks...)
		e.startQueued()
	}
}

func (e *Executor) startQueued() {
	for len(e.queue) > 0 && len(e.running) < e.slots {
		task := e.queue[0]
		e.queue[0] = nil
		if len(e.queue) == 1 {
			e.queue = e.queue[:0] // This keeps the room for the next task.
		} else {
			e.queue = e.queue[1:]
		}
		a := &attempt{TaskContext: TaskContext{Task: task, ExecutorID: e.id, Host: e.host}}
		a.Context, a.Metrics = &a.own, &a.outcome.Metrics
		e.running[task.ID] = a
		e.active.Add(1)
		e.idleWorker() <- a
	}
}

// Recall empties the queue, and returns the ids of the tasks that were in it. They are never reported.
func (e *Executor) Recall() (taskIDs []int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, task := range e.queue {
		taskIDs = append(taskIDs, task.ID)
	}
	e.queue = nil
	return taskIDs
}

// Backlog returns how many more tasks must end before a slot is idle.
func (e *Executor) Backlog() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(len(e.queue)+len(e.running)-e.slots+1, 0)
}

// Kill ends a running task's Context. If the task is still there half a second later it is abandoned:
// Go cannot stop a goroutine, but the task is reported as killed, which frees its core.
func (e *Executor) Kill(taskID int64, reason string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if a := e.running[taskID]; a != nil {
		e.kill(a, reason)
	}
}

// Stop drops the queue, kills every running task, and waits until each has ended or been abandoned.
func (e *Executor) Stop() {
	e.mu.Lock()
	e.stopped, e.queue = true, nil
	for _, a := range e.running {
		e.kill(a, "the executor is stopping")
	}
	for _, w := range e.idle {
		close(w)
	}
	e.idle = nil
	e.mu.Unlock()
	e.active.Wait()
}

func (e *Executor) kill(a *attempt, reason string) {
	if a.abandon != nil {
		return
	}
	a.Fail(&KilledError{Reason: reason})
	a.abandon = time.AfterFunc(abandonAfter, func() {
		e.report(a, &Outcome{TaskID: a.ID, Err: &KilledError{Reason: reason, Abandoned: true}}, nil)
	})
}

func (e *Executor) idleWorker() worker {
	if last := len(e.idle) - 1; last >= 0 {
		w := e.idle[last]
		e.idle = e.idle[:last]
		return w
	}
	w := make(worker, 1)
	go e.work(w)
	return w
}

// report tells the driver of a task's end, unless that has been done. The worker, if any, is listed as idle first,
// so that the next task, from the queue or from the driver, runs on the same goroutine and wakes no other.
func (e *Executor) report(a *attempt, outcome *Outcome, w worker) {
	e.mu.Lock()
	first := e.running[a.ID] == a
	if first {
		delete(e.running, a.ID)
	}
	if a.abandon != nil {
		a.abandon.Stop()
	}
	switch {
	case w == nil:
	case e.stopped:
		close(w)
	default:
		e.idle = append(e.idle, w)
	}
	e.startQueued()
	e.mu.Unlock()
	if first {
		e.driver.TaskEnded(outcome)
		e.active.Done()
	}
}
