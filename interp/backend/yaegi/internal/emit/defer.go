package emit

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// writeWithDefers writes a function that has a defer. A panic jumps to a block that runs the deferred calls, and that
// returns the function's results if one of them recovers.
func (f *frame) writeWithDefers() {
	panicked := f.newLabel()
	f.escape = panicked.jump()
	f.defers = f.set(layout.Pointer, "%s(g)", f.helper("NewFrame", support.NewFrame))
	f.writeBlocks()
	f.place(panicked)
	f.line("%s(g)", f.helper("RunDefers", support.RunDefers))
	f.line("if g.Failed { return }")
	f.writeBlock(f.fn.Recover)
}

func (f *frame) runDefers() {
	if f.fn.Recover != nil {
		f.line("%s(g)", f.helper("RunDefers", support.RunDefers))
		f.line("if g.Failed { %s(g, %d); return }", f.helper("Unwind", support.Unwind), f.site())
	}
}

// omitsDefers reports whether the current block returns without a RunDefers instruction that it needs. Package ssa
// omits that if all of a function's defers are in the bodies of loops over functions.
func (f *frame) omitsDefers() bool {
	return f.fn.Recover != nil && f.block != f.fn.Recover &&
		!slices.ContainsFunc(f.block.Instrs, func(i ssa.Instruction) bool {
			_, runs := i.(*ssa.RunDefers)
			return runs
		})
}

func (f *frame) postpone(i *ssa.Defer) {
	list := f.defers
	if i.DeferStack != nil { // the body of a loop over a function defers for the function around it
		list = f.value(i.DeferStack)
	}
	f.later("Defer", support.Deferrer, &i.Call, list)
}

// forwardPanic handles a method wrapper that was deferred. The method must be able to recover, which only a deferred
// function can, so during a panic the wrapper defers its call of the method.
func (f *frame) forwardPanic(call *ssa.CallCommon) {
	ordinary := f.newLabel()
	f.line("if %s { %s }", f.set(boolShape, "!%s(g, direct)", f.helper("CanRecover", support.CanRecover)), ordinary.jump())
	f.later("Defer", support.Deferrer, call, f.set(layout.Pointer, "%s(g)", f.helper("NewFrame", support.NewFrame)))
	f.line("%s(g)", f.helper("ForwardPanic", support.ForwardPanic))
	f.line("return")
	f.place(ordinary)
}

func (f *frame) start(i *ssa.Go) { f.later("Go", support.Starter, &i.Call) }

// later translates a defer or go statement. It evaluates the function and its arguments now, and hands them to a helper
// that makes the call later.
func (f *frame) later(
	name string, helper func(*goruntime.Convention) reflect.Value, call *ssa.CallCommon, first ...operand,
) {
	var fn operand
	var args []operand
	if call.IsInvoke() {
		var receiver operand
		fn, receiver = f.methodOf(call)
		args = append(args, receiver)
	} else {
		if builtinName(call) != "" { // package order has wrapped the others
			f.refuse("recover is called directly by a defer or go statement", "write defer func() { recover() }()")
		}
		fn = f.value(call.Value)
	}
	args = append(args, f.valueList(call.Args)...)
	in, out := shapesOf(args), f.types.Shapes(call.Signature().Results())
	convention := goruntime.NewConvention(in, out)
	if convention == nil {
		f.refuse("the arguments and results of this call are very large", "call it from a function literal that has none")
	}
	callee := f.helperFor(name, reflect.FuncOf(in, out, false), func() any { return helper(convention) })
	f.callPlain(callee, append(append(first, fn), args...))
}

func (f *frame) panicking(i *ssa.Panic) {
	if !i.Pos().IsValid() { // package ssa's own checks of a range over a function
		switch f.block.Comment {
		case "rangefunc.resume.busy":
			f.line("%s", f.raise("SwallowedPanic", support.SwallowedPanic))
			return
		case "yield-invalid":
			entry := f.block.Preds[0].Instrs
			state := entry[len(entry)-1].(*ssa.If).Cond.(*ssa.BinOp).X
			f.line("%s", f.raise("LateYield", support.LateYield, f.value(state)))
			return
		}
	}
	f.line("%s", f.raise("Panic", support.Panic, f.value(i.X)))
}
