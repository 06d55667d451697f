package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

var collectorTime atomic.Int64

// CollectorTime is what the garbage collector has taken from each core, on average, up to the last collection since
// Pace. Time that a core would have spent idle does not count. It is cheap enough to ask for every task.
func CollectorTime() time.Duration { return time.Duration(collectorTime.Load()) }

var timeCollector = sync.OnceFunc(func() { afterCollection(0) })

// afterCollection is given the collector's CPU seconds as they stood the last time.
func afterCollection(before float64) {
	samples := []metrics.Sample{
		{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"},
	}
	metrics.Read(samples)
	seconds := max(samples[0].Value.Float64()-samples[1].Value.Float64(), before)
	collectorTime.Add(int64((seconds - before) * float64(time.Second) / float64(runtime.GOMAXPROCS(0))))
	runtime.AddCleanup(new(*int), afterCollection, seconds)
}
