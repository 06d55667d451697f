package master

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	tasks "github.com/ferro/ferro/core/executor"
)

// simWorker does with the protocol what package worker does.
type simWorker struct {
	*world
	id        string
	cores     int
	link      *masterLink
	executors map[string]*simExecutor
	dead      bool
}

func (w *simWorker) register() {
	if w.dead {
		return
	}
	registration := &protocol.RegisterWorker{Id: w.id, Host: w.id, Cores: int32(w.cores), Memory: 8 * gib}
	for _, e := range w.sorted() {
		registration.Executors = append(registration.Executors,
			&protocol.RunningExecutor{Key: e.key, Cores: int32(e.cores), Memory: gib, Address: e.address})
	}
	w.link = w.dialMaster(w.receive, func() { w.within(time.Second, w.register) })
	w.link.tell(&protocol.Message{Body: &protocol.Message_RegisterWorker{RegisterWorker: registration}})
}

func (w *simWorker) sorted() (all []*simExecutor) {
	for _, path := range slices.Sorted(maps.Keys(w.executors)) {
		all = append(all, w.executors[path])
	}
	return all
}

func (w *simWorker) receive(message *protocol.Message) {
	if kill := message.GetKillExecutor(); kill != nil {
		if e := w.executors[kill.Key.Path()]; e != nil {
			w.checkKill(kill)
			e.exit(protocol.ExecutorState_KILLED)
		}
	}
	launch := message.GetLaunchExecutor()
	if launch == nil || w.processes[launch.Key.Path()] != nil {
		return
	}
	e := &simExecutor{
		worker: w, key: launch.Key, cores: int(launch.Cores), outputs: map[int64]int{}, started: map[int64]bool{},
	}
	w.executors[e.key.Path()], w.processes[e.key.Path()] = e, e
	used := 0
	for _, each := range w.executors {
		used += each.cores
	}
	if used > w.cores {
		w.problem("%s runs executors of %d cores on %d", w.id, used, w.cores)
	}
	w.checkLimit(launch)
	w.within(50*time.Millisecond, func() {
		if w.chance(10) {
			e.exit(protocol.ExecutorState_EXITED)
		} else if !e.dead {
			e.address = w.id
			w.link.tell(updateMessage(e.key, protocol.ExecutorState_RUNNING, ""))
		}
	})
}

// checkLimit applies only while no worker is lost, since a lost one's executors are replaced though they may still run.
func (w *world) checkLimit(launch *protocol.LaunchExecutor) {
	if !w.onlyMastersFail || launch.Application.MaxCores == 0 {
		return
	}
	held := 0
	for _, e := range w.processes {
		if !e.dead && e.key.AppId == launch.Key.AppId {
			held += e.cores
		}
	}
	if held > int(launch.Application.MaxCores) {
		w.problem("%s holds %d cores, and may have %d", launch.Key.AppId, held, launch.Application.MaxCores)
	}
}

func (w *world) checkKill(kill *protocol.KillExecutor) {
	for _, d := range w.drivers {
		if w.onlyMastersFail && !d.stopped && d.appID == kill.Key.AppId && kill.Reason != givenUp {
			w.problem("%s was killed: %s", kill.Key.Path(), kill.Reason)
		}
	}
}

func (w *simWorker) crash() {
	w.dead = true
	w.link.close()
	for _, e := range w.sorted() {
		e.exit(protocol.ExecutorState_KILLED)
	}
}

// simExecutor computes numbers: each task's is made from its stage, its partition and all of its inputs.
type simExecutor struct {
	worker  *simWorker
	key     *protocol.ExecutorKey
	cores   int
	address string // empty until it listens
	driver  *end
	dead    bool
	started map[int64]bool
	outputs map[int64]int // by task
}

func (e *simExecutor) exit(state protocol.ExecutorState) {
	if e.dead {
		return
	}
	e.dead = true
	delete(e.worker.executors, e.key.Path())
	e.worker.link.tell(updateMessage(e.key, state, "a simulated fault"))
	if e.driver != nil {
		e.driver.close()
	}
}

// simPlan is a stage that reads the shuffle numbered one below its own, unless it is the first of its job.
type simPlan struct {
	tasks.Plan
	number        int
	reads, writes bool
}

func mix(a, b int) int { return (a*1_000_003 + b + 1) % (1 << 31) }

func (e *simExecutor) run(d *simDriver, task *tasks.Task) {
	if e.started[task.ID] {
		return
	}
	e.started[task.ID] = true
	duration := 200 * time.Millisecond
	if e.worker.chance(3) {
		duration *= 50
	}
	e.worker.within(duration, func() {
		outcome := &tasks.Outcome{TaskID: task.ID}
		outcome.Result, outcome.Err = e.compute(d, task)
		e.driver.send(func() { d.step(func() { d.machine.TaskEnded(outcome) }) })
	})
}

var errFault = errors.New("a simulated fault")

func (e *simExecutor) compute(d *simDriver, task *tasks.Task) (tasks.Result, error) {
	plan := task.Stage.Plan.(simPlan)
	value := mix(plan.number, task.Partition)
	if plan.reads {
		inputs, complete := task.Stage.Inputs[plan.number-1]
		if !complete {
			return tasks.Result{}, &tasks.FetchError{ShuffleID: plan.number - 1}
		}
		for i, input := range inputs {
			source := d.reached[input.ExecutorID]
			if source.dead {
				return tasks.Result{}, &tasks.FetchError{
					ShuffleID: plan.number - 1, MapPartition: i, Source: input, Cause: errFault,
				}
			}
			value = mix(value, source.outputs[input.TaskID])
		}
	}
	if !plan.writes {
		return tasks.Result{Value: value}, nil
	}
	e.outputs[task.ID] = value
	return tasks.Result{MapStatus: &tasks.MapStatus{Checksum: uint64(value) + 1}}, nil
}
