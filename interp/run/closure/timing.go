package closure

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// metered is a task that reports what it did.
type metered interface{ Metrics() *event.Metrics }

// epoch lets a batch be timed by the monotonic clock alone, which is quicker to read than time.Now.
var epoch = time.Now()

func nativeTime(m *event.Metrics) *time.Duration      { return &m.NativeTime }
func interpretedTime(m *event.Metrics) *time.Duration { return &m.InterpretedTime }
func waitTime(m *event.Metrics) *time.Duration        { return &m.CompileWaitTime }

// metered adds the time that run takes to one of the task's totals.
func (r *runner) metered(total func(*event.Metrics) *time.Duration, run func()) {
	start := time.Since(epoch)
	run()
	if task, ok := r.scope.Task.(metered); ok {
		*total(task.Metrics()) += time.Since(epoch) - start
	}
}
