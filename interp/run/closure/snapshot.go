package closure

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/site"
)

// region is a set of variables that have memory in common, or may come to while tasks run. A variable that holds a
// function value is in one region with what that function has captured.
type region struct {
	id        kernel.Region
	variables []*variable
}

var lastRegion atomic.Int64

// merge puts two variables in one region.
func merge(a, b *variable) {
	into, from := a.region, b.region
	if into == from {
		return
	}
	if len(into.variables) < len(from.variables) {
		into, from = from, into
	}
	for _, v := range from.variables {
		v.region = into
	}
	into.variables = append(into.variables, from.variables...)
}

// snapshot copies what the functions of one action can reach. The closures that it makes do not keep it alive.
type snapshot struct {
	ctx      context.Context
	capturer *Capturer

	roots     []root
	copier    batch.Copier
	wholes    *batch.Wholes
	variables []*copiedVariable // numbered as the copier does
	byAddress map[driverAddress]*copiedVariable
	functions map[*relay]*copiedFunction

	writes []write
	read   map[*variable]bool

	changesBroadcasts bool // Some function may write to the value of one.
}

// root is a function that an operator was given, and the closure that has been made of it.
type root struct {
	original *relay
	closure  *closure
}

type driverAddress struct {
	address unsafe.Pointer
	size    uintptr
}

// copiedVariable is a variable, with what the copier met in it.
type copiedVariable struct {
	*variable
	functions []*copiedFunction
	overlaps  []*copiedVariable // earlier ones, which may hold more of the functions that it reaches
}

// copiedFunction is a node, with what it was copied from.
type copiedFunction struct {
	*node
	original *relay
	declared *site.Declared
	captured []*copiedVariable
	isFilled bool
}

func newSnapshot(ctx context.Context, capturer *Capturer) *snapshot {
	return &snapshot{
		ctx: ctx, capturer: capturer, wholes: new(batch.Wholes), byAddress: map[driverAddress]*copiedVariable{},
		functions: map[*relay]*copiedFunction{}, read: map[*variable]bool{},
	}
}

// function returns the copy of a function value, which has no variables until it is filled.
func (s *snapshot) function(original *relay) *copiedFunction {
	if s.functions[original] == nil {
		declared := s.capturer.codeOf(original)
		s.functions[original] = &copiedFunction{node: newNode(&declared.Code), original: original, declared: declared}
	}
	return s.functions[original]
}

// reach finds all that one closure can reach.
type reach struct {
	*closure
	functions   []*copiedFunction // parallel to the closure's nodes
	seen        map[any]bool      // of *copiedVariable and *copiedFunction
	isRecursive bool              // its own function is in one of its variables
}

// Check implements kernel.Snapshot's Values.
func (s *snapshot) Check() error {
	if wholes := s.copier.Overlapping(); len(wholes) > 0 {
		if err := s.captureAgain(wholes); err != nil {
			return err
		}
	}
	return s.refuseLostWrites()
}

// captureAgain starts over, now that it is known which variables point into each other. The engine holds the closures
// already, so they are refilled in place.
func (s *snapshot) captureAgain(wholes batch.Wholes) error {
	roots := s.roots
	*s = *newSnapshot(s.ctx, s.capturer)
	s.copier.Wholes = wholes
	for _, r := range roots {
		*r.closure = closure{}
		if err := s.capture(r.original, r.closure); err != nil {
			return err
		}
	}
	*s.wholes = s.copier.CopiedWholes()
	return nil
}

// capture fills an empty closure with copies of all that a function value reaches.
func (s *snapshot) capture(original *relay, into *closure) error {
	s.roots = append(s.roots, root{original, into})
	r := &reach{closure: into, seen: map[any]bool{}}
	r.addFunction(s.function(original))
	// The list grows as function values are found.
	for i := 0; i < len(r.functions); i++ {
		f := r.functions[i]
		if err := s.fill(f); err != nil {
			return err
		}
		for _, v := range f.captured {
			r.addVariable(v)
		}
		if err := s.copyTopLevel(r, f.declared); err != nil {
			return err
		}
	}
	for v := range r.seen {
		if holder, ok := v.(*copiedVariable); ok {
			holder.mergeWithCaptures()
		}
	}
	s.noteUses(r)
	r.analyze = sync.OnceValue(s.newAnalysis(r).run)
	return nil
}

func (r *reach) addFunction(f *copiedFunction) {
	if !r.seen[f] {
		r.seen[f] = true
		r.functions = append(r.functions, f)
		r.add(f.node)
	}
}

func (r *reach) addVariable(first *copiedVariable) {
	for queue := []*copiedVariable{first}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if r.seen[v] {
			continue
		}
		r.seen[v] = true
		queue = append(queue, v.overlaps...)
		for _, f := range v.functions {
			r.isRecursive = r.isRecursive || f == r.functions[0]
			r.addFunction(f)
		}
	}
}

// mergeWithCaptures sees to it that a task which copies what a function has captured also copies the variable that
// holds the function, since that must then hold another function value.
func (v *copiedVariable) mergeWithCaptures() {
	for _, f := range v.functions {
		for _, captured := range f.captured {
			merge(v.variable, captured.variable)
		}
	}
}

// fill loads a function's code, and copies the local variables that it has captured.
func (s *snapshot) fill(f *copiedFunction) error {
	if f.isFilled {
		return nil
	}
	if err := f.declared.Load(s.ctx); err != nil {
		return err
	}
	var variables []*variable
	for i, address := range f.original.Value.captures {
		v, err := s.copy(f.code.Entry().Captures[i], address, f.declared.Site.Effects.Captures[i])
		if err != nil {
			return cannotCopy(f.code, f.code.Captures[i], err)
		}
		f.captured, variables = append(f.captured, v), append(variables, v.variable)
	}
	f.capture(variables, inSnapshot)
	f.isFilled = true
	return nil
}

// copyTopLevel copies the top-level variables that a code may use. One that it will probably not use may be left out.
func (s *snapshot) copyTopLevel(r *reach, code *site.Declared) error {
	for i, named := range code.Variables {
		address := s.capturer.Variable(named.ID)
		if address == nil || r.lookup(named.ID) != nil {
			continue
		}
		v, err := s.copy(code.Entry().Variables[i], address, useOfTopLevel(code, s.capturer.Table.ByID(named.ID)))
		if err == nil {
			r.topLevel = append(r.topLevel, namedVariable{named.ID, v.variable})
			r.addVariable(v)
		} else if named.IsCertain {
			return cannotCopy(&code.Code, named.Name, err)
		}
	}
	return nil
}

// copy returns the snapshot's copy of the driver's variable at address.
func (s *snapshot) copy(layout reflect.Type, address unsafe.Pointer, use decl.Use) (*copiedVariable, error) {
	if use.IsSentinel {
		batch.TypeOf(layout).SetSentinel(*(*unsafe.Pointer)(address), !use.Store.IsValid())
	}
	key := driverAddress{address, layout.Size()}
	if known := s.byAddress[key]; known != nil && key.size > 0 {
		return known, nil
	}
	v := &copiedVariable{}
	s.copier.Overlap = func(earlier int) {
		if !slices.Contains(v.overlaps, s.variables[earlier]) {
			v.overlaps = append(v.overlaps, s.variables[earlier])
		}
	}
	s.copier.Func = func(p unsafe.Pointer) error {
		value := (*unsafe.Pointer)(p)
		original := asRelay(*value)
		if original == nil {
			return undescribed(*value)
		}
		f := s.function(original)
		v.functions = append(v.functions, f)
		*value = unsafe.Pointer(f.relay)
		return nil
	}
	copied, err := s.copier.Variable(layout, address)
	if err != nil {
		return nil, err
	}
	v.variable = &variable{layout: layout, address: copied, wholes: s.wholes}
	v.region = &region{id: kernel.Region(lastRegion.Add(1)), variables: []*variable{v.variable}}
	for _, earlier := range v.overlaps {
		merge(v.variable, earlier.variable)
		v.isAliased, earlier.isAliased = true, true
	}
	s.variables, s.byAddress[key] = append(s.variables, v), v
	return v, nil
}

func cannotCopy(code *site.Code, name string, err error) error {
	if unfit, ok := errors.AsType[*batch.CopyError](err); ok {
		return source.Errorf(code.Pos, "this function uses %s%s, which is %s and cannot go to a task",
			name, unfit.Path, unfit.What).WithHint("%s", effects.WayOut(unfit.What))
	}
	return source.Errorf(code.Pos, "this function uses %s: %v", name, err)
}
