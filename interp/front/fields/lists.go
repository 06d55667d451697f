package fields

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// This file gives steps to look-ups in captured maps and slices, whose contents it copies into those steps.

// maxListed bounds the values that one analysis copies. They travel with every stage, and each task indexes the keys.
const maxListed = 128 << 10

// mayList reports whether so many more values may be copied, and counts them. A formula has no use for a look-up in a
// loop.
func (a *analysis) mayList(count int) bool {
	if a.loops > 0 || a.listed+count > maxListed {
		return false
	}
	a.listed += count
	return true
}

// listOf returns nil unless the values are of a primitive that a List can hold.
func (a *analysis) listOf(values []reflect.Value, primitive kernel.Primitive) *kernel.List {
	isLong := func(text reflect.Value) bool { return text.Len() > maxConstantText }
	switch {
	case !a.mayList(len(values)):
	case primitive == kernel.Text && !slices.ContainsFunc(values, isLong):
		return &kernel.List{Texts: converted(values, reflect.Value.String)}
	case primitive == kernel.Float:
		return &kernel.List{Floats: converted(values, reflect.Value.Float)}
	case primitive == kernel.Int || primitive == kernel.Bool || primitive.IsNarrowInteger():
		return &kernel.List{Ints: converted(values, integerOf)}
	}
	return nil
}

func converted[T any](values []reflect.Value, convert func(reflect.Value) T) []T {
	all := make([]T, len(values))
	for i, v := range values {
		all[i] = convert(v)
	}
	return all
}

// find returns the steps that give the index of a key, which is of a kind, among some others. It may return nil.
func (a *analysis) find(keys []reflect.Value, key value, kind types.BasicKind) computed {
	wide, wideKind := widened(key, kind)
	steps := stepsOf(wide, wideKind)
	if steps == nil || !isWideInt(wideKind) && wideKind != types.String {
		return nil
	}
	if list := a.listOf(keys, steps.gives()); list != nil {
		return combine(kernel.Step{Op: kernel.Find, List: list}, steps)
	}
	return nil
}

// isFound is the steps that say whether such an index is that of a key.
func isFound(index computed) computed {
	return computeComparison(index.orUnknown(), scan.GreaterOrEqual, knownAs(0), types.Int)
}

// pick is the entry at an index, or the zero value of their type if there is none. The steps of the index may be nil.
func (a *analysis) pick(entries []reflect.Value, typ reflect.Type, index computed) value {
	primitive, isPrimitive := primitiveOf(typ)
	switch {
	case index == nil:
	case isPrimitive:
		if list := a.listOf(entries, primitive); list != nil {
			return combine(kernel.Step{Op: kernel.Pick, Gives: primitive, List: list}, index).orUnknown()
		}
	case typ.Kind() == reflect.Struct && a.mayList(len(entries)):
		picked := make(record, typ.NumField())
		for i := range picked {
			column := converted(entries, func(entry reflect.Value) reflect.Value { return entry.Field(i) })
			picked[i] = a.pick(column, typ.Field(i).Type, index)
		}
		return picked
	}
	return nil
}

// lookUp returns the entry of a known map for a key, and the steps that say whether there is one. Both may be nil.
func (a *analysis) lookUp(m, key value, kind types.BasicKind) (entry value, isPresent computed) {
	k, isKnown := m.(known)
	if !isKnown || key == nil || !a.mayList(k.Len()) {
		return nil, nil
	}
	var keys, entries []reflect.Value
	for key, entry := range k.Seq2() {
		keys, entries = append(keys, key), append(entries, entry)
	}
	index := a.find(keys, key, kind)
	return a.pick(entries, k.Type().Elem(), index), isFound(index)
}

// elementsOf lists those of a known slice or array. It reports false if it does not know them, or they are too many.
func (a *analysis) elementsOf(list value) (elements []reflect.Value, ok bool) {
	k, isKnown := list.(known)
	if !isKnown || !a.mayList(k.Len()) {
		return nil, false
	}
	for i := range k.Len() {
		elements = append(elements, k.Index(i))
	}
	return elements, true
}

// element is list[i] for a known slice or array.
func (a *analysis) element(list known, i value) value {
	if index, isKnown := i.(known); isKnown && index.CanInt() && index.Int() >= 0 && index.Int() < int64(list.Len()) {
		return known{list.Index(int(index.Int()))}
	}
	index := stepsOf(i, types.Int)
	if index == nil {
		a.mayPanic()
		return nil
	}
	a.mayPanicIf(combine(kernel.Step{Op: kernel.Or, Gives: kernel.Bool},
		computeComparison(index, scan.Less, knownAs(0), types.Int),
		computeComparison(index, scan.GreaterOrEqual, knownAs(list.Len()), types.Int)))
	if elements, ok := a.elementsOf(list); ok {
		return a.pick(elements, list.Type().Elem(), index)
	}
	return nil
}
