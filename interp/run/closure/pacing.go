package closure

import (
	"context"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/run/tier"
)

// interpret carries out the request in short pieces, until it is done or all the code is compiled.
func (r *runner) interpret() {
	codes, pacer := r.closure.codes, &r.closure.pacer
	for !r.refresh() && !r.isDone() {
		if r.isProfiled() || pacer.ShouldWait(r.itemsInNextCall(), r.closure.isRestartable()) {
			r.metered(waitTime, func() { codes.AwaitBuild(r.scope.Context()) })
			if r.refresh() {
				return
			}
		}
		size, start := pacer.PieceSize(), time.Now()
		r.metered(interpretedTime, func() { r.piece(size) })
		end := time.Now()
		pacer.Took(size, end.Sub(start))
		codes.Interpreted(start, end)
	}
}

// Substitute implements kernel.Tiered. It runs on its caller's thread, so it must not refresh.
func (r *runner) Substitute(run func() (isSlow bool)) bool {
	if r.isNative || r.closure.codes.AreNative() || r.isProfiled() {
		return false
	}
	start, isSlow := time.Since(epoch), false
	r.metered(nativeTime, func() { isSlow = run() })
	if end := time.Since(epoch); isSlow {
		r.closure.codes.Interpreted(epoch.Add(start), epoch.Add(end))
	} else {
		r.closure.codes.Substituted(end - start)
	}
	return true
}

// Replace implements kernel.Tiered.
func (r *runner) Replace(run func()) bool {
	if r.isProfiled() {
		return false
	}
	r.metered(nativeTime, run)
	return true
}

func (r *runner) isProfiled() bool {
	task, ok := r.scope.Task.(interface{ IsProfiled() bool })
	return ok && task.IsProfiled()
}

// isRestartable reports whether a call leaves no trace, so that it can be dropped midway and made again.
func (c *closure) isRestartable() bool {
	return c.isPure && !slices.Contains(c.arguments, kernel.Writes)
}

func (r *runner) itemsInNextCall() (items int) {
	for _, argument := range r.arguments(r.request.From) {
		items += itemsIn(argument)
	}
	return items
}

// itemsIn adds up the lengths of the slices in v, such as a partition, or the group in a Pair.
func itemsIn(v reflect.Value) (items int) {
	switch v.Kind() {
	case reflect.Slice:
		return v.Len()
	case reflect.Func: // This is the stream of MapSeq, which may bring any number.
		return math.MaxInt32
	case reflect.Struct:
		for i := range v.NumField() {
			items += itemsIn(v.Field(i))
		}
	}
	return items
}

// piece interprets some elements. One alone can outlast a build. If its call is restartable it is then dropped, and the
// request has not advanced.
func (r *runner) piece(size int) {
	end, codes := min(r.in.Len, r.request.From+size), r.closure.codes
	if size > 1 || !r.closure.isRestartable() {
		defer time.AfterFunc(tier.CompileAfter, codes.StartBuild).Stop()
		r.runTo(end)
		return
	}
	dropped, drop := context.WithCancel(context.Background())
	defer drop()
	defer time.AfterFunc(tier.CompileAfter, func() {
		codes.AwaitBuild(dropped)
		if codes.AreNative() {
			drop()
		}
	}).Stop()
	r.scope.RunUnless(dropped, func() { r.runTo(end) })
}

// epoch lets a batch be timed by the monotonic clock alone, which is quicker to read than time.Now.
var epoch = time.Now()

func nativeTime(m *event.Metrics) *time.Duration      { return &m.NativeTime }
func interpretedTime(m *event.Metrics) *time.Duration { return &m.InterpretedTime }
func waitTime(m *event.Metrics) *time.Duration        { return &m.CompileWaitTime }

// metered adds the time that run takes to one of the task's totals, if it keeps any.
func (r *runner) metered(total func(*event.Metrics) *time.Duration, run func()) {
	start := time.Since(epoch)
	if task, ok := r.scope.Task.(interface{ Metrics() *event.Metrics }); ok {
		// A call that fails or is killed took its time too.
		defer func() { *total(task.Metrics()) += time.Since(epoch) - start }()
	}
	run()
}
