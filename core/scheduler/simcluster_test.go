package scheduler

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// agenda is a simulated clock: things to do, by time and then in the order that they were planned.
type agenda struct {
	items   []agendaItem
	planned int
	now     time.Time
}

type agendaItem struct {
	at    time.Time
	order int
	do    func()
}

func (a *agenda) Len() int      { return len(a.items) }
func (a *agenda) Swap(i, j int) { a.items[i], a.items[j] = a.items[j], a.items[i] }
func (a *agenda) Push(x any)    { a.items = append(a.items, x.(agendaItem)) }
func (a *agenda) Less(i, j int) bool {
	x, y := a.items[i], a.items[j]
	return x.at.Before(y.at) || x.at.Equal(y.at) && x.order < y.order
}

func (a *agenda) Pop() any {
	last := a.items[len(a.items)-1]
	a.items = a.items[:len(a.items)-1]
	return last
}

func (a *agenda) after(d time.Duration, do func()) {
	a.planned++
	heap.Push(a, agendaItem{a.now.Add(d), a.planned, do})
}

// drive runs the agenda and the Machine's timers until neither has anything left, and reports whether that came.
func (a *agenda) drive(m *Machine, maxSteps int) bool {
	for range maxSteps {
		wakeAt := m.Schedule()
		switch {
		case a.Len() > 0 && (wakeAt.IsZero() || a.items[0].at.Before(wakeAt)):
			item := heap.Pop(a).(agendaItem)
			a.now = item.at
			m.SetTime(a.now)
			item.do()
		case wakeAt.IsZero():
			return true
		default:
			a.now = wakeAt
			m.SetTime(a.now)
		}
	}
	return false
}

// simCluster is executors that hold data and die, behind a network that delays, reorders and repeats.
type simCluster struct {
	agenda
	random    *rand.Rand
	machine   *Machine
	executors []*simExecutor           // by id
	faultRate float64                  // of each fault that a task can meet
	stages    map[*executor.Stage]bool // sent and not released
	killed    map[int64]bool
	problems  []string

	capacity, wanted int // executors
	handedOver       int // map outputs
	recalled         int // tasks
}

type simExecutor struct {
	id      string
	cores   int
	running int
	queue   []*executor.Task
	dead    bool
	lost    bool // the driver has been told that it is dead
	outputs map[int64]data
	blocks  map[event.Block]data

	signalled bool
	draining  bool // the driver has been told that it was signalled
}

func (c *simCluster) problem(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

func (c *simCluster) chance(p float64) bool { return c.random.Float64() < p }

// delay is mostly short and now and then very long.
func (c *simCluster) delay() time.Duration {
	limit := 50 * time.Millisecond
	if c.chance(0.05) {
		limit = 5 * time.Second
	}
	return time.Duration(1 + c.random.Int64N(int64(limit)))
}

// send delivers a message to the driver, sometimes twice.
func (c *simCluster) send(deliver func()) {
	c.after(c.delay(), deliver)
	if c.chance(0.1) {
		c.after(c.delay(), deliver)
	}
}

func (c *simCluster) executor(id string) *simExecutor {
	n, _ := strconv.Atoi(id)
	return c.executors[n]
}

func (c *simCluster) addExecutor() {
	e := &simExecutor{
		id: strconv.Itoa(len(c.executors)), cores: 1 + c.random.IntN(3),
		outputs: map[int64]data{}, blocks: map[event.Block]data{},
	}
	c.executors = append(c.executors, e)
	c.machine.ExecutorAdded(event.ExecutorInfo{ID: e.id, Host: fmt.Sprint("host", c.random.IntN(4)), Cores: e.cores})
}

func (c *simCluster) anyAlive() *simExecutor {
	alive := slices.DeleteFunc(slices.Clone(c.executors), func(e *simExecutor) bool { return e.dead })
	if len(alive) == 0 {
		return nil
	}
	return alive[c.random.IntN(len(alive))]
}

// crash kills an executor. The driver hears later, and a new one comes later still, or sooner.
func (c *simCluster) crash() {
	e, loss := c.anyAlive(), Loss{Reason: "it crashed", TasksToBlame: c.chance(0.5)}
	if e == nil {
		return
	}
	e.dead = true
	c.send(func() {
		e.lost = true
		c.machine.ExecutorLost(e.id, loss)
	})
	c.replenish()
}

func (c *simCluster) LaunchTasks(executorID string, tasks []*executor.Task) {
	e := c.executor(executorID)
	for _, task := range tasks {
		if e.lost || e.draining {
			c.problem("task %d went to executor %s, which is lost or draining", task.ID, e.id)
		}
		if open, known := c.stages[task.Stage]; known && !open {
			c.problem("task %d is of a released stage", task.ID)
		}
		c.stages[task.Stage] = true
	}
	e.queue = append(e.queue, tasks...)
	c.startQueued(e)
	if started := len(c.machine.tasks.executors.byID[e.id].running); started > e.cores {
		c.problem("executor %s is said to run %d tasks on %d cores", e.id, started, e.cores)
	}
}

func (c *simCluster) startQueued(e *simExecutor) {
	for e.running < e.cores && len(e.queue) > 0 {
		task := e.queue[0]
		e.queue = e.queue[1:]
		e.running++
		c.after(c.delay(), func() {
			if !e.dead {
				c.runTask(e, task)
				e.running--
				c.startQueued(e)
			}
		})
	}
}

func (c *simCluster) RecallTasks(executorID string) {
	e := c.executor(executorID)
	c.after(c.delay(), func() {
		if e.dead {
			return
		}
		var ids []int64
		for _, task := range e.queue {
			ids = append(ids, task.ID)
		}
		e.queue = nil
		c.recalled += len(ids)
		c.send(func() { c.machine.TasksReturned(ids) })
	})
}

func (c *simCluster) runTask(e *simExecutor, task *executor.Task) {
	outcome := &executor.Outcome{TaskID: task.ID}
	switch {
	case c.killed[task.ID]:
		outcome.Err = &executor.KilledError{}
	case c.chance(c.faultRate):
		outcome.Err = errBoom
	default:
		outcome.Result, outcome.Err = task.Stage.Plan.(simPlan).simulate(&simTask{c, e, task})
	}
	outcome.Metrics.RunTime = c.delay() / 10
	c.send(func() { c.machine.TaskEnded(outcome) })
}

func (c *simCluster) KillTask(_ string, taskID int64, _ string) {
	c.after(c.delay(), func() { c.killed[taskID] = true })
}

func (c *simCluster) ReleaseStage(stage *executor.Stage) { c.stages[stage] = false }
