package closure

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/fields"
)

// Facts implements kernel.Analyzed. Only the driver has the source, and only the driver plans.
func (c *closure) Facts() kernel.Facts { return c.analyze() }

// analysis shows package fields the copies of the variables that a closure's tasks will see.
type analysis struct {
	*closure
	table *decl.Table
	sites []*decl.Symbol // parallel to the nodes

	changesBroadcasts *bool // the snapshot's
}

func (s *snapshot) newAnalysis(r *reach) analysis {
	a := analysis{closure: r.closure, table: s.capturer.Table, changesBroadcasts: &s.changesBroadcasts}
	for _, f := range r.functions {
		a.sites = append(a.sites, f.declared.Site)
	}
	return a
}

// run must wait until the whole action has been captured, since any of its functions may change a variable.
func (a analysis) run() kernel.Facts {
	changes := a.broadcasts != nil && a.broadcasts.Writes
	for v := range a.uses {
		changes = changes || slices.ContainsFunc(v.region.variables, func(other *variable) bool { return other.mayChange })
	}
	fn, captures := a.function(0)
	return fields.Analyze(fn, captures, changes, a)
}

func (a analysis) function(node int) (fn *fields.Function, captures []reflect.Value) {
	for _, v := range a.nodes[node].variables {
		captures = append(captures, v.value())
	}
	return a.sites[node].Fields, captures
}

func (v *variable) value() reflect.Value {
	if v == nil || v.address == nil {
		return reflect.Value{}
	}
	return reflect.NewAt(v.layout, v.address).Elem()
}

func (a analysis) Function(symbol int) *fields.Function {
	if s := a.table.ByID(symbol); s != nil {
		return s.Fields
	}
	return nil
}

func (a analysis) Variable(symbol int) reflect.Value { return a.lookup(symbol).value() }

func (a analysis) Broadcast(shared reflect.Value) reflect.Value {
	broadcast := (*rdd.Broadcast)(shared.Field(shared.NumField() - 1).UnsafePointer())
	if broadcast == nil || *a.changesBroadcasts {
		return reflect.Value{}
	}
	return reflect.NewAt(broadcast.Type.Reflect, broadcast.Value(nil).Data).Elem()
}

func (a analysis) Closure(value reflect.Value) (*fields.Function, []reflect.Value) {
	if !value.CanAddr() {
		return nil, nil
	}
	function := *(*unsafe.Pointer)(value.Addr().UnsafePointer())
	i := slices.IndexFunc(a.nodes, func(n *node) bool { return unsafe.Pointer(n.relay) == function })
	if i < 0 {
		return nil, nil
	}
	return a.function(i)
}
