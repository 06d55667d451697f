package rdd

import (
	"context"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/profile"
)

// Recording counts the jobs and tasks of the actions that run under one context, and leaves out any that run beside
// them. It serves :time and :profile.
type Recording struct {
	// ProfiledFiles turns on the profiling of tasks. It is the prefix that tells the user's source files from ferro's.
	ProfiledFiles string

	mu          sync.Mutex
	jobs, tasks int
	samples     []profile.Sample
}

type recordingKey struct{}

// Attach returns a context whose actions r records.
func (r *Recording) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordingKey{}, r)
}

// WithRecordingOf returns ctx with the recording that other has, if it has one.
func WithRecordingOf(ctx, other context.Context) context.Context {
	if r, ok := other.Value(recordingKey{}).(*Recording); ok {
		return r.Attach(ctx)
	}
	return ctx
}

// Counts returns how many jobs have ended, and how many tasks those launched.
func (r *Recording) Counts() (jobs, tasks int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.jobs, r.tasks
}

// Samples returns where the recorded tasks spent their time. A place may occur more than once.
func (r *Recording) Samples() []profile.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.samples)
}

// recording is nil if the action is not recorded. The methods below then do nothing.
func (a *action) recording() *Recording {
	r, _ := a.ctx.Value(recordingKey{}).(*Recording)
	return r
}

func (r *Recording) addJob(sc *Context, id int) {
	if r == nil {
		return
	}
	job, _ := sc.Status().Job(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.jobs++
	r.tasks += job.Tasks.Active + job.Tasks.Completed + job.Tasks.Failed + job.Tasks.Killed
}

func (r *Recording) addSamples(samples []profile.Sample) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.samples = append(r.samples, samples...)
}
