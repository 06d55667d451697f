// Package closure turns the function values that reach an operator into kernels.
//
// Each such value is a relay that names the site that made it and the addresses of its free variables. An action copies
// those variables, following the function values in them, and tasks run the sites' own units on the copies.
package closure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/control"
)

type description struct {
	site     int
	typeText []string
	methods  *decl.Methods
	captures []unsafe.Pointer
	code     *code // in a copy
}

type relay = goruntime.Relay[description]

// Describe replaces the function value in variable with one that says where it came from.
func Describe(variable unsafe.Pointer, site int, typeText []string, captures []unsafe.Pointer) {
	if scope := control.Current(); scope.Kernel == nil {
		value := (*unsafe.Pointer)(variable)
		*value = unsafe.Pointer(goruntime.NewRelay(*value, description{
			site: site, typeText: typeText, methods: scope.Methods, captures: captures,
		}))
	}
}

func (r *Registry) codeFor(d *description) *code {
	if d.code != nil {
		return d.code
	}
	return r.codeOf(r.Table.ByID(d.site), d.methods, d.typeText)
}

type function struct {
	registry *Registry
	relay    *relay
}

// Function takes a func value that an operator was given.
func (r *Registry) Function(value unsafe.Pointer) (kernel.Function, error) {
	if value == nil {
		return nil, errors.New("the function is nil")
	}
	described := goruntime.AsRelay[description](value)
	if described == nil {
		return nil, undescribed(value)
	}
	r.want(r.codeFor(&described.Value))
	return function{r, described}, nil
}

func undescribed(value unsafe.Pointer) error {
	name := "the standard library"
	if fn := runtime.FuncForPC(*(*uintptr)(value)); fn != nil && !strings.HasPrefix(fn.Name(), "reflect.") &&
		!strings.HasPrefix(fn.Name(), "main.") {
		name, _, _ = strings.Cut(fn.Name(), ".func")
	}
	return fmt.Errorf("a function that was made by %s cannot go to a task; make it inside the function that the task runs",
		name)
}

func (f function) Capture(into *kernel.Snapshot, _ kernel.Kind) (kernel.Closure, error) {
	snapshot, err := f.registry.copyFrom(cmp.Or(into.Context, control.Current().Context()),
		f.relay, f.registry.Variable)
	if err != nil {
		return nil, err
	}
	c := &closure{registry: f.registry, snapshot: snapshot, effects: snapshot.nodes[0].code.site.Effects}
	c.writes = slices.ContainsFunc(snapshot.nodes, func(n *node) bool { return n.code.writes })
	c.leavesNoTrace = !c.writes && !slices.Contains(c.effects.Arguments, kernel.Writes) &&
		!slices.ContainsFunc(snapshot.nodes, func(n *node) bool { return n.code.acts })
	return c, nil
}

func (c *closure) Uses() []kernel.Use { return nil }

// copier makes one instance: a deep copy of all that a function can reach.
type copier struct {
	*instance
	ctx      context.Context
	registry *Registry
	values   batch.Copier
	variable func(id int) unsafe.Pointer
	copies   map[*relay]*relay
}

func (r *Registry) copyFrom(ctx context.Context, root *relay, variable func(id int) unsafe.Pointer) (*instance, error) {
	c := &copier{instance: &instance{}, ctx: ctx, registry: r, variable: variable, copies: map[*relay]*relay{}}
	c.values.Func = func(p unsafe.Pointer) error {
		value := (*unsafe.Pointer)(p)
		described := goruntime.AsRelay[description](*value)
		if described == nil {
			return undescribed(*value)
		}
		*value = unsafe.Pointer(c.function(described))
		return nil
	}
	c.function(root)
	// The list grows as function values are found.
	for i := 0; i < len(c.nodes); i++ {
		if err := c.fill(c.nodes[i]); err != nil {
			return nil, err
		}
	}
	return c.instance, nil
}

// function returns the copy of a function value, which gets its captures and its target later.
func (c *copier) function(original *relay) *relay {
	if c.copies[original] == nil {
		d := original.Value
		d.code = c.registry.codeFor(&d)
		c.copies[original] = goruntime.NewRelay(nil, d)
		c.nodes = append(c.nodes, &node{code: d.code, relay: c.copies[original]})
	}
	return c.copies[original]
}

func (c *copier) fill(n *node) (err error) {
	if err := c.registry.load(c.ctx, n.code); err != nil {
		return err
	}
	layouts, shape := n.code.entry.Load().layouts, n.code.site.Shape
	captures := slices.Clone(n.relay.Value.captures)
	for i, capture := range shape.Captures {
		if captures[i], err = c.copyVariable(shape, capture.Name, layouts[i], captures[i]); err != nil {
			return err
		}
	}
	n.relay.Value.captures = captures
	for i, v := range n.code.variables {
		original := c.variable(v.ID)
		if original == nil || c.lookup(v.ID) != nil {
			continue
		}
		copied, err := c.copyVariable(shape, v.Name, layouts[len(captures)+i], original)
		if err == nil {
			c.variables = append(c.variables, variable{v.ID, copied})
		} else if slices.Contains(n.code.certain, v) {
			return err
		}
	}
	return nil
}

func (c *copier) copyVariable(
	shape *decl.Shape, name string, t reflect.Type, p unsafe.Pointer,
) (unsafe.Pointer, error) {
	copied, err := c.values.Variable(t, p)
	if err == nil {
		return copied, nil
	}
	place := shape.Pos
	if unfit, ok := errors.AsType[*batch.CopyError](err); ok {
		return nil, source.Errorf(place, "this function uses %s%s, which is %s and cannot go to a task",
			name, unfit.Path, unfit.What).
			WithHint("%s", effects.WayOut(unfit.What))
	}
	return nil, source.Errorf(place, "this function uses %s: %v", name, err)
}
