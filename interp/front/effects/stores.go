package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// stores is the store pass over one function. It sets Reads, Store and IsSentinel in each variable's use.
//
// Every mention of a variable is a read, except in the few forms that are known only to write: m[k] = v, p.n++,
// delete(m, k), m[k] = append(m[k], v), and passing it to a function that does no more than those.
type stores struct {
	cell             *check.Cell
	params, captured []*types.Var
	locals           map[*types.Var]decl.Use
	topLevel         map[*decl.Symbol]decl.Use
	standsIn         map[*types.Var]*types.Var // after row := grid[i], row stands in for grid
}

func findStores(cell *check.Cell, params []*types.Var, body *ast.BlockStmt, captured []*types.Var) *stores {
	s := &stores{
		cell: cell, params: params, captured: captured, locals: map[*types.Var]decl.Use{},
		topLevel: map[*decl.Symbol]decl.Use{}, standsIn: map[*types.Var]*types.Var{},
	}
	s.read(body)
	return s
}

// note adds a use to a variable, which may be nil.
func (s *stores) note(v *types.Var, use decl.Use) {
	if original := s.standsIn[v]; original != nil {
		v = original
		if use.Call.Method != "" {
			use = decl.Use{Reads: true} // The method is one of a part of the original.
		}
	}
	if symbol := s.cell.Symbols[v]; symbol != nil {
		use.IsSentinel = isSentinel(s.cell, v.Type())
		s.topLevel[symbol] = s.topLevel[symbol].With(use)
	} else if v != nil {
		s.locals[v] = s.locals[v].With(use)
	}
}

func (s *stores) storeAt(n ast.Node) decl.Use { return decl.Use{Store: s.cell.Fset.Position(n.Pos())} }

// read visits a statement, or an expression whose value is used.
func (s *stores) read(n ast.Node) {
	if n != nil {
		ast.Inspect(n, s.visit)
	}
}

func (s *stores) visit(n ast.Node) (descend bool) {
	switch n := n.(type) {
	case *ast.Ident:
		v, _ := s.cell.Info.Uses[n].(*types.Var)
		s.note(v, decl.Use{Reads: true})
	case *ast.AssignStmt:
		s.assign(n)
	case *ast.IncDecStmt:
		s.store(n.X)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(n.X).(*ast.CallExpr)
		return !ok || !s.storingCall(call) && !s.interfaceCall(call)
	case *ast.CallExpr:
		return !s.summarisedCall(n)
	default:
		return true
	}
	return false
}

func (s *stores) assign(statement *ast.AssignStmt) {
	if len(statement.Lhs) == 1 && statement.Tok == token.DEFINE && s.define(statement.Lhs[0], statement.Rhs[0]) {
		return
	}
	for _, target := range statement.Lhs {
		s.store(target)
	}
	for i, value := range statement.Rhs {
		if _, isName := statement.Lhs[i].(*ast.Ident); !isName && len(statement.Lhs) == len(statement.Rhs) {
			s.readExcept(value, statement.Lhs[i])
		} else {
			s.read(value)
		}
	}
}

// define reports whether name := value only gives another name to a part of a variable from outside.
func (s *stores) define(name, value ast.Expr) bool {
	local, _ := s.cell.Info.Defs[name.(*ast.Ident)].(*types.Var)
	if local == nil || !isReference(local.Type()) {
		return false
	}
	v, _ := s.path(value)
	if original := s.standsIn[v]; original != nil {
		v = original
	}
	if v != nil && (s.isOutside(v) || slices.Contains(s.params, v)) {
		s.standsIn[local] = v
	} else {
		s.note(v, decl.Use{Reads: true})
	}
	return true
}

func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t)
}

func (s *stores) store(target ast.Expr) {
	if v, isIndirect := s.path(target); isIndirect {
		s.note(v, s.storeAt(target))
	} else {
		// The variable may now refer to other memory, so later stores through it tell nothing.
		s.note(v, decl.Use{Reads: true})
	}
}

// path returns the variable that e is a part of, or nil, and reads the rest of e, such as its indexes.
// IsIndirect is set if the way from the variable to the part leads through a pointer, slice or map.
func (s *stores) path(e ast.Expr) (v *types.Var, isIndirect bool) {
	info := s.cell.Info
	step := func(inner ast.Expr, follows bool, operands ...ast.Expr) (*types.Var, bool) {
		for _, operand := range operands {
			s.read(operand)
		}
		v, isIndirect := s.path(inner)
		return v, isIndirect || follows
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ = info.Uses[e].(*types.Var)
		return v, false
	case *ast.StarExpr:
		return step(e.X, true)
	case *ast.IndexExpr:
		return step(e.X, isReference(info.TypeOf(e.X)), e.Index)
	case *ast.SliceExpr:
		if isReference(info.TypeOf(e.X)) {
			return step(e.X, false, e.Low, e.High, e.Max)
		}
	case *ast.SelectorExpr:
		if selection := info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			return step(e.X, selection.Indirect())
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return s.addressOf(e.X), false
		}
	case *ast.CallExpr:
		if isBroadcastValue(info.Uses[check.Callee(e.Fun)]) && receiverOf(info, e) != nil {
			return step(receiverOf(info, e), false)
		}
	}
	s.read(e)
	return nil, false
}

// addressOf is path for &e. A pointer into a parameter's own copy does not lead to what the caller passed.
func (s *stores) addressOf(e ast.Expr) *types.Var {
	v, isIndirect := s.path(e)
	if v != nil && !isIndirect && !s.isOutside(v) {
		s.note(v, decl.Use{Reads: true})
		return nil
	}
	return v
}

func (s *stores) isOutside(v *types.Var) bool {
	return s.cell.Symbols[v] != nil || slices.Contains(s.captured, v)
}

// readExcept reads a value that is assigned to target. Target's old value is not read if it only flows back into it.
func (s *stores) readExcept(value, target ast.Expr) {
	if types.ExprString(ast.Unparen(value)) == types.ExprString(ast.Unparen(target)) && !containsLiteral(value) {
		return
	}
	switch e := ast.Unparen(value).(type) {
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR { // these decide whether their right side runs
			s.readExcept(e.X, target)
			s.readExcept(e.Y, target)
			return
		}
	case *ast.CallExpr:
		tv := s.cell.Info.Types[e.Fun]
		if fn, _ := s.cell.Info.Uses[check.Callee(e.Fun)].(*types.Func); tv.IsType() || tv.IsBuiltin() || isMath(fn) {
			for _, arg := range e.Args {
				s.readExcept(arg, target)
			}
			return
		}
	}
	s.read(value)
}

// containsLiteral reports whether types.ExprString leaves out a part of e.
func containsLiteral(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n.(type) {
		case *ast.FuncLit, *ast.CompositeLit:
			return true
		}
	}
	return false
}

func isMath(fn *types.Func) bool { return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "math" }

// storingCall visits a call whose results are dropped, if all that it does is write to its first operand.
func (s *stores) storingCall(call *ast.CallExpr) bool {
	info := s.cell.Info
	switch callee := info.Uses[check.Callee(call.Fun)].(type) {
	case *types.Builtin:
		if !slices.Contains([]string{"delete", "clear", "copy"}, callee.Name()) {
			return false
		}
	case *types.Func:
		if !storesOnly(info, callee, call) {
			return false
		}
	default:
		return false
	}
	s.note(s.operand(call, 0), s.storeAt(call))
	operands := operandsOf(info, call)
	for _, other := range operands[1:] {
		s.readExcept(other, operands[0])
	}
	return true
}

// interfaceCall visits a call whose results are dropped, if it calls a method of a variable that is an interface.
func (s *stores) interfaceCall(call *ast.CallExpr) bool {
	info := s.cell.Info
	fn, _ := info.Uses[check.Callee(call.Fun)].(*types.Func)
	if fn == nil {
		return false
	}
	method := fn.Name()
	if isFprint(fn) {
		method = "Write"
	} else if receiverOf(info, call) == nil {
		return false
	}
	operands := operandsOf(info, call)
	name, _ := ast.Unparen(operands[0]).(*ast.Ident)
	v, _ := info.Uses[name].(*types.Var)
	if v == nil || !types.IsInterface(v.Type()) {
		return false
	}
	s.note(v, decl.Use{Call: decl.MethodCall{Method: method, Pos: s.cell.Fset.Position(call.Pos())}})
	for _, other := range operands[1:] {
		s.read(other)
	}
	return true
}

// summarisedCall visits a call of a named function, by its summary.
func (s *stores) summarisedCall(call *ast.CallExpr) bool {
	fn, _ := s.cell.Info.Uses[check.Callee(call.Fun)].(*types.Func)
	if fn == nil {
		return false
	}
	callee, operands := ofCallee(s.cell, fn), operandsOf(s.cell.Info, call)
	atCall := func(use decl.Use) decl.Use {
		found := decl.Use{Reads: use.Reads, IsSentinel: use.IsSentinel}
		if use.Store.IsValid() {
			found = found.With(s.storeAt(call))
		}
		if use.Call.Method != "" {
			found.Call = decl.MethodCall{Method: use.Call.Method, Pos: s.cell.Fset.Position(call.Pos())}
		}
		return found
	}
	for i, operand := range operands {
		isVariadic := fn.Signature().Variadic() && i >= len(callee.Parameters)-1
		switch {
		case len(callee.Parameters) == 0: // a function of this cell that has not been read yet
		case len(operands) != len(callee.Parameters) || isVariadic:
			s.read(operand)
		default:
			use := atCall(callee.Parameters[i])
			if _, isName := ast.Unparen(operand).(*ast.Ident); use.Call.Method != "" && !isName {
				use = decl.Use{Reads: true} // The method is not one of the variable that the operand is a part of.
			}
			s.note(s.operand(call, i), use)
		}
	}
	for symbol, use := range callee.Variables {
		s.topLevel[symbol] = s.topLevel[symbol].With(atCall(use))
	}
	return true
}

// operandsOf lists a call's receiver, if it has one, and its arguments.
func operandsOf(info *types.Info, call *ast.CallExpr) []ast.Expr {
	if receiver := receiverOf(info, call); receiver != nil {
		return append([]ast.Expr{receiver}, call.Args...)
	}
	return call.Args
}

// operand returns the variable whose memory operand i of a call refers to, or nil.
func (s *stores) operand(call *ast.CallExpr, i int) *types.Var {
	info := s.cell.Info
	e := operandsOf(info, call)[i]
	if i == 0 && receiverOf(info, call) != nil && !isReference(info.TypeOf(e)) {
		method := info.Uses[check.Callee(call.Fun)].(*types.Func)
		if is[*types.Pointer](method.Signature().Recv().Type()) {
			return s.addressOf(e)
		}
	}
	v, _ := s.path(e)
	return v
}
