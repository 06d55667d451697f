package rdd

import (
	"context"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// RDD is a handle on a dataset. It is safe for concurrent use.
type RDD struct {
	v           *vertex
	pool, group string        // for its jobs; empty means the context's
	methods     []function    // for a save or Pipe, if the elements' methods use variables
	usedFields  []kernel.Path // See UsingOnly.
}

// Context is the application that the RDD belongs to.
func (r *RDD) Context() *Context { return r.v.sc }

// ID is the RDD's number in the application.
func (r *RDD) ID() int { return r.v.id }

// Elem is the type of the RDD's elements.
func (r *RDD) Elem() *batch.Type { return r.v.typ }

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
	// depth is about how many steps its longest line of ancestors had when it was made.
	depth int

	// The rest is guarded by the context's lineage mutex.

	// pending is the operation as the user called it, until it is resolved into the recipe. That waits until an action
	// needs it, because numbers of partitions come from files, and transformations read nothing.
	pending  operation
	recipe             // while it is pending, only the parents are set
	exchange *exchange // if the operator is a plan.Exchange

	name       string
	cache      *cacheState
	checkpoint checkpointState
	pin
}

// operation is a logical operator: a reader or a transformation, with its arguments. It is immutable.
type operation interface {
	// resolve chooses the partitions, and the physical operators that compute the operation from its resolved inputs.
	resolve(b builder, inputs []*vertex) (recipe, error)
}

// recipe says how a vertex is computed. It is replaced whole, by a checkpoint, and never changed.
type recipe struct {
	op          plan.Op
	functions   []function
	parents     []*vertex
	partitions  int
	partitioner plan.Partitioner
	// mapSide, if set, is the vertex before a shuffle whose last function this one merges with, so that the two use the
	// same captured values.
	mapSide *vertex
}

// builder makes the vertices that an operation needs between its inputs and itself.
type builder struct {
	sc   *Context
	site CallSite
	id   int // of the operation's own vertex
	typ  *batch.Type
}

func (sc *Context) newVertex(site CallSite, typ *batch.Type, pending operation, r recipe) *vertex {
	v := &vertex{sc: sc, id: next(&sc.rdds), site: site, typ: typ, pending: pending, recipe: r}
	for _, parent := range r.parents {
		v.depth = max(v.depth, parent.depth+1)
	}
	return v
}

// derive makes an RDD from r and any others. Its jobs stay in r's pool and group.
func (r *RDD) derive(site CallSite, typ *batch.Type, op operation, others ...*RDD) *RDD {
	inputs := []*vertex{r.v}
	for _, other := range others {
		inputs = append(inputs, other.v)
	}
	return &RDD{v: r.v.sc.newVertex(site, typ, op, recipe{parents: inputs}), pool: r.pool, group: r.group}
}

// step makes a resolved vertex with the partitions of its first parent.
func (b builder) step(typ *batch.Type, op plan.Op, functions []function, parents ...*vertex) *vertex {
	r := recipe{op: op, functions: functions, parents: parents, partitions: parents[0].partitions}
	return b.sc.newVertex(b.site, typ, nil, r)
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

// resolve lists the files that v comes from and resolves every operation in its lineage.
func (v *vertex) resolve(ctx context.Context) error {
	v.sc.lineage.Lock()
	order := ancestry(v, func(v *vertex) bool { return v.pending == nil })
	var readers []lister
	for _, each := range order {
		if reader, ok := each.pending.(lister); ok {
			readers = append(readers, reader)
		}
	}
	v.sc.lineage.Unlock()
	for _, reader := range readers {
		if err := reader.list(ctx, v.sc); err != nil {
			return err
		}
	}
	v.sc.lineage.Lock()
	defer v.sc.lineage.Unlock()
	for _, each := range order {
		if each.pending == nil { // an action that runs beside this one was first
			continue
		}
		r, err := each.pending.resolve(builder{each.sc, each.site, each.id, each.typ}, each.parents)
		if err != nil {
			return err
		}
		each.pending, each.recipe = nil, r
	}
	return nil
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

// lister is an operation that must look at files or a database before it can be resolved.
type lister interface {
	list(ctx context.Context, sc *Context) error
}
