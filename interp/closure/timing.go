package closure

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// metered is a task that reports what it did.
type metered interface{ Metrics() *event.Metrics }

// epoch lets a batch be timed by the monotonic clock alone, which is quicker to read than time.Now.
var epoch = time.Now()

// metered adds the time that run takes to the task's total for the tier.
func (r *runner) metered(isNative bool, run func()) {
	start := time.Since(epoch)
	run()
	if task, ok := r.scope.Task.(metered); ok && isNative {
		task.Metrics().NativeTime += time.Since(epoch) - start
	} else if ok {
		task.Metrics().InterpretedTime += time.Since(epoch) - start
	}
}
