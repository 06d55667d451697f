// Package profile finds out where tasks spend their time, by the user's functions and lines.
//
// While a process runs a task of a profiled action, a sampler looks at the stacks of its goroutines about every 10 ms.
// Each stack that is at work counts for its innermost frame in the user's code, or else for the part of the engine that
// it is in. A task that ends takes the counts so far back to the driver with its result, so a cluster needs nothing
// more.
//
// Go's CPU profiler would not do: it takes a fifth of a second to stop, and does not see a function that waits.
// The sampler cannot tell tasks apart, so those of other jobs that run at the same time are counted too.
package profile

import (
	"runtime"
	"strings"
	"sync"
	"time"
)

// Property is the property of a job that has its tasks profiled. Its value is how the names of the user's files start.
const Property = "ferro.profile.files"

const interval = 10 * time.Millisecond

// Place is a line of the user's, or a part of the engine if File is empty.
type Place struct {
	Function string // This is as the runtime names it, or says what that part of the engine does.
	File     string
	Line     int
	Callee   string // The line was in this library function, if in any.
}

// Sample is time that was spent in one place.
type Sample struct {
	Place
	Time time.Duration
}

// sampler is the process's only one.
var sampler struct {
	mu        sync.Mutex
	tasks     int
	isRunning bool
	spent     map[Place]time.Duration
}

// Begin has the process sampled until end is called, which returns the samples that no other call has. The names of the
// user's files start with userFiles.
func Begin(userFiles string) (end func() []Sample) {
	sampler.mu.Lock()
	defer sampler.mu.Unlock()
	sampler.tasks++
	if !sampler.isRunning {
		sampler.isRunning, sampler.spent = true, map[Place]time.Duration{}
		go sample(userFiles)
	}
	return func() (samples []Sample) {
		sampler.mu.Lock()
		defer sampler.mu.Unlock()
		sampler.tasks--
		for place, spent := range sampler.spent {
			samples = append(samples, Sample{place, spent})
		}
		clear(sampler.spent)
		return samples
	}
}

func sample(userFiles string) {
	var stacks []runtime.StackRecord
	for last := time.Now(); ; {
		time.Sleep(interval)
		count, fits := runtime.GoroutineProfile(stacks)
		for !fits {
			stacks = make([]runtime.StackRecord, 2*count)
			count, fits = runtime.GoroutineProfile(stacks)
		}
		// On a busy machine the sampler wakes late, so a sample stands for all the time since the last.
		now := time.Now()
		if !record(stacks[:count], userFiles, now.Sub(last)) {
			return
		}
		last = now
	}
}

// record reports whether sampling is to go on.
func record(stacks []runtime.StackRecord, userFiles string, elapsed time.Duration) bool {
	sampler.mu.Lock()
	defer sampler.mu.Unlock()
	if sampler.tasks == 0 {
		sampler.isRunning = false
		return false
	}
	for i := range stacks {
		if place, isAtWork := placeOf(stacks[i].Stack(), userFiles); isAtWork {
			sampler.spent[place] += elapsed
		}
	}
	return true
}

// engineParts names what the engine is doing, by a part of the name of a function on the stack. The innermost match
// counts, and of two for one function, the first.
var engineParts = []struct{ function, activity string }{
	{".AwaitBuild", "waiting for the compiler"},
	{"/traefik/yaegi/", "your functions, in the interpreter"},
	{"/core/compute.(*operator).save", "writing files"},
	{"/core/compute.(*operator).readFile", "reading files"},
	{"/core/compute.(*combiner)", "aggregating"},
	{"/core/aggregate.", "aggregating"},
	{"/core/compute.(*joiner)", "joining"},
	{"/core/compute.(*groups)", "grouping"},
	{"/core/compute.(*sorter)", "sorting"},
	{"/core/compute.(*spill)", "spilling"},
	{"/core/compute.(*task).writeShuffle", "shuffling"},
	{"/core/compute.(*operator).readParts", "shuffling"},
	{"/core/compute.(*task).throughCache", "caching"},
	{"/core/compute.", "the rest of the engine"},
}

// placeOf says where a goroutine is. It reports false for one that is not working for a task.
func placeOf(stack []uintptr, userFiles string) (place Place, isAtWork bool) {
	isWaiting, inTask, inFiles, callee := false, false, false, ""
	frames := runtime.CallersFrames(stack)
	for more := len(stack) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.Contains(frame.Function, "/core/rdd.") && !inTask {
			return Place{}, false // This is the driver, waiting for its job.
		}
		isWaiting = isWaiting || frame.Function == "runtime.gopark"
		inTask = inTask || strings.Contains(frame.Function, "/core/compute.")
		inFiles = inFiles || strings.Contains(frame.Function, "/core/files")
		switch {
		case place.Function != "":
		case strings.HasPrefix(frame.File, userFiles):
			place = Place{frame.Function, frame.File, frame.Line, callee}
		default:
			place.Function = activityOf(frame.Function)
			if !strings.HasPrefix(frame.Function, "runtime.asyncPreempt") {
				callee = frame.Function
			}
		}
	}
	if place.Function == "" && inFiles { // A reader may have goroutines of its own.
		place.Function = "reading files"
	}
	// A record holds only the innermost frames, so a task's own may be missing from a deep stack.
	return place, place.Function != "" && (inTask || !isWaiting)
}

func activityOf(function string) string {
	for _, part := range engineParts {
		if strings.Contains(function, part.function) {
			return part.activity
		}
	}
	return ""
}
