package rdd

import (
	"context"
	"fmt"
	"sync"
)

// The scheduler knows only jobs. An action also spends time outside any job: it lists files, waits for the compiler,
// and may run several jobs in turn. So the context keeps its running actions, and cancelling ends those too.

// runningActions is the actions that have begun and not ended. The zero value is ready.
type runningActions struct {
	mu  sync.Mutex
	all map[*runningAction]bool
}

type runningAction struct {
	site   CallSite
	group  string
	cancel context.CancelCauseFunc
}

// add returns the context of a new action, and a function to call when the action has ended.
func (r *runningActions) add(ctx context.Context, site CallSite, group string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	running := &runningAction{site, group, cancel}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.all == nil {
		r.all = map[*runningAction]bool{}
	}
	r.all[running] = true
	return ctx, func() {
		cancel(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.all, running)
	}
}

// cancel ends the actions that match. It calls cancelJobs first, so that the error of a running job names that job.
func (r *runningActions) cancel(reason string, matches func(*runningAction) bool, cancelJobs func()) {
	var chosen []*runningAction
	r.mu.Lock()
	for running := range r.all {
		if matches(running) {
			chosen = append(chosen, running)
		}
	}
	r.mu.Unlock()
	cancelJobs()
	for _, running := range chosen {
		running.cancel(&cancelledError{running.site, reason})
	}
}

// cancelledError is the error of an action that was cancelled while it had no job.
type cancelledError struct {
	site   CallSite
	reason string
}

func (e *cancelledError) Error() string { return fmt.Sprintf("%s was cancelled %s", e.site, e.reason) }

func (e *cancelledError) Unwrap() error { return context.Canceled }

// CancelJob cancels one job if it is running.
func (sc *Context) CancelJob(id int) { sc.scheduler.CancelJob(id) }

// CancelJobGroup cancels the running actions of a group, whether or not they have submitted a job yet.
func (sc *Context) CancelJobGroup(id string) {
	inGroup := func(running *runningAction) bool { return id != "" && running.group == id }
	sc.running.cancel(fmt.Sprintf("with its group %q", id), inGroup, func() { sc.scheduler.CancelJobGroup(id) })
}

// CancelAllJobs cancels every running action, whether or not it has submitted a job yet.
func (sc *Context) CancelAllJobs() {
	sc.running.cancel("with all other jobs", func(*runningAction) bool { return true }, sc.scheduler.CancelAllJobs)
}
