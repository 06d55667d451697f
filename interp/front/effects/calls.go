package effects

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

func (a *analysis) call(call *ast.CallExpr) *class {
	info := a.cell.Info
	result := &class{}
	var arguments []*class
	for _, arg := range call.Args {
		arguments = append(arguments, a.value(arg))
	}
	if info.Types[call.Fun].IsType() {
		return join(result, arguments[0])
	}
	callee := info.Uses[check.Callee(call.Fun)]
	a.noteAction(callee)
	if builtin, ok := callee.(*types.Builtin); ok {
		return builtinCall(builtin.Name(), call, info, arguments)
	}
	fn, isKnown := callee.(*types.Func)
	if !isKnown || a.passesUnknownFunction(fn, call) {
		// It may write to its arguments, and return what it has captured.
		join(arguments...).write()
		return join(append(arguments, result, a.place(call.Fun), a.outside)...)
	}
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && info.Selections[selector] != nil &&
		info.Selections[selector].Kind() == types.MethodVal {
		arguments = slices.Insert(arguments, 0, a.place(selector.X))
	}
	found := OfCallee(a.cell, fn)
	if len(call.Args) == 1 && len(found.Arguments) > len(arguments) { // f(g()), where g has several results
		arguments = append(arguments, slices.Repeat(arguments[len(arguments)-1:], len(found.Arguments)-len(arguments))...)
	}
	for i, argument := range arguments {
		if len(found.Arguments) == 0 {
			break // a function of this cell that has not been read yet
		}
		access := found.Arguments[min(i, len(found.Arguments)-1)]
		if access == kernel.Writes {
			argument.write()
		}
		if access != kernel.Reads {
			join(result, argument)
		}
	}
	if found.WritesOutside {
		a.outside.write()
	}
	if found.SharesOutside {
		join(result, a.outside)
	}
	return result
}

// passesUnknownFunction reports whether the standard library is given a function whose body cannot be seen here.
func (a *analysis) passesUnknownFunction(fn *types.Func, call *ast.CallExpr) bool {
	return a.cell.Symbols[fn.Origin()] == nil && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		t := a.cell.Info.TypeOf(arg)
		_, isFunction := types.Unalias(t).(*types.Signature)
		_, isLiteral := arg.(*ast.FuncLit)
		return isFunction && !isLiteral
	})
}

func builtinCall(name string, call *ast.CallExpr, info *types.Info, arguments []*class) *class {
	result := &class{}
	switch name {
	case "append", "copy":
		arguments[0].write()
		if slice, ok := info.TypeOf(call.Args[0]).Underlying().(*types.Slice); ok && !hasReferences(slice.Elem()) {
			return join(result, arguments[0])
		}
	case "delete", "clear", "close":
		arguments[0].write()
		return nil
	case "len", "cap", "print", "println", "panic":
		return nil
	}
	return join(append(arguments, result)...)
}

// OfCallee is the effects of calling fn, which may be the user's, the API's or the standard library's.
func OfCallee(cell *check.Cell, fn *types.Func) decl.Effects {
	fn = fn.Origin()
	if symbol := cell.Symbols[fn]; symbol != nil {
		return symbol.Effects
	}
	signature := fn.Signature()
	count := signature.Params().Len()
	if signature.Recv() != nil {
		count++
	}
	all := func(access kernel.Access) []kernel.Access { return slices.Repeat([]kernel.Access{access}, count) }
	takesFunction := slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool {
		_, ok := v.Type().Underlying().(*types.Signature)
		return ok
	})
	switch name := fn.FullName(); {
	case fn.Pkg() == api.Package() && fn.Name() == "Value":
		return decl.Effects{Arguments: all(kernel.Reads), SharesOutside: true}
	case fn.Pkg() != api.Package() && (!onlyReads().MatchString(name) || fillsArgument().MatchString(fn.Name())):
		return decl.Effects{
			Arguments: all(kernel.Writes), SharesOutside: signature.Recv() != nil && types.IsInterface(signature.Recv().Type()),
		}
	case hasReferences(signature.Results()) || takesFunction:
		return decl.Effects{Arguments: all(kernel.Shares)}
	}
	return decl.Effects{Arguments: all(kernel.Reads)}
}

var onlyReads = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((strings|strconv|math|math/bits|unicode|unicode/utf8|cmp|path|path/filepath|time|regexp|net/netip)\.` +
		`|\((time\.(Time|Duration)|\*time\.Location|\*regexp\.Regexp|net/netip\.\w+|error)\)\.|\(\*strings\.Replacer\)\.Replace` +
		`|fmt\.(Sprint|Print|Errorf)|errors\.(Is|New|Unwrap|Join)|encoding/json\.(Marshal|Valid)|sort\.Search` +
		`|bytes\.(Compare|Contains|Count|Cut|Equal|Fields|Has|Index|Join|LastIndex|Split|To|Trim|Clone)` +
		`|slices\.(All|Backward|BinarySearch|Clone|Collect|Compare|Concat|Contains|Equal|Index|IsSorted|Max|Min|Repeat|Sorted|Values)` +
		`|maps\.(All|Clone|Collect|Equal|Keys|Values))`)
})

var fillsArgument = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Append|Encode|Expand|Longest|Unmarshal|\w+Reader)`)
})
