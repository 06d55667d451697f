// Package host is what units call: it owns the shell's variables, and carries out the API on the engine.
//
// A unit imports nothing of ferro. It declares func variables, which Links fills in when the unit is loaded. Nearly all
// of the API goes through one of those, hostCall, with the function's name and pointers to its arguments and results.
// A table maps each name to an operation, which reads those values by their layout and calls package rdd (call.go).
//
// An operation reports an error by panicking in the user's goroutine, where recover or Try can catch it.
// An executor has a Host too, with no Context: a task may use broadcasts and accumulators, but can make no RDD.
package host

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/bytemask"
	"github.com/ferro/ferro/core/digits"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/interp/run/control"
	"github.com/ferro/ferro/interp/run/tier"
)

// Host serves the units of one shell.
type Host struct {
	Context  *rdd.Context
	Closures *closure.Capturer // It is nil in an executor.
	Sources  *source.Set
	Version  string
	WebURL   string
	Width    func() int // of the terminal; may be nil

	Explain  func(error) string                // It writes a failure for the user.
	FilePath func(name string) (string, error) // It is set only in an executor, which has no Context.

	variables sync.Map // From a variable's number to its address.
	echoed    sync.Map // From a variable's number to a typed pointer to it.
}

// Links is what the host gives every unit, under the names that package api declares.
func (h *Host) Links() tier.Links {
	return tier.Links{
		"hostCall":        h.call,
		"hostSharedValue": sharedValue,
		"hostNewLazyID":   newLazyID,
		"hostFindLazy":    findLazy,
		"hostSetUpLazy":   setUpLazy,
		"hostAccumulate":  accumulate,
		"hostNameRDD":     nameRDD,
		"hostTry":         control.Try,
		"hostVariable":    h.variable,
		"hostDefine":      h.Define,
		"hostEcho":        func(id int, variable any) { h.echoed.Store(id, variable) },
		"hostDescribe":    closure.Describe,
		"hostAlert":       &control.Alert,
		"hostPoll":        control.Poll,
		"hostDescend":     control.Descend,
		"hostRecovered":   control.Recovered,
		"hostGuarded":     control.Guarded,
		"hostGo":          control.Go,
		"hostSuspend":     control.Suspend,
		"hostExit":        control.Exit,
		"hostSleep":       control.Sleep,
		"hostStdout":      control.Stdout,

		"hostEqualBytes":  bytemask.Equal,
		"hostMaybeSpaces": bytemask.MaybeSpace,
		"hostAtoi":        digits.Atoi,
		"hostFormatDay":   scalar.FormatDay,

		"hostParseDecimal": scalar.ParseDecimal,
		"hostNewDecimal":   scalar.New,
		"hostAddDecimal":   scalar.Decimal.Add,
		"hostSubDecimal":   scalar.Decimal.Sub,
		"hostMulDecimal":   scalar.Decimal.Mul,
		"hostDivDecimal":   scalar.Decimal.Div,
		"hostNegDecimal":   scalar.Decimal.Neg,
		"hostCmpDecimal":   scalar.Decimal.Cmp,
		"hostDecimalFloat": scalar.Decimal.Float64,
		"hostDecimalText":  scalar.Decimal.String,
	}
}

// Define gives a top-level variable its address.
func (h *Host) Define(id int, variable unsafe.Pointer) { h.variables.Store(id, variable) }

// DefinePredeclared gives sc and args their values.
func (h *Host) DefinePredeclared(contextID, argsID int, args []string) {
	sc := &struct{ handle *rdd.Context }{h.Context}
	h.Define(contextID, unsafe.Pointer(&sc))
	h.Define(argsID, unsafe.Pointer(&args))
}

// Release forgets a variable that no code can ask for again, so that its value can be freed.
func (h *Host) Release(id int) { h.variables.Delete(id) }

// Variable is the address of the driver's variable, or nil.
func (h *Host) Variable(id int) unsafe.Pointer {
	found, _ := h.variables.Load(id)
	address, _ := found.(unsafe.Pointer)
	return address
}

func (h *Host) variable(id int) unsafe.Pointer {
	if k := control.Current().Kernel; k != nil {
		return k.Variable(id)
	}
	return h.Variable(id)
}

func nameRDD(handle unsafe.Pointer) string {
	if handle == nil {
		return "<nil>"
	}
	return fmt.Sprint("RDD ", (*rdd.RDD)(handle).ID())
}

func sharedValue(handle unsafe.Pointer) unsafe.Pointer {
	if handle == nil {
		panic(errors.New("this Shared has no value; make one with sc.Broadcast"))
	}
	broadcast, scope := (*rdd.Broadcast)(handle), control.Current()
	value := broadcast.Value(scope.Task).Data
	if scope.Kernel == nil {
		return value
	}
	return scope.Kernel.Broadcast(broadcast.Type.Reflect, value)
}

func accumulate(handle, value unsafe.Pointer) {
	if handle == nil {
		panic(errors.New("this Accumulator has no value; make one with sc.IntAccumulator"))
	}
	check((*rdd.Accumulator)(handle).Add(control.Current().Task, batch.One(value)))
}

// TakeEcho returns and forgets a variable that a cell has passed to hostEcho. The Value is invalid if there is none.
func (h *Host) TakeEcho(id int) reflect.Value {
	pointer, ok := h.echoed.LoadAndDelete(id)
	if !ok {
		return reflect.Value{}
	}
	return reflect.ValueOf(pointer).Elem()
}

// DescribeHandle prints an RDD or another of the API's types that hold nothing but a handle.
func DescribeHandle(typeName string, v reflect.Value) string {
	handle := *(*unsafe.Pointer)(v.Addr().UnsafePointer())
	switch {
	case handle == nil:
		return "<nil>"
	case typeName == "RDD":
		return nameRDD(handle)
	case typeName == "Accumulator":
		return fmt.Sprintf("Accumulator %q", (*rdd.Accumulator)(handle).Name)
	case typeName == "Shared":
		return fmt.Sprintf("Broadcast %d", (*rdd.Broadcast)(handle).ID)
	case typeName == "Future":
		if (*future)(handle).done() {
			return "done"
		}
		return "running"
	}
	sc := *(**rdd.Context)(handle)
	return fmt.Sprintf("Context(master=%s, app=%s)", sc.Master(), sc.ApplicationID())
}
