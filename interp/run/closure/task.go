package closure

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// taskCopies is one task's copies of the regions that its functions may write to.
// It makes each when it is first needed.
type taskCopies struct {
	private map[kernel.Region]bool

	mu sync.Mutex
	// Each region has a copier of its own. An executor keeps equal large values once, and their copies must be apart.
	copiers    map[kernel.Region]*batch.Copier
	nodes      map[*node]*node
	addresses  map[*variable]unsafe.Pointer
	broadcasts map[unsafe.Pointer]unsafe.Pointer // from a broadcast's value to its copy
	unfilled   []*node                           // copies that do not have their variables yet
}

// copiesFor returns the task's copies, or nil if it needs none.
func (c *closure) copiesFor(task kernel.Task) *taskCopies {
	var copies *kernel.Copies
	if task != nil {
		copies = task.Copies()
	}
	if copies == nil {
		// Nothing is known of what will be done with its results, so whatever they may point into is copied too.
		copies = &kernel.Copies{Private: map[kernel.Region]bool{}}
		for _, use := range c.Uses() {
			if use.Writes || use.Escapes {
				copies.Private[use.Region] = true
			}
		}
	}
	if len(copies.Private) == 0 {
		return nil
	}
	return copies.Values(func() any {
		return &taskCopies{
			private: copies.Private, copiers: map[kernel.Region]*batch.Copier{}, nodes: map[*node]*node{},
			addresses: map[*variable]unsafe.Pointer{}, broadcasts: map[unsafe.Pointer]unsafe.Pointer{},
		}
	}).(*taskCopies)
}

// view is a closure's functions and top-level variables as one task sees them.
type view struct {
	nodes    []*node
	topLevel []unsafe.Pointer
}

// viewOf copies what the closure needs and the task does not have yet. T may be nil.
func (t *taskCopies) viewOf(c *closure) view {
	seen, address := view{nodes: c.nodes}, inSnapshot
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		defer t.fill()
		seen.nodes, address = nil, t.address
		for _, n := range c.nodes {
			seen.nodes = append(seen.nodes, t.node(n))
		}
	}
	for _, v := range c.topLevel {
		seen.topLevel = append(seen.topLevel, address(v.variable))
	}
	return seen
}

func (t *taskCopies) isPrivate(v *variable) bool { return t.private[v.region.id] }

// node returns the task's version of a function value in the snapshot.
func (t *taskCopies) node(original *node) *node {
	if !slices.ContainsFunc(original.variables, t.isPrivate) {
		return original
	}
	if t.nodes[original] == nil {
		own := newNode(original.code)
		own.variables = original.variables
		t.nodes[original], t.unfilled = own, append(t.unfilled, own)
	}
	return t.nodes[original]
}

func (t *taskCopies) fill() {
	for len(t.unfilled) > 0 { // copying its variables may add more
		n := t.unfilled[0]
		t.unfilled = t.unfilled[1:]
		n.capture(n.variables, t.address)
	}
}

func (t *taskCopies) address(v *variable) unsafe.Pointer {
	if !t.isPrivate(v) {
		return v.address
	}
	if t.addresses[v] == nil {
		// It cannot fail, since the snapshot is a copy too.
		t.addresses[v], _ = t.copier(v).Variable(v.layout, v.address)
	}
	return t.addresses[v]
}

// copier returns that of a variable's region.
func (t *taskCopies) copier(v *variable) *batch.Copier {
	if t.copiers[v.region.id] == nil {
		t.copiers[v.region.id] = &batch.Copier{Wholes: *v.wholes, Func: func(p unsafe.Pointer) error {
			value := (*unsafe.Pointer)(p)
			*value = unsafe.Pointer(t.node(asRelay(*value).Value.node).relay)
			return nil
		}}
	}
	return t.copiers[v.region.id]
}

// broadcast returns the task's copy of a broadcast's value.
func (t *taskCopies) broadcast(layout reflect.Type, value unsafe.Pointer) unsafe.Pointer {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.broadcasts[value] == nil {
		// It cannot fail, since a broadcast is a copy too.
		own, _, _ := batch.Value{Type: batch.TypeOf(layout), Ref: batch.RefAt(value)}.CopyData()
		t.broadcasts[value] = own.Ref.Slice().Data
	}
	return t.broadcasts[value]
}
