package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
)

func (f *frame) alloc(v *ssa.Alloc) operand {
	if v.Comment == madeSlice {
		return operand{} // The slice instruction that follows makes the array.
	}
	shape := f.shape(elem(v.Type()))
	if v.Heap && !f.isAppended(v) {
		return f.allocateShape(shape)
	}
	return operand{shape: layout.Pointer, place: f.set(shape, "%s", f.zero(shape)).text, isLocal: true, nonNil: true}
}

func (f *frame) allocateShape(shape reflect.Type) operand {
	pointer := f.set(layout.Pointer, "%s(new(%s))", f.typeName(layout.Pointer), f.typeName(shape))
	pointer.nonNil = true
	return pointer
}

func (e *emitter) global(v *ssa.Global) operand {
	if v.Pkg != e.pkg {
		return e.constant(e.compiledSymbol(v.Pkg.Pkg.Path(), v.Name()).UnsafePointer())
	}
	shape := e.shape(elem(v.Type()))
	return operand{shape: layout.Pointer, nonNil: true, text: e.symbol("Var", v, func() Symbol {
		return func(*support.Unit) reflect.Value { return reflect.ValueOf(reflect.New(shape).UnsafePointer()) }
	})}
}

// nonNil returns a pointer, and writes a check for nil unless one is known to be needless.
func (f *frame) nonNil(v ssa.Value) operand {
	pointer := f.known(v)
	dominates := func(checked *ssa.BasicBlock) bool { return checked.Dominates(f.block) }
	if !pointer.nonNil && !f.isTrusted(f.current) && !slices.ContainsFunc(f.nilChecks[v], dominates) {
		f.failIf(f.inRegister(pointer).text+" == nil", f.raise("NilDereference", support.NilDereference))
		f.nilChecks[v] = append(f.nilChecks[v], f.block)
	}
	return pointer
}

// base returns the expression for a pointer that a field selector or an index can follow.
func (f *frame) base(pointer operand, shape reflect.Type) string {
	if pointer.place != "" {
		return pointer.place
	}
	if pointer.view.of == shape {
		return pointer.view.text
	}
	return fmt.Sprintf("(*%s)(%s)", f.typeName(shape), pointer)
}

// target returns the expression for the variable that a pointer points to.
func (f *frame) target(pointer operand, shape reflect.Type) string {
	if pointer.place != "" {
		return pointer.place
	}
	return "*" + f.base(pointer, shape)
}

func (f *frame) load(v *ssa.UnOp) operand {
	pointer, shape := f.nonNil(v.X), f.shape(v.Type())
	if len(*v.Referrers()) == 0 {
		return operand{}
	}
	return f.set(shape, "%s", f.target(pointer, shape))
}

func (f *frame) store(i *ssa.Store) {
	if field, ok := i.Addr.(*ssa.FieldAddr); ok && structOf(elem(field.X.Type())).Field(field.Field).Name() == "_" {
		return
	}
	value := f.value(i.Val)
	f.line("%s = %s", f.target(f.nonNil(i.Addr), value.shape), value)
}

func structOf(t types.Type) *types.Struct { return t.Underlying().(*types.Struct) }

func (f *frame) field(v *ssa.Field) operand {
	return f.set(f.shape(v.Type()), "%s.%s", f.variable(v.X), f.types.FieldName(structOf(v.X.Type()), v.Field))
}

// inside returns a pointer to a part of what whole points to. Its address is computed only if something needs it.
func inside(whole operand, place string) operand {
	return operand{shape: layout.Pointer, place: place, isLocal: whole.isLocal, nonNil: true}
}

func (f *frame) fieldAddress(v *ssa.FieldAddr) operand {
	whole, t := f.nonNil(v.X), elem(v.X.Type())
	return inside(whole, f.base(whole, f.shape(t))+"."+f.types.FieldName(structOf(t), v.Field))
}

func (f *frame) index(v *ssa.Index) operand {
	x := f.variable(v.X)
	var length operand
	if x.shape == stringShape {
		length = f.set(intShape, "len(%s)", x)
	} else {
		length = f.constant(x.shape.Len())
	}
	return f.set(f.shape(v.Type()), "%s[%s]", x, f.checkedIndex(v.X, v.Index, length))
}

func (f *frame) indexAddress(v *ssa.IndexAddr) operand {
	if is[*types.Slice](v.X.Type()) {
		s := f.variable(v.X)
		i := f.checkedIndex(v.X, v.Index, operand{text: s.text + ".Len", shape: intShape})
		shape := f.shape(elem(v.X.Type()))
		pointer := f.elementAt(s.text+".Data", shape, i)
		if s.view.of == endless(shape) {
			pointer.place = fmt.Sprintf("%s[%s]", s.view.text, i)
		}
		return pointer
	}
	whole, shape := f.nonNil(v.X), f.shape(elem(v.X.Type()))
	i := f.checkedIndex(v.X, v.Index, f.constant(shape.Len()))
	if whole.place == "" {
		return f.elementAt(whole.text, shape.Elem(), i)
	}
	return inside(whole, fmt.Sprintf("%s[%s]", whole.place, i))
}

// elementAt returns a pointer to element i of what starts at data.
func (f *frame) elementAt(data string, shape reflect.Type, i operand) operand {
	pointer := inside(operand{}, f.element(data, shape, i))
	// yaegi cannot take the address of such an element, but it can take that of a field. So the element is wrapped in a
	// struct.
	pointer.addressable = func() string {
		return f.element(data, reflect.StructOf([]reflect.StructField{{Name: "F0", Type: shape}}), i) + ".F0"
	}
	return pointer
}

// element returns the expression for element i of the array that starts at data.
func (f *frame) element(data string, shape reflect.Type, i operand) string {
	return fmt.Sprintf("(*%s)(%s)[%s]", f.typeName(endless(shape)), data, i)
}

// checkedIndex returns an index as an int, after any checks that it needs.
func (f *frame) checkedIndex(sequence, index ssa.Value, length operand) operand {
	i := f.asInt(index)
	n, isConstant := i.integer()
	if limit, isFixed := length.integer(); isConstant && isFixed && n >= 0 && n < limit || f.isTrusted(f.current) {
		return i
	}
	i = f.inRegister(i)
	var raise string
	if isUnsigned(f.shape(index.Type())) {
		raise = f.raise("BadUnsignedIndex", support.BadUnsignedIndex, i, length)
	} else {
		raise = f.raise("BadIndex", support.BadIndex, i, length)
	}
	if (!isConstant || n < 0) && !isRangeIndex(index) {
		f.failIf(i.text+" < 0", raise)
	}
	if !f.isBelowLength(index, sequence) {
		f.failIf(i.text+" >= "+length.text, raise)
	}
	return i
}

func isRangeIndex(index ssa.Value) bool {
	step, ok := index.(*ssa.BinOp)
	if !ok {
		return false
	}
	counter, ok := step.X.(*ssa.Phi)
	return ok && counter.Comment == "rangeindex" && step.Block().Comment == "rangeindex.loop" && step.Op == token.ADD
}

// isBelowLength reports whether the current block is reached only when index < len(sequence).
func (f *frame) isBelowLength(index, sequence ssa.Value) bool {
	for block := f.block; block.Idom() != nil; block = block.Idom() {
		above := block.Preds[0]
		branch, ok := above.Instrs[len(above.Instrs)-1].(*ssa.If)
		if !ok || len(block.Preds) > 1 || above.Succs[0] != block {
			continue
		}
		if test, ok := branch.Cond.(*ssa.BinOp); ok && test.Op == token.LSS && test.X == index {
			if length, ok := test.Y.(*ssa.Call); ok && builtinName(&length.Call) == "len" && length.Call.Args[0] == sequence {
				return true
			}
		}
	}
	return false
}
