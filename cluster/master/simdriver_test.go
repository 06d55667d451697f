package master

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/event"
	tasks "github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/scheduler"
)

// simDriver has the real schedulers, and does with the protocol what package backend does.
type simDriver struct {
	*world
	machine     *scheduler.Machine
	alarm       alarm
	application *protocol.Application
	link        *masterLink
	reached     map[string]*simExecutor
	links       map[string]*end
	appID       string
	nextID      int32

	jobs    [][]int // still to run; each is the partitions of its stages
	job     *scheduler.Handle
	want    []int
	stages  int // made so far
	stopped bool
}

func (w *world) addDriver(application *protocol.Application, jobs [][]int, settings ...string) {
	d := &simDriver{
		world: w, application: application, jobs: jobs, reached: map[string]*simExecutor{}, links: map[string]*end{},
	}
	bus := event.NewBus()
	bus.Start()
	var err error
	if d.machine, err = scheduler.NewMachine(settingsOf(append(settings, "spark.master=spark://m:1")...),
		d, bus, silence); err != nil {
		panic(err)
	}
	w.drivers = append(w.drivers, d)
	d.register()
	d.step(func() {})
}

func (d *simDriver) register() {
	if d.stopped {
		return
	}
	a := d.application
	d.link = d.dialMaster(d.receive, func() { d.within(time.Second, d.register) })
	d.link.tell(&protocol.Message{Body: &protocol.Message_RegisterApplication{RegisterApplication: &protocol.Application{
		MaxCores: a.MaxCores, ExecutorCores: a.ExecutorCores, ExecutorMemory: gib, FirstExecutorId: d.nextID, Id: d.appID,
	}}})
}

const givenUp = "its driver gave it up"

func (d *simDriver) receive(message *protocol.Message) {
	if reason := message.GetApplicationRemoved(); reason != "" {
		d.step(func() { d.machine.Evicted(errors.New(reason)) })
	}
	if registered := message.GetRegisteredApplication(); registered != nil {
		if d.onlyMastersFail && d.appID != "" && d.appID != registered.Id {
			d.problem("%s became %s", d.appID, registered.Id)
		}
		d.appID = registered.Id
	}
	update := message.GetExecutorUpdate()
	if update == nil {
		return
	}
	id := update.Key.Name()
	tell := func(verdict *protocol.Message) {
		if update.Key.AppId == d.appID {
			d.link.tell(verdict)
		}
	}
	giveUp := killMessage(update.Key, givenUp)
	d.nextID = max(d.nextID, update.Key.Id+1)
	lose := func(blame bool) {
		tell(giveUp)
		d.step(func() { d.machine.ExecutorLost(id, scheduler.Loss{Reason: errFault.Error(), TasksToBlame: blame}) })
	}
	switch e := d.processes[update.Key.Path()]; {
	case update.State.Ended() && d.links[id] != nil:
		d.links[id].close()
		lose(update.State == protocol.ExecutorState_EXITED)
	case update.State.Ended():
	case e.dead || d.reached[id] != nil && d.links[id].closed:
		tell(giveUp)
	case d.reached[id] != nil:
		tell(reachedMessage(update.Key))
	default:
		d.reached[id] = e
		d.links[id], e.driver = d.connect(func() { lose(true) }, func() { e.exit(protocol.ExecutorState_EXITED) })
		e.driver.send(func() {
			tell(reachedMessage(update.Key))
			d.step(func() { d.machine.ExecutorAdded(event.ExecutorInfo{ID: id, Host: e.worker.id, Cores: e.cores}) })
		})
	}
}

func (d *simDriver) LaunchTasks(id string, launched []*tasks.Task) {
	for _, task := range launched {
		d.tasks++
		d.links[id].send(func() { d.reached[id].run(d, task) })
	}
}

// KillTask does nothing, so every result that is no longer wanted still comes.
func (*simDriver) KillTask(string, int64, string) {}

func (*simDriver) ReleaseStage(*tasks.Stage) {}

func (d *simDriver) step(change func()) {
	if d.stopped {
		return
	}
	d.machine.SetTime(d.now)
	change()
	for {
		d.alarm.set(d.clock, d.machine.Schedule(), func() { d.step(func() {}) })
		if d.job != nil && !d.judge() {
			return
		}
		if len(d.jobs) == 0 {
			d.stop()
			return
		}
		d.submit()
	}
}

func (d *simDriver) submit() {
	var node *scheduler.Node
	var plan simPlan
	var values []int
	for i, partitions := range d.jobs[0] {
		d.stages++
		next := &scheduler.Node{ID: d.stages, NumPartitions: partitions}
		if node != nil {
			next.Shuffles = []*scheduler.Shuffle{{ID: plan.number, Parent: node, Plan: plan}}
		}
		node, plan = next, simPlan{number: d.stages, reads: i > 0, writes: i < len(d.jobs[0])-1}
		inputs := values
		values = make([]int, partitions)
		for partition := range values {
			values[partition] = mix(plan.number, partition)
			for _, input := range inputs {
				values[partition] = mix(values[partition], input)
			}
		}
	}
	d.job, d.want, d.jobs = d.machine.Submit(d.stages, &scheduler.Job{Final: node, Plan: plan}), values, d.jobs[1:]
}

// judge reports whether the job has ended.
func (d *simDriver) judge() bool {
	select {
	case <-d.job.Done():
	default:
		return false
	}
	switch got, err := d.job.Wait(); {
	case err == nil && slices.EqualFunc(got, d.want, func(a any, b int) bool { return a == b }):
		d.right++
	case err != nil && (strings.Contains(err.Error(), errFault.Error()) || strings.Contains(err.Error(), "died at start")):
		d.failed++
	default:
		d.problem("a job gave %v, %v; want %v", got, err, d.want)
	}
	d.job = nil
	return true
}

func (d *simDriver) stop() {
	d.stopped = true
	d.machine.Stop()
	d.machine.Disconnect()
	for shuffle := range d.stages + 1 {
		d.machine.ReleaseShuffle(shuffle)
	}
	if left := d.machine.Leftovers(); left != nil {
		d.problem("the scheduler kept %v", left)
	}
	d.link.close()
	for _, id := range slices.Sorted(maps.Keys(d.links)) {
		d.links[id].close()
	}
}
