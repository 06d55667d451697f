package effects

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// call notes what a call may write to, and returns the class of its results.
func (a *aliases) call(call *ast.CallExpr) *class {
	info := a.cell.Info
	arguments := a.values(call.Args)
	if info.Types[call.Fun].IsType() {
		return join(&class{}, arguments[0])
	}
	callee := info.Uses[check.Callee(call.Fun)]
	a.noteAction(callee)
	if builtin, ok := callee.(*types.Builtin); ok {
		return a.builtinCall(builtin.Name(), call, arguments)
	}
	fn, isKnown := callee.(*types.Func)
	if !isKnown || a.passesUnknownFunction(fn, call) {
		// It may write to its arguments, and return what it has captured.
		join(arguments...).write()
		return join(append(arguments, a.value(call.Fun), a.dynamic)...)
	}
	if isFlatClone(info, fn, call) {
		return &class{}
	}
	if rearranges().MatchString(fn.Origin().FullName()) && a.fresh.has(call.Args[0]) {
		return join(arguments...)
	}
	if receiver := receiverOf(info, call); receiver != nil {
		arguments = slices.Insert(arguments, 0, a.place(receiver))
	}
	return a.apply(ofCallee(a.cell, fn), arguments)
}

// apply does what the callee's summary says to the caller's classes, and returns the class of the results.
func (a *aliases) apply(callee decl.Effects, arguments []*class) *class {
	result, aliased := &class{}, &class{}
	use := func(c *class, u decl.Use) {
		c.mark(u.Writes, u.Overwrites)
		if u.Escapes {
			join(result, c)
		}
		if u.Aliased {
			join(aliased, c)
		}
	}
	// The two lists differ in length in a variadic call, and in f(g()) where g has several results. There are no
	// parameters yet for a function of this cell that has not been read.
	if params := callee.Parameters; len(params) > 0 && len(arguments) > 0 {
		for i := range max(len(params), len(arguments)) {
			use(arguments[min(i, len(arguments)-1)], params[min(i, len(params)-1)])
		}
	}
	for symbol, u := range callee.Variables {
		use(classIn(a.topLevel, symbol), u)
	}
	use(a.broadcasts, callee.Broadcasts)
	use(a.dynamic, callee.Dynamic)
	a.usesBroadcasts = a.usesBroadcasts || callee.Broadcasts.Reads
	return result
}

// receiverOf is the x of a call x.Method(…), or nil.
func receiverOf(info *types.Info, call *ast.CallExpr) ast.Expr {
	selector := check.Selector(call.Fun)
	if selection := info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
		return selector.X
	}
	return nil
}

// passesUnknownFunction reports whether a library is given a function whose body cannot be seen here.
func (a *aliases) passesUnknownFunction(fn *types.Func, call *ast.CallExpr) bool {
	return a.cell.Symbols[fn.Origin()] == nil && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		_, isLiteral := arg.(*ast.FuncLit)
		return is[*types.Signature](a.cell.Info.TypeOf(arg)) && !isLiteral
	})
}

func (a *aliases) builtinCall(name string, call *ast.CallExpr, arguments []*class) *class {
	result := &class{}
	switch name {
	case "append", "copy":
		a.writeThrough(call.Args[0], arguments[0])
		if slice, ok := a.cell.Info.TypeOf(call.Args[0]).Underlying().(*types.Slice); ok && !hasReferences(slice.Elem()) {
			return join(result, arguments[0])
		}
	case "delete", "clear", "close":
		a.writeThrough(call.Args[0], arguments[0])
		return nil
	case "len", "cap", "print", "println", "panic":
		return nil
	}
	return join(append(arguments, result)...)
}

// ofCallee is the effects of calling fn, which may be the user's, the API's or a library's.
func ofCallee(cell *check.Cell, fn *types.Func) decl.Effects {
	if symbol := cell.Symbols[fn.Origin()]; symbol != nil {
		return symbol.Effects
	}
	return ofLibrary(fn.Origin())
}
