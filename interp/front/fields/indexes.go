package fields

import (
	"go/ast"
	"go/types"

	"github.com/ferro/ferro/core/kernel"
)

// index serves x[i], whatever x is.
func (t *translator) index(e *ast.IndexExpr) expression {
	collection := t.Info.TypeOf(e.X)
	if i, ok := t.elementOf(e); ok {
		x, at := t.expression(e.X), t.frame(e.Pos())
		return func(f *frame) value { return f.member(x(f), collection, i, at) }
	}
	switch {
	case is[*types.Signature](collection): // an instance of a generic function or method
		return t.expression(e.X)
	case is[*types.Map](collection) && basicInfo(collection.Underlying().(*types.Map).Key()) != 0:
		return t.mapIndex(e)
	case basicInfo(collection)&types.IsString != 0:
		return t.textIndex(e)
	case is[*types.Slice](collection), is[*types.Array](collection):
		return t.listIndex(e)
	}
	return unknown(t.reading(e.X, e.Index), mayPanic)
}

// listIndex serves a slice or an array.
func (t *translator) listIndex(e *ast.IndexExpr) expression {
	x, index, at := t.expression(e.X), t.expression(e.Index), t.frame(e.Pos())
	isArray := is[*types.Array](t.Info.TypeOf(e.X))
	holdsText := !isArray && basicKind(t.Info.TypeOf(e)) == types.String
	return func(f *frame) value {
		list, i := x(f), index(f)
		f.read(i, at)
		switch list := list.(type) {
		case known:
			return f.element(list, i)
		case pieces:
			return list.at(f.analysis, i)
		case input:
			if holdsText && f.loops == 0 {
				f.read(list, at)
				return f.risk("[]string[int]", list, i)
			}
		}
		if isArray {
			f.read(list, at)
			f.mayPanic()
			return nil
		}
		f.read(f.part(list, kernel.Length), at)
		if p, isPosition := i.(position); !isPosition || !p.slice.equals(list) {
			f.mayPanic()
		}
		return f.part(list, kernel.Elements)
	}
}

// mapIndex serves m[key] and `value, ok := m[key]`, for a map whose keys cannot make that panic.
func (t *translator) mapIndex(e *ast.IndexExpr) expression {
	x, index, at := t.expression(e.X), t.expression(e.Index), t.frame(e.Pos())
	givesOK := is[*types.Tuple](t.Info.TypeOf(e))
	kind := basicKind(t.Info.TypeOf(e.X).Underlying().(*types.Map).Key())
	return func(f *frame) value {
		m, key := x(f), index(f)
		f.read(record{m, key}, at)
		f.cost += textCost
		entry, isPresent := f.lookUp(m, key, kind)
		if givesOK {
			return record{entry, contains(keysOf(m, false), key).orSteps(isPresent)}
		}
		if trueKeys := keysOf(m, true); trueKeys != nil {
			return contains(trueKeys, key).orSteps(ownSteps(entry))
		}
		return entry
	}
}
