package closure

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/interp/run/control"
)

// instance is a function, the functions that it has captured, and copies of their variables.
type instance struct {
	nodes     []*node // the function itself is first
	variables []variable

	mu       sync.Mutex
	isNative atomic.Bool // all nodes are, for good
}

type node struct {
	code  *code
	relay *relay
	entry *entry // that the relay leads to
}

type variable struct {
	id      int
	address unsafe.Pointer
}

func (in *instance) lookup(id int) unsafe.Pointer {
	for _, v := range in.variables {
		if v.id == id {
			return v.address
		}
	}
	return nil
}

// refresh leads each relay to the best tier that its code has reached. Both tiers work on the same variables.
func (in *instance) refresh() {
	in.mu.Lock()
	defer in.mu.Unlock()
	allNative := true
	for _, n := range in.nodes {
		if best := n.code.entry.Load(); best != n.entry {
			var target unsafe.Pointer
			best.run(n.relay.Value.captures, unsafe.Pointer(&loop{kind: giveFunction, out: unsafe.Pointer(&target)}))
			atomic.StorePointer(&n.relay.Target, target)
			n.entry = best
		}
		allNative = allNative && n.entry.isNative()
	}
	in.isNative.Store(allNative)
}

type closure struct {
	registry      *Registry
	snapshot      *instance
	effects       decl.Effects
	writes        bool // to what it has captured
	leavesNoTrace bool // so a call can be dropped and made again

	// What the interpreter has learnt of it.
	step   atomic.Int32 // elements in a piece
	isLong atomic.Bool
}

func (c *closure) Access(i int) kernel.Access {
	if i >= len(c.effects.Arguments) {
		return kernel.Writes
	}
	return c.effects.Arguments[i]
}

func (c *closure) Open(ctx context.Context, task kernel.Task) (kernel.Kernel, error) {
	r := &runner{closure: c, instance: c.snapshot}
	// What it returns may be written to by the next function.
	if c.writes || c.effects.SharesOutside {
		var err error
		if r.instance, err = c.registry.copyFrom(ctx, c.snapshot.nodes[0].relay, c.snapshot.lookup); err != nil {
			return nil, err
		}
	}
	r.scope.Kernel, r.scope.Task = r, task
	r.thread = r.scope.Start(ctx).NewThread()
	return r, nil
}

type runner struct {
	*closure
	instance *instance
	scope    control.Scope
	thread   control.Thread
	private  sync.Map // copies of broadcasts

	request       loop
	left, in, out batch.Slice
}

func (r *runner) Variable(id int) unsafe.Pointer {
	address := r.instance.lookup(id)
	if address == nil {
		control.Abort(fmt.Errorf("a method that was called through an interface uses the variable %s, "+
			"which did not go to the task", r.variableName(id)))
	}
	return address
}

func (r *runner) Writes() bool { return r.writes }

func (r *runner) Private(handle unsafe.Pointer, clone func() unsafe.Pointer) unsafe.Pointer {
	own, ok := r.private.Load(handle)
	if !ok {
		own, _ = r.private.LoadOrStore(handle, clone())
	}
	return own.(unsafe.Pointer)
}

func (r *runner) run(kind int, left, in, out batch.Slice, numbers []int32, limit int) {
	r.left, r.in, r.out = left, in, out
	r.request = loop{
		kind: kind, at: -1, limit: limit, numbers: numbers, left: unsafe.Pointer(&r.left),
		in: unsafe.Pointer(&r.in), out: unsafe.Pointer(&r.out),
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
		// Nothing can stop a goroutine that is exiting, so a cell that was merging results must learn why it ends.
		if outer.Enter(); recovered == nil && r.scope.Task == nil {
			control.Current().Stop(failure)
		}
		panic(failure)
	}()
	if !r.instance.isNative.Load() {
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

// maxElementText is how much of the element an error shows.
const maxElementText = 200

func (r *runner) element() string {
	if r.request.at < 0 {
		return ""
	}
	return render.Data(reflect.NewAt(r.elementAt(r.request.at)).Elem(), maxElementText)
}

func (r *runner) Map(in, out batch.Slice) { r.run(mapLoop, in, in, out, nil, 0) }

func (r *runner) Filter(in, out batch.Slice) int {
	r.run(filterLoop, in, in, out, nil, 0)
	return r.request.count
}

func (r *runner) FlatMap(in, out batch.Slice, counts []int32, limit int) (grown batch.Slice, used int) {
	r.run(flatMapLoop, in, in, out, counts, limit)
	return r.out, r.request.count
}

func (r *runner) Fold(acc, in batch.Slice) { r.run(foldLoop, acc, in, acc, nil, 0) }

func (r *runner) FoldSlots(acc batch.Slice, slots []int32, in batch.Slice) {
	r.run(slotsLoop, acc, in, acc, slots, 0)
}

func (r *runner) Each(in batch.Slice) { r.run(eachLoop, in, in, in, nil, 0) }

func (r *runner) Zip(left, right, out batch.Slice) { r.run(zipLoop, left, right, out, nil, 0) }

func (r *runner) Close() { r.scope.Close() }
