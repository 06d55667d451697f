package batch

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

// Printer appends the text of a value to out.
type Printer func(out []byte, value Ref) []byte

// Printer returns what prints a Pair as Spark does, and everything else as fmt.Sprint does.
func (t *Type) Printer() Printer {
	switch {
	case t.HasMethods(): // One of them may be String.
	case t.IsPair():
		printKey, printValue := t.Key.Printer(), t.Value.Printer()
		return func(out []byte, pair Ref) []byte {
			out = printKey(append(out, '('), pair.Field(t.Key))
			return append(printValue(append(out, ','), pair.Field(t.Value)), ')')
		}
	case t.IsString():
		return func(out []byte, value Ref) []byte { return append(out, *Deref[string](value)...) }
	case t.Reflect.Kind() == reflect.Int:
		return func(out []byte, value Ref) []byte { return strconv.AppendInt(out, int64(*Deref[int](value)), 10) }
	}
	return func(out []byte, value Ref) []byte { return fmt.Append(out, t.Interface(value.p)) }
}

// CanPrint reports whether a Printer would come to the end of each of the rows. Package fmt recurses through slices,
// maps and interfaces without a limit, and a stack overflow ends the process.
func (t *Type) CanPrint(rows Slice) bool {
	return !t.IsRecursive() || allPrintable(rows.Len, reflect.SliceAt(t.Reflect, rows.Data, rows.Len).Index, -1)
}

// maxPrintDepth is far below what overflows the stack.
const maxPrintDepth = 100_000

var printsItself = []reflect.Type{
	reflect.TypeFor[error](), reflect.TypeFor[fmt.Stringer](), reflect.TypeFor[fmt.Formatter](),
}

// isPrintable reports whether %v can print v, which lies at the given depth.
func isPrintable(v reflect.Value, depth int) bool {
	switch {
	case depth > maxPrintDepth:
		return false
	case !v.IsValid() || v.CanInterface() && v.NumMethod() > 0 && slices.ContainsFunc(printsItself, v.Type().Implements):
		return true
	}
	switch v.Kind() {
	case reflect.Pointer: // only the outermost is followed
		return depth > 0 || isPrintable(v.Elem(), 1)
	case reflect.Interface:
		return isPrintable(v.Elem(), depth+min(depth, 1))
	case reflect.Struct:
		return allPrintable(v.NumField(), v.Field, depth)
	case reflect.Slice, reflect.Array:
		return allPrintable(v.Len(), v.Index, depth)
	case reflect.Map:
		for key, value := range v.Seq2() {
			if !isPrintable(key, depth+1) || !isPrintable(value, depth+1) {
				return false
			}
		}
	}
	return true
}

func allPrintable(count int, part func(int) reflect.Value, depth int) bool {
	for i := range count {
		if !isPrintable(part(i), depth+1) {
			return false
		}
	}
	return true
}
