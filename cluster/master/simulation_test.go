package master

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
)

var schedules = flag.Int("schedules", 500, "how many seeded fault schedules to simulate")

// world is the real Master and the real schedulers of a few drivers, among simulated workers and executors.
type world struct {
	*clock
	master   *Machine
	alarm    alarm
	links    map[Peer]*masterLink
	allLinks []*masterLink
	stored   recovery.Records // nil if masters keep nothing

	onlyMastersFail bool

	workers   []*simWorker
	drivers   []*simDriver
	processes map[string]*simExecutor // all that ever ran

	right, failed, tasks int
	problems             []string
}

func newWorld(seed uint64) *world {
	w := &world{
		clock: &clock{now: time.Unix(1e9, 0), rand: rand.New(rand.NewPCG(seed, 0))}, processes: map[string]*simExecutor{},
	}
	w.restartMaster()
	return w
}

func (w *world) problem(format string, args ...any) {
	w.problems = append(w.problems, fmt.Sprintf(format, args...))
}

// masterLink is a worker's or a driver's end of its connection to the master.
type masterLink struct {
	*end
	world   *world
	peer    Peer
	receive func(*protocol.Message)
}

func (w *world) dialMaster(receive func(*protocol.Message), lost func()) *masterLink {
	l := &masterLink{world: w, peer: Peer(len(w.allLinks)), receive: receive}
	l.end, _ = w.connect(lost, func() { w.step(func() { w.master.Disconnected(l.peer, errFault.Error()) }) })
	w.links[l.peer], w.allLinks = l, append(w.allLinks, l)
	return l
}

func (l *masterLink) tell(message *protocol.Message) {
	l.send(func() { l.world.step(func() { l.world.master.Receive(l.peer, message) }) })
}

func (w *world) step(change func()) {
	w.master.SetTime(w.now)
	change()
	outbox, wakeAt := w.master.Schedule()
	if changes := w.master.TakeChanges(); w.stored != nil {
		w.stored.Apply(changes)
	}
	for _, envelope := range outbox {
		if l := w.links[envelope.To]; envelope.Message == nil {
			l.end.peer.close()
		} else {
			l.end.peer.send(func() { l.receive(envelope.Message) })
		}
	}
	w.alarm.set(w.clock, wakeAt, func() { w.step(func() {}) })
}

func (w *world) restartMaster() {
	for _, l := range w.allLinks {
		l.end.peer.close()
	}
	old := w.master
	w.master, w.links = NewMachine(settingsOf(), silence), map[Peer]*masterLink{}
	if w.stored != nil {
		state, err := w.stored.Decode("memory")
		if err != nil {
			w.problem("%v", err)
		}
		w.step(func() { w.master.Recover(old.term+1, state) })
	} else if old != nil {
		w.master.appCount = old.appCount // a real restart takes long enough to change the time in the ids
	}
}

func (w *world) keepState() {
	w.stored = recovery.Records{}
	w.restartMaster()
}

func (w *world) addWorker(cores int) {
	worker := &simWorker{
		world: w, id: fmt.Sprint("worker-", len(w.workers)), cores: cores, executors: map[string]*simExecutor{},
	}
	w.workers = append(w.workers, worker)
	worker.register()
}

func pick[T any](w *world, among []T) T { return among[w.rand.IntN(len(among))] }

func (w *world) fault() {
	worker := pick(w, w.workers)
	switch executors, kind := worker.sorted(), w.rand.IntN(8); {
	case kind == 0:
		w.restartMaster()
	case kind == 1:
		pick(w, w.drivers).link.cut()
	case kind == 2:
		worker.link.cut()
	case kind == 3 && !worker.dead:
		worker.crash()
		w.within(5*time.Second, func() { w.addWorker(worker.cores) })
	case kind == 4 && w.chance(30):
		if apps := w.master.queue; len(apps) > 0 {
			w.step(func() { w.master.removeApplication(pick(w, apps), Killed, errFault.Error()) })
		}
	case len(executors) > 0:
		if e := pick(w, executors); kind == 5 && e.driver != nil {
			e.driver.cut()
		} else {
			e.exit(protocol.ExecutorState_EXITED)
		}
	}
}

func (w *world) finish() {
	if !w.run(time.Hour) {
		w.problem("it never came to rest: %+v", w.master.State().Active)
	}
	for _, d := range w.drivers {
		if !d.stopped {
			w.problem("a job never ended")
		}
	}
	living := 0
	for _, worker := range w.workers {
		if !worker.dead {
			living++
		}
		if len(worker.executors) > 0 {
			w.problem("%s still runs executors", worker.id)
		}
	}
	if m := w.master; len(m.apps)+len(m.queue) > 0 || len(m.workers) != living ||
		len(m.workersByID) != living || len(m.available) != living {
		w.problem("the master has %d applications and %d of %d workers", len(m.queue), len(m.workers), living)
	}
	if state, _ := w.stored.Decode("memory"); w.stored != nil &&
		(len(state.Applications) > 0 || len(state.Workers) != living) {
		w.problem("the store has %+v", state)
	}
	for _, worker := range w.master.workers {
		if len(worker.executors) > 0 || worker.freeCores != int(worker.Cores) || worker.freeMemory != worker.Memory {
			w.problem("the master still counts %s as in use", worker.Id)
		}
	}
}

func (w *world) between(low, high int) int { return low + w.rand.IntN(high-low+1) }

func (w *world) populate() {
	for range w.between(1, 4) {
		w.addWorker(w.between(2, 4))
	}
	for range w.between(1, 3) {
		jobs := make([][]int, w.between(1, 3))
		for i := range jobs {
			for range w.between(1, 3) {
				jobs[i] = append(jobs[i], w.between(1, 8))
			}
		}
		application := &protocol.Application{MaxCores: int32(pick(w, []int{0, 2, 5})), ExecutorCores: int32(w.between(0, 2))}
		w.addDriver(application, jobs, fmt.Sprint("spark.speculation=", w.chance(30)))
	}
}

func TestSimulatedFaults(t *testing.T) {
	var right, failed int
	for seed := range uint64(*schedules) {
		w := newWorld(seed)
		if seed%2 == 1 {
			w.keepState()
		}
		w.populate()
		for range w.between(0, 12) {
			w.within(8*time.Second, w.fault)
		}
		if w.finish(); w.problems != nil {
			t.Fatalf("seed %d: %q", seed, w.problems)
		}
		right, failed = right+w.right, failed+w.failed
	}
	t.Logf("%d jobs were right, and %d failed with the fault as their reason", right, failed)
	if failed*10 > right {
		t.Error("too few jobs survive")
	}
}

func TestSimulatedFailoversCostNoJobAndNoExecutor(t *testing.T) {
	for seed := range uint64(*schedules) {
		w := newWorld(seed)
		w.onlyMastersFail = true
		w.keepState()
		w.populate()
		for range w.between(1, 12) {
			w.within(4*time.Second, w.restartMaster)
		}
		if w.finish(); w.problems != nil || w.failed > 0 {
			t.Fatalf("seed %d: %q, and %d jobs failed", seed, w.problems, w.failed)
		}
	}
}

// BenchmarkLargeCluster has 10,000 workers register, and their executors run 1,000,000 tasks.
func BenchmarkLargeCluster(b *testing.B) {
	tasks := 0
	for b.Loop() {
		w := newWorld(1)
		w.calm = true
		for range 10_000 {
			w.addWorker(4)
		}
		w.run(time.Hour)
		w.addDriver(&protocol.Application{}, [][]int{{1_000_000}})
		if w.finish(); w.problems != nil || w.right != 1 || len(w.drivers[0].reached) != 10_000 {
			b.Fatal(w.right, len(w.drivers[0].reached), w.problems)
		}
		tasks += w.tasks
	}
	b.ReportMetric(float64(tasks)/b.Elapsed().Seconds(), "tasks/s")
}
