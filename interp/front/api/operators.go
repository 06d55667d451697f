package api

import (
	"go/types"

	"github.com/ferro/ferro/interp/front/unify"
)

// Is reports whether t is the API's type of that name, or an instance of it.
func Is(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() == Package() && named.Obj().Name() == name
}

// Argument returns type argument i of an instance such as RDD[T] or Pair[K, V].
func Argument(t types.Type, i int) types.Type {
	return types.Unalias(t).(*types.Named).TypeArgs().At(i)
}

// IsReceiver reports whether x.Op(a) means Op(x, a) for an x of type t: an RDD or the context.
func IsReceiver(t types.Type) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return Is(pointer.Elem(), "Context")
	}
	return Is(t, "RDD")
}

// IsOperator reports whether obj is a function of the API that can be called like a method.
func IsOperator(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Pkg() != Package() || fn.Signature().Recv() != nil {
		return false
	}
	params := fn.Signature().Params()
	return params.Len() > 0 && IsReceiver(params.At(0).Type())
}

// Operators lists the operators that fit an RDD of that type, or the context.
func Operators(receiver types.Type) []*types.Func {
	var fitting []*types.Func
	for _, name := range Package().Scope().Names() {
		if fn, ok := Lookup(name).(*types.Func); ok && IsOperator(fn) && Fits(fn, receiver) {
			fitting = append(fitting, fn)
		}
	}
	return fitting
}

// Fits reports whether an operator can be called on a receiver of that type.
func Fits(operator *types.Func, receiver types.Type) bool {
	if SkipsNone(operator, receiver) {
		numeric := Lookup("Numeric").Type().Underlying().(*types.Interface)
		return types.Satisfies(Argument(Argument(receiver, 0), 0), numeric)
	}
	bindings := unify.New(operator.Signature().TypeParams())
	first := operator.Signature().Params().At(0).Type()
	bindings.Match(first, receiver)
	if bound := bindings.Apply(first); bound == nil || !types.Identical(bound, receiver) {
		return false
	}
	for param := range operator.Signature().TypeParams().TypeParams() {
		bound := bindings.Apply(param)
		if bound != nil && (!types.Satisfies(bound, param.Constraint().Underlying().(*types.Interface)) ||
			Unfit(operator, param, bound) != "") {
			return false
		}
	}
	return true
}

// HandleName returns the name of t if it is one of the API's types that only refer to an object in the host, such as
// RDD. Otherwise it returns "".
func HandleName(t types.Type) string {
	for _, name := range []string{"RDD", "Shared", "Accumulator", "Future"} {
		if Is(t, name) {
			return name
		}
	}
	if IsReceiver(t) {
		return "Context"
	}
	return ""
}
