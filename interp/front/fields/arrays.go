package fields

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/ferro/ferro/core/kernel"
)

// This file follows short arrays of computable values, such as a [2]float64 of a sum and a count. Readers and shuffles
// never take an array apart, so one is always read whole, and only steps have paths that lead into it.

const maxFollowedArray = 8

func shortArray(typ types.Type) (_ *types.Array, ok bool) {
	array, ok := typ.Underlying().(*types.Array)
	return array, ok && array.Len() <= maxFollowedArray && isComputable(basicKind(array.Elem()))
}

// elementOf returns the index of e, if that is a constant one into such an array.
func (t *translator) elementOf(e *ast.IndexExpr) (i int, ok bool) {
	index := t.Info.Types[e.Index].Value
	if _, ok := shortArray(t.Info.TypeOf(e.X)); !ok || index == nil {
		return 0, false
	}
	n, _ := constant.Int64Val(constant.ToInt(index))
	return int(n), true
}

func countMembers(typ types.Type) int {
	if array, ok := shortArray(typ); ok {
		return int(array.Len())
	}
	return typ.Underlying().(*types.Struct).NumFields()
}

// member is part for a value that may also be such an array.
func (a *analysis) member(v value, typ types.Type, i int, at kernel.Frame) value {
	array, isArray := shortArray(typ)
	if _, isRecord := v.(record); !isArray || isRecord {
		return a.part(v, i)
	}
	if k, isKnown := v.(known); isKnown {
		return known{k.Index(i)}
	}
	a.read(v, at)
	if in, isInput := v.(input); isInput {
		return stepsOf(input{in.argument, in.path.Then(i)}, basicKind(array.Elem()))
	}
	return nil
}

// arrayLiteral returns nil unless e makes such an array, and gives no indexes.
func (t *translator) arrayLiteral(e *ast.CompositeLit) expression {
	array, ok := shortArray(t.Info.TypeOf(e))
	if !ok {
		return nil
	}
	var elements []expression
	for _, element := range e.Elts {
		if _, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
			return nil
		}
		elements = append(elements, t.expression(element))
	}
	kind, at := basicKind(array.Elem()), t.frame(e.Pos())
	return func(f *frame) value {
		made := zeroOf(array).(record)
		for i, element := range elements {
			v := element(f)
			f.read(v, at)
			made[i] = stepsOf(v, kind).orUnknown()
		}
		return made
	}
}
