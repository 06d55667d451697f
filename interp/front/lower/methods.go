package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/effects"
)

// isMethodValue reports whether e is x.M or x.M[A], which binds a receiver, and not T.M.
func (l *lowerer) isMethodValue(e ast.Expr) bool {
	selection := l.Info.Selections[check.Selector(e)]
	return selection != nil && selection.Kind() == types.MethodVal
}

// method writes the function of a method call, and returns its hidden argument as callee does.
func (p *printer) method(e ast.Expr) (hidden string) {
	text := p.text(func() {
		p.selector(check.Selector(e))
		hidden = p.instantiate(e)
	})
	if hidden == "" || p.isMethodValue(e) {
		p.write(text)
		return hidden
	}
	// In a call of T.M the receiver comes first, and the hidden argument second.
	p.write(p.withHidden(text, hidden, 1, p.signatureOf(e)))
	return ""
}

// boundWithHidden is withHidden for a method value, whose receiver must be evaluated at once.
func (p *printer) boundWithHidden(method, hidden string, signature *types.Signature) string {
	params := slices.Insert(p.tupleTexts(signature.Params(), signature.Variadic()), 0, "[]int")
	return expand("func(bound func($params)$results) $signature { return $wrapper }($method)", map[string]string{
		"params":    strings.Join(params, ", "),
		"results":   p.resultsText(signature),
		"signature": p.typeText(signature),
		"wrapper":   p.withHidden("bound", hidden, 0, signature),
		"method":    method,
	})
}

// expand replaces each $name in a template by its text.
func expand(template string, texts map[string]string) string {
	return os.Expand(template, func(name string) string { return texts[name] })
}

// methodOf returns the method value e with another text for its receiver.
func (p *printer) methodOf(receiver string, e ast.Expr) string {
	var hidden string
	text := p.text(func() {
		p.write(receiver, ".", p.member(p.namedFunction(e)))
		hidden = p.instantiate(e)
	})
	if hidden == "" {
		return text
	}
	return p.boundWithHidden(text, hidden, p.signatureOf(e))
}

// methodValue writes x.M. It evaluates the receiver at once, as Go does, and describes the result to the host as a
// closure that has captured the receiver.
func (p *printer) methodValue(e ast.Expr, goes destination) {
	selector, signature := check.Selector(e), p.signatureOf(e)
	text, t := p.receiver(selector)
	if !isNameable(t) {
		p.plainFunction(e)
		return
	}
	receiver := types.NewParam(selector.Pos(), nil, "receiver", t)
	if p.sites[selector] == nil {
		found := effects.OfMethodValue(p.Cell, p.namedFunction(e))
		own := p.forSite()
		own.at(selector.Pos())
		own.write(own.methodOf("(*"+variableName(receiver)+")", e))
		p.sites[selector] = &site{symbol: own.declareSite(selector, signature, []*types.Var{receiver}, found, goes)}
	}
	s := p.sites[selector].symbol
	const template = "func(receiver $type) $signature { " +
		"return $describe($method, $site, $typeScopes, $pointer(&receiver)) }($value)"
	p.write(expand(template, map[string]string{
		"type":       p.typeText(t),
		"signature":  p.typeText(signature),
		"describe":   p.api("describe"),
		"method":     p.methodOf("receiver", e),
		"site":       strconv.Itoa(s.ID),
		"typeScopes": p.typeScopesOf(s),
		"pointer":    unsafePointer,
		"value":      text,
	}))
}

// receiver writes out the embedded fields, and the & or *, that Go puts between x and its method.
func (p *printer) receiver(selector *ast.SelectorExpr) (text string, t types.Type) {
	selection := p.Info.Selections[selector]
	text, t = "("+p.text(func() { p.expression(selector.X) })+")", p.Info.TypeOf(selector.X)
	for _, index := range selection.Index()[:len(selection.Index())-1] {
		holder := t
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			holder = pointer.Elem()
		}
		field := holder.Underlying().(*types.Struct).Field(index)
		if !isVisible(field) {
			break
		}
		text, t = text+"."+p.fieldName(field), field.Type()
	}
	_, wantsPointer := types.Unalias(selection.Obj().(*types.Func).Signature().Recv().Type()).(*types.Pointer)
	switch pointer, isPointer := types.Unalias(t).(*types.Pointer); {
	case wantsPointer && !isPointer:
		return "&" + text, types.NewPointer(t)
	case isPointer && !wantsPointer:
		return "*" + text, pointer.Elem()
	}
	return text, t
}

// withReceiverFirst turns the signature of a method into that of the expression T.M.
func withReceiverFirst(receiver types.Type, method *types.Signature) *types.Signature {
	params := slices.AppendSeq([]*types.Var{types.NewParam(token.NoPos, nil, "", receiver)}, method.Params().Variables())
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), method.Results(), method.Variadic())
}

// allTypeParameters lists those of fn's receiver, and then its own.
func allTypeParameters(fn *types.Func) []*types.TypeParam {
	signature := fn.Signature()
	return slices.AppendSeq(slices.Collect(signature.RecvTypeParams().TypeParams()), signature.TypeParams().TypeParams())
}

func receiverTypeArguments(fn *types.Func) []types.Type {
	if fn.Signature().Recv() == nil {
		return nil
	}
	receiver := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	return slices.Collect(receiver.(*types.Named).TypeArgs().Types())
}
