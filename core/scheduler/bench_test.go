package scheduler

import (
	"io"
	"strconv"
	"testing"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/status"
)

func emptyTask(*executor.TaskContext) (executor.Result, error) { return executor.Result{}, nil }

func mustRun(b *testing.B, s *Scheduler, job *Job) {
	if _, err := s.Submit(b.Context(), job).Wait(); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkTasks runs jobs of 10,000 empty tasks on goroutines, with the status store listening.
func BenchmarkTasks(b *testing.B) {
	const tasks = 10_000
	s := startLocal(b, "local[2]", status.New(conf.New()))
	for b.Loop() {
		mustRun(b, s, jobOf(tasks, emptyTask))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tasks), "ns/task")
}

// BenchmarkJobs runs jobs of two stages with four empty tasks each.
func BenchmarkJobs(b *testing.B) {
	s := startLocal(b, "local[2]", status.New(conf.New()))
	write := planFunc(func(*executor.TaskContext) (executor.Result, error) {
		return executor.Result{MapStatus: &executor.MapStatus{}}, nil
	})
	for id := 0; b.Loop(); id++ {
		mapped := &Node{ID: 1, NumPartitions: 4, Narrow: []Narrow{{Parent: &Node{NumPartitions: 4}}}}
		reduced := &Node{ID: 2, NumPartitions: 4, Shuffles: []*Shuffle{{ID: id, Parent: mapped, Plan: write}}}
		mustRun(b, s, &Job{Final: reduced, Plan: planFunc(emptyTask)})
		s.ReleaseShuffle(id)
	}
}

// instantCluster ends tasks in the order that they were launched.
type instantCluster struct {
	nowhere
	running []int64
}

func (c *instantCluster) LaunchTasks(_ string, tasks []*executor.Task) {
	for _, task := range tasks {
		c.running = append(c.running, task.ID)
	}
}

// BenchmarkLargeCluster runs a stage of a million tasks on 10,000 executors of four cores, making offers after every
// task.
func BenchmarkLargeCluster(b *testing.B) {
	const executors, tasks = 10_000, 1_000_000
	host := func(n int) string { return "host" + strconv.Itoa(n%executors/10) }
	for name, cached := range map[string]int{"anywhere": 0, "cached": tasks} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c, bus, cluster := settingsOf(b, clusterURL), event.NewBus(), &instantCluster{}
				bus.Attach(status.New(c))
				bus.Start()
				m, err := NewMachine(c, cluster, bus, event.NewLogger(io.Discard, event.Warn))
				if err != nil {
					b.Fatal(err)
				}
				m.SetTime(epoch)
				for i := range executors {
					m.ExecutorAdded(event.ExecutorInfo{ID: strconv.Itoa(i), Host: host(i), Cores: 4})
				}
				for partition := range cached {
					m.UpdateBlock(event.Block{Partition: partition, ExecutorID: strconv.Itoa(partition % executors)})
				}
				job := m.Submit(0, &Job{Final: &Node{NumPartitions: tasks}, Plan: neverRun})
				for m.Schedule(); len(cluster.running) > 0; m.Schedule() {
					m.TaskEnded(&executor.Outcome{TaskID: cluster.running[0]})
					cluster.running = cluster.running[1:]
				}
				if !closed(job.Done()) {
					b.Fatal("the job did not end")
				}
			}
			b.ReportMetric(float64(b.N*tasks)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}
