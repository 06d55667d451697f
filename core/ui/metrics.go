package ui

import (
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
)

func addMetrics(m *web.Metrics, store *status.Store) {
	app, running := store.Application(), 0
	for _, job := range store.Jobs() {
		if job.State == status.Running {
			running++
		}
	}
	m.Gauge("ferro_application_info", "Names the application.").Add(1, "id", app.ID, "name", app.Name)
	m.Counter("ferro_jobs_started_total", "Jobs that have started.").Add(float64(app.Jobs))
	m.Counter("ferro_jobs_failed_total", "Jobs that failed or were cancelled.").Add(float64(app.FailedJobs))
	m.Gauge("ferro_jobs_running", "Jobs that are running.").Add(float64(running))
	m.Gauge("ferro_stages_running", "Stages that are running.").Add(float64(len(store.Progress())))
	addPoolMetrics(m, store.Pools())
	addExecutorMetrics(m, store.Executors())
}

func addPoolMetrics(m *web.Metrics, pools []status.Pool) {
	running := m.Gauge("ferro_tasks_running", "Tasks that are running.")
	ended := m.Counter("ferro_tasks_ended_total", "Attempts of tasks that have ended.")
	seconds := m.Counter("ferro_task_seconds_total", "The run time of tasks that have ended.")
	for _, pool := range pools {
		running.Add(float64(pool.Tasks.Active), "pool", pool.Name)
		ended.Add(float64(pool.Tasks.Completed), "pool", pool.Name, "result", "success")
		ended.Add(float64(pool.Tasks.Failed), "pool", pool.Name, "result", "failed")
		ended.Add(float64(pool.Tasks.Killed), "pool", pool.Name, "result", "killed")
		seconds.Add(pool.TaskTime.Seconds(), "pool", pool.Name)
	}
}

func addExecutorMetrics(m *web.Metrics, executors []status.Executor) {
	type executor = *status.Executor
	each := func(family *web.Family, measure func(executor) float64) {
		for i, e := range executors {
			if e.Removed.IsZero() {
				family.Add(measure(&executors[i]), "executor", e.ID)
			}
		}
	}
	gauge := func(name, help string, measure func(executor) int64) {
		each(m.Gauge("ferro_executor_"+name, help), func(e executor) float64 { return float64(measure(e)) })
	}
	counter := func(name, help string, measure func(executor) int64) {
		each(m.Counter("ferro_executor_"+name+"_total", help), func(e executor) float64 { return float64(measure(e)) })
	}
	m.Gauge("ferro_executors", "Executors that are alive.").Add(float64(sumExecutors(executors).Count))
	gauge("cores", "The executor's cores.", func(e executor) int64 { return int64(e.Cores) })
	gauge("tasks_running", "Tasks that are running on it.", func(e executor) int64 { return int64(e.Tasks.Active) })
	gauge("memory_bytes", "Its memory budget.", func(e executor) int64 { return e.Memory })
	gauge("cache_memory_bytes", "Cached partitions in its memory.", func(e executor) int64 { return e.MemoryUsed })
	gauge("cache_disk_bytes", "Cached partitions on its disk.", func(e executor) int64 { return e.DiskUsed })
	counter("tasks_failed", "Attempts that failed on it.", func(e executor) int64 { return int64(e.Tasks.Failed) })
	counter("input_bytes", "Input that it has read.", func(e executor) int64 { return e.Metrics.InputBytes })
	counter("output_bytes", "Output that it has saved.", func(e executor) int64 { return e.Metrics.OutputBytes })
	counter("shuffle_read_bytes", "Shuffle data that it has read.",
		func(e executor) int64 { return e.Metrics.ShuffleReadBytes })
	counter("shuffle_write_bytes", "Shuffle data that it has written.",
		func(e executor) int64 { return e.Metrics.ShuffleWriteBytes })
	counter("spilled_bytes", "What its tasks have spilled to disk.",
		func(e executor) int64 { return e.Metrics.DiskBytesSpilled })
	each(m.Counter("ferro_executor_interpreted_seconds_total", "Time in interpreted functions."),
		func(e executor) float64 {
			return e.Metrics.InterpretedTime.Seconds()
		})
	each(m.Counter("ferro_executor_native_seconds_total", "Time in compiled functions."),
		func(e executor) float64 { return e.Metrics.NativeTime.Seconds() })
}
