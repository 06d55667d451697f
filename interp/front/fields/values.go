package fields

import (
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// value is what the analysis knows of an expression: one of the types below, or nil if it knows nothing.
type value interface{ isValue() }

type (
	// input is a part of an argument, which nothing need have looked at yet.
	input struct {
		argument int
		path     kernel.Path
	}
	// known is a constant or a captured value.
	known struct{ reflect.Value }
	// record is a struct, or the results of a call, field by field.
	record []value
	// pointer is the address of a value.
	pointer struct{ to value }
	// anyOf is one of some values, or else something unknown.
	anyOf []value
	// condition is a bool, with the rows for which it can have each outcome.
	condition struct {
		whenTrue, whenFalse region
		steps               computed // that give it, if they are known
	}
)

func (input) isValue()     {}
func (known) isValue()     {}
func (record) isValue()    {}
func (pointer) isValue()   {}
func (anyOf) isValue()     {}
func (condition) isValue() {}

// equals reports whether v is the same part of the same argument.
func (in input) equals(v value) bool {
	other, isInput := v.(input)
	return isInput && other.argument == in.argument && slices.Equal(other.path, in.path)
}

// inexact is a value that starts as v and may change.
func inexact(v value) value {
	if v == nil {
		return nil
	}
	return anyOf{v}
}

// trust returns v, as exact as this run allows.
func (a *analysis) trust(v value) value {
	if !a.trusted {
		return inexact(v)
	}
	return v
}

// outside is the value of a captured or top-level variable, which may be invalid.
func (a *analysis) outside(v reflect.Value) value {
	if !v.IsValid() {
		return nil
	}
	return a.trust(known{v})
}

// read notes that all of v matters from here on.
func (a *analysis) read(v value, at kernel.Frame) {
	if !a.spend() {
		return
	}
	switch v := v.(type) {
	case input:
		use := &a.uses[v.argument]
		if !slices.ContainsFunc(use.Reads, func(r kernel.Read) bool { return r.Field.Contains(v.path) }) {
			use.Reads = append(use.Reads, kernel.Read{Field: v.path, At: at})
		}
	case record:
		for _, field := range v {
			a.read(field, at)
		}
	case anyOf:
		a.read(record(v), at)
	case pointer:
		a.tainted = a.tainted || v.to != nil // whoever has the pointer may write through it
		a.read(v.to, at)
	}
}

// isAmong reports whether every input that v may be is also one that other may be, and v has no other inputs.
func (a *analysis) isAmong(v, other value) bool {
	if !a.spend() {
		return false
	}
	if choices, ok := v.(anyOf); ok {
		return !slices.ContainsFunc(choices, func(choice value) bool { return !a.isAmong(choice, other) })
	}
	if choices, ok := other.(anyOf); ok {
		return slices.ContainsFunc(choices, func(choice value) bool { return a.isAmong(v, choice) })
	}
	x, isInput := v.(input)
	return isInput && x.equals(other)
}

// pass notes that v becomes a part of the result.
func (a *analysis) pass(v value, to kernel.Path, exact bool) {
	if !a.spend() {
		return
	}
	switch v := v.(type) {
	case input:
		use := &a.uses[v.argument]
		use.Passes = append(use.Passes, kernel.Flow{From: v.path, To: to, Exact: exact})
	case known, condition, yearOf, ordering:
		a.pass(ownSteps(v).orUnknown(), to, exact)
	case pieces:
		if len(to) == 0 { // Two parts might share the slice, and would not once a formula had made each.
			a.pass(computeCall(v.function, v.arguments...).orUnknown(), to, exact)
		}
	case computed:
		if exact {
			a.computes = append(a.computes, kernel.Computed{To: to, Steps: v})
		}
	case decimal:
		if exact {
			a.decimals = append(a.decimals, kernel.Computed{To: to, Steps: v})
		}
	case record:
		for i, field := range v {
			a.pass(field, to.Then(i), exact)
		}
	case anyOf:
		for _, choice := range v {
			a.pass(choice, to, false)
		}
	case pointer:
		a.read(v, kernel.Frame{})
	}
}

// part selects a field of a struct, or takes one of the steps into a slice.
func (a *analysis) part(v value, step int) value {
	switch v := v.(type) {
	case input:
		return input{v.argument, v.path.Then(step)}
	case record:
		return v[step]
	case pieces:
		if step == kernel.Length {
			return v.length()
		}
	case known:
		if step == kernel.Length && v.Kind() == reflect.Slice {
			return knownAs(v.Len())
		}
		if v.Kind() == reflect.Struct && v.CanAddr() {
			field := v.Field(step)
			return known{reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()} // it may be unexported
		}
	case anyOf:
		return a.each(v, func(choice value) value { return a.part(choice, step) })
	}
	return nil
}

func (a *analysis) each(choices anyOf, change func(value) value) value {
	var changed anyOf
	for _, choice := range choices {
		if a.spend() {
			changed = append(changed, change(choice))
		}
	}
	return changed
}

// follow is *v.
func (a *analysis) follow(v value, at kernel.Frame) value {
	switch v := v.(type) {
	case pointer:
		return v.to
	case known:
		if v.Kind() == reflect.Pointer && !v.IsNil() {
			return known{v.Elem()}
		}
	case anyOf:
		a.mayPanic()
		return a.each(v, func(choice value) value { return a.follow(choice, at) })
	}
	a.read(v, at)
	a.mayPanic()
	return nil
}

// test uses v as a bool.
func (a *analysis) test(v value, at kernel.Frame) condition {
	switch v := v.(type) {
	case condition:
		return v
	case known:
		if v.Kind() == reflect.Bool && v.Bool() {
			return condition{whenFalse: nowhere, steps: v.steps()}
		} else if v.Kind() == reflect.Bool {
			return condition{whenTrue: nowhere, steps: v.steps()}
		}
	}
	c := a.compare(v, scan.Equal, knownAs(true), at)
	c.steps = stepsAs(v, kernel.Bool)
	return c
}
