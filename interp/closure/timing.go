package closure

import (
	"time"

	"github.com/ferro/ferro/core/event"
)

// metered is a task that reports what it did.
type metered interface{ Metrics() *event.Metrics }

// epoch lets a batch be timed by the monotonic clock alone, which is quicker to read than time.Now.
var epoch = time.Now()

// meter adds the time since start, counted from epoch, to the task's total for the tier.
func meter(task metered, isNative bool, start time.Duration) {
	if spent := time.Since(epoch) - start; isNative {
		task.Metrics().NativeTime += spent
	} else {
		task.Metrics().InterpretedTime += spent
	}
}
