package closure

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/interp/run/control"
	"github.com/ferro/ferro/interp/run/loop"
)

// runner is a closure's kernel.Kernel. It is also the control.Kernel through which the running code finds its
// variables.
type runner struct {
	closure *closure
	view
	copies     *taskCopies // may be nil
	broadcasts *sync.Map   // From a broadcast's value to the task's copy of it. It is nil if copies is.
	isNative   bool        // all nodes are, for good

	scope  control.Scope
	thread control.Thread

	request       loop.Request
	left, in, out batch.Slice
}

// Open implements kernel.Closure.
func (c *closure) Open(ctx context.Context, task kernel.Task) (kernel.Kernel, error) {
	r := &runner{closure: c, copies: c.copiesFor(task)}
	if r.copies != nil {
		r.broadcasts = new(sync.Map)
	}
	r.view = r.copies.viewOf(c)
	r.scope.Kernel, r.scope.Task = r, task
	r.thread = r.scope.Start(ctx).NewThread()
	return r, nil
}

// refresh moves the functions to the best tiers that their codes have reached, and reports whether all are compiled.
// It runs code that asks the current thread for the top-level variables, so that thread must be one of r's.
func (r *runner) refresh() bool {
	if !r.isNative {
		allNative := true
		for _, n := range r.nodes {
			allNative = n.refresh() && allNative
		}
		r.isNative = allNative
	}
	return r.isNative
}

// Variable implements control.Kernel.
func (r *runner) Variable(id int) unsafe.Pointer {
	for i, v := range r.closure.topLevel {
		if v.id == id {
			return r.topLevel[i]
		}
	}
	control.Abort(fmt.Errorf("a method that was called through an interface uses %s, which did not go to the task",
		r.closure.describeVariable(id)))
	return nil
}

// describeVariable knows a top-level variable's name only if the closure's code mentions it.
func (c *closure) describeVariable(id int) string {
	for _, code := range c.codes {
		for _, v := range code.Variables {
			if v.ID == id {
				return "the variable " + v.Name
			}
		}
	}
	return "a variable of the shell"
}

// Broadcast implements control.Kernel.
func (r *runner) Broadcast(layout reflect.Type, value unsafe.Pointer) unsafe.Pointer {
	if r.copies == nil || !r.copies.private[kernel.Broadcasts] {
		return value
	}
	own, known := r.broadcasts.Load(value)
	if !known {
		own = r.copies.broadcast(layout, value)
		r.broadcasts.Store(value, own)
	}
	return own.(unsafe.Pointer)
}

func (r *runner) run(kind loop.Kind, left, in, out batch.Slice, numbers []int32, limit int) {
	r.left, r.in, r.out = left, in, out
	r.request = loop.Request{
		Kind: kind, At: -1, Limit: limit, Numbers: numbers,
		Left: unsafe.Pointer(&r.left), In: unsafe.Pointer(&r.in), Out: unsafe.Pointer(&r.out),
	}
	outer, returned := r.thread.Enter(), false
	defer func() {
		if returned {
			outer.Enter()
			return
		}
		recovered := recover()
		failure := control.Failed(recovered)
		failure.Element = r.element()
		outer.Enter()
		// Nothing can stop a goroutine that is exiting, so a cell that was merging results must learn why it ends.
		if recovered == nil && r.scope.Task == nil {
			control.Current().Stop(failure)
		}
		panic(failure)
	}()
	if !r.isNative {
		r.interpret()
	}
	if !r.isDone() {
		r.metered(nativeTime, func() { r.runTo(in.Len) })
	}
	if cause := r.scope.Stopped(); cause != nil { // a goroutine of the function's may have panicked
		panic(cause)
	}
	returned = true
}

// runTo carries out the request up to an element, in the best tier of the function itself.
func (r *runner) runTo(end int) {
	root := r.nodes[0]
	r.request.To = end
	root.code.Entry().Run(root.captures, &r.request)
	r.request.From = end
}

func (r *runner) isDone() bool {
	return r.request.From >= r.in.Len ||
		r.request.Kind == loop.FlatMap && r.request.From > 0 && r.out.Len >= r.request.Limit
}

// arguments returns those of call i of the request. It leaves out the accumulator of a fold.
func (r *runner) arguments(i int) []reflect.Value {
	types := r.nodes[0].code.Entry().Parameters
	at := func(t reflect.Type, values batch.Slice) reflect.Value {
		return reflect.NewAt(t, unsafe.Add(values.Data, i*int(t.Size()))).Elem()
	}
	last := at(types[len(types)-1], r.in)
	if r.request.Kind == loop.Zip {
		return []reflect.Value{at(types[0], r.left), last}
	}
	return []reflect.Value{last}
}

// maxElementText is how much of the element an error shows.
const maxElementText = 200

// element prints the one that the function failed on.
func (r *runner) element() string {
	if r.request.At < 0 {
		return ""
	}
	arguments := r.arguments(r.request.At)
	var unread []kernel.Path
	if task, ok := r.scope.Task.(kernel.PrunedTask); ok {
		unread = task.Unread()
	}
	return render.Partial(arguments[len(arguments)-1], unread, maxElementText)
}

func (r *runner) Map(in, out batch.Slice) { r.run(loop.Map, in, in, out, nil, 0) }

func (r *runner) Filter(in, out batch.Slice) int {
	r.run(loop.Filter, in, in, out, nil, 0)
	return r.request.Count
}

func (r *runner) FlatMap(in, out batch.Slice, counts []int32, limit int) (grown batch.Slice, used int) {
	r.run(loop.FlatMap, in, in, out, counts, limit)
	return r.out, r.request.Count
}

func (r *runner) Fold(acc, in batch.Slice) { r.run(loop.Fold, acc, in, acc, nil, 0) }

func (r *runner) FoldSlots(acc batch.Slice, slots []int32, in batch.Slice) {
	r.run(loop.FoldSlots, acc, in, acc, slots, 0)
}

func (r *runner) Each(in batch.Slice) { r.run(loop.Each, in, in, in, nil, 0) }

func (r *runner) Zip(left, right, out batch.Slice) { r.run(loop.Zip, left, right, out, nil, 0) }

// Call implements kernel.Caller.
func (r *runner) Call(run func()) {
	guard(r, r.scope.Task, func() {
		r.refresh()
		run()
	})
}

func (r *runner) Close() { r.scope.Close() }
