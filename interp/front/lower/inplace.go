package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/effects"
)

// The compiler keeps a struct of more than four words in memory, and copies it whole at every call and return, even
// one that it inlines. For wide rows those copies take longer than the function. So an operator's own literal, which
// only its loop ever calls, reads such arguments, and the parts of them that it names, where they lie in the batch.
// It stores its result field by field.

// passing says which parameters a literal takes by address, and whether it stores its result.
type passing struct {
	byAddress    []bool // It is nil if all parameters are passed by value.
	storesResult bool
}

func (p passing) isPlain() bool { return p.byAddress == nil && !p.storesResult }

// resultName cannot clash with a name of the user's, since those all carry a mark.
const resultName = "storedResult"

func (l *lowerer) choosePassing(lit *ast.FuncLit, signature *types.Signature) (chosen passing) {
	changed, isSimple := l.changedVariables(lit.Body)
	if !isSimple || signature.Variadic() {
		return chosen
	}
	var byAddress []bool
	for i, param := range effects.Declared(l.Info, lit.Type.Params) {
		byAddress = append(byAddress, !changed[param] && isWide(signature.Params().At(i).Type()))
	}
	if slices.Contains(byAddress, true) {
		chosen.byAddress = byAddress
	}
	results := signature.Results()
	chosen.storesResult = results.Len() == 1 && isWide(results.At(0).Type()) && len(lit.Type.Results.List[0].Names) == 0
	return chosen
}

// changedVariables finds the variables that a body may assign to or take the address of. It reports false if the body
// has a function literal, a defer, a go statement or a range over a function.
func (l *lowerer) changedVariables(body *ast.BlockStmt) (changed map[types.Object]bool, isSimple bool) {
	changed = map[types.Object]bool{}
	for n := range ast.Preorder(body) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.FuncLit, *ast.DeferStmt, *ast.GoStmt:
			return nil, false
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.RangeStmt:
			if _, isFunction := l.Info.TypeOf(n.X).Underlying().(*types.Signature); isFunction {
				return nil, false
			}
			targets = []ast.Expr{n.Key, n.Value}
		case *ast.SliceExpr:
			if _, isString := l.Info.TypeOf(n.X).Underlying().(*types.Basic); !isString {
				targets = []ast.Expr{n.X}
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				targets = []ast.Expr{n.X}
			}
		case *ast.SelectorExpr:
			if hasPointerReceiver(l.Info.Uses[n.Sel]) {
				targets = []ast.Expr{n.X}
			}
		}
		for _, target := range targets {
			changed[l.Info.Uses[rootOf(target)]] = true
		}
	}
	return changed, true
}

func hasPointerReceiver(obj types.Object) bool {
	method, ok := obj.(*types.Func)
	if !ok || method.Signature().Recv() == nil {
		return false
	}
	_, isPointer := method.Signature().Recv().Type().Underlying().(*types.Pointer)
	return isPointer
}

// rootOf is the x of x.a[i].b, or nil.
func rootOf(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return rootOf(e.X)
	case *ast.IndexExpr:
		return rootOf(e.X)
	}
	return nil
}

// maxRegisterWords is the size of the largest struct that the compiler keeps in registers.
const maxRegisterWords = 4

func isWide(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct && roughWords(t) > maxRegisterWords
}

// roughWords is about the size of a t. Unlike types.Sizes, it accepts type parameters.
func roughWords(t types.Type) (words int) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			words += roughWords(field.Type())
		}
		return words
	case *types.Array:
		return int(min(u.Len(), maxRegisterWords+1)) * roughWords(u.Elem())
	case *types.Slice:
		return 3
	case *types.Basic:
		if u.Info()&types.IsString != 0 {
			return 2
		}
	}
	return 1
}

// inPlace writes a literal with the chosen passing.
func (p *printer) inPlace(lit *ast.FuncLit, signature *types.Signature, chosen passing) {
	params, results := p.tupleTexts(signature.Params(), false), p.tupleTexts(signature.Results(), false)
	for i, param := range effects.Declared(p.Info, lit.Type.Params) {
		if chosen.byAddress != nil && chosen.byAddress[i] {
			params[i], p.byPointer = "*"+params[i], append(slices.Clip(p.byPointer), param)
		}
		params[i] = variableName(param) + " " + params[i]
	}
	for i, named := range effects.Declared(p.Info, lit.Type.Results) {
		if named != nil {
			results[i] = variableName(named) + " " + results[i]
		}
	}
	if chosen.storesResult {
		params, results, p.result = append(params, resultName+" *"+results[0]), nil, signature.Results().At(0).Type()
	}
	p.write("func(", strings.Join(params, ", "), ") (", strings.Join(results, ", "), ") {", p.depthCheck(lit.Body, nil))
	changed, _ := p.changedVariables(lit.Body)
	parameters := slices.DeleteFunc(slices.Clone(effects.Declared(p.Info, lit.Type.Params)), func(param *types.Var) bool {
		return !slices.Contains(p.byPointer, param)
	})
	for _, stmt := range lit.Body.List {
		name, part := p.namedPart(stmt, parameters)
		if name == nil || changed[name] || !isWide(name.Type()) {
			p.statement(stmt)
			continue
		}
		p.bracketed("\n"+variableName(name)+" := &", part, "\n_ = "+variableName(name)+"\n")
		p.byPointer = append(slices.Clip(p.byPointer), name)
	}
	p.write("}")
}

// namedPart takes apart a statement such as x := p.Value.Key, which a lambda's pattern makes, if p is one of some
// parameters and no pointer leads from it to the part. It returns nil for any other statement.
func (l *lowerer) namedPart(stmt ast.Stmt, parameters []*types.Var) (name *types.Var, part ast.Expr) {
	definition, ok := stmt.(*ast.AssignStmt)
	if !ok || len(definition.Lhs) != 1 || !l.isLocal(definition.Lhs[0]) {
		return nil, nil
	}
	whole := definition.Rhs[0]
	for selector, ok := whole.(*ast.SelectorExpr); ok; selector, ok = whole.(*ast.SelectorExpr) {
		if field := l.Info.Selections[selector]; field == nil || field.Kind() != types.FieldVal || field.Indirect() {
			return nil, nil
		}
		whole = selector.X
	}
	root, _ := whole.(*ast.Ident)
	if parameter, _ := l.Info.Uses[root].(*types.Var); !slices.Contains(parameters, parameter) {
		return nil, nil
	}
	return l.Info.Defs[definition.Lhs[0].(*ast.Ident)].(*types.Var), definition.Rhs[0]
}

// storeResult writes a return as one assignment. That evaluates every value before it stores any, which matters to a
// fold, whose result replaces its first argument.
func (p *printer) storeResult(value ast.Expr) {
	targets, values := p.flatten("(*"+resultName+")", p.result, value)
	p.write(strings.Join(targets, ", "), " = ")
	p.expressions(values)
	p.write("; return")
}

// flatten splits the assignment of a value to a target of type t into assignments to its fields, as far as it can.
func (p *printer) flatten(target string, t types.Type, value ast.Expr) (targets []string, values []ast.Expr) {
	var parts []ast.Expr
	switch e := ast.Unparen(value).(type) {
	case *ast.CompositeLit:
		parts = e.Elts
	case *ast.CallExpr:
		if p.Info.Uses[check.Callee(e.Fun)] == api.Lookup("KV") {
			parts = e.Args
		}
	}
	fields, ok := t.Underlying().(*types.Struct)
	whole, itself := []string{target}, []ast.Expr{value}
	if !ok || len(parts) == 0 || len(parts) != fields.NumFields() || !types.Identical(t, p.Info.TypeOf(value)) {
		return whole, itself
	}
	for i, part := range parts {
		field, name := fields.Field(i), fields.Field(i).Name()
		if keyed, ok := part.(*ast.KeyValueExpr); ok {
			name, part = keyed.Key.(*ast.Ident).Name, keyed.Value
		}
		if name != field.Name() || name == "_" {
			return whole, itself
		}
		inner, innerValues := p.flatten(target+"."+p.fieldName(field), field.Type(), part)
		targets, values = append(targets, inner...), append(values, innerValues...)
	}
	return targets, values
}
