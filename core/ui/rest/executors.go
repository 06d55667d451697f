package rest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/status"
)

type executor struct {
	ID              string            `json:"id"`
	HostPort        string            `json:"hostPort"`
	IsActive        bool              `json:"isActive"`
	RDDBlocks       int               `json:"rddBlocks"`
	MemoryUsed      int64             `json:"memoryUsed"`
	DiskUsed        int64             `json:"diskUsed"`
	MaxMemory       int64             `json:"maxMemory"`
	Cores           int               `json:"totalCores"`
	MaxTasks        int               `json:"maxTasks"`
	ActiveTasks     int               `json:"activeTasks"`
	FailedTasks     int               `json:"failedTasks"`
	CompletedTasks  int               `json:"completedTasks"`
	TotalTasks      int               `json:"totalTasks"`
	Duration        int64             `json:"totalDuration"`
	GCTime          int64             `json:"totalGCTime"`
	InputBytes      int64             `json:"totalInputBytes"`
	ShuffleRead     int64             `json:"totalShuffleRead"`
	ShuffleWrite    int64             `json:"totalShuffleWrite"`
	IsExcluded      bool              `json:"isExcluded"`
	IsBlacklisted   bool              `json:"isBlacklisted"`
	AddTime         string            `json:"addTime"`
	RemoveTime      string            `json:"removeTime,omitzero"`
	RemoveReason    string            `json:"removeReason,omitzero"`
	Logs            map[string]string `json:"executorLogs"`
	Attributes      struct{}          `json:"attributes"`
	Resources       struct{}          `json:"resources"`
	ResourceProfile int               `json:"resourceProfileId"`
}

func newExecutor(e *status.Executor, taskCPUs int) executor {
	t := e.Tasks
	return executor{
		ID: e.ID, HostPort: hostPort(e), IsActive: e.Removed.IsZero(),
		RDDBlocks: e.Blocks, MemoryUsed: e.MemoryUsed, DiskUsed: e.DiskUsed, MaxMemory: e.Memory,
		Cores: e.Cores, MaxTasks: e.Cores / taskCPUs,
		ActiveTasks: t.Active, FailedTasks: t.Failed, CompletedTasks: t.Completed,
		TotalTasks: t.Active + t.Failed + t.Completed + t.Killed,
		Duration:   e.Metrics.RunTime.Milliseconds(), GCTime: e.Metrics.GCTime.Milliseconds(),
		InputBytes:  e.Metrics.InputBytes,
		ShuffleRead: e.Metrics.ShuffleReadBytes, ShuffleWrite: e.Metrics.ShuffleWriteBytes,
		IsExcluded: e.Excluded, IsBlacklisted: e.Excluded,
		AddTime: date(e.Added), RemoveTime: date(e.Removed), RemoveReason: e.RemoveReason, Logs: orEmpty(e.LogURLs),
	}
}

// hostPort has port 0 for the driver, which listens on none.
func hostPort(e *status.Executor) string { return cmp.Or(e.Address, e.Host+":0") }

func orEmpty(logs map[string]string) map[string]string {
	if logs == nil {
		return map[string]string{}
	}
	return logs
}

func (r *request) executorLogs() map[string]map[string]string {
	logs := map[string]map[string]string{}
	for _, e := range r.Executors() {
		logs[e.ID] = e.LogURLs
	}
	return logs
}

// executors has the driver first, as in Spark, even where it runs no tasks.
func (r *request) executors() (replies []executor) {
	app, all := r.Application(), r.Executors()
	if !slices.ContainsFunc(all, func(e status.Executor) bool { return e.ID == scheduler.DriverExecutorID }) {
		driver := event.ExecutorInfo{ID: scheduler.DriverExecutorID, Host: "localhost"}
		all = slices.Insert(all, 0, status.Executor{ExecutorInfo: driver, Added: app.Started})
	}
	taskCPUs, _ := strconv.Atoi(app.Settings[conf.TaskCPUs.Key])
	for i := range all {
		replies = append(replies, newExecutor(&all[i], max(taskCPUs, 1)))
	}
	return replies
}

func listAllExecutors(r *request) any { return r.executors() }

func listLiveExecutors(r *request) any {
	return slices.DeleteFunc(r.executors(), func(e executor) bool { return !e.IsActive })
}
