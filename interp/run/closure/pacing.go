package closure

import (
	"context"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// The interpreter works through a batch in short pieces, so that compiled code can take over as soon as it is there.
const (
	pieceTime = 2 * time.Millisecond

	// An element that takes this long, or is a slice with this many items, is worth waiting for the compiler.
	longElement  = 100 * time.Millisecond
	largeElement = 50_000
)

// interpret carries out the request until it is done, or all the code is compiled.
func (r *runner) interpret() {
	for r.instance.refresh(); !r.isDone() && !r.instance.isNative.Load(); r.instance.refresh() {
		if r.isLong.Load() || r.nextIsLarge() {
			r.metered(waitTime, func() { r.registry.awaitCompiler(r.scope.Context(), r.instance.nodes) })
			if r.instance.refresh(); r.instance.isNative.Load() {
				return
			}
		}
		step := max(1, int(r.step.Load()))
		start := time.Now()
		r.metered(interpretedTime, func() { r.piece(step) })
		took := time.Since(start)
		if took < pieceTime {
			r.step.Store(int32(min(4*step, batch.Rows)))
		} else if took > 4*pieceTime {
			r.step.Store(int32(step / 4))
		}
		if step == 1 && took > longElement {
			r.isLong.Store(true)
		}
		r.registry.spent(took, r.instance.nodes)
	}
}

func (r *runner) isDone() bool {
	return r.request.from >= r.in.Len ||
		r.request.kind == flatMapLoop && r.request.from > 0 && r.out.Len >= r.request.limit
}

func (r *runner) nextIsLarge() bool {
	t, address := r.elementAt(r.request.from)
	return t.Kind() == reflect.Slice && (*batch.Slice)(address).Len >= largeElement
}

func (r *runner) elementAt(i int) (reflect.Type, unsafe.Pointer) {
	layouts := r.instance.nodes[0].code.entry.Load().layouts
	t := layouts[len(layouts)-1]
	return t, unsafe.Add(r.in.Data, i*int(t.Size()))
}

// piece interprets some elements. One alone can outlast a build.
// If working on it leaves no trace, it is then dropped, to be done again.
func (r *runner) piece(count int) {
	end, nodes := min(r.in.Len, r.request.from+count), r.instance.nodes
	if count > 1 || !r.leavesNoTrace {
		defer time.AfterFunc(compileAfter, func() { r.registry.startCompiler(nodes) }).Stop()
		r.runTo(end)
		return
	}
	compiled, announce := context.WithCancel(context.Background())
	defer announce()
	defer time.AfterFunc(compileAfter, func() {
		r.registry.awaitCompiler(r.registry.Lifetime, nodes)
		if !slices.ContainsFunc(nodes, func(n *node) bool { return !n.code.entry.Load().isNative() }) {
			announce()
		}
	}).Stop()
	r.scope.RunUnless(compiled, func() { r.runTo(end) })
}

func (r *runner) runTo(end int) {
	root := r.instance.nodes[0]
	r.request.to = end
	root.code.entry.Load().run(root.relay.Value.captures, unsafe.Pointer(&r.request))
	r.request.from = end
}

// spent notes time in the interpreter, and starts the compiler once there has been enough.
func (r *Registry) spent(d time.Duration, nodes []*node) {
	if time.Duration(r.interpreted.Add(int64(d))) >= compileAfter {
		r.startCompiler(nodes)
	}
}

// startCompiler returns what closes when the nodes' builds have ended, for better or worse.
func (r *Registry) startCompiler(nodes []*node) (ended []<-chan struct{}) {
	if r.Supplier != nil {
		return r.askForPlugins(nodes)
	}
	if _, missing := r.Loader.Compiles(); missing != nil {
		return nil
	}
	for _, n := range nodes {
		r.want(n.code)
	}
	for _, n := range nodes {
		ended = append(ended, r.compile(n.code).done)
	}
	return ended
}

func (r *Registry) awaitCompiler(ctx context.Context, nodes []*node) {
	for _, ended := range r.startCompiler(nodes) {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
}
