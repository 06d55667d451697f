package emit

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/order"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

// callPlain calls something that cannot panic.
func (f *frame) callPlain(callee string, args []operand, out ...reflect.Type) []operand {
	results := make([]operand, len(out))
	for i, shape := range out {
		results[i] = f.register(shape)
	}
	if len(out) == 0 {
		f.line("%s(%s)", callee, joined(args))
	} else {
		f.line("%s = %s(%s)", joined(results), callee, joined(args))
	}
	return results
}

// callGuarded calls a function that takes the thread as its first argument, and then checks whether it panicked.
func (f *frame) callGuarded(callee string, args []operand, out ...reflect.Type) []operand {
	results := f.callPlain(callee, append([]operand{{text: "g"}}, args...), out...)
	f.checkFailed()
	return results
}

func (f *frame) call(v *ssa.Call) []operand {
	call := &v.Call
	if kind, number, args := order.Marker(call); kind != 0 {
		return f.marker(kind, number, args, call.Signature().Results().Len())
	}
	if builtinName(call) != "" {
		return f.builtin(call)
	}
	out := f.types.Shapes(call.Signature().Results())
	if call.IsInvoke() {
		if isWrapper(f.fn) {
			f.forwardPanic(call)
		}
		fn, receiver := f.methodOf(call)
		return f.callValue(fn, append([]operand{receiver}, f.valueList(call.Args)...), out)
	}
	callee := f.known(call.Value)
	if callee.fn == nil {
		return f.callValue(callee, f.valueList(call.Args), out)
	}
	if results, ok := f.intrinsic(callee.fn, call.Args); ok {
		return results
	}
	if callee.fn.Blocks == nil {
		return f.callCompiled(callee.fn, f.valueList(call.Args), out)
	}
	args := slices.Clone(callee.free)
	for _, arg := range call.Args {
		args = append(args, f.known(arg))
	}
	if f.shouldInline(callee.fn, args) {
		return f.inline(callee.fn, args, out)
	}
	return f.callInterpreted(callee.fn, args, out)
}

func (f *frame) marker(kind order.Kind, number int64, args []ssa.Value, results int) []operand {
	var operands []operand
	for _, arg := range args {
		operands = append(operands, f.known(arg))
	}
	switch kind {
	case order.Put:
		f.early[number] = operands
		return []operand{{}}
	case order.Get:
		return f.early[number]
	}
	return operands[len(operands)-results:]
}

func (f *frame) callValue(fn operand, args []operand, out []reflect.Type) []operand {
	in := shapesOf(args)
	caller := f.helperFor("Call", reflect.FuncOf(in, out, false), func() any { return support.Caller(in, out) })
	return f.callGuarded(caller, append([]operand{fn}, args...), out...)
}

func (f *frame) callInterpreted(fn *ssa.Function, args []operand, out []reflect.Type) []operand {
	described := f.function(fn)
	for i, arg := range args {
		args[i] = f.realise(arg)
		if described.ByAddress[i] {
			args[i].text = "&" + f.inRegister(arg).text
		}
	}
	if described.Recovers {
		direct := f.constant(false)
		if isWrapper(f.fn) {
			direct.text = "direct"
		}
		args = append([]operand{direct}, args...)
	}
	return f.callGuarded(FunctionName(described.Number), args, out...)
}

func (f *frame) makeClosure(v *ssa.MakeClosure) operand {
	closure := operand{shape: layout.Pointer, fn: v.Fn.(*ssa.Function), free: f.valueList(v.Bindings), nonNil: true}
	for _, use := range *v.Referrers() {
		if f.isTrusted(use) { // Such a use is seldom reached, so the func value is made there.
			continue
		}
		if call, ok := use.(*ssa.Call); !ok || slices.Contains(call.Call.Args, ssa.Value(v)) {
			return f.realise(closure) // The func value is made once, so that it has one address.
		}
	}
	return closure
}

// These are the limits on inlining. A call costs yaegi as much as thirty operations, so small functions are always
// inlined. Medium ones are inlined in loops, and where that turns a call of a func value into a direct call, which
// costs a third as much.
const (
	smallFunction  = 10  // instructions
	mediumFunction = 100 // instructions
	longBody       = 600 // lines
	inlineDepth    = 4
)

func (f *frame) shouldInline(fn *ssa.Function, args []operand) bool {
	depth := 0
	for at := f; at != nil; at = at.caller {
		depth++
		if at.fn == fn || depth > inlineDepth {
			return false
		}
	}
	size := 0
	for _, block := range fn.Blocks {
		size += len(block.Instrs)
	}
	takesKnownFunction := slices.ContainsFunc(args, func(arg operand) bool { return arg.fn != nil })
	worthIt := size <= smallFunction ||
		(f.inLoop || takesKnownFunction) && size <= mediumFunction && len(f.lines) < longBody
	return worthIt && fn.Recover == nil && !recovers(fn)
}

func (f *frame) inline(fn *ssa.Function, args []operand, out []reflect.Type) []operand {
	callee := f.newFrame(fn, f.body)
	callee.caller, callee.end = f, f.newLabel()
	for i, input := range inputs(fn) {
		callee.values[input] = args[i : i+1]
	}
	for _, shape := range out {
		callee.results = append(callee.results, f.register(shape))
	}
	callee.writeBlocks()
	f.place(callee.end)
	return callee.results
}
