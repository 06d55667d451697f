package check

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
)

// This file has the advice for a call whose arguments do not fit.

func (c *checker) hintForArgumentCount(call *ast.CallExpr) string {
	if call == nil {
		return ""
	}
	fn, _ := c.round.Uses[Callee(call.Fun)].(*types.Func)
	if fn == nil || !fn.Exported() || fn.Signature().Recv() != nil {
		return ""
	}
	isCurried := c.innermostCall(func(outer *ast.CallExpr) bool { return outer.Fun == call }) != nil
	switch name := fn.Name(); {
	case api.IsAggregate(fn) && name == "Count":
		return "agg.Count() counts rows; agg.CountIf(x.OK) counts those in which an Option has a value"
	case fn == api.Lookup("Top") && len(call.Args) > 2:
		return "to rank by a field, write SortByDesc(row => row.Field).Take(n)"
	case fn == api.Lookup("TakeOrdered") && len(call.Args) > 2:
		return "to rank by a field, write SortBy(row => row.Field).Take(n)"
	case isCurried && slices.Contains([]string{"Fold", "Aggregate", "FoldByKey", "AggregateByKey"}, name):
		return "the arguments go in one list: " + name + "(zero, f)"
	}
	name, _ := splitIndex(call.Fun)
	return ":doc " + c.clean(types.ExprString(name)) + " says what it takes"
}

// nonNumericArgument returns the type argument, in the call around a mistake, that should be Numeric and is not.
// It returns nil if there is none.
func (c *checker) nonNumericArgument(m mistake) (found types.Type) {
	c.innermostCall(func(call *ast.CallExpr) bool {
		name := Callee(call.Fun)
		fn, _ := c.round.Uses[name].(*types.Func)
		if fn == nil || m.Pos < call.Pos() || m.Pos > call.Rparen {
			return false
		}
		given := c.round.Instances[name].TypeArgs
		for i := range given.Len() {
			constraint := fn.Signature().TypeParams().At(i).Constraint()
			if api.Is(constraint, "Numeric") && !types.Satisfies(given.At(i), constraint.Underlying().(*types.Interface)) {
				found = given.At(i)
			}
		}
		return false
	})
	return found
}

// hintForInference is for a call of the API whose type arguments do not follow from its arguments.
func (c *checker) hintForInference(m mistake) string {
	call := c.callAt(m)
	if call == nil {
		return ""
	}
	fn, _ := c.round.Uses[Callee(call.Fun)].(*types.Func)
	if fn == nil {
		return ""
	}
	var argument types.Type // It is nil if no one argument is at fault.
	if slices.Contains(call.Args, m.expr) {
		argument = c.typeOf(m.expr)
	}
	if function, ok := underlying(argument).(*types.Signature); ok {
		return c.hintForFunctionArgument(fn, m.expr, function.Results())
	}
	if !api.IsOperator(fn) {
		return ""
	}
	switch name := fn.Name(); {
	case name == "CSVFile" || name == "JSONFile" || name == "ParquetFile":
		return "name the rows' struct, as in sc." + name + "[Row](path); :infer PATH writes it"
	case name == "ObjectFile" || name == "EmptyRDD":
		return "name the elements' type, as in sc." + name + "[int](…)"
	case name == "Parallelize":
		if _, isMap := underlying(argument).(*types.Map); isMap {
			return "it takes a slice: collect KV(k, v) for each entry of the map"
		}
		return "it takes a slice: sc.Parallelize([]int{1, 2, 3})"
	case !api.Is(argument, "RDD"):
		return ""
	case strings.HasSuffix(name, "Join") || name == "Cogroup" || name == "SubtractByKey":
		if api.Is(api.Argument(argument, 0), "Pair") {
			return "both sides need keys of one type: convert one with Map((k, v) => KV(…, v))"
		}
		return "both sides must be pairs: make them with KeyBy"
	case name == "Union" || name == "Intersection" || name == "Subtract":
		return "both sides need elements of one type: convert one with Map"
	}
	return ""
}

// hintForFunctionArgument is for a function, with the given results, that does not fit the callee it is passed to.
func (c *checker) hintForFunctionArgument(callee *types.Func, function ast.Expr, results *types.Tuple) string {
	_, isLiteral := function.(*ast.FuncLit)
	text, name := c.clean(types.ExprString(function)), callee.Name()
	switch {
	case name == "Foreach" && !isLiteral:
		return "call it from a lambda: x => " + text + "(x)"
	case endsInError(results) && !isLiteral:
		return "it also gives an error: write x => { y, err := " + text + "(x); if err != nil { panic(err) }; return y }"
	case results.Len() != 1 || !api.IsOperator(callee):
		return ""
	}
	if _, givesSlice := results.At(0).Type().Underlying().(*types.Slice); givesSlice {
		return ""
	}
	switch {
	case name == "FlatMap" || name == "FlatMapValues":
		return "its function gives a slice; for one value, write " + strings.TrimPrefix(name, "Flat")
	case strings.Contains(name, "Partitions"):
		return "its function gives a slice, as in rows => []int{len(rows)}"
	}
	return ""
}

// endsInError reports whether results are some values and then an error.
func endsInError(results *types.Tuple) bool {
	return results.Len() > 1 && results.At(results.Len()-1).Type() == types.Universe.Lookup("error").Type()
}
