package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

var collectorTime atomic.Int64

// CollectorTime returns the CPU time that the garbage collector has used since Pace, divided by the number of cores. It
// is updated after each collection, and leaves out the work done on idle cores. It is cheap enough to call for every
// task.
func CollectorTime() time.Duration { return time.Duration(collectorTime.Load()) }

var timeCollector = sync.OnceFunc(func() { afterCollection(0) })

// afterCollection adds the collector's latest CPU time to the total, and arranges to run again after the next
// collection. Before is the collector's CPU seconds at the previous call.
func afterCollection(before float64) {
	samples := []metrics.Sample{
		{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"},
	}
	metrics.Read(samples)
	seconds := max(samples[0].Value.Float64()-samples[1].Value.Float64(), before)
	collectorTime.Add(int64((seconds - before) * float64(time.Second) / float64(runtime.GOMAXPROCS(0))))
	runtime.AddCleanup(new(*int), afterCollection, seconds)
}
