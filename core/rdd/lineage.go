package rdd

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// RDD is a handle on a dataset. It is safe for concurrent use.
type RDD struct {
	v           *vertex
	pool, group string     // for its jobs; empty means the context's
	methods     []function // for a save or Pipe, if the elements' methods use variables
}

// Context is the application that the RDD belongs to.
func (r *RDD) Context() *Context { return r.v.sc }

// ID is the RDD's number in the application.
func (r *RDD) ID() int { return r.v.id }

// Elem is the type of the RDD's elements.
func (r *RDD) Elem() reflect.Type { return r.v.typ.Reflect }

// function is a user's function with the loop that its operator needs.
type function struct {
	kernel.Function
	kind kernel.Kind
}

// vertex is one step of a lineage. A transformation that shuffles makes several, of which users see the last.
type vertex struct {
	sc   *Context
	id   int
	site CallSite
	typ  *batch.Type

	// list, for a file, cuts it into splits. It does I/O, so it runs without the lineage's lock.
	list func(context.Context) error

	// The rest is guarded by the context's lineage mutex.

	step      plan.Step
	functions []function
	parents   []*vertex
	// lender, if set, is the map side whose last function this vertex merges with, so that the two use the same captured
	// values.
	lender *vertex

	// layout is nil once the vertex is resolved. It sets partitions and partitioner, and may put shuffles before the
	// vertex. It waits until it is needed because partition counts come from files, and transformations read nothing.
	layout      func(v *vertex) error
	partitions  int
	partitioner plan.Partitioner
	exchange    *exchange // if step.Op is plan.Exchange

	name       string
	cache      *cacheState
	checkpoint checkpointState
	pin
}

func (sc *Context) newVertex(site CallSite, step plan.Step, layout func(*vertex) error, parents ...*vertex) *vertex {
	return &vertex{sc: sc, id: next(&sc.rdds), site: site, typ: step.Type, step: step, layout: layout, parents: parents}
}

// derive makes an RDD from r and any others. Its jobs stay in r's pool and group.
func (r *RDD) derive(site CallSite, step plan.Step, layout func(*vertex) error, others ...*RDD) *RDD {
	parents := []*vertex{r.v}
	for _, other := range others {
		parents = append(parents, other.v)
	}
	return &RDD{v: r.v.sc.newVertex(site, step, layout, parents...), pool: r.pool, group: r.group}
}

// running gives a new RDD its function.
func (r *RDD) running(f kernel.Function, kind kernel.Kind) *RDD {
	r.v.functions = append(r.v.functions, function{f, kind})
	return r
}

// hidden makes a resolved vertex with the partitions of parent, to stand between that and v.
func (v *vertex) hidden(step plan.Step, parent *vertex) *vertex {
	between := v.sc.newVertex(v.site, step, nil, parent)
	between.partitions = parent.partitions
	return between
}

// samePartitions is the layout of a step that may change keys.
func samePartitions(v *vertex) error {
	v.partitions = v.parents[0].partitions
	return nil
}

// samePartitioner is the layout of a step that leaves keys where they are.
func samePartitioner(v *vertex) error {
	v.partitions, v.partitioner = v.parents[0].partitions, v.parents[0].partitioner
	return nil
}

// ancestry lists v and what it comes from, parents first, leaving out what skip accepts and all that is behind it.
// It keeps its own stack because a lineage can be very deep.
func ancestry(v *vertex, skip func(*vertex) bool) (order []*vertex) {
	type visit struct {
		v    *vertex
		next int
	}
	if skip(v) {
		return nil
	}
	seen, stack := map[*vertex]bool{v: true}, []visit{{v: v}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.next == len(top.v.parents) {
			order, stack = append(order, top.v), stack[:len(stack)-1]
			continue
		}
		parent := top.v.parents[top.next]
		top.next++
		if !seen[parent] && !skip(parent) {
			seen[parent] = true
			stack = append(stack, visit{v: parent})
		}
	}
	return order
}

// resolve lists the files that v comes from and settles the layout of its lineage.
func (v *vertex) resolve(ctx context.Context) error {
	v.sc.lineage.Lock()
	pending := ancestry(v, func(v *vertex) bool { return v.layout == nil })
	v.sc.lineage.Unlock()
	for _, each := range pending {
		if each.list != nil {
			if err := each.list(ctx); err != nil {
				return err
			}
		}
	}
	v.sc.lineage.Lock()
	defer v.sc.lineage.Unlock()
	for _, each := range pending {
		if each.layout == nil {
			continue
		}
		if err := each.layout(each); err != nil {
			return err
		}
		each.layout = nil
	}
	return nil
}

// untilSuccess returns a function that calls f, one caller at a time, until it has succeeded once.
func untilSuccess(f func(context.Context) error) func(context.Context) error {
	var mu sync.Mutex
	done := false
	return func(ctx context.Context) (err error) {
		mu.Lock()
		defer mu.Unlock()
		if !done {
			err = f(ctx)
			done = err == nil
		}
		return err
	}
}

// GetNumPartitions lists the RDD's input files if that has not been done. It runs no job.
func (r *RDD) GetNumPartitions(ctx context.Context) (int, error) {
	if err := r.v.resolve(ctx); err != nil {
		return 0, err
	}
	return r.v.partitions, nil
}

func mostPartitions(vertices []*vertex) int {
	return slices.MaxFunc(vertices, func(a, b *vertex) int { return a.partitions - b.partitions }).partitions
}
