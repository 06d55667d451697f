package scheduler

import (
	"context"
	"fmt"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
)

// DriverExecutorID names the one executor of a local master.
const DriverExecutorID = "driver"

// LocalBackend is Spark's LocalSchedulerBackend. It runs tasks on goroutines of the driver.
type LocalBackend struct {
	info     event.ExecutorInfo
	executor *executor.Executor
}

// NewLocalBackend returns a backend with one executor. Its memory, in bytes, is only for display.
func NewLocalBackend(cores int, memory int64) *LocalBackend {
	return &LocalBackend{info: event.ExecutorInfo{ID: DriverExecutorID, Host: "localhost", Cores: cores, Memory: memory}}
}

// Start implements Backend.
func (b *LocalBackend) Start(_ context.Context, driver Driver) (string, error) {
	b.executor = executor.New(b.info.ID, b.info.Host, b.info.Cores, driver)
	driver.ExecutorAdded(b.info)
	return fmt.Sprintf("local-%d", time.Now().UnixMilli()), nil
}

// LaunchTasks implements Backend.
func (b *LocalBackend) LaunchTasks(_ string, tasks []*executor.Task) { b.executor.Launch(tasks) }

// KillTask implements Backend.
func (b *LocalBackend) KillTask(_ string, taskID int64, reason string) {
	b.executor.Kill(taskID, reason)
}

// ReleaseStage implements Backend. Local tasks use the driver's own Stage, so there is nothing to forget.
func (b *LocalBackend) ReleaseStage(*executor.Stage) {}

// Stop implements Backend.
func (b *LocalBackend) Stop() error {
	b.executor.Stop()
	return nil
}
