package lower

import (
	"go/ast"
	"go/types"

	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/fields"
)

// translateForFields saves the cell's functions and sites in the form that the field analysis reads. The analysis
// itself runs only when an action is planned, which may be in a later cell.
func (l *lowerer) translateForFields() {
	if !l.describes {
		return
	}
	source := fields.Source{Fset: l.Fset, Info: l.Info, Symbol: func(obj types.Object) int {
		if s := l.Symbols[obj]; s != nil {
			return s.ID
		}
		return 0
	}}
	for _, fn := range l.Functions {
		obj := l.Info.Defs[fn.Name].(*types.Func)
		params := effects.Declared(l.Info, fn.Recv, fn.Type.Params)
		l.Symbols[obj].Fields = source.Translate(obj.Signature(), params, nil, fn.Body)
	}
	for e, made := range l.sites {
		if lit, ok := e.(*ast.FuncLit); ok {
			params := effects.Declared(l.Info, lit.Type.Params)
			made.symbol.Fields = source.Translate(l.signatureOf(e), params, made.captured, lit.Body)
		} else {
			isMethodValue := len(made.symbol.Shape.Captures) > 0
			made.symbol.Fields = source.Forward(l.signatureOf(e), l.namedFunction(e), isMethodValue, e.Pos())
		}
	}
}
