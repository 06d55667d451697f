package api

import (
	"go/token"
	"go/types"
	"strings"
	"sync"
)

// AggregatesName is the name of the package of aggregate functions, which needs no import. The declarations have each
// of its functions under a hidden name: agg.Sum is aggSum.
const AggregatesName = "agg"

// Aggregates is package agg.
var Aggregates = sync.OnceValue(func() *types.Package {
	pkg := types.NewPackage(AggregatesName, AggregatesName)
	for _, declared := range Package().Scope().Names() {
		name, ok := strings.CutPrefix(declared, AggregatesName)
		if ok && token.IsExported(name) {
			pkg.Scope().Insert(types.NewFunc(token.NoPos, pkg, name, declaredAggregate(name).Signature()))
		}
	}
	pkg.MarkComplete()
	return pkg
})

func declaredAggregate(name string) *types.Func {
	fn, _ := Package().Scope().Lookup(AggregatesName + name).(*types.Func)
	return fn
}

// IsAggregate reports whether obj, which may be nil, is a function of package agg.
func IsAggregate(obj types.Object) bool { return obj != nil && obj.Pkg() == Aggregates() }

// CanBeMissing reports whether an aggregate function gives an Option when it is given one. Counts and lists do not.
func CanBeMissing(aggregate *types.Func) bool {
	_, isAlwaysPresent := directive(AggregatesName+aggregate.Name(), "present")
	return !isAlwaysPresent
}

// UnfitForAggregate applies Unfit to the type arguments of an aggregate function, which may be nil. It returns the
// first one that is unfit, and why.
func UnfitForAggregate(name string, arguments *types.TypeList) (_ types.Type, why string) {
	declared := declaredAggregate(name)
	for i := range arguments.Len() {
		if why := Unfit(declared, declared.Signature().TypeParams().At(i), arguments.At(i)); why != "" {
			return arguments.At(i), why
		}
	}
	return nil, ""
}

// UnfitKey says why t cannot be part of the key of a Summarize. It is empty if t can.
func UnfitKey(t types.Type) string {
	if !types.Comparable(t) {
		return "cannot be a key, because Go cannot compare it with =="
	}
	hidden := Package().Scope().Lookup("summarize").(*types.Func)
	return Unfit(hidden, hidden.Signature().TypeParams().At(1), t)
}

// IsRewritten reports whether obj, which may be nil, is an operator whose calls the checker rewrites.
func IsRewritten(obj types.Object) bool {
	if !IsOperator(obj) {
		return false
	}
	_, isRewritten := directive(obj.Name(), "rewritten")
	return isRewritten
}

// SkipsNone reports whether an operator on numbers is given an RDD of Options. It then works on the values that are
// present.
func SkipsNone(operator *types.Func, receiver types.Type) bool {
	wanted := operator.Signature().Params().At(0).Type()
	if !Is(wanted, "RDD") || !Is(receiver, "RDD") || !Is(Argument(receiver, 0), "Option") {
		return false
	}
	element, ok := Argument(wanted, 0).(*types.TypeParam)
	return ok && Is(element.Constraint(), "Numeric")
}
