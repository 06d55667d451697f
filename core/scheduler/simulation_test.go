package scheduler

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/status"
)

var (
	schedules = flag.Int("schedules", 500, "how many fault schedules to simulate")
	firstSeed = flag.Int("seed", 0, "the seed of the first fault schedule")
)

// simulation is one seeded run of random jobs over a random lineage on a simCluster.
type simulation struct {
	simCluster
	store       *status.Store
	nodes       []*Node
	shuffles    []*Shuffle
	anyRandom   bool
	anyFault    bool // draining is none
	anyRival    bool // another application waits at times
	jobs        []*simJob
	fingerprint uint64 // of the events, to show that a seed replays
}

type simJob struct {
	*Job
	handle    *Handle
	cancelled bool
}

// simResult is the value of a final task.
type simResult struct {
	data
	partition int
}

func TestSimulatedFaultsNeverGiveAWrongAnswer(t *testing.T) {
	ends := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		s := simulate(t, seed)
		s.check(ends)
		if len(s.problems) > 0 {
			t.Fatalf("with -seed=%d -schedules=1:\n%s", seed, strings.Join(s.problems, "\n"))
		}
	}
	t.Log(ends)
	if *schedules >= 100 && (ends["succeeded"] < 5*ends["failed"] || ends["runs with changed output"] == 0 ||
		ends["outputs handed over"] == 0 || ends["tasks recalled"] == 0) {
		t.Errorf("the schedules do not show recovery: %v", ends)
	}
}

func TestSimulationReplaysFromItsSeed(t *testing.T) {
	for seed := range 50 {
		equal(t, simulate(t, seed).fingerprint, simulate(t, seed).fingerprint)
	}
}

func simulate(t *testing.T, seed int) *simulation {
	s := &simulation{simCluster: simCluster{
		agenda: agenda{now: epoch}, random: rand.New(rand.NewPCG(uint64(seed), 0)),
		stages: map[*executor.Stage]bool{}, killed: map[int64]bool{}, wanted: unlimited,
	}}
	c := settingsOf(t, clusterURL,
		"spark.scheduler.mode="+[]string{"FIFO", "FAIR"}[s.random.IntN(2)],
		"spark.locality.wait="+[]string{"0", "30ms", "3s"}[s.random.IntN(3)],
		fmt.Sprint("spark.speculation=", s.chance(0.5)), "spark.speculation.quantile=0.5",
		fmt.Sprint("spark.excludeOnFailure.enabled=", s.chance(0.3)),
		fmt.Sprint("spark.dynamicAllocation.enabled=", s.chance(0.3)), "spark.dynamicAllocation.executorIdleTimeout=200ms",
		"ferro.scheduler.yieldAfter=100ms", "ferro.drain.taskTimeout="+[]string{"0", "60s"}[s.random.IntN(2)],
		"spark.ui.retainedStages=5", "spark.ui.retainedTasks=20")
	s.store = status.New(c)
	bus := event.NewBus()
	bus.Attach(s.store)
	bus.Attach(listenerFunc(func(e event.Event) {
		if start, ok := e.(*event.TaskStart); ok {
			s.fingerprint = mix(mix(s.fingerprint, uint64(start.Task.LaunchTime.UnixNano())), uint64(start.Task.Partition))
		}
	}))
	bus.Start()
	var err error
	if s.machine, err = NewMachine(c, s, bus, event.NewLogger(io.Discard, event.Off)); err != nil {
		t.Fatal(err)
	}
	s.machine.SetTime(epoch)
	s.plan()
	if !s.drive(s.machine, 200_000) {
		s.problem("the simulation does not end")
	}
	return s
}

func (s *simulation) plan() {
	s.anyRandom, s.anyFault, s.anyRival = s.chance(0.5), s.chance(0.75), s.chance(0.3)
	for range 2 + s.random.IntN(8) {
		s.addNode()
	}
	sometime := func() time.Duration { return time.Duration(s.random.Int64N(int64(8 * time.Second))) }
	s.capacity = 1 + s.random.IntN(5)
	s.replenish()
	for range s.random.IntN(6) {
		s.after(sometime(), s.signal)
	}
	for i := 0; s.anyRival && i < 3; i++ {
		s.after(sometime(), func() { s.machine.Contended(i != 1) })
	}
	for range 1 + s.random.IntN(8) {
		s.after(sometime(), s.submitJob)
	}
	if s.anyFault {
		s.faultRate = []float64{0, 0.02, 0.1}[s.random.IntN(3)]
		for range s.random.IntN(8) {
			s.after(sometime(), s.crash)
		}
	}
}

func (s *simulation) addNode() {
	node := &Node{ID: len(s.nodes), NumPartitions: 1 + s.random.IntN(9)}
	if s.chance(0.3) {
		node.StorageLevel = "MEMORY_ONLY"
	}
	for range min(len(s.nodes), 1+s.random.IntN(2)) {
		switch parent := s.nodes[s.random.IntN(len(s.nodes))]; {
		case node.Narrow == nil && s.chance(0.3):
			node.NumPartitions, node.Narrow = parent.NumPartitions, []Narrow{{Parent: parent}}
		case len(s.shuffles) > 0 && s.chance(0.2):
			node.Shuffles = append(node.Shuffles, s.shuffles[s.random.IntN(len(s.shuffles))])
		default:
			s.shuffles = append(s.shuffles, simShuffle(len(s.shuffles), parent, s.anyRandom && s.chance(0.5)))
			node.Shuffles = append(node.Shuffles, s.shuffles[len(s.shuffles)-1])
		}
	}
	s.nodes = append(s.nodes, node)
}

func (s *simulation) submitJob() {
	final := s.nodes[max(s.random.IntN(len(s.nodes)), s.random.IntN(len(s.nodes)))]
	job := &simJob{Job: &Job{
		Final: final, Partitions: s.random.Perm(final.NumPartitions)[:1+s.random.IntN(final.NumPartitions)],
		HasEffects: s.chance(0.3), Properties: map[string]string{PoolProperty: []string{"", "etl"}[s.random.IntN(2)]},
	}}
	job.Plan = simPlan{simulate: job.simulate}
	job.handle = s.machine.Submit(len(s.jobs), job.Job)
	s.jobs = append(s.jobs, job)
	if job.cancelled = s.chance(0.1); job.cancelled {
		s.after(10*s.delay(), job.handle.Cancel)
	}
}

func (j *simJob) simulate(t *simTask) (executor.Result, error) {
	value, err := t.compute(j.Final, t.Partition)
	if err != nil {
		return executor.Result{}, err
	}
	return executor.Result{Value: simResult{value, t.Partition}, Updates: t.Partition}, nil
}

func (s *simulation) check(ends map[string]int) {
	counted := map[mapOutput]bool{}
	for _, job := range s.jobs {
		if !closed(job.handle.Done()) || !closed(job.handle.Settled()) {
			s.problem("job %d never ended", job.handle.ID())
			return
		}
		ends[s.checkJob(job)]++
		for _, update := range job.handle.Updates() {
			if output, ok := update.Value.(mapOutput); ok {
				if counted[output] {
					s.problem("the accumulators of %v counted twice", output)
				}
				counted[output] = true
			}
		}
	}
	if s.machine.dag.outputs.epoch > 0 {
		ends["runs with changed output"]++
	}
	ends["outputs handed over"] += s.handedOver
	ends["tasks recalled"] += s.recalled
	for id, outputs := range s.machine.dag.outputs.shuffles {
		if outputs.lost != nil && !s.anyFault && !s.anyRival {
			s.problem("draining or allocation lost output of shuffle %d", id)
		}
	}
	s.checkTables()
}

func (s *simulation) checkJob(job *simJob) (end string) {
	id := job.handle.ID()
	results, err := job.handle.Wait()
	switch {
	case err == nil:
		s.checkResults(job, results)
		return "succeeded"
	case is[*CancelledError](err) && job.cancelled:
		return "cancelled"
	case errors.Is(err, ErrInputChanged) && job.HasEffects && s.anyRandom:
		return "refused a changed input"
	case !s.anyFault, !is[*JobError](err):
		s.problem("job %d had no reason to fail: %v", id, err)
	case !errors.Is(err, errBoom) && !is[*ExecutorLostError](err) && !is[*executor.FetchError](err) &&
		!strings.Contains(err.Error(), "leaves no executor"):
		s.problem("job %d failed with none of the faults as its cause: %v", id, err)
	}
	return "failed"
}

func (s *simulation) checkResults(job *simJob, results []any) {
	id, whole, memo := job.handle.ID(), seedData(job.Final, 0), map[[2]int]uint64{}
	for i, partition := range job.Partitions {
		result := results[i].(simResult)
		whole.absorb(result.data)
		if result.partition != partition || !s.anyRandom && result.digest != expected(job.Final, partition, memo) {
			s.problem("job %d has the wrong data for partition %d", id, partition)
		}
	}
	if whole.mixed {
		s.problem("job %d mixes two versions of a map output", id)
	}
	updates := 0
	for _, update := range job.handle.Updates() {
		if _, final := update.Value.(int); final {
			updates++
		}
	}
	if updates != len(job.Partitions) {
		s.problem("job %d has %d accumulator updates for %d partitions", id, updates, len(job.Partitions))
	}
}

func (s *simulation) checkTables() {
	for _, shuffle := range s.shuffles {
		s.machine.ReleaseShuffle(shuffle.ID)
	}
	for _, node := range s.nodes {
		s.machine.UnpersistRDD(node.ID)
	}
	s.problems = append(s.problems, s.machine.Leftovers()...)
	for stage, open := range s.stages {
		if open {
			s.problem("stage %d.%d was never released", stage.ID, stage.Attempt)
		}
	}
	active := len(s.store.Progress()) + len(s.store.CachedRDDs())
	for _, job := range s.store.Jobs() {
		active += abs(job.Tasks.Active) + abs(job.Stages.Active)
	}
	for _, e := range s.store.Executors() {
		active += abs(e.Tasks.Active) + abs(e.Blocks)
	}
	if active != 0 {
		s.problem("the status store still shows %d things as active", active)
	}
}

func abs(n int) int { return max(n, -n) }
